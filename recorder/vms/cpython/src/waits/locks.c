#include "waits/locks.h"

#include "stacks.h"
#include "threads.h"

enum { MOST_THREADS = 64, MOST_FRAMES = 64 };

struct stop {
    const vm_frame *frame;
    PyCodeObject *code;
    struct decoded at;
};

/* Moves to the innermost Python frame from `frame` outwards. False if there is none. */
static bool find_stop(struct guard *guard, const vm_frame *frame, struct stop *stop) {
    if (guard_can_read(guard, frame, sizeof *frame) && vm_frame_is_entry(frame))
        frame = frame->previous;
    if ((uintptr_t)frame % sizeof(void *) != 0 || !guard_can_read(guard, frame, sizeof *frame) ||
        vm_frame_is_entry(frame))
        return false;
    uint32_t unit;
    stop->frame = frame;
    stop->code = (PyCodeObject *)vm_frame_executable(frame);
    return guard_is_object(guard, stop->code, sizeof *stop->code) && PyCode_Check(stop->code) &&
           frame_unit(guard, frame, stop->code, &unit) &&
           decode_at(guard, stop->code, unit, &stop->at);
}

static bool find_top(struct guard *guard, PyThreadState *thread, struct stop *stop) {
    vm_frame **top = vm_top_frame_slot(thread);
    return guard_can_read(guard, top, sizeof(void *)) && find_stop(guard, *top, stop);
}

/* The lock that an operand is, or is a method of; or NULL. */
static const PyObject *lock_at(struct guard *guard, const struct stop *stop, int32_t depth) {
    uint32_t index = (uint32_t)(stop->code->co_nlocalsplus + depth);
    PyObject *object = guard_can_read(guard, stop->frame->localsplus + index, sizeof(void *))
                           ? vm_frame_local(stop->frame, index)
                           : NULL;
    if (object && guard_is_object(guard, object, sizeof(PyCFunctionObject)) &&
        PyCFunction_CheckExact(object))
        object = ((PyCFunctionObject *)object)->m_self;
    const PyTypeObject *type = guard_class(guard, object, sizeof *object);
    const char *class = type ? guard_string(guard, type->tp_name) : NULL;
    return class && (strcmp(class, "_thread.lock") == 0 || strcmp(class, "_thread.RLock") == 0)
               ? object
               : NULL;
}

/* The lock that the instruction is acquiring, or NULL. */
static const PyObject *wanted_lock(struct guard *guard, const struct stop *stop) {
    int64_t lowest = stop->at.opcode == CALL ? decoded_result_depth(&stop->at) : -1;
#ifdef BEFORE_WITH
    if (stop->at.opcode == BEFORE_WITH)
        lowest = stop->at.depth - 1;
#endif
    const PyObject *lock = NULL;
    for (int64_t depth = lowest; lowest >= 0 && !lock && depth < Py_MIN(lowest + 2, stop->at.depth);
         depth++)
        lock = lock_at(guard, stop, (int32_t)depth);
    return lock;
}

static bool find_holding_frame(struct guard *guard, PyThreadState *thread, const PyObject *lock,
                               struct stop *stop) {
    if (!find_top(guard, thread, stop) || wanted_lock(guard, stop) == lock)
        return false;
    for (int frames = 0; frames < MOST_FRAMES; frames++) {
        for (int32_t depth = 0; depth < stop->at.depth; depth++)
            if (lock_at(guard, stop, depth) == lock)
                return true;
        if (!find_stop(guard, stop->frame->previous, stop))
            break;
    }
    return false;
}

bool locks_name_holder(struct guard *guard, PyThreadState *waiter, char *text, size_t size) {
    struct stop stop;
    const PyObject *lock = find_top(guard, waiter, &stop) ? wanted_lock(guard, &stop) : NULL;
    PyThreadState *thread = NULL;
    for (int count = 0; lock && count < MOST_THREADS && (thread = threads_next(guard, thread));
         count++) {
        char name_buffer[128], file_buffer[512];
        if (thread == waiter || !find_holding_frame(guard, thread, lock, &stop))
            continue;
        const char *name =
            guard_text(guard, stop.code->co_qualname, name_buffer, sizeof name_buffer);
        const char *file =
            guard_text(guard, stop.code->co_filename, file_buffer, sizeof file_buffer);
        return name && file &&
               snprintf(text, size, "held by %s (%s:%u)", name, basename(file), stop.at.line) > 0;
    }
    return false;
}
