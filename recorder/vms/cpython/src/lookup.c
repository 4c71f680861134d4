#include "lookup.h"

#include "opcodes.h"

#include <internal/pycore_dict.h>
#include <internal/pycore_object.h>

/* Comparing with a key of any other type could call its __eq__. */
PyObject *lookup_in_dict(PyObject *dict, const char *name) {
    bool is_safe = dict && PyDict_Check(dict) && DK_IS_UNICODE(((PyDictObject *)dict)->ma_keys);
    return is_safe ? PyDict_GetItemString(dict, name) : NULL;
}

/* CPython's own look-up would give the class a version tag, and so hide that it was written. */
PyObject *lookup_in_class(PyTypeObject *class, const char *name) {
    PyObject *found = NULL;
    for (Py_ssize_t i = 0; !found && class->tp_mro && i < PyTuple_GET_SIZE(class->tp_mro); i++) {
        PyObject *dict = PyType_GetDict((PyTypeObject *)PyTuple_GET_ITEM(class->tp_mro, i));
        found = lookup_in_dict(dict, name);
        Py_XDECREF(dict);
    }
    return found;
}

PyObject *lookup_hook(PyTypeObject *class, const char *name) {
    PyObject *found = lookup_in_class(class, name);
    return found && PyFunction_Check(found) ? found : NULL;
}

bool derives_from(const PyTypeObject *class, const char *name) {
    for (Py_ssize_t i = 0; class->tp_mro && i < PyTuple_GET_SIZE(class->tp_mro); i++)
        if (strcmp(((PyTypeObject *)PyTuple_GET_ITEM(class->tp_mro, i))->tp_name, name) == 0)
            return true;
    return false;
}

const char *plain_text(PyObject *string) {
    const char *text = string && PyUnicode_Check(string) ? PyUnicode_AsUTF8(string) : NULL;
    PyErr_Clear();
    return text ? text : "?";
}

PyObject *made_dict(PyObject *object) {
    if (!PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_MANAGED_DICT))
        return NULL;
#if PYTHON_AT_LEAST(13)
    return (PyObject *)_PyObject_GetManagedDict(object);
#else
    PyDictOrValues either = *_PyObject_DictOrValuesPointer(object);
    return _PyDictOrValues_IsValues(either) ? NULL : _PyDictOrValues_GetDict(either);
#endif
}

bool has_left_compact_form(PyObject *object) {
#if PYTHON_AT_LEAST(13)
    return PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_INLINE_VALUES) &&
           !_PyObject_InlineValues(object)->valid;
#else
    return made_dict(object) && Py_TYPE(object)->tp_new == PyBaseObject_Type.tp_new;
#endif
}

static PyDictKeysObject *shared_keys(const PyTypeObject *class) {
    return class->tp_flags & Py_TPFLAGS_HEAPTYPE ? ((PyHeapTypeObject *)class)->ht_cached_keys
                                                 : NULL;
}

bool has_own_attribute(PyObject *object, const char *name) {
    PyDictKeysObject *keys = shared_keys(Py_TYPE(object));
    if (made_dict(object))
        return lookup_in_dict(made_dict(object), name) != NULL;
    for (Py_ssize_t i = 0; keys && i < keys->dk_nentries; i++)
        if (strcmp(plain_text(DK_UNICODE_ENTRIES(keys)[i].me_key), name) == 0)
            return true;
    return false;
}

Py_ssize_t shared_name_count(const PyTypeObject *class, bool *is_full) {
    const PyDictKeysObject *keys = shared_keys(class);
    *is_full = keys && keys->dk_nentries >= SHARED_KEYS_MAX_SIZE - 1;
    return keys ? keys->dk_nentries : 0;
}

uint32_t keys_version(PyObject *dict) {
    return ((PyDictObject *)dict)->ma_keys->dk_version;
}

struct code_outline outline_of(PyObject *function) {
    struct code_outline outline = {0};
    PyObject *bytecode = PyCode_GetCode((PyCodeObject *)PyFunction_GET_CODE(function));
    for (Py_ssize_t at = 0; bytecode && at < PyBytes_GET_SIZE(bytecode); at += 2) {
        uint8_t opcode = (uint8_t)PyBytes_AS_STRING(bytecode)[at];
        outline.instructions += opcode != CACHE;
        outline.calls |= opcode_is_call(opcode);
        outline.loops |= opcode == JUMP_BACKWARD;
        outline.passes_star_arguments |= opcode == CALL_FUNCTION_EX;
    }
    Py_XDECREF(bytecode);
    PyErr_Clear();
    return outline;
}
