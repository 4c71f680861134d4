#include "recorder/src/run/desks.h"

#include "recorder/src/base/clock.h"
#include "recorder/src/base/state.h"

enum { DESKS = 64 };

static struct desk *_Atomic desks;
static atomic_bool is_taken[DESKS];

bool desks_prepare(void) {
    return state_map_once((void *_Atomic *)&desks, DESKS * sizeof(struct desk));
}

struct desk *desk_take(void *context) {
    for (size_t i = 0; desks && i < DESKS; i++) {
        if (atomic_exchange(&is_taken[i], true))
            continue;
        struct desk *desk = &desks[i];
        desk->sample = (jitstat_sample){.context = context,
                                        .stack = desk->stack,
                                        .capacity = MOST_SAMPLE_DEPTH + 1,
                                        .phases = desk->phases,
                                        .system_call = -1};
        desk->packed.size = 0;
        desk->packed.is_full = false;
        return desk;
    }
    return NULL;
}

void desk_leave(struct desk *desk) {
    is_taken[desk - desks] = false;
}

struct sample desk_sample(const struct desk *desk, jitstat_measure measure) {
    const jitstat_sample *filled = &desk->sample;
    return (struct sample){.measure = measure,
                           .tier = measure == JITSTAT_WAITING ? (uint32_t)filled->wait
                                                              : filled->tier.index,
                           .stack = desk->stack,
                           .depth = lesser(filled->depth, MOST_SAMPLE_DEPTH),
                           .is_cut = desk->packed.is_full || filled->depth > MOST_SAMPLE_DEPTH,
                           .packed = desk->packed.bytes,
                           .packed_size = desk->packed.size,
                           .labels = {filled->thread_name, filled->phases, filled->phase_count},
                           .detail = filled->detail};
}

void desks_forget(void) {
    for (size_t i = 0; i < DESKS; i++)
        is_taken[i] = false;
}
