/* Tiers and samples. */
#include "recorder/src/api/sized.h"
#include "recorder/src/base/bell.h"
#include "recorder/src/base/clock.h"
#include "recorder/src/run/flush_thread.h"
#include "recorder/src/run/sampler.h"
#include "recorder/src/run/session.h"
#include "recorder/src/run/timers.h"
#include "recorder/src/run/trace.h"
#include "recorder/src/store/definitions.h"
#include "recorder/src/store/samples.h"

_Static_assert((int)JITSTAT_TIER_COMPILER == TRACE_TIER_COMPILER,
               "the kinds are in the same order");

jitstat_tier jitstat_define_tier(const char *name, jitstat_tier_kind kind) {
    struct trace_event event = {.kind = TRACE_TIER, .tier = {trace_text_of(name), kind}};
    jitstat_tier tier = {0};
    if (event.tier.kind >= TRACE_TIER_KINDS || !session_enter())
        return tier;
    if (sample_buffer_prepare())
        tier.index = id_of(definitions_add(&event));
    session_leave();
    return tier;
}

void jitstat_add_sample(const jitstat_site *stack, size_t depth, jitstat_tier tier,
                        uint64_t nanoseconds) {
    if (tier.index != 0 && state_is_recording())
        samples_add((struct sample){.stack = stack,
                                    .depth = stack ? depth : 0,
                                    .tier = tier.index,
                                    .nanoseconds = nanoseconds});
}

void jitstat_add_lost_sample(uint64_t nanoseconds) {
    if (state_is_recording())
        samples_lose(1, nanoseconds);
}

uint64_t jitstat_cpu_elapsed(void) {
    static THREAD_LOCAL uint32_t asked_in;
    static THREAD_LOCAL uint64_t asked_at;
    if (!state_is_recording())
        return 0;
    uint64_t now = clock_read(CLOCK_THREAD_CPUTIME_ID);
    uint64_t elapsed = asked_in == trace_serial() ? less(now, asked_at) : 0;
    asked_in = trace_serial();
    asked_at = now;
    return elapsed;
}

jitstat_site jitstat_sample_site_v1(jitstat_sample *sample, const jitstat_method_info *method,
                                    size_t method_size, const jitstat_site_info *site,
                                    size_t site_size) {
    if (!sample || !method)
        return (jitstat_site){0};
    uint32_t index =
        places_pack(sampler_places(sample), SIZED(jitstat_method_info, method, method_size),
                    SIZED(jitstat_site_info, site, site_size));
    return (jitstat_site){index};
}

void jitstat_stop_sampling(void) {
    if (!session_is_ours() || !state_lock())
        return;
    sampler_stop();
    flush_thread_update();
    session_leave();
    timers_await_handlers();
    flush_thread_reap();
    state_lock();
    if (!timers_are_running())
        sampler_choose(NULL, NULL);
    session_leave();
}

bool jitstat_start_sampling(jitstat_sampler *sampler, void *context) {
    jitstat_stop_sampling();
    if (!sampler || !session_enter())
        return false;
    sampler_choose(sampler, context);
    bool is_started = state == STANDBY || sampler_start();
    flush_thread_update();
    bell_ring();
    session_leave();
    return is_started;
}
