/* CPython's private frame layout, and how it differs from 3.12 to 3.15. Include this first. */
#ifndef CPYTHON_INTERNALS_H
#define CPYTHON_INTERNALS_H

#define Py_BUILD_CORE_MODULE
#include <Python.h>

#include <internal/pycore_code.h>
#include <internal/pycore_frame.h>
#include <opcode.h>
#include <stdbool.h>
#include <stdint.h>

#define PYTHON_AT_LEAST(minor) (PY_MINOR_VERSION >= (minor))

#if PYTHON_AT_LEAST(14)
#include <internal/pycore_interpframe.h>
#endif

typedef _PyInterpreterFrame vm_frame;

static inline vm_frame **vm_top_frame_slot(PyThreadState *thread) {
#if PYTHON_AT_LEAST(13)
    return &thread->current_frame;
#else
    return &thread->cframe->current_frame;
#endif
}

static inline vm_frame *vm_running_frame(void) {
    return *vm_top_frame_slot(PyThreadState_Get());
}

/* Where the frame is. On 3.12 that may be within the inline cache of its instruction. */
static inline const _Py_CODEUNIT *vm_frame_pointer(const vm_frame *frame) {
#if PYTHON_AT_LEAST(13)
    return frame->instr_ptr;
#else
    return frame->prev_instr;
#endif
}

/* Borrowed. It is not a code object in the frames that mark an entry from C. */
static inline PyObject *vm_frame_executable(const vm_frame *frame) {
#if PYTHON_AT_LEAST(14)
    return PyStackRef_AsPyObjectBorrow(frame->f_executable);
#elif PYTHON_AT_LEAST(13)
    return frame->f_executable;
#else
    return (PyObject *)frame->f_code;
#endif
}

/* Borrowed, and NULL if the variable is unbound. */
static inline PyObject *vm_frame_local(const vm_frame *frame, uint32_t index) {
#if PYTHON_AT_LEAST(14)
    _PyStackRef local = frame->localsplus[index];
    return PyStackRef_IsNull(local) ? NULL : PyStackRef_AsPyObjectBorrow(local);
#else
    return frame->localsplus[index];
#endif
}

static inline bool vm_is_finalizing(void) {
#if PYTHON_AT_LEAST(13)
    return Py_IsFinalizing();
#else
    return _Py_IsFinalizing();
#endif
}

#endif
