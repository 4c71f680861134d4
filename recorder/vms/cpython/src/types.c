#include "types.h"

#include "receivers.h"
#include "recorder/vms/common/map.h"
#include "support.h"

enum { MOST_OF_ONE_NAME = 1000, MOST_TUPLES_KEPT = 64 * 1024, MOST_PARAMETERS = 255 };

struct known_class {
    PyObject *weak_reference; /* shows when the address has passed to another class */
    PyObject *name;           /* encoded */
    jitstat_type instance;
    jitstat_type object;
    struct class_history history;
};

static struct map classes;

static PyObject *plain_name(PyTypeObject *class) {
    if (PyType_HasFeature(class, Py_TPFLAGS_HEAPTYPE))
        return encode(((PyHeapTypeObject *)class)->ht_qualname);
    return PyBytes_FromString(class->tp_name);
}

/* Encoded. A built-in class has none of its own, since its name already holds its module's. */
static PyObject *module_of(PyTypeObject *class) {
    bool has_module = PyType_HasFeature(class, Py_TPFLAGS_HEAPTYPE) && class->tp_dict;
    PyObject *module = has_module ? PyDict_GetItemString(class->tp_dict, "__module__") : NULL;
    return module && PyUnicode_Check(module) ? encode(module) : NULL;
}

static uint64_t key_of(PyObject *encoded) {
    return mix_bytes(0, text_of(encoded), strlen(text_of(encoded)));
}

/* The first module to use a name keeps it short. */
static PyObject *qualified_name(PyTypeObject *class) {
    static struct map owners;
    PyObject *name = plain_name(class);
    PyObject *module = module_of(class);
    uintptr_t owner = map_get(&owners, key_of(name)).number;
    if (owner == 0)
        map_put_number(&owners, key_of(name), (uintptr_t)key_of(module));
    else if (module && owner != (uintptr_t)key_of(module))
        Py_XSETREF(name, PyBytes_FromFormat("%s.%s", text_of(module), text_of(name)));
    Py_XDECREF(module);
    return name;
}

/* The recorder knows a type by its name, so later classes of one name are numbered. */
static PyObject *distinct_name(PyTypeObject *class) {
    static struct map uses;
    PyObject *name = qualified_name(class);
    size_t number = map_get(&uses, key_of(name)).number + 1;
    map_put_number(&uses, key_of(name), number);
    if (number > MOST_OF_ONE_NAME)
        Py_XSETREF(name, PyBytes_FromFormat("%s #others", text_of(name)));
    else if (number > 1)
        Py_XSETREF(name, PyBytes_FromFormat("%s #%zu", text_of(name), number));
    return name;
}

__attribute__((noinline)) static struct known_class *learn_class(PyTypeObject *class,
                                                                 struct known_class *known) {
    if (!known)
        known = map_add(&classes, (uintptr_t) class, sizeof *known);
    if (!known)
        return NULL;
    Py_XSETREF(known->weak_reference, PyWeakref_NewRef((PyObject *)class, NULL));
    Py_XSETREF(known->name, distinct_name(class));
    known->instance = known->object = (jitstat_type){0};
    known->history = (struct class_history){0};
    PyErr_Clear();
    return known;
}

static struct known_class *class_for(PyTypeObject *class) {
    struct known_class *known = map_get(&classes, (uintptr_t) class).pointer;
    const PyWeakReference *reference = known ? (PyWeakReference *)known->weak_reference : NULL;
    return reference && reference->wr_object == (PyObject *)class ? known
                                                                  : learn_class(class, known);
}

const char *class_name(PyTypeObject *class) {
    const struct known_class *known = class_for(class);
    return known ? text_of(known->name) : class->tp_name;
}

struct class_history *class_history(PyTypeObject *class) {
    static struct class_history none;
    struct known_class *known = class_for(class);
    return known ? &known->history : memset(&none, 0, sizeof none);
}

static jitstat_type defined(jitstat_type *type, const char *name, unsigned flags) {
    if (type->index == 0)
        *type = jitstat_define_type(name, flags, (jitstat_type){0});
    return *type;
}

jitstat_type type_of(PyObject *value) {
    static jitstat_type unknown;
    bool is_class = value && PyType_Check(value);
    struct known_class *known =
        value ? class_for(is_class ? (PyTypeObject *)value : Py_TYPE(value)) : NULL;
    if (!known)
        return defined(&unknown, "(unknown)", JITSTAT_CONCRETE);
    if (is_class)
        return defined(&known->object, text_of(known->name), JITSTAT_TYPE_OBJECT);
    return defined(&known->instance, text_of(known->name), JITSTAT_CONCRETE);
}

jitstat_tuple arguments_of(const vm_frame *frame) {
    static struct map tuples;
    const PyCodeObject *code = (PyCodeObject *)vm_frame_executable(frame);
    size_t count = (size_t)code->co_argcount + (size_t)code->co_kwonlyargcount;
    if (count > MOST_PARAMETERS)
        return (jitstat_tuple){0};
    jitstat_type types[MOST_PARAMETERS];
    uint64_t key = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool in_cell = _PyLocals_GetKind(code->co_localspluskinds, (int)i) & CO_FAST_CELL;
        types[i] =
            type_of(receiver_read((struct receiver){in_cell ? IN_CELL : IN_LOCAL, i}, frame));
        key = mix(key, types[i].index);
    }
    jitstat_tuple tuple = {(uint32_t)map_get(&tuples, key).number};
    if (tuple.index == 0) {
        if (tuples.count == MOST_TUPLES_KEPT)
            map_clear(&tuples, NULL);
        tuple = jitstat_define_tuple(types, count);
        map_put_number(&tuples, key, tuple.index);
    }
    return tuple;
}
