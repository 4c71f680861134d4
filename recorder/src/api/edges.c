#include "recorder/src/api/edges.h"

#include "recorder/src/base/bell.h"
#include "recorder/src/run/session.h"
#include "recorder/src/store/spans.h"

#define SLOTS_FOR(bytes)                                                                           \
    (((bytes) + sizeof(struct jitstat_edge_v1) - 1) / sizeof(struct jitstat_edge_v1))
_Static_assert(SLOTS_FOR(sizeof(struct note) + 2 * TRACE_MAX_NAME) < SEGMENT, "any note fits");

static struct ring *attach_ring(void) {
    if (!session_enter_to_record())
        return NULL;
    struct thread *thread = session_join();
    if (thread && !thread->ring)
        thread->ring = spans_new_ring();
    struct ring *ring = thread ? thread->ring : NULL;
    jitstat_thread_v1.ring = ring ? &ring->filling : NULL;
    session_leave();
    return ring;
}

/* Where the flush thread has fallen behind, or there is none, the thread drains its own ring. */
static bool open_next_segment(struct ring *ring) {
    struct jitstat_edge_v1 *next = ring->filling.next;
    size_t waiting = ring_backlog(ring, next);
    if (waiting >= EDGES - SEGMENT) {
        if (!session_enter_to_record())
            return false;
        if (ring_backlog(ring, next) >= EDGES - SEGMENT)
            spans_drain(this_thread);
        session_leave();
        session_pass_on_output(true);
    } else if (waiting > 0) {
        spans_note_filling();
        bell_ring();
    }
    if (state != RUNNING)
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
    session_rest();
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

void edges_push_note(uint32_t kind, struct trace_detail detail) {
    size_t slots = SLOTS_FOR(sizeof(struct note) + detail.key.size + detail.text.size);
    struct ring *ring =
        __atomic_load_n(&jitstat_thread_v1.off, __ATOMIC_RELAXED) ? NULL : ring_with_room(slots);
    if (!ring)
        return;
    struct note *note = (struct note *)(ring->filling.next + 1);
    note->kind = kind;
    note->detail = detail;
    note->detail.key = copy_text(note->texts, detail.key);
    note->detail.text = copy_text(note->texts + detail.key.size, detail.text);
    publish(ring, slots << 2 | NOTE, slots);
}
