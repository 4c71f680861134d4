#include "methods.h"

#include "lookup.h"
#include "monitoring.h"
#include "opcodes.h"
#include "support.h"

/* A code object's co_extra will not do in place of these: once that exists, CPython calls the
 * function that frees every other tool's entry too. */
struct map all_methods, methods_to_attend;

enum probing methods_probing;
uint32_t methods_era;

static const PyObject *importer;

static void free_method(void *pointer) {
    struct method *method = pointer;
    for (struct site *site = method->sites; site < method->sites + method->site_count; site++) {
        if (site->inquiry)
            free(site->inquiry->probe);
        free(site->inquiry);
    }
    map_clear(&method->paths, free);
    map_clear(&method->paused_arguments, NULL);
    map_clear(&method->spots, free);
    map_clear(&method->jit_history, free);
    free(method->flow.instructions);
    free(method->sites);
    free(method);
}

void methods_forget(const PyCodeObject *code) {
    struct method *method = map_get(&all_methods, (uintptr_t)code).pointer;
    if (!method)
        return;
    if (method->identity)
        identity_release(method->identity);
    map_remove(&all_methods, (uintptr_t)code);
    map_remove(&methods_to_attend, (uintptr_t)code);
    free_method(method);
}

static long all_events_of(const struct method *method) {
    return method->events[FOR_PROBES] | method->events[FOR_STUDIES] | method->events[FOR_WAITS];
}

/* Events that were given up come back only if they are cleared and asked for again. */
void method_listen(struct method *method, enum listener listener, long events, bool anew) {
    long before = all_events_of(method);
    method->events[listener] = events;
    if (anew && before & INSTRUCTION_EVENT)
        monitoring_set_local_events(method->code, before & ~INSTRUCTION_EVENT);
    if (anew || all_events_of(method) != before)
        monitoring_set_local_events(method->code, all_events_of(method));
}

void methods_start(enum probing probing) {
    PyObject *function = attribute_of_module("_frozen_importlib", "_find_and_load");
    importer = function && PyFunction_Check(function) ? PyFunction_GET_CODE(function) : NULL;
    methods_probing = probing;
}

void methods_stop(void) {
    for (struct map_slot *slot = NULL; (slot = map_next(&all_methods, slot));)
        if (all_events_of(slot->value.pointer) != 0)
            monitoring_set_local_events(((struct method *)slot->value.pointer)->code, 0);
    map_clear(&methods_to_attend, NULL);
    map_clear(&all_methods, free_method);
}

static bool can_be_site(uint8_t opcode) {
    return opcode_is_site(opcode) || (methods_probing != NO_PROBES && opcode_may_be_costly(opcode));
}

/* A generator expression is a closure too, but there is no better place to make it. */
static bool makes_closure(const struct method *method, uint32_t index) {
    const struct instruction *load = &method->flow.instructions[index - (index > 0)];
    PyObject *constant = load->opcode == LOAD_CONST
                             ? PyTuple_GET_ITEM(method->code->co_consts, load->argument)
                             : Py_None;
    return PyCode_Check(constant) && ((PyCodeObject *)constant)->co_nfreevars > 0 &&
           PyUnicode_CompareWithASCIIString(((PyCodeObject *)constant)->co_name, "<genexpr>") != 0;
}

static bool is_suspect_by_its_code(const struct method *method, uint32_t index) {
    uint8_t opcode = method->flow.instructions[index].opcode;
    return opcode == CALL_FUNCTION_EX || opcode == DELETE_GLOBAL ||
           (opcode == CONTAINS_OP && !opcode_is_site(opcode)) ||
           (opcode == MAKE_FUNCTION && makes_closure(method, index));
}

static bool find_sites(struct method *method) {
    const struct flow *flow = &method->flow;
    size_t count = 0;
    for (uint32_t index = 0; index < flow->count; index++)
        count += can_be_site(flow->instructions[index].opcode);
    method->sites = allocate(count * sizeof *method->sites);
    if (!method->sites)
        return false;
    PyCodeAddressRange lines = vm_lines_of(method->code);
    for (uint32_t index = 0; index < flow->count; index++) {
        const struct instruction *instruction = &flow->instructions[index];
        if (can_be_site(instruction->opcode))
            method->sites[method->site_count++] =
                (struct site){.live = method->units + instruction->unit,
                              .instruction = index,
                              .line = vm_line_at(&lines, instruction->unit),
                              .has_hits = opcode_is_site(instruction->opcode),
                              .is_suspect = is_suspect_by_its_code(method, index)};
    }
    return true;
}

static bool read_code(struct method *method) {
    PyObject *bytecode = PyCode_GetCode(method->code);
    bool read = bytecode && flow_read(&method->flow, (const uint8_t *)PyBytes_AS_STRING(bytecode),
                                      (uint32_t)Py_SIZE(method->code));
    Py_XDECREF(bytecode);
    return read && find_sites(method);
}

static enum role role_of(const PyCodeObject *code) {
    if ((const PyObject *)code == importer)
        return IMPORTER;
    if (code->co_flags & (CO_VARARGS | CO_VARKEYWORDS))
        return TAKES_STAR_ARGUMENTS;
    bool gives_truth = PyUnicode_CompareWithASCIIString(code->co_name, "__len__") == 0 ||
                       PyUnicode_CompareWithASCIIString(code->co_name, "__bool__") == 0;
    return gives_truth ? GIVES_TRUTH : PLAIN_METHOD;
}

__attribute__((noinline)) static struct method *new_method(PyCodeObject *code) {
    struct method *method = allocate(sizeof *method);
    if (!method)
        return NULL;
    method->code = code;
    method->units = _PyCode_CODE(code);
    method->role = role_of(code);
    method->owner = unit_of(code, plain_text(code->co_filename)).owner;
    if (read_code(method) && map_put_pointer(&all_methods, (uintptr_t)code, method))
        return method;
    PyErr_Clear();
    free_method(method);
    return NULL;
}

struct method *method_of(PyCodeObject *code) {
    struct method *method = map_get(&all_methods, (uintptr_t)code).pointer;
    return method ? method : new_method(code);
}

jitstat_method method_handle(struct method *method) {
    if (!method->identity)
        method->identity = identity_acquire(method->code);
    return method->identity ? method->identity->handle : (jitstat_method){0};
}

struct site *method_site(const struct method *method, uint32_t instruction) {
    if (!can_be_site(method->flow.instructions[instruction].opcode))
        return NULL;
    struct site *site = method->sites;
    for (uint32_t span = method->site_count; span > 1; span -= span / 2)
        if (site[span / 2].instruction <= instruction)
            site += span / 2;
    return site;
}

void method_forget_paths(struct method *method) {
    map_clear(&method->paths, free);
    method->steps_kept = 0;
}

void methods_forget_states(void) {
    methods_era++;
}

void method_learn_states(struct method *method) {
    method->era = methods_era;
    for (struct site *site = method->sites; site < method->sites + method->site_count; site++) {
        site->state = site->has_hits ? site_live_state(site) : 0;
        if (site->fast_state != site->state)
            site->fast_state = 0;
    }
}

void method_suspect_caller(struct method *method, uint32_t unit, enum role role) {
    uint32_t index = flow_find(&method->flow, unit);
    uint8_t opcode = method->flow.instructions[index].opcode;
    bool fits = role == GIVES_TRUTH ? opcode_tests_truth(opcode) : opcode_is_call(opcode);
    struct site *site = fits ? method_site(method, index) : NULL;
    if (!site || site->is_suspect)
        return;
    site->is_suspect = true;
    site->fast_state = 0;
    if (!site->has_hits)
        method_forget_paths(method);
}
