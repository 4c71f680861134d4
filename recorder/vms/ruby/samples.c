/* The stack is read in the signal handler. Waiting for a safe point would move time between
 * methods, and would make compiled code exit to get there. */
#include "recorder/vms/ruby/samples.h"

#include "recorder/vms/ruby/activity.h"
#include "recorder/vms/ruby/allocations.h"
#include "recorder/vms/ruby/bytecodes.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/methods.h"
#include "recorder/vms/ruby/self_test.h"
#include "recorder/vms/ruby/stacks.h"
#include "recorder/vms/ruby/suspects.h"
#include "recorder/vms/ruby/threads.h"
#include "recorder/vms/ruby/waits.h"

static struct { jitstat_tier interpreter, yjit, zjit, runtime, c_code, collector, compiler; } tiers;

static bool is_on;

static jitstat_tier tier_of(enum activity activity) {
    switch (activity) {
    case INTERPRETING:
        return tiers.interpreter;
    case RUNNING_COMPILED_CODE:
        return is_yjit_on() ? tiers.yjit : tiers.zjit;
    case COMPILING:
        return tiers.compiler;
    case HELPING_COMPILED_CODE:
    case ENTERING_FROM_C:
    case UNKNOWN_ACTIVITY:
        break;
    }
    return tiers.runtime;
}

/* Entering bytecode from C is a cost of the call, so it goes to the caller. If that is bytecode
 * too, it is compiled code that had a helper make the call, since the interpreter would need none.
 */
static void read_frames(jitstat_sample *sample, const struct context *context, bool is_collecting) {
    const struct frame *frame = context->frame;
    enum activity activity = UNKNOWN_ACTIVITY;
    if (!is_collecting && frame_runs_bytecode(frame))
        activity = activity_of(sample->interrupted, context);
    if (activity == ENTERING_FROM_C && frame->environment[0] & FRAME_ENDS_RUN &&
        frame + 1 < root_frame(context))
        frame++;
    if (activity == ENTERING_FROM_C)
        activity = is_yjit_on() || is_zjit_on() ? HELPING_COMPILED_CODE : INTERPRETING;
    if (!is_collecting && frame_runs_bytecode(frame)) {
        sample->tier = tier_of(activity);
        suspects_examine(frame, activity);
    } else if (frame_c_method(frame)) {
        suspects_examine_c_method(frame, frame_c_method(frame));
    }
    stacks_push_from(sample, context, frame, activity == RUNNING_COMPILED_CODE);
}

static jitstat_sample_result take_sample(jitstat_sample *sample) {
    if (activity_is_ours(sample->interrupted))
        return JITSTAT_SAMPLE_OWN;
    bool is_collecting = collections_are_on_this_thread();
    sample->tier = is_collecting ? tiers.collector : tiers.c_code;
    if (collections_hold_still()) {
        const struct context *context = threads_own_context();
        if (context && context->frame < root_frame(context))
            read_frames(sample, context, is_collecting);
        collections_release();
    }
    return JITSTAT_SAMPLE_TAKEN;
}

static void prepare(void) {
    tiers.interpreter = jitstat_define_tier("interpreter", JITSTAT_TIER_INTERPRETED);
    tiers.yjit = jitstat_define_tier("YJIT", JITSTAT_TIER_COMPILED);
    tiers.zjit = jitstat_define_tier("ZJIT", JITSTAT_TIER_COMPILED);
    tiers.runtime = jitstat_define_tier("runtime", JITSTAT_TIER_NATIVE);
    tiers.c_code = jitstat_define_tier("C methods", JITSTAT_TIER_NATIVE);
    tiers.collector = jitstat_define_tier("collector", JITSTAT_TIER_GC);
    tiers.compiler = jitstat_define_tier("compiler", JITSTAT_TIER_COMPILER);
    activity_prepare(bytecodes_prepare());
    methods_prepare_c_names();
}

void samples_start(bool has_allocations) {
    static bool is_prepared;
    if (self_test_fault()) {
        fprintf(stderr, "jitstat: samples are off: %s\n", self_test_fault());
        return;
    }
    if (!is_prepared)
        prepare();
    is_prepared = true;
    threads_follow();
    suspects_start();
    is_on = true;
    jitstat_start_sampling_as(&(jitstat_sampling_info){take_sample, waits_take_sample});
    if (has_allocations)
        allocations_start();
}

void samples_stop(void) {
    if (!is_on)
        return;
    is_on = false;
    if (threads_are_shared())
        jitstat_notice("Ruby threads shared native ones, so only some of their waits were seen.");
    allocations_stop();
    jitstat_stop_sampling();
    threads_stop_following();
    suspects_stop();
}
