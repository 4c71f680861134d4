/* The stack is read in the signal handler. Waiting for a safe point would move time between
 * methods, and would make compiled code exit to get there. */
#include "recorder/vms/ruby/samples.h"

#include <stdatomic.h>

#include "recorder/vms/ruby/activity.h"
#include "recorder/vms/ruby/bytecodes.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/methods.h"
#include "recorder/vms/ruby/self_test.h"
#include "recorder/vms/ruby/suspects.h"

#include <ruby/debug.h>
#include <ruby/thread.h>

static struct { jitstat_tier interpreter, yjit, zjit, runtime, c_code, collector, compiler; } tiers;

static atomic_bool is_on;
static const void *first_ractor;
static rb_internal_thread_event_hook_t *thread_hook;

/* Once a Ruby thread has ended, its native thread runs on with a pointer to what may be freed. */
static __thread volatile bool has_ended __attribute__((tls_model("initial-exec")));

static void on_thread_event(rb_event_flag_t event, const rb_internal_thread_event_data_t *data,
                            void *unused) {
    (void)unused;
    if (event != RUBY_INTERNAL_THREAD_EVENT_STARTED)
        has_ended = event == RUBY_INTERNAL_THREAD_EVENT_EXITED;
    else if (((const struct thread *)RTYPEDDATA_GET_DATA(data->thread))->ractor != first_ractor)
        methods_note_ractor();
}

static bool has_frames(void) {
    VALUE innermost;
    return !has_ended && ruby_native_thread_p() && rb_profile_frames(0, 1, &innermost, NULL) > 0;
}

static bool push(jitstat_sample *sample, const jitstat_method_info *method, uint32_t line) {
    jitstat_site site = jitstat_sample_site(sample, method, &(jitstat_site_info){.line = line});
    sample->stack[sample->depth++] = site;
    return site.index != 0 && sample->depth < sample->capacity;
}

/* False once the stack is full. */
static bool push_frame(jitstat_sample *sample, const struct frame *frame, bool has_stale_pc) {
    const struct method_entry *entry = frame_c_method(frame);
    if (entry) {
        char name[192];
        methods_name_c_method(entry, name, sizeof name);
        return push(sample, &(jitstat_method_info){.name = name}, 0);
    }
    if (!frame_runs_bytecode(frame))
        return true;
    jitstat_method_info method = methods_describe(frame->iseq);
    uint32_t line = has_stale_pc ? 0 : methods_line_of(frame);
    return push(sample, &method, line ? line : methods_only_line(frame->iseq));
}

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
static void read_frames(jitstat_sample *sample, bool is_collecting) {
    const struct context *context = current_thread()->context;
    const struct frame *root = end_of_frames(context) - 1; /* a placeholder, which runs no code */
    const struct frame *frame = context->frame;
    enum activity activity = UNKNOWN_ACTIVITY;
    if (!is_collecting && frame_runs_bytecode(frame))
        activity = activity_of(sample->interrupted, context);
    if (activity == ENTERING_FROM_C && frame->environment[0] & FRAME_ENDS_RUN && frame + 1 < root)
        frame++;
    if (activity == ENTERING_FROM_C)
        activity = is_yjit_on() || is_zjit_on() ? HELPING_COMPILED_CODE : INTERPRETING;
    if (!is_collecting && frame_runs_bytecode(frame)) {
        sample->tier = tier_of(activity);
        suspects_examine(frame, activity);
    } else if (frame_c_method(frame)) {
        suspects_examine_c_method(frame, frame_c_method(frame));
    }
    for (bool has_stale_pc = activity == RUNNING_COMPILED_CODE;
         frame < root && push_frame(sample, frame, has_stale_pc); frame++)
        has_stale_pc = false;
}

static jitstat_sample_result take_sample(jitstat_sample *sample) {
    bool is_collecting = collections_are_on_this_thread();
    sample->tier = is_collecting ? tiers.collector : tiers.c_code;
    if (collections_hold_still()) {
        if (has_frames())
            read_frames(sample, is_collecting);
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

void samples_start(void) {
    static bool is_prepared;
    if (self_test_fault()) {
        fprintf(stderr, "jitstat: samples are off: %s\n", self_test_fault());
        return;
    }
    if (!is_prepared)
        prepare();
    is_prepared = true;
    first_ractor = current_thread()->ractor;
    if (rb_funcall(rb_path2class("Ractor"), rb_intern("count"), 0) != RB_INT2FIX(1))
        methods_note_ractor();
    thread_hook = rb_internal_thread_add_event_hook(on_thread_event,
                                                    RUBY_INTERNAL_THREAD_EVENT_STARTED |
                                                        RUBY_INTERNAL_THREAD_EVENT_RESUMED |
                                                        RUBY_INTERNAL_THREAD_EVENT_EXITED,
                                                    NULL);
    is_on = true;
    jitstat_start_sampling(take_sample, NULL);
}

void samples_restart_in_child(void) {
    if (samples_are_on())
        jitstat_start_sampling(take_sample, NULL);
}

void samples_stop(void) {
    if (!atomic_exchange(&is_on, false))
        return;
    jitstat_stop_sampling();
    rb_internal_thread_remove_event_hook(thread_hook);
    suspects_record();
}

bool samples_are_on(void) {
    return is_on;
}
