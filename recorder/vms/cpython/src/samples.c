/* The handler may interrupt CPython between any two stores, so every pointer that it follows is
 * checked first. A stack that fails a check is a lost sample. Names are copied before the handler
 * returns, so it does not matter that code dies later. */
#include "samples.h"

#include "collections.h"
#include "decode.h"
#include "identities.h"
#include "intercept.h"
#include "natives.h"
#include "opcodes.h"
#include "support.h"
#include "threads.h"
#include "units.h"
#include "windows.h"

/* Entries from C take no room in a sample, so this is what ends a walk that goes in a circle. */
enum { MOST_FRAMES_WALKED = 4096 };

static jitstat_tier interpreter, native, collector;
static bool jit_may_run;

struct walk {
    jitstat_sample *sample;
    struct guard guard;
    bool may_be_in_c; /* the frame that comes next is the innermost, or has called C */
};

static void push(jitstat_sample *sample, const jitstat_method_info *method,
                 const jitstat_site_info *site) {
    if (sample->depth < sample->capacity)
        sample->stack[sample->depth++] = jitstat_sample_site(sample, method, site);
}

static void push_c_function(jitstat_sample *sample, const char *name) {
    push(sample, &(jitstat_method_info){.name = name}, &(jitstat_site_info){0});
}

static void push_callee(struct walk *walk, const vm_frame *frame, const struct decoded *decoded) {
    char name[128];
    if (!native_name(&walk->guard, decoded_callable(&walk->guard, frame, decoded), name,
                     sizeof name))
        return;
    if (walk->sample->depth == 0)
        walk->sample->tier = native;
    push_c_function(walk->sample, name);
}

/* Instructions that can be neither counted nor blamed share the site of their line. */
static bool push_code(struct walk *walk, PyCodeObject *code, const struct decoded *decoded) {
    char unit[768];
    char name[256];
    char operand[128];
    struct guard *guard = &walk->guard;
    jitstat_method_info method = {.unit = guard_text(guard, code->co_filename, unit, sizeof unit),
                                  .name = guard_text(guard, code->co_qualname, name, sizeof name),
                                  .line = (uint32_t)code->co_firstlineno};
    if (!method.unit || !method.name || !guard_bytes(guard, code->co_linetable))
        return false;
    method.id = identity_id_for_sample(code);
    struct unit home = unit_of(code, method.unit);
    method.unit = home.name;
    method.is_library = home.is_library;
    jitstat_site_info site = {.line = decoded->line};
    if (opcode_is_site(decoded->opcode) || opcode_may_be_costly(decoded->opcode)) {
        site.bc_index = decoded->unit * sizeof(_Py_CODEUNIT);
        site.bytecode = opcode_name(decoded->opcode);
        site.operand =
            guard_text(guard, decoded_name(guard, code, decoded->opcode, decoded->argument),
                       operand, sizeof operand);
    }
    push(walk->sample, &method, &site);
    return true;
}

/* A frame that has not reached its first line is still part of its caller's call. */
static bool push_frame(struct walk *walk, const vm_frame *frame) {
    PyCodeObject *code = (PyCodeObject *)vm_frame_executable(frame);
    if (!guard_is_object(&walk->guard, code, sizeof *code) || !PyCode_Check(code))
        return false;
    intptr_t unit = ((intptr_t)vm_frame_pointer(frame) - (intptr_t)_PyCode_CODE(code)) /
                    (intptr_t)sizeof(_Py_CODEUNIT);
    if (unit < -1 || unit >= Py_SIZE(code))
        return false;
    bool may_be_in_c = walk->may_be_in_c;
    walk->may_be_in_c = false;
    if (unit < 0 || (unit < code->_co_firsttraceable && frame->owner != FRAME_OWNED_BY_GENERATOR))
        return true;
    struct decoded decoded;
    if (!decode_at(&walk->guard, code, (uint32_t)unit, &decoded))
        return false;
    if (may_be_in_c)
        push_callee(walk, frame, &decoded);
    return push_code(walk, code, &decoded);
}

static bool push_stack(struct walk *walk, PyThreadState *thread) {
    vm_frame **top = vm_top_frame_slot(thread);
    if (!guard_can_read(&walk->guard, top, sizeof(void *)))
        return false;
    const vm_frame *frame = *top;
    for (int steps = 0; frame && walk->sample->depth < walk->sample->capacity; steps++) {
        if (steps == MOST_FRAMES_WALKED || (uintptr_t)frame % sizeof(void *) != 0 ||
            !guard_can_read(&walk->guard, frame, sizeof *frame))
            return false;
        if (vm_frame_is_entry(frame))
            walk->may_be_in_c = true;
        else if (!push_frame(walk, frame))
            return false;
        frame = frame->previous;
    }
    return true;
}

static jitstat_sample_result take_sample(jitstat_sample *sample) {
    struct walk walk = {.sample = sample, .may_be_in_c = true};
    PyThreadState *thread = threads_find(&walk.guard, gettid());
    sample->tier = native;
    if (!thread) {
        push_c_function(sample, "(native thread)");
        return JITSTAT_SAMPLE_TAKEN;
    }
    bool has_gil = thread->_status.active;
    if (has_gil && windows_distort_time())
        return JITSTAT_SAMPLE_DEFERRED;
    if (collections_are_running_on(thread)) {
        sample->tier = collector;
        push_c_function(sample, "(garbage collection)");
    } else if (has_gil && (jit_may_run || !natives_were_running(sample->interrupted))) {
        sample->tier = interpreter;
    }
    return push_stack(&walk, thread) ? JITSTAT_SAMPLE_TAKEN : JITSTAT_SAMPLE_LOST;
}

/* The recorder would find a new thread only after a request's worth of its time. Every
 * threading.Thread starts by asking for its id, and naming it gives it a timer at once. */
static void greet_thread(PyObject *const *Py_UNUSED(arguments), size_t Py_UNUSED(count)) {
    static _Thread_local bool is_known;
    if (!is_known && gettid() != getpid())
        jitstat_name_thread("Thread");
    is_known = true;
}

void samples_start(void) {
    interpreter = jitstat_define_tier("interpreter", JITSTAT_TIER_INTERPRETED);
    native = jitstat_define_tier("native", JITSTAT_TIER_NATIVE);
    collector = jitstat_define_tier("gc", JITSTAT_TIER_GC);
    threads_start();
    jit_may_run = PYTHON_AT_LEAST(14) && may_jit_run();
    natives_start();
    intercept("_thread", "get_native_id", greet_thread, NULL);
    jitstat_start_sampling(take_sample, NULL);
}

void samples_stop(void) {
    jitstat_stop_sampling();
}
