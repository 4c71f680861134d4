/* Beginning a phase only appends an edge to the ring, and must stay that cheap. So each drain
 * publishes the phases that it left open, and a sample replays the edges that have come since. It
 * keeps what it found, so that no edge is replayed twice. */
#include "recorder/src/store/open_phases.h"

#include "recorder/src/base/state.h"

/* A reader copies the one that is not being written, and tries again if that has changed. */
void open_phases_publish(struct ring *ring, const struct jitstat_edge_v1 *position) {
    uint64_t version = ring->published_version + 1;
    struct open_phases *open = &ring->published[version % 2];
    size_t kept = lesser(ring->lane.depth, JITSTAT_SAMPLE_PHASES);
    open->position = position;
    open->depth = ring->lane.depth;
    for (size_t i = 0; i < kept; i++)
        open->phases[i].index = ring->lane.stack[i].phase;
    memcpy(open->checkpoints, ring->checkpoints, sizeof open->checkpoints);
    ring->published_version = version;
}

/* An outer phase ends those inside it. Past the phases that are kept, ends are taken to pair up. */
static void end_phase(struct open_phases *open, uint32_t phase) {
    size_t depth = open->depth;
    while (depth > 0 && depth <= JITSTAT_SAMPLE_PHASES && open->phases[depth - 1].index != phase)
        depth--;
    open->depth = depth > 0 ? depth - 1 : open->depth;
}

static void replay_note(struct open_phases *open, const struct note *note) {
    if (note->kind == NOTE_CHECKPOINT && open->depth < JITSTAT_SAMPLE_PHASES)
        open->checkpoints[open->depth] = note->detail.span;
    for (size_t depth = 0;
         note->kind == NOTE_UNWIND && depth < lesser(open->depth, JITSTAT_SAMPLE_PHASES); depth++)
        if (open->checkpoints[depth] >= note->detail.span)
            open->depth = depth;
}

static void replay(const struct ring *ring, struct open_phases *open) {
    const struct jitstat_edge_v1 *end = __atomic_load_n(&ring->filling.next, __ATOMIC_ACQUIRE);
    const struct jitstat_edge_v1 *edge = open->position;
    while (edge != end) {
        if (edge == ring->edges + EDGES) {
            edge = ring->edges;
            continue;
        }
        uint32_t tag = edge->what & TAG_MASK;
        uint32_t operand = (uint32_t)(edge->what >> 2);
        if (tag == BEGIN && operand != 0 && open->depth++ < JITSTAT_SAMPLE_PHASES)
            open->phases[open->depth - 1].index = operand;
        else if (tag == END && operand != 0)
            end_phase(open, operand);
        else if (tag == NOTE)
            replay_note(open, (const struct note *)(edge + 1));
        edge += 1 + (tag == NOTE || tag == PADDING ? operand : 0);
    }
    open->position = end;
}

/* The copy races with a drain by design: the version says whether it is whole. */
__attribute__((no_sanitize("thread"))) static uint64_t copy_published(const struct ring *ring,
                                                                      struct open_phases *open) {
    for (;;) {
        uint64_t version = ring->published_version;
        const volatile uint64_t *from = (const volatile uint64_t *)&ring->published[version % 2];
        for (size_t i = 0; i < sizeof *open / sizeof *from; i++) {
            uint64_t word = from[i];
            __builtin_memcpy((char *)open + i * sizeof word, &word, sizeof word);
        }
        atomic_signal_fence(memory_order_acquire);
        if (ring->published_version == version)
            return version;
    }
}

/* A handler that has interrupted another reading works on a copy of its own. */
size_t open_phases_read(struct ring *ring, jitstat_phase *phases) {
    struct open_phases copy;
    bool is_nested = ring->is_replaying;
    struct open_phases *open = is_nested ? &copy : &ring->replayed;
    ring->is_replaying = true;
    CRASH_FENCE();
    if (is_nested)
        copy_published(ring, open);
    else if (ring->replayed_version != ring->published_version)
        ring->replayed_version = copy_published(ring, open);
    replay(ring, open);
    size_t count = lesser(open->depth, JITSTAT_SAMPLE_PHASES);
    memcpy(phases, open->phases, count * sizeof *phases);
    CRASH_FENCE();
    ring->is_replaying = is_nested;
    return count;
}
