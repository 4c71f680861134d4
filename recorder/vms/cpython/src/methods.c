#include "methods.h"

#include "opcodes.h"
#include "support.h"

/* By the address of the code. Its co_extra will not do: once that exists, CPython calls the
 * function that frees every other tool's entry too. */
static struct map methods;
static const PyObject *importer;

static void free_method(struct method *method) {
    map_clear(&method->paths, free);
    map_clear(&method->paused_arguments, NULL);
    free(method->flow.instructions);
    free(method->sites);
    free(method);
}

static int on_code_event(PyCodeEvent event, PyCodeObject *code) {
    struct method *method = map_get(&methods, (uintptr_t)code).pointer;
    if (event == PY_CODE_EVENT_DESTROY && method) {
        map_remove(&methods, (uintptr_t)code);
        free_method(method);
    }
    return 0;
}

bool methods_start(PyObject *import_code) {
    importer = import_code;
    return PyCode_AddWatcher(on_code_event) >= 0;
}

static bool find_sites(struct method *method) {
    const struct flow *flow = &method->flow;
    size_t count = 0;
    for (uint32_t index = 0; index < flow->count; index++)
        count += opcode_is_site(flow->instructions[index].opcode);
    method->sites = allocate(count * sizeof *method->sites);
    if (!method->sites)
        return false;
    for (uint32_t index = 0; index < flow->count; index++) {
        if (!opcode_is_site(flow->instructions[index].opcode))
            continue;
        struct site *site = &method->sites[method->site_count++];
        site->live = method->units + flow->instructions[index].unit;
        site->state = site_live_state(site);
        site->instruction = index;
    }
    return true;
}

/* One pass over the line table: a look-up for each site would be quadratic. */
static void find_lines(struct method *method) {
    PyCodeAddressRange range = {
        .ar_start = -1,
        .ar_line = -1,
        .opaque = {.computed_line = method->code->co_firstlineno,
                   .lo_next = (const uint8_t *)PyBytes_AS_STRING(method->code->co_linetable)}};
    range.opaque.limit = range.opaque.lo_next + PyBytes_GET_SIZE(method->code->co_linetable);
    for (struct site *site = method->sites; site < method->sites + method->site_count; site++) {
        int offset = (int)((site->live - method->units) * sizeof(_Py_CODEUNIT));
        int line = _PyCode_CheckLineNumber(offset, &range);
        site->line = line > 0 ? (uint32_t)line : 0;
    }
}

static bool read_code(struct method *method) {
    PyObject *bytecode = PyCode_GetCode(method->code);
    bool read = bytecode && flow_read(&method->flow, (const uint8_t *)PyBytes_AS_STRING(bytecode),
                                      (uint32_t)Py_SIZE(method->code));
    Py_XDECREF(bytecode);
    if (!read || !find_sites(method))
        return false;
    find_lines(method);
    return true;
}

__attribute__((noinline)) static struct method *new_method(PyCodeObject *code) {
    struct method *method = allocate(sizeof *method);
    if (!method)
        return NULL;
    method->code = code;
    method->units = _PyCode_CODE(code);
    method->is_import = (PyObject *)code == importer;
    if (read_code(method) && map_put_pointer(&methods, (uintptr_t)code, method))
        return method;
    PyErr_Clear();
    free_method(method);
    return NULL;
}

struct method *method_of(PyCodeObject *code) {
    struct method *method = map_get(&methods, (uintptr_t)code).pointer;
    return method ? method : new_method(code);
}

static uint64_t digest_bytes(uint64_t digest, PyObject *bytes) {
    return bytes ? mix_bytes(digest, PyBytes_AS_STRING(bytes), PyBytes_GET_SIZE(bytes)) : digest;
}

/* Ids count up in the order that methods first run. Source that is compiled again keeps its id,
 * so an eval in a loop is one method; two lambdas on a line differ in their line tables. */
static uint64_t id_of(const struct method *method, PyObject *unit, PyObject *name) {
    static struct map ids;
    const PyCodeObject *code = method->code;
    uint64_t key = mix(0, (uint64_t)code->co_firstlineno);
    key = digest_bytes(digest_bytes(digest_bytes(key, unit), name), code->co_linetable);
    for (uint32_t index = 0; index < method->flow.count; index++)
        key = mix(key, method->flow.instructions[index].opcode);
    if (map_get(&ids, key).number == 0)
        map_put_number(&ids, key, ids.count + (uintptr_t)1);
    return map_get(&ids, key).number;
}

jitstat_method method_handle(struct method *method) {
    if (method->handle.index != 0)
        return method->handle;
    PyObject *unit = encode(method->code->co_filename);
    PyObject *name = encode(method->code->co_qualname);
    method->handle = jitstat_define_method(text_of(unit), id_of(method, unit, name), text_of(name),
                                           (uint32_t)method->code->co_firstlineno);
    Py_XDECREF(unit);
    Py_XDECREF(name);
    return method->handle;
}

struct site *method_site(const struct method *method, uint32_t instruction) {
    if (!opcode_is_site(method->flow.instructions[instruction].opcode))
        return NULL;
    struct site *site = method->sites;
    for (uint32_t span = method->site_count; span > 1; span -= span / 2)
        if (site[span / 2].instruction <= instruction)
            site += span / 2;
    return site;
}

static uint8_t opcode_in(uint32_t state) {
    uint8_t opcode;
    memcpy(&opcode, &state, sizeof opcode);
    return opcode;
}

__attribute__((noinline)) static void define_site(struct method *method, struct site *site) {
    const struct instruction *instruction = &method->flow.instructions[site->instruction];
    site->handle =
        jitstat_define_site(method_handle(method), instruction->unit * sizeof(_Py_CODEUNIT),
                            opcode_name(instruction->opcode), site->line);
}

/* A typed op is defined at its first fast hit, so that the view has no rows of 0. */
__attribute__((noinline)) static void count_first_fast_hit(struct site *site) {
    static jitstat_counter typed_ops[UINT8_MAX + 1];
    uint8_t opcode = opcode_in(site->state);
    if (typed_ops[opcode].index == 0)
        typed_ops[opcode] = jitstat_define_typed_op(opcode_name(opcode));
    site->typed_op = typed_ops[opcode];
    site->fast_state = site->state;
    jitstat_fast(site->handle);
    jitstat_add(site->typed_op, 1);
}

void site_count_change(struct method *method, struct site *site) {
    if (site->handle.index == 0)
        define_site(method, site);
    uint32_t state = site_live_state(site);
    if (state == site->state && opcode_is_specialised(opcode_in(state))) {
        count_first_fast_hit(site);
    } else {
        site->state = state;
        site->fast_state = 0;
        jitstat_slow(site->handle);
    }
}
