#include "phases.h"

#include "support.h"
#include "task_phases.h"

/* A thread that is starting is not listed yet, but is the `self` of the running frame. */
static PyObject *starting_thread(void) {
    const vm_frame *frame = vm_running_frame();
    const PyCodeObject *code =
        frame && !vm_frame_is_entry(frame) ? (PyCodeObject *)vm_frame_executable(frame) : NULL;
    return code && PyUnicode_CompareWithASCIIString(code->co_qualname, "Thread._set_native_id") == 0
               ? vm_frame_local(frame, 0)
               : NULL;
}

/* threading.current_thread() would run Python code, and register a thread that it does not know. */
static PyObject *thread_name(void) {
    PyObject *active = attribute_of_module("threading", "_active");
    PyObject *id = active ? PyLong_FromUnsignedLong(PyThread_get_thread_ident()) : NULL;
    PyObject *thread = starting_thread();
    if (!thread && id)
        thread = PyDict_GetItem(active, id);
    PyObject *key = thread ? PyUnicode_FromString("_name") : NULL;
    PyObject *name = key ? PyObject_GenericGetAttr(thread, key) : NULL;
    Py_XDECREF(key);
    Py_XDECREF(id);
    PyErr_Clear();
    return name;
}

void phases_name_thread(void) {
    static _Thread_local Py_hash_t named_as;
    PyObject *name = thread_name();
    if (!name && named_as == 0 && gettid() == getpid())
        name = PyUnicode_FromString("MainThread");
    if (name && PyUnicode_CheckExact(name) && PyObject_Hash(name) != named_as) {
        named_as = PyObject_Hash(name);
        PyObject *encoded = encode(name);
        jitstat_name_thread(text_of(encoded));
        Py_XDECREF(encoded);
    }
    Py_XDECREF(name);
    PyErr_Clear();
}

static jitstat_phase phase_named(PyObject *name) {
    PyObject *encoded = encode(name);
    jitstat_phase phase = encoded ? jitstat_define_phase(text_of(encoded)) : (jitstat_phase){0};
    Py_XDECREF(encoded);
    return phase;
}

jitstat_phase phases_begin_import(PyObject *module_name) {
    PyObject *modules = PySys_GetObject("modules");
    if (!module_name || !PyUnicode_CheckExact(module_name) ||
        (modules && PyDict_GetItem(modules, module_name)))
        return (jitstat_phase){0};
    PyObject *name = PyUnicode_FromFormat("import %U", module_name);
    jitstat_phase phase = phase_named(name);
    Py_XDECREF(name);
    phases_name_thread();
    jitstat_begin(phase);
    return phase;
}

struct entry {
    const vm_frame *frame;   /* only compared */
    struct task_phase *open; /* NULL where the phase is on the thread's stack */
};

/* One object may be open several times at once, in recursion, threads or tasks. */
struct phase {
    PyObject base;
    PyObject *name;
    jitstat_phase handle; /* defined when it is first entered during a recording */
    struct entry *entries;
    size_t count;
    size_t capacity;
};

static PyObject *phase_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"name", NULL};
    PyObject *name = NULL;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "U:phase", names, &name))
        return NULL;
    struct phase *phase = (struct phase *)type->tp_alloc(type, 0);
    if (phase)
        phase->name = PyUnicode_FromObject(name); /* a subclass could hold a cycle */
    return (PyObject *)phase;
}

static void phase_free(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    struct phase *phase = (struct phase *)self;
    for (size_t i = 0; i < phase->count; i++)
        if (phase->entries[i].open)
            task_phase_close(phase->entries[i].open);
    free(phase->entries);
    Py_XDECREF(phase->name);
    type->tp_free(self);
    Py_DECREF(type);
}

static bool is_entering_for_another(const vm_frame *frame) {
    PyObject *code = vm_frame_executable(frame);
    if (!PyCode_Check(code) || _PyFrame_IsIncomplete((vm_frame *)frame))
        return true;
    PyObject *name = ((PyCodeObject *)code)->co_name;
    return PyUnicode_CompareWithASCIIString(name, "__enter__") == 0 ||
           PyUnicode_CompareWithASCIIString(name, "enter_context") == 0;
}

/* A generator or a coroutine can be suspended inside the block, and then phases would cross. */
static bool may_suspend(const vm_frame *frame) {
    while (frame && is_entering_for_another(frame))
        frame = frame->previous;
    return frame && frame->owner == FRAME_OWNED_BY_GENERATOR;
}

static void enter(struct phase *phase) {
    if (!jitstat_enabled() || PyInterpreterState_Get() != PyInterpreterState_Main())
        return;
    if (phase->handle.index == 0)
        phase->handle = phase_named(phase->name);
    struct entry *entries =
        make_room(phase->entries, phase->count, &phase->capacity, sizeof *entries);
    if (!entries)
        return;
    phase->entries = entries;
    struct entry *entry = &entries[phase->count++];
    *entry = (struct entry){.frame = vm_running_frame()};
    phases_name_thread();
    if (may_suspend(entry->frame) || task_phases_are_open())
        entry->open = task_phase_open(phase->handle);
    if (!entry->open)
        jitstat_begin(phase->handle);
}

/* The latest entry that this frame made, or else the latest of all. */
static struct entry *entry_to_end(const struct phase *phase) {
    const vm_frame *frame = vm_running_frame();
    for (size_t i = phase->count; i > 0; i--)
        if (phase->entries[i - 1].frame == frame)
            return &phase->entries[i - 1];
    return &phase->entries[phase->count - 1];
}

static void leave(struct phase *phase) {
    if (phase->count == 0)
        return;
    struct entry *entry = entry_to_end(phase);
    if (entry->open)
        task_phase_close(entry->open);
    else
        jitstat_end(phase->handle);
    phase->count--;
    memmove(entry, entry + 1, (size_t)(phase->entries + phase->count - entry) * sizeof *entry);
}

static PyObject *change(PyObject *self, void (*how)(struct phase *phase)) {
    begin_exclusive();
    how((struct phase *)self);
    end_exclusive();
    Py_RETURN_NONE;
}

static PyObject *phase_enter(PyObject *self, PyObject *Py_UNUSED(arguments)) {
    return change(self, enter);
}

static PyObject *phase_exit(PyObject *self, PyObject *Py_UNUSED(arguments)) {
    return change(self, leave);
}

static PyMethodDef phase_methods[] = {
    {"__enter__", phase_enter, METH_NOARGS, NULL},
    {"__exit__", phase_exit, METH_VARARGS, NULL},
    {0},
};

static PyType_Slot phase_slots[] = {
    {Py_tp_doc, "phase(name)\n--\n\nA context manager that records its block as a phase."},
    {Py_tp_new, phase_new},
    {Py_tp_dealloc, phase_free},
    {Py_tp_methods, phase_methods},
    {0},
};

PyType_Spec phase_spec = {.name = "jitstat.phase",
                          .basicsize = sizeof(struct phase),
                          .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE,
                          .slots = phase_slots};
