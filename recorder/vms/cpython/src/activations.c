#include "activations.h"

#include "support.h"
#include "types.h"

/* Between a frame and its followed caller may be entries from C, and frames yet to start. */
enum { MOST_FRAMES_BETWEEN = 6 };

static const vm_frame no_frame;
static struct activation none = {.frame = &no_frame};
static struct activation *spare;
static struct map parked; /* the innermost activation of each waiting stack, by its frame */

struct activation *current = &none;

struct activation *activation_push(const vm_frame *frame, PyCodeObject *code, position start) {
    struct method *method = method_of(code);
    if (!spare)
        spare = allocate(sizeof *spare);
    if (!method || !spare)
        return NULL;
    struct activation *activation = spare;
    spare = activation->caller;
    activation->frame = frame;
    activation->method = method;
    activation->counted = start;
    activation->jumped_from = NO_JUMP;
    activation->import.index = 0;
    if (__builtin_expect(method->era != methods_era, 0))
        method_learn_states(method);
    activation->caller = current;
    current = activation;
    return activation;
}

void activation_pop(void) {
    struct activation *activation = current;
    current = activation->caller;
    activation->caller = spare;
    spare = activation;
}

static void owe(struct activation *activation, struct sighting sighting) {
    struct sighting *owed = make_room(activation->owed, activation->owed_count,
                                      &activation->owed_capacity, sizeof *owed);
    if (owed) {
        activation->owed = owed;
        owed[activation->owed_count++] = sighting;
    }
}

static void pay(struct activation *activation) {
    for (size_t i = 0; i < activation->owed_count; i++)
        jitstat_saw_type(activation->owed[i].site, activation->owed[i].type);
    activation->owed_count = 0;
}

void activation_report_types(struct activation *activation, const struct path *path) {
    for (uint32_t i = 0; i < path->site_count; i++) {
        if (path->receivers[i].source == NOT_COVERED)
            continue;
        jitstat_type type = type_of(receiver_read(path->receivers[i], activation->frame));
        if (activation == current)
            jitstat_saw_type(path->sites[i]->handle, type);
        else
            owe(activation, (struct sighting){path->sites[i]->handle, type});
    }
}

/* A frame still points at a jump for a moment after its event, which must not be taken for another
 * turn of the loop. Waiting for the next event is always safe, but FOR_ITER never needs it. */
static bool may_have_just_jumped(const struct activation *activation, uint32_t unit) {
    return unit == activation->jumped_from &&
           flow_opcode_at(&activation->method->flow, unit) != FOR_ITER;
}

jitstat_site activation_catch_up(struct activation *activation) {
    uint32_t unit = activation_unit(activation);
    if (activation->counted == NOWHERE || may_have_just_jumped(activation, unit))
        return (jitstat_site){0};
    const struct path *path = activation_count(activation, unit);
    activation->counted = after_unit(unit);
    activation->jumped_from = NO_JUMP;
    return path->end ? path->end->handle : (jitstat_site){0};
}

static bool is_near_top(const vm_frame *top, const vm_frame *frame) {
    for (int steps = 0; top && steps < MOST_FRAMES_BETWEEN; steps++, top = top->previous)
        if (top == frame)
            return true;
    return false;
}

/* An address alone could be that of a frame whose end was missed, and is now another's. */
static bool is_followed_by(const vm_frame *frame, const struct activation *activation) {
    PyObject *code = vm_frame_executable(frame);
    return PyCode_Check(code) && method_of((PyCodeObject *)code) == activation->method;
}

/* Where hits are samples, a few can be spared, and thousands of threads are not searched. */
static bool is_on_some_thread(const struct activation *activation) {
    if (methods_probing == PROBE_SAMPLED_HITS)
        return false;
    for (PyThreadState *thread = PyInterpreterState_ThreadHead(PyInterpreterState_Get()); thread;
         thread = PyThreadState_Next(thread))
        if (is_near_top(*vm_top_frame_slot(thread), activation->frame))
            return is_followed_by(activation->frame, activation);
    return false;
}

static void discard_stack(struct activation *activation) {
    struct activation *kept = current;
    for (current = activation; current != &none; activation_pop())
        current->owed_count = 0;
    current = kept;
}

/* Counting it now keeps the next stack from being blamed for its misses. */
static void park_current(void) {
    struct activation *activation = current;
    if (activation == &none)
        return;
    current = &none;
    if (is_on_some_thread(activation))
        activation_catch_up(activation);
    struct activation *abandoned = map_get(&parked, (uintptr_t)activation->frame).pointer;
    if (!map_put_pointer(&parked, (uintptr_t)activation->frame, activation))
        discard_stack(activation);
    else if (abandoned)
        discard_stack(abandoned);
}

static struct activation *unpark(const vm_frame *frame) {
    struct activation *activation = map_get(&parked, (uintptr_t)frame).pointer;
    if (!activation || !is_followed_by(frame, activation))
        return NULL;
    map_remove(&parked, (uintptr_t)frame);
    park_current();
    current = activation;
    pay(activation);
    return activation;
}

/* Another tool's failing callback can hide the end of a frame from this one. */
static struct activation *unwind_to(const vm_frame *frame) {
    for (struct activation *outer = current; outer != &none; outer = outer->caller) {
        if (outer->frame == frame && is_followed_by(frame, outer)) {
            while (current != outer)
                activation_pop();
            return outer;
        }
    }
    return NULL;
}

struct activation *activation_switch(const vm_frame *frame) {
    struct activation *activation = unpark(frame);
    return activation ? activation : unwind_to(frame);
}

struct activation *activation_find_caller(const vm_frame *frame) {
    if (is_near_top(frame->previous, current->frame))
        return current;
    const vm_frame *outer = frame->previous;
    for (int steps = 0; outer && steps < MOST_FRAMES_BETWEEN; steps++, outer = outer->previous)
        if (unpark(outer))
            return current;
    park_current();
    return NULL;
}

void activations_catch_up(void) {
    if (!HAS_GIL || PyInterpreterState_Get() != PyInterpreterState_Main())
        return;
    const vm_frame *frame = vm_running_frame();
    struct activation *activation = frame ? activation_of(frame) : NULL;
    if (activation)
        activation_catch_up(activation);
    else
        park_current();
}

/* A frame that has not reached its first line will announce itself. */
static bool can_be_adopted(const vm_frame *frame) {
    return !vm_frame_is_entry(frame) && !_PyFrame_IsIncomplete((vm_frame *)frame);
}

static void adopt_stack(PyThreadState *thread, size_t most) {
    const vm_frame **frames = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (const vm_frame *frame = *vm_top_frame_slot(thread); frame && count < most;
         frame = frame->previous) {
        const vm_frame **larger = make_room(frames, count, &capacity, sizeof(void *));
        frames = larger ? larger : frames;
        if (larger && can_be_adopted(frame))
            frames[count++] = frame;
    }
    while (count > 0) {
        const vm_frame *frame = frames[--count];
        struct activation *activation =
            activation_push(frame, (PyCodeObject *)vm_frame_executable(frame), NOWHERE);
        if (!activation)
            continue;
        activation->counted = after_unit(activation_unit(activation));
        activation->arguments = (jitstat_tuple){0};
        activation->call = (jitstat_frame){0};
    }
    free(frames);
}

void activations_adopt(PyThreadState *thread, size_t most) {
    if (!thread->tracing) /* the frames of another tool's callback end with no event */
        adopt_stack(thread, most);
    park_current();
}

void activations_drop(void) {
    for (struct map_slot *slot = NULL; (slot = map_next(&parked, slot));)
        discard_stack(slot->value.pointer);
    map_clear(&parked, NULL);
    discard_stack(current);
    current = &none;
}
