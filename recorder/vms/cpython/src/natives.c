#include "natives.h"

#include "jitstat.h"

#include <link.h>
#include <math.h>
#include <sys/auxv.h>
#include <ucontext.h>

static bool join(char *name, size_t size, const char *owner, const char *member) {
    if (!member)
        return false;
    bool has_owner = owner && strcmp(owner, "builtins") != 0;
    const char *parts[] = {has_owner ? owner : "", has_owner ? "." : "", member};
    size_t used = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        for (const char *at = parts[i]; *at && used + 1 < size; at++)
            name[used++] = *at;
    name[used] = '\0';
    return true;
}

static bool is_metaclass(const PyTypeObject *class) {
    return class->tp_flags & Py_TPFLAGS_TYPE_SUBCLASS;
}

static const char *name_of_class(struct guard *guard, const PyTypeObject *class) {
    const PyTypeObject *metaclass = guard_class(guard, class, sizeof *class);
    return metaclass && is_metaclass(metaclass) ? guard_string(guard, class->tp_name) : NULL;
}

static bool name_function(struct guard *guard, const PyCFunctionObject *function, char *name,
                          size_t size) {
    const PyMethodDef *definition =
        guard_can_read(guard, function, sizeof *function) ? function->m_ml : NULL;
    if (!definition || !guard_can_read(guard, definition, sizeof *definition))
        return false;
    char buffer[64];
    const char *owner = guard_text(guard, function->m_module, buffer, sizeof buffer);
    PyObject *self = function->m_self;
    const PyTypeObject *class = owner ? NULL : guard_class(guard, self, sizeof *self);
    if (class && class != &PyModule_Type)
        owner = name_of_class(guard, is_metaclass(class) ? (PyTypeObject *)self : class);
    return join(name, size, owner, guard_string(guard, definition->ml_name));
}

static bool name_method(struct guard *guard, const PyDescrObject *method, char *name, size_t size) {
    char buffer[64];
    return guard_can_read(guard, method, sizeof *method) &&
           join(name, size, name_of_class(guard, method->d_type),
                guard_text(guard, method->d_name, buffer, sizeof buffer));
}

/* A wrapper such as numpy's dispatchers keeps its name in its dict, as functools.wraps puts it. */
static bool name_by_dict(struct guard *guard, PyObject *callable, Py_ssize_t offset, char *name,
                         size_t size) {
    PyObject **dict = (PyObject **)((char *)callable + offset);
    char module[64];
    char member[64];
    return offset > 0 && guard_can_read(guard, dict, sizeof(void *)) &&
           join(name, size,
                guard_text(guard, guard_item(guard, *dict, "__module__"), module, sizeof module),
                guard_text(guard, guard_item(guard, *dict, "__qualname__"), member, sizeof member));
}

/* The start of PyUFuncObject, which is part of numpy's stable ABI. */
struct ufunc {
    PyObject base;
    int counts[4];
    void *loops[2];
    int types[2];
    const char *name;
};

static bool name_extension(struct guard *guard, PyObject *callable, const char *class, char *name,
                           size_t size) {
    const PyTypeObject *type = guard_class(guard, callable, sizeof *callable);
    if (type && type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE &&
        name_by_dict(guard, callable, type->tp_dictoffset, name, size))
        return true;
    if (strcmp(class, "numpy.ufunc") == 0)
        return guard_can_read(guard, callable, sizeof(struct ufunc)) &&
               join(name, size, "numpy", guard_string(guard, ((struct ufunc *)callable)->name));
    /* Cython's functions begin as CPython's own do. */
    return (strstr(class, "cython_function_or_method") || strstr(class, "fused_cython_function")) &&
           name_function(guard, (PyCFunctionObject *)callable, name, size);
}

bool native_name(struct guard *guard, PyObject *callable, char *name, size_t size) {
    if (guard_is_object(guard, callable, sizeof(PyMethodObject)) && PyMethod_Check(callable))
        callable = PyMethod_GET_FUNCTION(callable);
    const PyTypeObject *class = guard_class(guard, callable, sizeof *callable);
    if (!class || class == &PyFunction_Type || class == &PyMethod_Type)
        return false;
    if (class == &PyCFunction_Type || class == &PyCMethod_Type)
        return name_function(guard, (PyCFunctionObject *)callable, name, size);
    if (class == &PyMethodDescr_Type || class == &PyWrapperDescr_Type)
        return name_method(guard, (PyDescrObject *)callable, name, size);
    bool is_class = is_metaclass(class);
    if (is_class)
        class = (PyTypeObject *)callable;
    else if (!class->tp_call)
        return false;
    const char *class_name = name_of_class(guard, class);
    if (class_name && !is_class && name_extension(guard, callable, class_name, name, size))
        return true;
    /* Python cannot make an immutable class. */
    return class_name && (class->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) &&
           join(name, size, NULL, class_name);
}

enum { MOST_RANGES = 16 };

static struct code_range {
    uintptr_t start;
    uintptr_t size;
    enum machine_code owner;
} ranges[MOST_RANGES];
static size_t range_count;

/* Arithmetic takes the interpreter into libm. Time in libc is native: it is spent on large blocks
 * of memory, or in the kernel. */
static int note_if_known(struct dl_phdr_info *object, size_t Py_UNUSED(size),
                         void *Py_UNUSED(data)) {
    const struct code_range marks[] = {{(uintptr_t)PyEval_EvalCode, 1, INTERPRETER_CODE},
                                       {(uintptr_t)pow, 1, INTERPRETER_CODE},
                                       {getauxval(AT_SYSINFO_EHDR), 1, INTERPRETER_CODE},
                                       {(uintptr_t)jitstat_now, 1, PROFILER_CODE},
                                       {(uintptr_t)natives_start, 1, PROFILER_CODE}};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        for (size_t mark = 0; mark < sizeof marks / sizeof *marks; mark++)
            if (marks[mark].start - start < segment->p_memsz && segment->p_type == PT_LOAD &&
                range_count < MOST_RANGES)
                ranges[range_count++] =
                    (struct code_range){start, segment->p_memsz, marks[mark].owner};
    }
    return 0;
}

void natives_start(void) {
    if (range_count == 0)
        dl_iterate_phdr(note_if_known, NULL);
}

enum machine_code natives_running(const void *interrupted) {
#if defined(__x86_64__)
    uintptr_t address = (uintptr_t)((const ucontext_t *)interrupted)->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    uintptr_t address = ((const ucontext_t *)interrupted)->uc_mcontext.pc;
#else
    (void)interrupted;
    uintptr_t address = ranges[0].start;
#endif
    for (size_t i = 0; i < range_count; i++)
        if (address - ranges[i].start < ranges[i].size)
            return ranges[i].owner;
    return OTHER_CODE;
}
