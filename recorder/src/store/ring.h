/* A thread's ring of edges, which are the begins and ends of its spans. The thread fills it, and
 * whoever has the lock drains it. */
#ifndef RECORDER_RING_H
#define RECORDER_RING_H

#include "format/writer.h"
#include "jitstat.h"
#include "recorder/src/base/clock.h"

/* The inline path fills one segment; moving on to the next is when the flush thread is woken. */
enum { SEGMENT = 16 * 1024, SEGMENTS = 4, EDGES = SEGMENT * SEGMENTS, CACHE_LINE = 64 };

/* The low two bits of an edge's `what`. Above them is a phase's ref or, for the last two, the
 * number of slots that the note or the padding takes after the edge. */
enum { BEGIN, END, NOTE, PADDING, TAG_MASK = 3 };

/* A note is one of the rarer steps, or one of these, whose `span` is a checkpoint's serial. */
enum { NOTE_CHECKPOINT = TRACE_STEP_END_INNERMOST + 1, NOTE_UNWIND };

struct note {
    uint32_t kind;
    struct trace_detail detail;
    char texts[];
};

/* The outermost phases that are open once the edges before `position` have happened. */
struct open_phases {
    const struct jitstat_edge_v1 *position;
    size_t depth;
    jitstat_phase phases[JITSTAT_SAMPLE_PHASES];
    uint64_t checkpoints[JITSTAT_SAMPLE_PHASES];
};

/* Mapped rather than allocated, so that a thread pays only for the pages it reaches. */
struct ring {
    struct jitstat_ring_v1 filling;
    struct jitstat_edge_v1 *segment_end;
    struct open_phases replayed; /* these three are the thread's own; see open_phases.c */
    uint64_t replayed_version;
    volatile bool is_replaying;
    _Alignas(CACHE_LINE) struct jitstat_edge_v1 *drained;
    struct open_phases published[2];
    _Atomic uint64_t published_version;
    struct clock_point last; /* of the last edge drained */
    uint64_t first_checkpoint;
    struct trace_lane lane;
    uint64_t checkpoints[TRACE_MAX_DEPTH + 1]; /* the latest that was taken at each depth */
    struct jitstat_edge_v1 edges[EDGES];
};

/* Never EDGES, since the thread keeps out of the segment before the one being drained. */
static inline size_t ring_backlog(const struct ring *ring, const struct jitstat_edge_v1 *next) {
    return (size_t)(next - __atomic_load_n(&ring->drained, __ATOMIC_ACQUIRE) + EDGES) % EDGES;
}

#endif
