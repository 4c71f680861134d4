#include "studies/objects.h"

#include "lookup.h"

#include <internal/pycore_dict.h>
#include <internal/pycore_object.h>

/* A dict or a set can have any number of empty slots between two items. */
enum { MOST_SLOTS_SKIPPED = 64, MOST_ATTRIBUTES = 64 };

/* The start of PyArrayObject, which is part of numpy's stable ABI. */
struct ndarray {
    PyObject base;
    char *data;
    int rank;
    Py_ssize_t *sizes;
    Py_ssize_t *strides;
};

/* A class made from a C specification keeps a copy of its name, and one made in Python does not. */
static bool is_python_class(const PyTypeObject *class) {
    return class->tp_flags & Py_TPFLAGS_HEAPTYPE && is_written_in_python(class) &&
           !((const PyHeapTypeObject *)class)->_ht_tpname;
}

/* The class written in C that gives an object its layout. */
static const PyTypeObject *layout_of(PyObject *object) {
    const PyTypeObject *class = Py_TYPE(object);
    while (is_python_class(class))
        class = class->tp_base;
    return class;
}

static bool has_layout(PyObject *object, const char *name) {
    return strcmp(layout_of(object)->tp_name, name) == 0;
}

Py_ssize_t object_length(PyObject *object) {
    if (PyUnicode_Check(object))
        return PyUnicode_GET_LENGTH(object);
    if (PyList_Check(object) || PyTuple_Check(object) || PyBytes_Check(object))
        return Py_SIZE(object);
    if (PyDict_Check(object))
        return PyDict_GET_SIZE(object);
    if (!Py_TYPE(object)->tp_as_sequence || !Py_TYPE(object)->tp_as_sequence->sq_length)
        return NO_LENGTH;
    if (PyAnySet_Check(object))
        return PySet_GET_SIZE(object);
    if (PyByteArray_Check(object) || has_layout(object, "collections.deque") ||
        has_layout(object, "array.array"))
        return Py_SIZE(object);
    if (!has_layout(object, "numpy.ndarray"))
        return NO_LENGTH;
    const struct ndarray *array = (const struct ndarray *)object;
    Py_ssize_t length = 1;
    for (int axis = 0; axis < array->rank; axis++)
        length *= array->sizes[axis];
    return length;
}

/* The buffer comes from the class written in C, since a subclass may define __buffer__. */
static bool array_bytes(PyObject *object, const char **bytes, size_t *size) {
    if (!Py_TYPE(object)->tp_as_buffer ||
        !(has_layout(object, "numpy.ndarray") || has_layout(object, "array.array")))
        return false;
    const PyBufferProcs *procedures = layout_of(object)->tp_as_buffer;
    Py_buffer view;
    if (procedures->bf_getbuffer(object, &view, PyBUF_ANY_CONTIGUOUS) != 0) {
        PyErr_Clear();
        return false;
    }
    *bytes = view.buf;
    *size = (size_t)view.len;
    if (procedures->bf_releasebuffer)
        procedures->bf_releasebuffer(object, &view);
    Py_DECREF(object);
    return true;
}

bool object_bytes(PyObject *object, const char **bytes, size_t *size) {
    if (PyUnicode_Check(object)) {
        *bytes = PyUnicode_DATA(object);
        *size = (size_t)PyUnicode_GET_LENGTH(object) * PyUnicode_KIND(object);
    } else if (PyBytes_Check(object)) {
        *bytes = PyBytes_AS_STRING(object);
        *size = (size_t)Py_SIZE(object);
    } else if (PyByteArray_CheckExact(object)) {
        *bytes = PyByteArray_AS_STRING(object);
        *size = (size_t)Py_SIZE(object);
    } else {
        return array_bytes(object, bytes, size);
    }
    return true;
}

bool object_is_program(PyObject *object) {
    const PyTypeObject *class = Py_TYPE(object);
    return PyType_Check(object) || class == &PyModule_Type || class == &PyCode_Type ||
           class == &PyFunction_Type || class == &PyMethodDescr_Type ||
           class == &PyWrapperDescr_Type || class == &PyFrame_Type ||
           (class->tp_call && strcmp(class->tp_name, "functools._lru_cache_wrapper") == 0);
}

bool object_is_opaque(PyObject *object) {
    return object_length(object) == NO_LENGTH && layout_of(object) != &PyBaseObject_Type;
}

struct visit {
    part_visitor *function;
    void *context;
    Py_ssize_t from_each_end;
    Py_ssize_t count;
};

static bool give(const struct visit *visit, struct part part) {
    return !part.object || visit->function(&part, visit->context);
}

static bool visit_dict_of_attributes(const struct visit *visit, PyObject *dict) {
    struct part part = {.kind = ATTRIBUTE};
    Py_ssize_t at = 0;
    for (int count = 0; PyDict_Next(dict, &at, &part.name, &part.object); count++)
        if (count == MOST_ATTRIBUTES || (PyUnicode_CheckExact(part.name) && !give(visit, part)))
            return false;
    return true;
}

/* The values of an instance that has no dict, in the order of its class's shared keys. */
static PyObject **compact_values(PyObject *object, Py_ssize_t *count) {
    const PyTypeObject *class = Py_TYPE(object);
    const PyDictKeysObject *keys = class->tp_flags & Py_TPFLAGS_HEAPTYPE
                                       ? ((const PyHeapTypeObject *)class)->ht_cached_keys
                                       : NULL;
    *count = 0;
#if PYTHON_AT_LEAST(13)
    if (!keys || !(class->tp_flags & Py_TPFLAGS_INLINE_VALUES))
        return NULL;
    PyDictValues *values = _PyObject_InlineValues(object);
    *count = values->valid ? Py_MIN(keys->dk_nentries, values->capacity) : 0;
#else
    if (!keys || !(class->tp_flags & Py_TPFLAGS_MANAGED_DICT) ||
        !_PyDictOrValues_IsValues(*_PyObject_DictOrValuesPointer(object)))
        return NULL;
    PyDictValues *values = _PyDictOrValues_GetValues(*_PyObject_DictOrValuesPointer(object));
    *count = keys->dk_nentries;
#endif
    return values->values;
}

static bool visit_slots(const struct visit *visit, PyObject *object) {
    for (const PyTypeObject *class = Py_TYPE(object); is_python_class(class);
         class = class->tp_base) {
        PyObject *names = ((const PyHeapTypeObject *)class)->ht_slots;
        for (Py_ssize_t i = 0; names && i < Py_SIZE(class); i++) {
            PyObject *value = *(PyObject **)((char *)object + class->tp_members[i].offset);
            if (!give(visit, (struct part){ATTRIBUTE, value, PyTuple_GET_ITEM(names, i)}))
                return false;
        }
    }
    return true;
}

static bool visit_attributes(const struct visit *visit, PyObject *object) {
    const PyTypeObject *class = Py_TYPE(object);
    if (!visit_slots(visit, object))
        return false;
    PyObject *dict = class->tp_dictoffset > 0
                         ? *(PyObject **)((char *)object + class->tp_dictoffset)
                         : made_dict(object);
    if (dict)
        return !PyDict_Check(dict) || visit_dict_of_attributes(visit, dict);
    Py_ssize_t count;
    PyObject **values = compact_values(object, &count);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *name = DK_UNICODE_ENTRIES(((PyHeapTypeObject *)class)->ht_cached_keys)[i].me_key;
        if (!give(visit, (struct part){ATTRIBUTE, values[i], name}))
            return false;
    }
    return true;
}

static bool visit_sequence(const struct visit *visit, PyObject *sequence) {
    Py_ssize_t size = Py_SIZE(sequence);
    Py_ssize_t front = Py_MIN(size, visit->from_each_end);
    Py_ssize_t back = Py_MIN(size - front, visit->from_each_end);
    PyObject **items = PySequence_Fast_ITEMS(sequence);
    for (Py_ssize_t i = 0; i < front + back; i++) {
        Py_ssize_t position = i < front ? i : front - i - 1;
        if (!give(visit,
                  (struct part){ITEM, items[i < front ? i : size + position], NULL, position}))
            return false;
    }
    return front + back == size;
}

static void read_entry(PyDictObject *dict, Py_ssize_t index, PyObject **key, PyObject **value) {
    PyDictKeysObject *keys = dict->ma_keys;
    *key = DK_IS_UNICODE(keys) ? DK_UNICODE_ENTRIES(keys)[index].me_key
                               : DK_ENTRIES(keys)[index].me_key;
    *value = DK_IS_UNICODE(keys) ? DK_UNICODE_ENTRIES(keys)[index].me_value
                                 : DK_ENTRIES(keys)[index].me_value;
}

static bool visit_dict(const struct visit *visit, PyObject *object) {
    PyDictObject *dict = (PyDictObject *)object;
    if (dict->ma_values)
        return visit_dict_of_attributes(visit, object);
    Py_ssize_t low = 0;
    Py_ssize_t high = dict->ma_keys->dk_nentries;
    for (int is_back = 0; is_back <= 1; is_back++) {
        for (Py_ssize_t given = 0, skipped = 0;
             given < visit->from_each_end && skipped < MOST_SLOTS_SKIPPED && low < high;) {
            PyObject *key, *value;
            read_entry(dict, is_back ? --high : low++, &key, &value);
            Py_ssize_t position = is_back ? -given - 1 : given;
            if (value && !(give(visit, (struct part){KEY, key, NULL, position}) &&
                           give(visit, (struct part){VALUE, value, NULL, position})))
                return false;
            ++*(value ? &given : &skipped);
        }
    }
    return low == high;
}

static bool visit_set(const struct visit *visit, PyObject *object) {
    const PySetObject *set = (PySetObject *)object;
    Py_ssize_t given = 0;
    Py_ssize_t slots = Py_MIN(set->mask + 1, 8 * visit->from_each_end + MOST_SLOTS_SKIPPED);
    for (Py_ssize_t at = 0; at < slots && given < 2 * visit->from_each_end; at++)
        if (set->table[at].key && set->table[at].hash != -1 &&
            !give(visit, (struct part){KEY, set->table[at].key, NULL, given++}))
            return false;
    return given == set->used;
}

static int visit_hidden(PyObject *object, void *data) {
    struct visit *visit = data;
    if (PyType_Check(object))
        return 0;
    return visit->count == 2 * visit->from_each_end + 8 ||
           !give(visit, (struct part){HIDDEN, object, NULL, visit->count++});
}

bool object_visit_items(PyObject *object, Py_ssize_t from_each_end, part_visitor *function,
                        void *context) {
    struct visit visit = {function, context, from_each_end, 0};
    if (PyList_Check(object) || PyTuple_Check(object))
        return visit_sequence(&visit, object);
    if (PyDict_Check(object))
        return visit_dict(&visit, object);
    if (PyAnySet_Check(object))
        return visit_set(&visit, object);
    /* What any other class shows the collector. A running generator has its stack in flux. */
    const PyTypeObject *layout = layout_of(object);
    bool is_frame =
        PyGen_Check(object) || PyCoro_CheckExact(object) || PyAsyncGen_CheckExact(object);
    if (is_frame)
        return false;
    return !layout->tp_traverse || !PyObject_IS_GC(object) ||
           layout->tp_traverse(object, visit_hidden, &visit) == 0;
}

bool object_visit(PyObject *object, Py_ssize_t from_each_end, part_visitor *function,
                  void *context) {
    bool has_all = visit_attributes(&(struct visit){function, context}, object);
    return object_visit_items(object, from_each_end, function, context) && has_all;
}

struct wanted_attribute {
    const char *name;
    PyObject *found;
};

static bool match_attribute(const struct part *part, void *context) {
    struct wanted_attribute *wanted = context;
    if (PyUnicode_CompareWithASCIIString(part->name, wanted->name) == 0)
        wanted->found = part->object;
    return !wanted->found;
}

PyObject *object_attribute(PyObject *object, const char *name) {
    struct wanted_attribute wanted = {name, NULL};
    if (object)
        visit_attributes(&(struct visit){match_attribute, &wanted}, object);
    return wanted.found;
}
