#include "samples.h"

#include "collections.h"
#include "executors.h"
#include "intercept.h"
#include "natives.h"
#include "phases.h"
#include "stacks.h"
#include "studies/watch.h"
#include "support.h"
#include "task_phases.h"
#include "threads.h"
#include "windows.h"

static jitstat_tier interpreter, native, collector;

static jitstat_sample_result take_sample(jitstat_sample *sample) {
    struct walk walk = {.sample = sample};
    PyThreadState *thread = threads_find(&walk.guard, sample->thread_id);
    enum machine_code running = natives_running(sample->interrupted);
    sample->tier = native;
    if (running == PROFILER_CODE)
        return JITSTAT_SAMPLE_OWN;
    if (!thread) {
        stack_push_name(sample, "(native thread)");
        return JITSTAT_SAMPLE_TAKEN;
    }
    bool has_gil = thread->_status.active;
    if (has_gil && watch_is_busy())
        return JITSTAT_SAMPLE_OWN;
    if (has_gil && windows_distort_time())
        return JITSTAT_SAMPLE_DEFERRED;
    sample->phase_count =
        task_phases_of(&walk.guard, thread->context, sample->phases, sample->phase_count);
    bool is_collecting = collections_are_running_on(thread);
    if (is_collecting)
        stack_push_name(sample, "(garbage collection)");
    else if (HAS_GIL)
        walk.trail = trail_begin(thread, Py_MAX(sample->nanoseconds, 1));
    bool is_whole = stack_push_thread(&walk, thread);
    if (is_whole && sample->depth == 0)
        stack_push_name(sample, "(no Python frame)");
    jitstat_tier compiled = executors_tier_of(thread);
    if (is_collecting)
        sample->tier = collector;
    else if (has_gil && !walk.is_in_callee && compiled.index != 0)
        sample->tier = compiled;
    else if (has_gil && !walk.is_in_callee && running == INTERPRETER_CODE)
        sample->tier = interpreter;
    if (walk.trail)
        walk.trail->is_compiled = compiled.index != 0;
    trail_end(walk.trail, is_whole);
    return is_whole ? JITSTAT_SAMPLE_TAKEN : JITSTAT_SAMPLE_LOST;
}

/* The recorder would find a new thread only after a request's worth of its time. Every
 * threading.Thread starts by asking for its id, and naming it gives it a timer at once. */
static void greet_thread(PyObject *const *Py_UNUSED(arguments), size_t Py_UNUSED(count)) {
    phases_name_thread();
}

void samples_start(jitstat_sampler *waiting) {
    interpreter = jitstat_define_tier("interpreter", JITSTAT_TIER_INTERPRETED);
    native = jitstat_define_tier("native", JITSTAT_TIER_NATIVE);
    collector = jitstat_define_tier("gc", JITSTAT_TIER_GC);
    natives_start();
    phases_name_thread();
    intercept("_thread", "get_native_id", greet_thread, NULL);
    jitstat_start_sampling_as(&(jitstat_sampling_info){.running = take_sample, .waiting = waiting});
}

void samples_stop(void) {
    jitstat_stop_sampling();
}
