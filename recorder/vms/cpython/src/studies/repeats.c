#include "studies/repeats.h"

#include "recorder/vms/common/memory.h"

enum {
    CALLS_KEPT = 4096,
    FEWEST_REPEATS = 3,
    REPEATS_FOR_EACH_CONFLICT = 50,
    /* A cache would take about as long as a call that is shorter than this. */
    SHORTEST_CALL_NS = 2000,
    /* A repeat that is this many times quicker than the first call was served by a cache. */
    CACHED_SPEED = 8,
};

struct earlier_call {
    uint32_t arguments;
    uint32_t result;
    uint32_t nanoseconds;
};

bool repeats_are_worth_a_look(const struct repeats *repeats, uint64_t run) {
    enum { ENOUGH_CALLS = 64, RUNS_IN_ROW = 8, ROWS_FOR_EACH_LOOK = 4 };
    bool is_hopeless = repeats->calls + repeats->brief_calls >= ENOUGH_CALLS &&
                       (!repeats->earlier || repeats->conflicts > repeats->repeated);
    return !repeats->is_ruled_out && (!is_hopeless || run / RUNS_IN_ROW % ROWS_FOR_EACH_LOOK == 0);
}

void repeats_add(struct repeats *repeats, struct call_digest call) {
    bool is_brief = call.nanoseconds < SHORTEST_CALL_NS;
    ++*(is_brief ? &repeats->brief_calls : &repeats->calls);
    repeats->nanoseconds += call.nanoseconds;
    if (call.result == 0 || is_brief ||
        (!repeats->earlier &&
         !(repeats->earlier = allocate(CALLS_KEPT * sizeof *repeats->earlier))))
        return;
    struct earlier_call now = {(uint32_t)(call.arguments >> 32) | 1, (uint32_t)(call.result >> 32),
                               (uint32_t)Py_MIN(call.nanoseconds, UINT32_MAX)};
    struct earlier_call *earlier = &repeats->earlier[(call.arguments >> 20) % CALLS_KEPT];
    bool is_known = earlier->arguments == now.arguments;
    bool is_repeat = is_known && earlier->result == now.result &&
                     now.nanoseconds >= earlier->nanoseconds / CACHED_SPEED;
    repeats->conflicts += is_known && earlier->result != now.result;
    repeats->repeated += is_repeat;
    repeats->repeated_nanoseconds += is_repeat ? call.nanoseconds : 0;
    *earlier = now;
}

double repeats_saving(const struct repeats *repeats) {
    bool is_clear = repeats->repeated >= FEWEST_REPEATS &&
                    repeats->conflicts * REPEATS_FOR_EACH_CONFLICT <= repeats->repeated;
    return is_clear ? (double)repeats->repeated_nanoseconds / (double)repeats->nanoseconds : 0;
}

void repeats_free(struct repeats *repeats) {
    free(repeats->earlier);
    *repeats = (struct repeats){0};
}
