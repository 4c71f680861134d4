#include "recorder/src/spans.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "jitstat.h"
#include "recorder/src/clock.h"
#include "recorder/src/flush.h"
#include "recorder/src/flush_thread.h"
#include "recorder/src/output.h"
#include "recorder/src/session.h"

/* The inline path fills one segment; moving on to the next is when the flush thread is woken. */
enum { SEGMENT = 16 * 1024, SEGMENTS = 4, EDGES = SEGMENT * SEGMENTS, CACHE_LINE = 64 };

/* The low two bits of an edge's `what`. Above them is a phase's ref or, for the last two, the
 * number of slots that the note or the padding takes after the edge. */
enum { BEGIN, END, NOTE, PADDING, TAG_MASK = 3 };

struct note {
    enum trace_step_kind kind;
    struct trace_detail detail;
    char texts[];
};

#define SLOTS_FOR(bytes)                                                                           \
    (((bytes) + sizeof(struct jitstat_edge_v1) - 1) / sizeof(struct jitstat_edge_v1))
_Static_assert(SLOTS_FOR(sizeof(struct note) + 2 * TRACE_MAX_NAME) < SEGMENT, "any note fits");

/* Mapped rather than allocated, so that a thread pays only for the pages it reaches. */
struct ring {
    struct jitstat_ring_v1 filling;
    struct jitstat_edge_v1 *segment_end;
    _Alignas(CACHE_LINE) struct jitstat_edge_v1 *drained;
    struct clock_point last; /* of the last edge drained */
    struct trace_lane lane;
    struct jitstat_edge_v1 edges[EDGES];
};

static uint32_t thread_refs;

static void write_name(struct trace_writer *writer, const struct thread *thread) {
    const char *name = thread->name;
    if (!name && thread->id == (uint64_t)getpid())
        name = "main";
    trace_write(writer, &(struct trace_event){.kind = TRACE_THREAD,
                                              .ref = thread->ring->lane.thread,
                                              .thread = {thread->id, trace_text_of(name)}});
}

void spans_rename(struct thread *thread) {
    struct trace_writer *writer =
        thread->ring && thread->ring->lane.thread != 0 ? flush_borrow_writer() : NULL;
    if (writer) {
        write_name(writer, thread);
        flush_return_writer();
    }
}

static void encode(struct trace_writer *writer, struct ring *ring,
                   const struct jitstat_edge_v1 *edge, const struct jitstat_edge_v1 *end) {
    const struct clock_line line = clock_line_from(ring->last);
    struct clock_point last = ring->last;
    for (; edge < end; edge++) {
        uint32_t tag = edge->what & TAG_MASK;
        uint32_t operand = (uint32_t)(edge->what >> 2);
        last = (struct clock_point){edge->ticks, clock_convert(&line, edge->ticks)};
        if (tag == BEGIN && operand != 0) {
            trace_write_begin(writer, &ring->lane, last.time, operand);
        } else if (tag == END && operand != 0) {
            trace_write_end(writer, &ring->lane, last.time, operand);
        } else {
            const struct note *note = (const struct note *)(edge + 1);
            if (tag == NOTE)
                trace_write_step(writer, &ring->lane, last.time, note->kind, &note->detail);
            edge += operand;
        }
    }
    ring->last = last;
}

static struct jitstat_edge_v1 *published(const struct ring *ring) {
    return __atomic_load_n(&ring->filling.next, __ATOMIC_ACQUIRE);
}

/* Never EDGES, since the thread keeps out of the segment before the one being drained. */
static size_t backlog(const struct ring *ring, const struct jitstat_edge_v1 *next) {
    return (size_t)(next - __atomic_load_n(&ring->drained, __ATOMIC_ACQUIRE) + EDGES) % EDGES;
}

uint32_t spans_drain(struct thread *thread) {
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
           ring->drained + (waiting < before_wrap ? waiting : before_wrap));
    if (waiting > before_wrap)
        encode(writer, ring, ring->edges, next);
    __atomic_store_n(&ring->drained, next, __ATOMIC_RELEASE);
    flush_return_writer();
    return ring->lane.depth;
}

void spans_drain_filling(void) {
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread->ring && backlog(thread->ring, published(thread->ring)) >= SEGMENT / 2)
            spans_drain(thread);
}

const struct trace_lane *spans_lane(const struct thread *thread) {
    return thread->ring ? &thread->ring->lane : NULL;
}

void spans_finish(struct thread *thread) {
    bool has_open_spans = spans_drain(thread) > 0 && thread->ring->lane.thread != 0;
    struct trace_writer *writer = thread->ring ? flush_borrow_writer() : NULL;
    if (!writer)
        return;
    if (has_open_spans)
        trace_write_step(writer, &thread->ring->lane, clock_now(), TRACE_STEP_THREAD_EXIT,
                         &(struct trace_detail){0});
    /* The next ring may be mapped at the same address, and must not join this one's batch. */
    trace_writer_end_batch(writer);
    flush_return_writer();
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
    ring->last = clock_point();
    for (uint32_t i = 0; i < ring->lane.depth; i++)
        ring->lane.stack[i].start = 0;
}

static struct ring *new_ring(void) {
    struct ring *ring =
        mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (ring == MAP_FAILED) {
        session_give_up(strerror(ENOMEM));
        return NULL;
    }
    ring->filling.next = ring->filling.limit = ring->segment_end = ring->drained = ring->edges;
    ring->last = clock_point();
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
            spans_drain(this_thread);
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

static void publish(struct ring *ring, uint64_t what, size_t extra_slots) {
    struct jitstat_edge_v1 *edge = ring->filling.next;
    *edge = (struct jitstat_edge_v1){clock_ticks(), what};
    __atomic_store_n(&ring->filling.next, edge + 1 + extra_slots, __ATOMIC_RELEASE);
}

/* The thread's ring, with room in one piece for an edge and `extra_slots`. */
static struct ring *ring_with_room(size_t extra_slots) {
    struct ring *ring = (struct ring *)jitstat_thread_v1.ring;
    if (!ring)
        ring = attach_ring();
    size_t room = ring ? (size_t)(ring->segment_end - ring->filling.next) : 0;
    if (room > extra_slots)
        return ring;
    if (room > 0)
        publish(ring, (room - 1) << 2 | PADDING, room - 1);
    if (ring && open_next_segment(ring))
        return ring;
    jitstat_thread_v1.off = session_is_off();
    return NULL;
}

void jitstat_edge_slowly_v1(uint64_t what) {
    struct ring *ring = ring_with_room(0);
    if (ring)
        publish(ring, what, 0);
}

static struct trace_text copy_text(char *to, struct trace_text text) {
    if (text.size > 0)
        memcpy(to, text.data, text.size);
    return (struct trace_text){to, text.size};
}

void spans_push(enum trace_step_kind kind, struct trace_detail detail) {
    size_t slots = SLOTS_FOR(sizeof(struct note) + detail.key.size + detail.text.size);
    struct ring *ring = jitstat_thread_v1.off ? NULL : ring_with_room(slots);
    if (!ring)
        return;
    struct note *note = (struct note *)(ring->filling.next + 1);
    note->kind = kind;
    note->detail = detail;
    note->detail.key = copy_text(note->texts, detail.key);
    note->detail.text = copy_text(note->texts + detail.key.size, detail.text);
    publish(ring, slots << 2 | NOTE, slots);
}
