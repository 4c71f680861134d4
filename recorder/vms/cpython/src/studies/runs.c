#include "studies/runs.h"

#include "lookup.h"
#include "natives.h"
#include "opcodes.h"
#include "recorder/vms/common/mix.h"
#include "studies/digest.h"
#include "studies/objects.h"

#include <fnmatch.h>

enum { MOST_CALLERS_CHECKED = 256 };

static uint32_t parameter_count(const PyCodeObject *code) {
    return (uint32_t)(code->co_argcount + code->co_kwonlyargcount +
                      !!(code->co_flags & CO_VARARGS) + !!(code->co_flags & CO_VARKEYWORDS));
}

static bool is_constructor(const PyCodeObject *code) {
    return code->co_argcount > 0 &&
           PyUnicode_CompareWithASCIIString(code->co_name, "__init__") == 0;
}

/* The inner calls of a recursion take longer the more is left, even where the whole is linear. */
static bool is_recursive_call(const vm_frame *frame) {
    const vm_frame *caller = frame->previous;
    for (int steps = 0; caller && steps < MOST_CALLERS_CHECKED; steps++, caller = caller->previous)
        if (!vm_frame_is_entry(caller) && vm_frame_executable(caller) == vm_frame_executable(frame))
            return true;
    return false;
}

static size_t locals_as_roots(const struct study *study, const vm_frame *frame, bool are_inputs,
                              struct root *roots) {
    const PyCodeObject *code = study->method->code;
    uint32_t parameters = parameter_count(code);
    size_t count = 0;
    for (uint32_t i = 0; i < (uint32_t)code->co_nlocalsplus && count < MOST_ROOTS; i++) {
        bool is_input =
            i < parameters || i >= (uint32_t)(code->co_nlocalsplus - code->co_nfreevars);
        PyObject *value = is_input == are_inputs ? local_value(frame, i) : NULL;
        if (value)
            roots[count++] =
                (struct root){value, plain_text(PyTuple_GET_ITEM(code->co_localsplusnames, i)),
                              is_input, code->co_names};
    }
    return count;
}

static void find_in_locals(struct run *run, const struct study *study, const vm_frame *frame,
                           bool are_inputs) {
    struct root roots[MOST_ROOTS];
    lengths_find(&run->lengths, roots, locals_as_roots(study, frame, are_inputs, roots),
                 growth_has_name, &study->growth);
}

/* The lists that the run began with may be gone, so they are looked for again. */
static void find_result_in_inputs(struct run *run, const struct study *study, const vm_frame *frame,
                                  PyObject *result) {
    struct root roots[MOST_ROOTS];
    struct lengths holders = {.count = 0};
    size_t count = study->subject == WHOLE_FUNCTION
                       ? locals_as_roots(study, frame, true, roots)
                       : variables_as_roots(&study->operands, frame, roots);
    lengths_find(&holders, roots, count, NULL, NULL);
    lengths_add_found(&run->lengths, &holders, result);
}

static void add_argument(struct run *run, PyObject *value) {
    uint64_t digest = digest_of_argument(value);
    run->key = mix(run->key, digest);
    if (run->argument_count < MOST_ARGUMENTS) {
        run->arguments[run->argument_count] = value;
        run->digests[run->argument_count++] = digest;
    }
}

/* A constructor's first argument is its result, so only the class counts. */
static void begin_call(struct run *run, const struct study *study, const vm_frame *frame) {
    const PyCodeObject *code = study->method->code;
    run->has_lengths = !is_recursive_call(frame);
    if (run->has_lengths)
        find_in_locals(run, study, frame, true);
    /* As in `parse(text, position)`. */
    for (uint32_t i = 1; run->has_lengths && i < (uint32_t)code->co_argcount; i++)
        lengths_add_range(&run->lengths, local_value(frame, i - 1), local_value(frame, i), NULL);
    for (uint32_t i = 0; run->may_repeat && i < parameter_count(code); i++) {
        PyObject *value = local_value(frame, i);
        add_argument(run,
                     i == 0 && value && is_constructor(code) ? (PyObject *)Py_TYPE(value) : value);
    }
    for (int i = code->co_nlocalsplus - code->co_nfreevars;
         run->may_repeat && i < code->co_nlocalsplus; i++)
        run->key = mix(run->key, digest_of_argument(local_value(frame, (uint32_t)i)));
}

static PyObject *operand(const struct study *study, const vm_frame *frame, uint32_t index) {
    return vm_frame_local(frame, study->operands.first_slot + index);
}

static PyObject *callable_of(const struct study *study, const vm_frame *frame) {
    return operand(study, frame, 0) ? operand(study, frame, 0) : operand(study, frame, 1);
}

static void name_callee(struct study *study, PyObject *callable) {
    if (PyMethod_Check(callable))
        callable = PyMethod_GET_FUNCTION(callable);
    if (!native_name(NULL, callable, study->name, sizeof study->name))
        snprintf(study->name, sizeof study->name, "%s",
                 PyFunction_Check(callable)
                     ? plain_text(((PyFunctionObject *)callable)->func_qualname)
                 : PyType_Check(callable) ? ((PyTypeObject *)callable)->tp_name
                                          : Py_TYPE(callable)->tp_name);
}

/* What comes from outside the process may differ next time, and what goes there is not meant to be
 * saved. A copy is made in order to be changed, unless it is only searched, as in `x in set(y)`. */
static bool is_never_cached(const struct study *study) {
    static const char outside[] =
        "@(posix.*|time.*|select.*|_socket.*|_ssl.*|_io.*|open|gc.*|"
        "*sqlite3.*|*.@(send|write|put|execute|acquire|wait|flush|commit)*)";
    static const char copies[] =
        "@(*copy*|list|dict|set|bytearray|numpy.@(zeros|ones|empty|full|array)*)";
    return fnmatch(outside, study->name, FNM_EXTMATCH) == 0 ||
           (fnmatch(copies, study->name, FNM_EXTMATCH) == 0 &&
            study->method->flow.instructions[study->first + 1].opcode != CONTAINS_OP);
}

/* CPython extends such a str in place, but not while the instruction is watched. */
static bool is_added_in_place(const struct study *study, const vm_frame *frame) {
    const struct instruction *next = &study->method->flow.instructions[study->first + 1];
    PyObject *left = operand(study, frame, 0);
    return study_is_addition(study) && left && PyUnicode_CheckExact(left) &&
           next->opcode == STORE_FAST && vm_frame_local(frame, next->argument) == left &&
           Py_REFCNT(left) <= 2;
}

static bool begin_stretch(struct run *run, struct study *study, const vm_frame *frame) {
    study->is_given_up = is_added_in_place(study, frame);
    if (study->is_given_up)
        return false;
    struct root roots[2 * MOST_OPERANDS + MOST_VARIABLES];
    lengths_find(&run->lengths, roots, operands_as_roots(&study->operands, frame, roots),
                 growth_has_name, &study->growth);
    run->has_lengths = true;
    PyObject *callable = study->subject == OPERATION && opcode_is_call(study->opcode)
                             ? callable_of(study, frame)
                             : NULL;
    if (callable && !*study->name) {
        name_callee(study, callable);
        study->repeats.is_ruled_out = is_never_cached(study);
    }
    /* As in `pattern.search(text, position)` and `text.count(word, 0, position)`. */
    if (callable && (study->operands.count == 4 || study->operands.count == 5))
        lengths_add_range(
            &run->lengths,
            operand(study, frame, strcmp(study->name, "re.Pattern.search") == 0 ? 2 : 1),
            operand(study, frame, 3), study->operands.count == 5 ? operand(study, frame, 4) : NULL);
    run->may_repeat &= callable && !study->repeats.is_ruled_out;
    for (uint32_t i = 0; run->may_repeat && i < study->operands.count; i++)
        add_argument(run, operand(study, frame, i));
    return true;
}

/* Classes and lengths only: none of the program's text may enter the trace. */
static void describe_shape(struct study *study, const vm_frame *frame) {
    bool is_function = study->subject == WHOLE_FUNCTION;
    const PyCodeObject *code = study->method->code;
    uint32_t first = is_function ? is_constructor(code) : operand(study, frame, 0) ? 1 : 2;
    uint32_t end = is_function ? parameter_count(code) : study->operands.count;
    end -= strcmp(opcode_name(study->opcode), "CALL_KW") == 0;
    size_t used = 0;
    for (uint32_t i = first; i < end && used + 64 < sizeof study->shape; i++) {
        PyObject *value = is_function ? local_value(frame, i) : operand(study, frame, i);
        if (!value)
            continue;
        used += (size_t)snprintf(study->shape + used, 40, "%s%.32s", used ? ", " : "",
                                 value == Py_None ? "None" : _PyType_Name(Py_TYPE(value)));
        if (object_length(value) != NO_LENGTH)
            used += (size_t)snprintf(study->shape + used, 24, " of %zd", object_length(value));
    }
}

bool run_begin(struct run *run, struct study *study, const vm_frame *frame) {
    run->frame = frame;
    run->nanoseconds = run->key = run->yielded = run->argument_count = run->lengths.count = 0;
    run->is_paused = false;
    run->may_repeat = repeats_are_worth_a_look(&study->repeats, study->runs);
    if (study->subject == WHOLE_FUNCTION)
        begin_call(run, study, frame);
    else if (!begin_stretch(run, study, frame))
        return false;
    if (run->may_repeat && (study->runs == 0 || study->repeats.repeated == 1))
        describe_shape(study, frame);
    return true;
}

void run_yield(struct run *run, PyObject *value) {
    if (run->may_repeat)
        run->yielded = mix(run->yielded, digest_of_result(value));
}

/* An argument whose variable has been bound anew may be gone, and is taken to be unchanged. */
static bool has_changed_arguments(const struct run *run, const PyCodeObject *code,
                                  const vm_frame *frame) {
    for (uint32_t i = is_constructor(code); i < run->argument_count; i++)
        if (local_value(frame, i) == run->arguments[i] &&
            digest_of_argument(local_value(frame, i)) != run->digests[i])
            return true;
    return false;
}

/* 0 where equal results would say nothing. */
static uint64_t digest_of_outcome(const struct run *run, const struct study *study,
                                  const vm_frame *frame, PyObject *result) {
    const PyCodeObject *code = study->method->code;
    if (study->callee) /* known to depend on its arguments alone, though it makes new objects */
        return UINT64_MAX;
    if (study->subject == WHOLE_FUNCTION) {
        if (has_changed_arguments(run, code, frame))
            return 0;
        if (code->co_flags & CO_GENERATOR)
            return mix(run->yielded, digest_of_result(result)) | UINT64_C(1) << 63;
        if (is_constructor(code))
            result = local_value(frame, 0);
    }
    return digest_is_telling(result) ? digest_of_result(result) : 0;
}

void run_end(struct run *run, struct study *study, const vm_frame *frame, PyObject *result) {
    if (study->subject == OPERATION && (opcode_is_call(study->opcode) || study->takes_slice))
        result = operand(study, frame, 0);
    if (study->subject == WHOLE_FUNCTION && run->has_lengths)
        find_in_locals(run, study, frame, false);
    else if (study->takes_slice)
        lengths_find(&run->lengths, &(struct root){result, "the slice"}, 1, growth_has_name,
                     &study->growth);
    if (run->has_lengths) {
        PyObject *found = study->takes_slice ? NULL : result;
        if (lengths_may_hold(&run->lengths, found))
            find_result_in_inputs(run, study, frame, found);
        lengths_add_result(&run->lengths, found);
        growth_add(&study->growth, &run->lengths, run->nanoseconds, study->runs_in_burst > 0);
    }
    if (run->may_repeat)
        repeats_add(&study->repeats,
                    (struct call_digest){run->key, digest_of_outcome(run, study, frame, result),
                                         run->nanoseconds});
    study->runs++;
    study->runs_in_burst += run->has_lengths;
}
