/* Tiers and samples. */
#include "recorder/src/api/sized.h"
#include "recorder/src/base/bell.h"
#include "recorder/src/base/clock.h"
#include "recorder/src/run/desks.h"
#include "recorder/src/run/flush_thread.h"
#include "recorder/src/run/sampler.h"
#include "recorder/src/run/session.h"
#include "recorder/src/run/timers.h"
#include "recorder/src/run/trace.h"
#include "recorder/src/store/definitions.h"
#include "recorder/src/store/samples.h"

_Static_assert((int)JITSTAT_TIER_COMPILER == TRACE_TIER_COMPILER &&
                   JITSTAT_WAIT_OTHER == TRACE_TIER_OTHER_WAIT - TRACE_FIRST_WAIT,
               "the kinds are in the same order");

jitstat_tier jitstat_define_tier(const char *name, jitstat_tier_kind kind) {
    struct trace_event event = {.kind = TRACE_TIER, .tier = {trace_text_of(name), kind}};
    /* A sample may come in a signal handler, which is too late to warn of a lack of memory. */
    if (session_enter()) {
        if (!sample_buffer_prepare())
            state_give_up(OUT_OF_MEMORY);
        session_leave();
    }
    return (jitstat_tier){event.tier.kind < TRACE_FIRST_WAIT ? session_define(&event) : 0};
}

static void add_sample(const jitstat_sample_info *info) {
    bool lacks_tier = info->measure == JITSTAT_CPU && info->tier.index == 0;
    if (lacks_tier || !state_is_recording())
        return;
    jitstat_phase own_phases[JITSTAT_SAMPLE_PHASES];
    size_t depth = info->stack ? info->depth : 0;
    samples_add(&(struct sample){
        .measure = info->measure,
        .tier = info->measure == JITSTAT_WAITING ? (uint32_t)info->wait : info->tier.index,
        .stack = info->stack,
        .depth = lesser(depth, MOST_SAMPLE_DEPTH),
        .is_cut = depth > MOST_SAMPLE_DEPTH,
        .labels = {info->thread_name ? info->thread_name : labels_own_name(),
                   info->phases ? info->phases : own_phases,
                   info->phases ? info->phase_count : labels_own_phases(own_phases)},
        .detail = info->detail,
        .amount = (uint64_t)info->amount});
}

void jitstat_add_sample_v1(const jitstat_sample_info *info, size_t size) {
    const jitstat_sample_info *whole = SIZED(jitstat_sample_info, info, size);
    if (whole->measure == JITSTAT_LIVE || (whole->measure < JITSTAT_LIVE && whole->amount >= 0))
        add_sample(whole);
}

void jitstat_add_sample(const jitstat_site *stack, size_t depth, jitstat_tier tier,
                        uint64_t nanoseconds) {
    add_sample(&(jitstat_sample_info){JITSTAT_CPU, (int64_t)nanoseconds, stack, depth, tier});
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
    uint32_t index = packed_sites_add(&((struct desk *)sample)->packed,
                                      SIZED(jitstat_method_info, method, method_size),
                                      SIZED(jitstat_site_info, site, site_size));
    return (jitstat_site){index};
}

void jitstat_wait_changed(int32_t thread_id) {
    struct member *member = roster_find(thread_id);
    if (member)
        member->has_new_wait = true;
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
        sampler_choose((struct sampling){0});
    session_leave();
}

static bool start_sampling(struct sampling sampling) {
    jitstat_stop_sampling();
    if (!sampling.functions.running || !session_enter())
        return false;
    sampler_choose(sampling);
    bool is_started = state == STANDBY || sampler_start();
    flush_thread_update();
    bell_ring();
    session_leave();
    return is_started;
}

bool jitstat_start_sampling_v1(const jitstat_sampling_info *info, size_t size) {
    return start_sampling((struct sampling){*SIZED(jitstat_sampling_info, info, size), false});
}

bool jitstat_start_sampling(jitstat_sampler *sampler, void *context) {
    return start_sampling((struct sampling){{.running = sampler, .context = context}, true});
}
