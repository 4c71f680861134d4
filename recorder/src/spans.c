#include "recorder/src/spans.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "jitstat.h"
#include "recorder/src/clock.h"
#include "recorder/src/flush_thread.h"
#include "recorder/src/output.h"
#include "recorder/src/session.h"

/* The inline path fills one segment; moving on to the next is when the flush thread is woken. */
enum { SEGMENT = 16 * 1024, SEGMENTS = 4, EDGES = SEGMENT * SEGMENTS, CACHE_LINE = 64 };

/* The low two bits of an edge's `what`. Above them is a phase's ref, or a pointer to a note. */
enum { BEGIN, END, NOTE, TAG_MASK = 3 };

struct note {
    enum trace_step_kind kind;
    struct trace_detail detail;
    char texts[];
};

/* Mapped rather than allocated, so that a thread pays only for the pages it reaches. */
struct ring {
    struct jitstat_ring_v1 filling;
    struct jitstat_edge_v1 *segment_end;
    _Alignas(CACHE_LINE) struct jitstat_edge_v1 *drained;
    uint64_t last_ticks;
    uint64_t last_time;
    struct trace_lane lane;
    struct jitstat_edge_v1 edges[EDGES];
};

static uint32_t thread_refs;

static struct note *note_of(uint64_t what) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the edge holds a tagged pointer */
    return (what & TAG_MASK) == NOTE ? (struct note *)(uintptr_t)(what - NOTE) : NULL;
}

static void write_name(struct trace_writer *writer, const struct thread *thread) {
    const char *name = thread->name;
    if (!name && thread->id == (uint64_t)getpid())
        name = "main";
    trace_write(writer, &(struct trace_event){.kind = TRACE_THREAD,
                                              .ref = thread->ring->lane.thread,
                                              .thread = {thread->id, trace_text_of(name)}});
}

void spans_rename(struct thread *thread) {
    if (thread->ring && thread->ring->lane.thread != 0)
        write_name(output_writer(), thread);
}

static void encode(struct trace_writer *writer, struct ring *ring,
                   const struct jitstat_edge_v1 *edge, const struct jitstat_edge_v1 *end,
                   enum flush_mode mode) {
    const struct clock_anchor anchor = clock_anchor();
    uint64_t last_ticks = ring->last_ticks;
    uint64_t last_time = ring->last_time;
    for (; edge < end; edge++) {
        uint64_t time = clock_convert(&anchor, edge->ticks);
        /* A new anchor may shift times by a hair. Only a counter that fell is a step back. */
        if (time < last_time && edge->ticks >= last_ticks)
            time = last_time;
        last_ticks = edge->ticks;
        last_time = time;
        struct note *note = note_of(edge->what);
        uint32_t phase = (uint32_t)(edge->what >> 2);
        if (note) {
            trace_write_step(writer, &ring->lane, time, note->kind, &note->detail);
            if (mode != FLUSH_IN_CRASH)
                free(note);
        } else if (phase != 0 && (edge->what & TAG_MASK) == BEGIN) {
            trace_write_begin(writer, &ring->lane, time, phase);
        } else if (phase != 0) {
            trace_write_end(writer, &ring->lane, time, phase);
        }
    }
    ring->last_ticks = last_ticks;
    ring->last_time = last_time;
}

static struct jitstat_edge_v1 *published(const struct ring *ring) {
    return __atomic_load_n(&ring->filling.next, __ATOMIC_ACQUIRE);
}

/* Never EDGES, since the thread keeps out of the segment before the one being drained. */
static size_t backlog(const struct ring *ring, const struct jitstat_edge_v1 *next) {
    return (size_t)(next - __atomic_load_n(&ring->drained, __ATOMIC_ACQUIRE) + EDGES) % EDGES;
}

uint32_t spans_drain(struct thread *thread, enum flush_mode mode) {
    struct ring *ring = thread->ring;
    if (!ring)
        return 0;
    struct jitstat_edge_v1 *next = published(ring);
    size_t waiting = backlog(ring, next);
    if (waiting > 0 && ring->lane.thread == 0 && thread_refs == TRACE_MAX_THREADS)
        session_fail(output_path(), "past the format's limit on threads");
    struct trace_writer *writer = waiting > 0 && !session_is_off() ? flush_borrow_writer() : NULL;
    if (!writer)
        return ring->lane.depth;
    if (ring->lane.thread == 0) {
        ring->lane.thread = ++thread_refs;
        write_name(writer, thread);
    }
    size_t before_wrap = (size_t)(ring->edges + EDGES - ring->drained);
    encode(writer, ring, ring->drained,
           ring->drained + (waiting < before_wrap ? waiting : before_wrap), mode);
    if (waiting > before_wrap)
        encode(writer, ring, ring->edges, next, mode);
    __atomic_store_n(&ring->drained, next, __ATOMIC_RELEASE);
    flush_return_writer();
    return ring->lane.depth;
}

void spans_drain_filling(void) {
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread->ring && backlog(thread->ring, published(thread->ring)) >= SEGMENT / 2)
            spans_drain(thread, FLUSH_NORMALLY);
}

const struct trace_lane *spans_lane(const struct thread *thread) {
    return thread->ring ? &thread->ring->lane : NULL;
}

void spans_finish(struct thread *thread) {
    if (spans_drain(thread, FLUSH_NORMALLY) > 0 && thread->ring->lane.thread != 0)
        trace_write_step(output_writer(), &thread->ring->lane, clock_now(), TRACE_STEP_THREAD_EXIT,
                         &(struct trace_detail){0});
    /* The next ring may be mapped at the same address, and must not join this one's batch. */
    trace_writer_end_batch(output_writer());
}

void spans_free(struct thread *thread) {
    if (thread->ring)
        munmap(thread->ring, sizeof *thread->ring);
}

void spans_restart(struct thread *forker) {
    thread_refs = 0;
    struct ring *ring = forker ? forker->ring : NULL;
    if (!ring)
        return;
    ring->lane.thread = 0;
    ring->last_ticks = ring->last_time = 0;
    for (uint32_t i = 0; i < ring->lane.depth; i++)
        ring->lane.stack[i].start = 0;
}

static struct ring *new_ring(void) {
    struct ring *ring =
        mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (ring == MAP_FAILED) {
        flush_all(FLUSH_NORMALLY);
        session_fail(output_path(), strerror(ENOMEM));
        return NULL;
    }
    ring->filling.next = ring->filling.limit = ring->segment_end = ring->drained = ring->edges;
    return ring;
}

static struct ring *attach_ring(void) {
    if (!session_enter())
        return NULL;
    struct thread *thread = threads_join();
    if (thread && !thread->ring)
        thread->ring = new_ring();
    struct ring *ring = thread ? thread->ring : NULL;
    jitstat_thread_v1.ring = ring ? &ring->filling : NULL;
    session_leave();
    return ring;
}

/* Where the flush thread has fallen behind, or there is none, the thread drains its own ring. */
static bool open_next_segment(struct ring *ring) {
    struct jitstat_edge_v1 *next = ring->filling.next;
    size_t waiting = backlog(ring, next);
    if (waiting >= EDGES - SEGMENT) {
        if (!session_enter())
            return false;
        if (backlog(ring, next) >= EDGES - SEGMENT)
            spans_drain(this_thread, FLUSH_NORMALLY);
        session_leave();
    } else if (waiting > 0) {
        flush_thread_nudge();
    }
    if (session_is_off())
        return false;
    if (next == ring->edges + EDGES)
        next = ring->edges;
    __atomic_store_n(&ring->filling.next, next, __ATOMIC_RELEASE);
    ring->segment_end = next + SEGMENT;
    /* Without a cycle counter the limit stays at the start, so every edge comes this way. */
    ring->filling.limit = clock_uses_cycles() ? ring->segment_end : ring->edges;
    return true;
}

void jitstat_edge_slowly_v1(uint64_t what) {
    struct ring *ring = (struct ring *)jitstat_thread_v1.ring;
    if (!ring)
        ring = attach_ring();
    if (!ring || (ring->filling.next == ring->segment_end && !open_next_segment(ring))) {
        jitstat_thread_v1.off = session_is_off();
        free(note_of(what));
        return;
    }
    struct jitstat_edge_v1 *edge = ring->filling.next;
    *edge = (struct jitstat_edge_v1){clock_ticks(), what};
    __atomic_store_n(&ring->filling.next, edge + 1, __ATOMIC_RELEASE);
}

static struct trace_text copy_text(char *to, struct trace_text text) {
    if (text.size > 0)
        memcpy(to, text.data, text.size);
    return (struct trace_text){to, text.size};
}

void spans_push(enum trace_step_kind kind, struct trace_detail detail) {
    if (!jitstat_enabled())
        return;
    int error = errno;
    struct note *note = malloc(sizeof *note + detail.key.size + detail.text.size);
    if (note) {
        note->kind = kind;
        note->detail = detail;
        note->detail.key = copy_text(note->texts, detail.key);
        note->detail.text = copy_text(note->texts + detail.key.size, detail.text);
        jitstat_edge_slowly_v1((uintptr_t)note + NOTE);
    } else {
        session_report_no_memory();
    }
    errno = error; /* NOLINT(clang-analyzer-unix.Malloc): the ring owns the note now */
}
