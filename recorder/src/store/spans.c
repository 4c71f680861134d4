#include "recorder/src/store/spans.h"

#include <sys/mman.h>
#include <unistd.h>

#include "recorder/src/store/open_phases.h"
#include "recorder/src/store/writing.h"

static uint32_t thread_refs;
static bool drops_stray_ends;
static _Atomic uint64_t last_id;
static _Atomic uint64_t last_earlier_id;

uint64_t spans_new_id(void) {
    return ++last_id;
}

bool spans_is_current(uint64_t id) {
    return id > last_earlier_id;
}

static void write_name(struct trace_writer *writer, const struct thread *thread) {
    const char *name = thread->name;
    if (!name && thread->id == getpid())
        name = "main";
    trace_write(writer,
                &(struct trace_event){.kind = TRACE_THREAD,
                                      .ref = thread->ring->lane.thread,
                                      .thread = {(uint64_t)thread->id, trace_text_of(name)}});
}

void spans_rename(struct thread *thread) {
    bool is_in_trace = state == RUNNING && thread->ring && thread->ring->lane.thread != 0;
    struct trace_writer *writer = is_in_trace ? writing_borrow() : NULL;
    if (writer) {
        write_name(writer, thread);
        writing_return();
    }
}

static void end_down_to(struct trace_writer *writer, struct trace_lane *lane, uint64_t time,
                        uint32_t depth) {
    if (depth < TRACE_MAX_DEPTH)
        lane->too_deep = 0;
    while (lane->depth > depth)
        trace_write_end(writer, lane, time, lane->stack[lane->depth - 1].phase);
}

/* While a checkpoint is valid the stack is never shallower than where it was taken, so that is the
 * least depth to have seen it or a later one. One from before this trace is outside every span. */
static uint32_t depth_of(const struct ring *ring, uint64_t checkpoint) {
    uint32_t depth = 0;
    if (ring->first_checkpoint != 0 && checkpoint >= ring->first_checkpoint)
        while (depth < ring->lane.depth && ring->checkpoints[depth] < checkpoint)
            depth++;
    return depth;
}

static void encode_note(struct trace_writer *writer, struct ring *ring, uint64_t time,
                        const struct note *note) {
    if (note->kind == NOTE_CHECKPOINT) {
        ring->checkpoints[ring->lane.depth] = note->detail.span;
        if (ring->first_checkpoint == 0)
            ring->first_checkpoint = note->detail.span;
    } else if (note->kind == NOTE_UNWIND) {
        end_down_to(writer, &ring->lane, time, depth_of(ring, note->detail.span));
    } else {
        trace_write_step(writer, &ring->lane, time, note->kind, &note->detail);
    }
}

static bool is_open(const struct trace_lane *lane, uint32_t phase) {
    uint32_t depth = lane->depth;
    while (depth > 0 && lane->stack[depth - 1].phase != phase)
        depth--;
    return depth > 0 || lane->too_deep > 0;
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
            if (!drops_stray_ends || is_open(&ring->lane, operand))
                trace_write_end(writer, &ring->lane, last.time, operand);
        } else {
            if (tag == NOTE)
                encode_note(writer, ring, last.time, (const struct note *)(edge + 1));
            edge += operand;
        }
    }
    ring->last = last;
}

static struct jitstat_edge_v1 *published(const struct ring *ring) {
    return __atomic_load_n(&ring->filling.next, __ATOMIC_ACQUIRE);
}

uint32_t spans_drain(struct thread *thread) {
    struct ring *ring = thread->ring;
    if (!ring)
        return 0;
    struct jitstat_edge_v1 *next = published(ring);
    size_t waiting = ring_backlog(ring, next);
    bool fits = ring->lane.thread != 0 || thread_refs < TRACE_MAX_THREADS;
    if (waiting > 0 && !fits)
        state_give_up("past the format's limit on threads");
    struct trace_writer *writer = waiting > 0 && fits && state == RUNNING ? writing_borrow() : NULL;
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
    open_phases_publish(ring, next);
    __atomic_store_n(&ring->drained, next, __ATOMIC_RELEASE);
    writing_return();
    return ring->lane.depth;
}

static atomic_bool is_any_filling;

void spans_note_filling(void) {
    is_any_filling = true;
}

void spans_drain_filling(void) {
    if (!atomic_exchange(&is_any_filling, false))
        return;
    FOR_EACH_THREAD (thread)
        if (thread->ring && ring_backlog(thread->ring, published(thread->ring)) >= SEGMENT / 2)
            spans_drain(thread);
}

void spans_finish(struct thread *thread) {
    bool has_open_spans = spans_drain(thread) > 0 && thread->ring->lane.thread != 0;
    struct trace_writer *writer = thread->ring && state == RUNNING ? writing_borrow() : NULL;
    if (!writer)
        return;
    if (has_open_spans)
        trace_write_step(writer, &thread->ring->lane, clock_now(), TRACE_STEP_THREAD_EXIT,
                         &(struct trace_detail){0});
    /* The next ring may be mapped at the same address, and must not join this one's batch. */
    trace_writer_end_batch(writer);
    writing_return();
}

void spans_free(struct thread *thread) {
    if (thread->ring)
        munmap(thread->ring, sizeof *thread->ring);
}

void spans_interrupt(void) {
    FOR_EACH_THREAD (thread) {
        uint32_t depth = spans_drain(thread);
        struct trace_writer *writer =
            depth > 0 && thread->ring->lane.thread ? writing_borrow() : NULL;
        if (!writer)
            continue;
        struct trace_lane *lane = &thread->ring->lane;
        uint64_t too_deep = lane->too_deep;
        uint64_t now = clock_now();
        end_down_to(writer, lane, now, 0);
        trace_writer_end_batch(writer);
        lane->thread = 0;
        lane->too_deep = too_deep;
        for (; lane->depth < depth; lane->depth++)
            lane->stack[lane->depth].start = now;
        writing_return();
    }
}

void spans_restart(bool after_standby) {
    thread_refs = 0;
    last_earlier_id = last_id;
    drops_stray_ends |= after_standby;
    FOR_EACH_THREAD (thread) {
        struct ring *ring = thread->ring;
        if (!ring)
            continue;
        ring->last = clock_point();
        ring->lane.thread = 0;
        if (after_standby)
            ring->lane.too_deep = ring->first_checkpoint = ring->lane.depth = 0;
        for (uint32_t i = 0; i < ring->lane.depth; i++)
            ring->lane.stack[i].start = 0;
        struct jitstat_edge_v1 *next = published(ring);
        open_phases_publish(ring, next);
        __atomic_store_n(&ring->drained, next, __ATOMIC_RELEASE);
    }
}

struct ring *spans_new_ring(void) {
    struct ring *ring = state_map(sizeof *ring);
    if (!ring)
        return NULL;
    ring->filling.next = ring->filling.limit = ring->segment_end = ring->drained = ring->edges;
    ring->last = clock_point();
    open_phases_publish(ring, ring->edges);
    return ring;
}
