#include "intercept.h"

#include "support.h"

/* The definition comes first, so the function object's pointer to it leads to the rest. */
struct interception {
    PyMethodDef definition;
    PyObject *original;
    before_call *before;
    void (*after)(void);
};

static PyObject *call(PyObject *function, PyObject *const *arguments, size_t count,
                      PyObject *keywords) {
    const struct interception *interception =
        (struct interception *)((PyCFunctionObject *)function)->m_ml;
    if (interception->before)
        interception->before(arguments, (size_t)PyVectorcall_NARGS(count));
    PyObject *result = PyObject_Vectorcall(interception->original, arguments, count, keywords);
    if (interception->after)
        interception->after();
    return result;
}

void intercept(const char *module, const char *name, before_call *before, void (*after)(void)) {
    PyObject *found = attribute_of_module(module, name);
    if (!found || !PyCFunction_CheckExact(found))
        return;
    PyCFunctionObject *function = (PyCFunctionObject *)found;
    struct interception *interception = PyMem_RawMalloc(sizeof *interception);
    PyObject *original = PyCFunction_NewEx(function->m_ml, function->m_self, function->m_module);
    if (!interception || !original) {
        PyMem_RawFree(interception);
        Py_XDECREF(original);
        PyErr_Clear();
        return;
    }
    *interception = (struct interception){*function->m_ml, original, before, after};
    /* A specialised call would go round `vectorcall`, but its guard wants the exact flags. */
    interception->definition.ml_flags |= METH_COEXIST;
    function->m_ml = &interception->definition;
    function->vectorcall = call;
}
