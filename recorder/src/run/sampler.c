#include "recorder/src/run/sampler.h"

#include <errno.h>

#include "recorder/src/base/clock.h"
#include "recorder/src/base/descriptors.h"
#include "recorder/src/base/state.h"
#include "recorder/src/run/timers.h"
#include "recorder/src/store/samples.h"

/* Handlers that can run at once. A signal stack is too small for what each needs. */
enum { DESKS = 64 };

struct desk {
    jitstat_sample sample;
    jitstat_site stack[MOST_SAMPLE_DEPTH + 1];
    struct places places;
};

static struct desk *desks;
static atomic_bool is_taken[DESKS];
static jitstat_sampler *_Atomic function;
static void *_Atomic function_context;
static uint32_t period;

void sampler_configure(long samples_a_second) {
    period = (uint32_t)(NS_PER_SECOND / samples_a_second);
}

void sampler_choose(jitstat_sampler *sampler, void *context) {
    function = sampler;
    function_context = context;
}

struct places *sampler_places(jitstat_sample *sample) {
    return &((struct desk *)sample)->places;
}

/* Returns whether the time is accounted for. */
static bool sample_at(struct desk *desk, void *interrupted, uint64_t nanoseconds) {
    jitstat_sample *sample = &desk->sample;
    *sample = (jitstat_sample){.context = function_context,
                               .interrupted = interrupted,
                               .nanoseconds = nanoseconds,
                               .stack = desk->stack,
                               .capacity = MOST_SAMPLE_DEPTH + 1};
    desk->places.size = 0;
    desk->places.is_full = false;
    jitstat_sample_result result = function(sample);
    if (result == JITSTAT_SAMPLE_TAKEN && sample->tier.index != 0)
        samples_add((struct sample){.stack = desk->stack,
                                    .depth = sample->depth,
                                    .is_cut = desk->places.is_full,
                                    .tier = sample->tier.index,
                                    .places = desk->places.bytes,
                                    .places_size = desk->places.size,
                                    .nanoseconds = sample->nanoseconds});
    else if (result == JITSTAT_SAMPLE_TAKEN || result == JITSTAT_SAMPLE_LOST)
        samples_lose(1, sample->nanoseconds);
    return result != JITSTAT_SAMPLE_DEFERRED;
}

static bool on_timer(void *interrupted, uint64_t nanoseconds) {
    for (size_t i = 0; i < DESKS; i++) {
        if (!atomic_exchange(&is_taken[i], true)) {
            bool is_accounted = sample_at(&desks[i], interrupted, nanoseconds);
            is_taken[i] = false;
            return is_accounted;
        }
    }
    samples_lose(1, nanoseconds);
    return true;
}

bool sampler_start(void) {
    if (!function || timers_are_running())
        return true;
    if (!sample_buffer_prepare() || !(desks || (desks = state_map(DESKS * sizeof *desks))))
        return false;
    int error = timers_start(on_timer, period);
    if (error != 0) {
        WARN(
            "cannot sample: ", error == EBUSY ? "the program has taken every signal" : "no timer: ",
            error == EBUSY ? "" : strerror(error), "; counting goes on");
        function = NULL;
    }
    return error == 0;
}

void sampler_stop(void) {
    samples_lose(0, timers_take_missed(true));
    timers_stop();
}

void sampler_forget(void) {
    timers_forget();
    sample_buffer_forget();
    samples_restart();
    for (size_t i = 0; i < DESKS; i++)
        is_taken[i] = false;
}
