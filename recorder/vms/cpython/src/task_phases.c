#include "task_phases.h"

#include <internal/pycore_context.h>
#include <internal/pycore_hamt.h>

/* A context may hold one for longer than it is open, so closing only marks it. */
struct task_phase {
    PyObject base;
    struct task_phase *outer;
    jitstat_phase phase;
    jitstat_span span;
    volatile bool is_open;
};

static void free_phase(PyObject *self) {
    Py_XDECREF(((struct task_phase *)self)->outer);
    PyObject_Free(self);
}

static PyTypeObject phase_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "jitstat.open_phase",
    .tp_basicsize = sizeof(struct task_phase),
    .tp_dealloc = free_phase,
    .tp_flags = Py_TPFLAGS_DEFAULT,
};

static PyObject *variable;

bool task_phases_prepare(void) {
    if (!variable && PyType_Ready(&phase_type) == 0)
        variable = PyContextVar_New("jitstat.phase", NULL);
    return variable != NULL;
}

/* The private form of a node with 16 entries or more. */
struct array_node {
    PyObject base;
    PyObject *children[32];
};

static bool is_node(struct guard *guard, const PyObject *node, const char *class, size_t size) {
    const PyTypeObject *type = guard_class(guard, node, sizeof *node);
    const char *name = type ? guard_string(guard, type->tp_name) : NULL;
    return name && strcmp(name, class) == 0 && guard_can_read(guard, node, size);
}

/* A context is a trie, which uses five bits of the variable's hash at each level. */
static const PyObject *value_in(struct guard *guard, const PyContext *context) {
    const PyHamtObject *trie =
        guard_is_object(guard, context, sizeof *context) ? context->ctx_vars : NULL;
    if (!variable || !trie || !guard_is_object(guard, trie, sizeof *trie))
        return NULL;
    uint64_t wide_hash = (uint64_t)((PyContextVar *)variable)->var_hash;
    uint32_t hash = (uint32_t)(wide_hash ^ wide_hash >> 32);
    const PyObject *node = (PyObject *)trie->h_root;
    for (int shift = 0; shift < 32; shift += 5) {
        uint32_t digit = hash >> shift & 31;
        if (is_node(guard, node, "hamt_array_node", sizeof(struct array_node))) {
            node = ((const struct array_node *)node)->children[digit];
            continue;
        }
        const PyHamtNode_Bitmap *sparse = (const PyHamtNode_Bitmap *)node;
        if (!is_node(guard, node, "hamt_bitmap_node", sizeof *sparse) ||
            !(sparse->b_bitmap >> digit & 1))
            return NULL;
        PyObject *const *pair =
            sparse->b_array +
            (size_t)2 * (size_t)__builtin_popcount(sparse->b_bitmap & ((1U << digit) - 1));
        if (!guard_can_read(guard, pair, 2 * sizeof(void *)))
            return NULL;
        if (pair[0])
            return pair[0] == variable ? pair[1] : NULL;
        node = pair[1];
    }
    return NULL;
}

static const struct task_phase *first_open(struct guard *guard, const void *candidate) {
    enum { MOST_SKIPPED = 4096 };
    const struct task_phase *phase = candidate;
    for (int steps = 0; steps < MOST_SKIPPED && guard_is_object(guard, phase, sizeof *phase) &&
                        phase->base.ob_type == &phase_type;
         steps++, phase = phase->outer)
        if (phase->is_open)
            return phase;
    return NULL;
}

static struct task_phase *innermost(void) {
    const PyContext *context = (PyContext *)PyThreadState_Get()->context;
    return (struct task_phase *)first_open(NULL, value_in(NULL, context));
}

bool task_phases_are_open(void) {
    return innermost() != NULL;
}

struct task_phase *task_phase_open(jitstat_phase phase) {
    struct task_phase *open = PyObject_New(struct task_phase, &phase_type);
    if (!open) {
        PyErr_Clear();
        return NULL;
    }
    open->outer = (struct task_phase *)Py_XNewRef(innermost());
    open->phase = phase;
    open->span = jitstat_open_span_in(phase, open->outer ? open->outer->span : (jitstat_span){0});
    open->is_open = true;
    Py_XDECREF(PyContextVar_Set(variable, (PyObject *)open));
    PyErr_Clear();
    return open;
}

void task_phase_close(struct task_phase *open) {
    open->is_open = false;
    jitstat_close_span(open->span);
    Py_DECREF(open);
}

size_t task_phases_of(struct guard *guard, const PyObject *context, jitstat_phase *phases,
                      size_t count) {
    enum { MOST_READ = 64 };
    jitstat_phase found[MOST_READ];
    size_t depth = 0;
    for (const struct task_phase *open =
             first_open(guard, value_in(guard, (const PyContext *)context));
         open && depth < MOST_READ; open = first_open(guard, open->outer))
        found[depth++] = open->phase;
    while (depth > 0 && count < JITSTAT_SAMPLE_PHASES)
        phases[count++] = found[--depth];
    return count;
}
