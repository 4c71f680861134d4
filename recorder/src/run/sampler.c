#include "recorder/src/run/sampler.h"

#include <errno.h>
#include <ucontext.h>

#include "recorder/src/base/budget.h"
#include "recorder/src/base/descriptors.h"
#include "recorder/src/run/desks.h"
#include "recorder/src/run/timers.h"
#include "recorder/src/run/waits.h"
#include "recorder/src/store/samples.h"

/* Less time than this spent waiting for a core is kept for a later sample, to save on cells. */
enum { LEAST_CORE_WAIT_NS = 2 * NS_PER_MS };

static struct sampling chosen;
static uint32_t period;

void sampler_configure(long samples_a_second) {
    period = (uint32_t)(NS_PER_SECOND / samples_a_second);
}

void sampler_choose(struct sampling sampling) {
    chosen = sampling;
}

static void record(const struct desk *desk, jitstat_measure measure, uint64_t nanoseconds) {
    struct sample sample = desk_sample(desk, measure);
    sample.amount = nanoseconds;
    sample.detail = NULL;
    if (!sample.labels.thread)
        sample.labels.thread = labels_own_name();
    samples_add(&sample);
}

/* Where the VM gives no stack now, the wait still says that the machine is busy. */
static void record_core_wait(struct desk *desk, struct member *member, bool has_stack) {
    desk->sample.wait = JITSTAT_WAIT_CORE;
    desk->sample.depth = has_stack ? desk->sample.depth : 0;
    record(desk, JITSTAT_WAITING, atomic_exchange(&member->core_wait, 0));
}

static bool on_timer(struct member *member, void *interrupted, uint64_t nanoseconds) {
    bool is_held_off =
        chosen.is_cpu_only && sigismember(&((ucontext_t *)interrupted)->uc_sigmask, SIGURG);
    struct desk *desk = is_held_off ? NULL : desk_take(chosen.functions.context);
    if (!desk) {
        samples_lose(!is_held_off, nanoseconds);
        return true;
    }
    jitstat_sample *sample = &desk->sample;
    sample->interrupted = interrupted;
    sample->nanoseconds = nanoseconds;
    sample->thread_id = member->id;
    sample->phase_count = labels_own_phases(sample->phases);
    labels_read_system_name();
    jitstat_sample_result result = chosen.functions.running(sample);
    if (result == JITSTAT_SAMPLE_TAKEN && sample->tier.index != 0)
        record(desk, JITSTAT_CPU, sample->nanoseconds);
    else if (result == JITSTAT_SAMPLE_TAKEN || result == JITSTAT_SAMPLE_LOST)
        samples_lose(1, sample->nanoseconds);
    else if (result == JITSTAT_SAMPLE_OWN)
        budget_file_sampled(WORK_PROBES, nanoseconds);
    if (member->core_wait >= LEAST_CORE_WAIT_NS && result != JITSTAT_SAMPLE_DEFERRED &&
        result != JITSTAT_SAMPLE_OWN)
        record_core_wait(desk, member, result == JITSTAT_SAMPLE_TAKEN);
    desk_leave(desk);
    return result != JITSTAT_SAMPLE_DEFERRED;
}

bool sampler_start(void) {
    if (!chosen.functions.running || timers_are_running())
        return true;
    int error =
        sample_buffer_prepare() && desks_prepare() ? timers_start(on_timer, period) : ENOMEM;
    if (error != 0) {
        WARN("cannot sample: no timer: ", strerror(error), "; counting goes on");
        chosen.functions.running = NULL;
    }
    return error == 0;
}

void sampler_stop(void) {
    samples_lose(0, timers_take_missed(true));
    timers_stop();
    thread_files_close();
}

uint64_t sampler_look_for_waits(void) {
    return chosen.is_cpu_only ? NS_PER_SECOND
                              : waits_look(chosen.functions.waiting, chosen.functions.context);
}

void sampler_forget(void) {
    timers_forget();
    thread_files_close();
    labels_forget();
    sample_buffer_forget();
    samples_restart();
    desks_forget();
}
