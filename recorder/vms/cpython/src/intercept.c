#include "intercept.h"

#include "support.h"

/* The definition comes first, so the function object's pointer to it leads to the rest. */
struct interception {
    PyMethodDef definition;
    PyCFunctionObject *function;
    PyCFunctionObject *original; /* a copy of it as it was */
    before_call *before;
    void (*after)(void);
};

/* They are never freed, since a call may be under way when they are undone. */
enum { MOST_INTERCEPTIONS = 24 };
static struct interception interceptions[MOST_INTERCEPTIONS];
static size_t interception_count;

static PyObject *call(PyObject *function, PyObject *const *arguments, size_t count,
                      PyObject *keywords) {
    const struct interception *interception =
        (struct interception *)((PyCFunctionObject *)function)->m_ml;
    if (interception->before)
        interception->before(arguments, (size_t)PyVectorcall_NARGS(count));
    PyObject *result =
        PyObject_Vectorcall((PyObject *)interception->original, arguments, count, keywords);
    if (interception->after) {
        PyObject *raised = PyErr_GetRaisedException();
        interception->after();
        PyErr_SetRaisedException(raised);
    }
    return result;
}

static struct interception *interception_of(PyCFunctionObject *function) {
    for (size_t i = 0; i < interception_count; i++)
        if (interceptions[i].function == function)
            return &interceptions[i];
    PyObject *original =
        interception_count < MOST_INTERCEPTIONS
            ? PyCFunction_NewEx(function->m_ml, function->m_self, function->m_module)
            : NULL;
    if (!original) {
        PyErr_Clear();
        return NULL;
    }
    struct interception *interception = &interceptions[interception_count++];
    *interception = (struct interception){.definition = *function->m_ml,
                                          .function = (PyCFunctionObject *)Py_NewRef(function),
                                          .original = (PyCFunctionObject *)original};
    /* A specialised call would go round `vectorcall`, but its guard wants the exact flags. */
    interception->definition.ml_flags |= METH_COEXIST;
    return interception;
}

void intercept(const char *module, const char *name, before_call *before, void (*after)(void)) {
    PyObject *found = attribute_of_module(module, name);
    struct interception *interception =
        found && PyCFunction_CheckExact(found) ? interception_of((PyCFunctionObject *)found) : NULL;
    if (!interception)
        return;
    interception->before = before;
    interception->after = after;
    interception->function->m_ml = &interception->definition;
    interception->function->vectorcall = call;
}

void intercept_nothing(void) {
    for (size_t i = 0; i < interception_count; i++) {
        interceptions[i].function->m_ml = interceptions[i].original->m_ml;
        interceptions[i].function->vectorcall = interceptions[i].original->vectorcall;
    }
}
