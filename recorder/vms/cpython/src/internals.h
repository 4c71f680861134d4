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

/* Without the GIL there are only samples: all else that the adapter keeps relies on it. */
#ifdef Py_GIL_DISABLED
#define HAS_GIL 0
#else
#define HAS_GIL 1
#endif

#define HAS_JIT (PYTHON_AT_LEAST(14) && HAS_GIL)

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

/* Whether it only marks a place where C has called into the interpreter. */
static inline bool vm_frame_is_entry(const vm_frame *frame) {
#if PYTHON_AT_LEAST(14)
    return frame->owner >= FRAME_OWNED_BY_INTERPRETER;
#else
    return frame->owner == FRAME_OWNED_BY_CSTACK;
#endif
}

/* A variable or, past the last of them, an operand. Borrowed, and NULL if it holds no object. */
static inline PyObject *vm_frame_local(const vm_frame *frame, uint32_t index) {
#if PYTHON_AT_LEAST(14)
    _PyStackRef local = frame->localsplus[index];
    return PyStackRef_IsNullOrInt(local) ? NULL : PyStackRef_AsPyObjectBorrow(local);
#else
    return frame->localsplus[index];
#endif
}

/* A variable, taken out of its cell. Borrowed, or NULL. */
static inline PyObject *local_value(const vm_frame *frame, uint32_t index) {
    PyObject *value = vm_frame_local(frame, index);
    return value && PyCell_Check(value) ? PyCell_GET(value) : value;
}

/* The frame of a generator or coroutine of any kind, or NULL unless it is suspended. */
static inline const vm_frame *vm_suspended_frame(PyObject *object) {
    PyGenObject *generator = (PyGenObject *)object;
#if PYTHON_AT_LEAST(13)
    bool is_suspended = FRAME_STATE_SUSPENDED(generator->gi_frame_state);
#else
    bool is_suspended = generator->gi_frame_state == FRAME_SUSPENDED;
#endif
    return is_suspended ? (const vm_frame *)&generator->gi_iframe : NULL;
}

/* A cursor in the line table. Asking for lines in rising order reads the table once. */
static inline PyCodeAddressRange vm_lines_of(const PyCodeObject *code) {
    const uint8_t *table = (const uint8_t *)PyBytes_AS_STRING(code->co_linetable);
    return (PyCodeAddressRange){.ar_start = -1,
                                .ar_line = -1,
                                .opaque = {.computed_line = code->co_firstlineno,
                                           .lo_next = table,
                                           .limit = table + PyBytes_GET_SIZE(code->co_linetable)}};
}

/* 0 for an instruction that has no line. */
static inline uint32_t vm_line_at(PyCodeAddressRange *lines, uint32_t unit) {
    int line = _PyCode_CheckLineNumber((int)(unit * sizeof(_Py_CODEUNIT)), lines);
    return line > 0 ? (uint32_t)line : 0;
}

/* The function runs near the end of finalization, when no module is left. */
static inline void vm_call_at_end(void (*function)(void *)) {
#if PYTHON_AT_LEAST(13)
    PyUnstable_AtExit(PyInterpreterState_Get(), function, NULL);
#else
    _Py_AtExit(PyInterpreterState_Get(), function, NULL);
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
