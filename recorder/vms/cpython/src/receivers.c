#include "receivers.h"

/* Looking further ahead than this would make a long straight line of code quadratic. */
enum { FURTHEST_LOOK = 4096 };

static const struct receiver not_covered = {NOT_COVERED, 0};

static struct receiver loaded_by(const struct instruction *instruction) {
    switch (instruction->opcode) {
#if PYTHON_AT_LEAST(14)
    case LOAD_FAST_BORROW:
#endif
    case LOAD_FAST:
    case LOAD_FAST_CHECK:
        return (struct receiver){IN_LOCAL, instruction->argument};
#if PYTHON_AT_LEAST(14)
    case LOAD_FAST_BORROW_LOAD_FAST_BORROW:
#endif
#if PYTHON_AT_LEAST(13)
    case LOAD_FAST_LOAD_FAST:
    case STORE_FAST_LOAD_FAST:
        return (struct receiver){IN_LOCAL, instruction->argument & 15};
#endif
    case LOAD_DEREF:
        return (struct receiver){IN_CELL, instruction->argument};
    case LOAD_NAME:
        return (struct receiver){IN_NAME, instruction->argument};
    case LOAD_GLOBAL:
        return (struct receiver){IN_GLOBAL, instruction->argument >> 1};
    default:
        return not_covered;
    }
}

static bool overwrites(const struct instruction *instruction, struct receiver receiver) {
    bool is_named = receiver.source == IN_GLOBAL || receiver.source == IN_NAME;
    switch (instruction->opcode) {
#if PYTHON_AT_LEAST(13)
    case STORE_FAST_LOAD_FAST:
        return !is_named && instruction->argument >> 4 == receiver.index;
    case STORE_FAST_STORE_FAST:
        return !is_named && (instruction->argument >> 4 == receiver.index ||
                             (instruction->argument & 15) == receiver.index);
#endif
    case STORE_FAST:
    case DELETE_FAST:
    case LOAD_FAST_AND_CLEAR:
    case MAKE_CELL:
    case STORE_DEREF:
    case DELETE_DEREF:
        return !is_named && instruction->argument == receiver.index;
    case STORE_NAME:
    case DELETE_NAME:
    case STORE_GLOBAL:
    case DELETE_GLOBAL:
        return is_named && instruction->argument == receiver.index;
    default:
        return false;
    }
}

/* Steps back over argument prefixes, and the copy that `x.count += 1` makes. */
static struct receiver variable_of(const struct flow *flow, uint32_t site) {
    const struct instruction *instruction = &flow->instructions[site];
    if (instruction->opcode != LOAD_ATTR && instruction->opcode != STORE_ATTR)
        return not_covered;
    while (instruction > flow->instructions && !instruction->is_target) {
        instruction--;
        bool is_copy = instruction->opcode == COPY && instruction->argument == 1;
        if (!is_copy && instruction->opcode != EXTENDED_ARG)
            return loaded_by(instruction);
    }
    return not_covered;
}

/* As in `node = node.next`, where nearly every hit would be unknown. */
static bool is_always_overwritten(const struct flow *flow, uint32_t site,
                                  struct receiver receiver) {
    const struct instruction *instruction = &flow->instructions[site];
    for (int looked = 0; looked < FURTHEST_LOOK; looked++, instruction++) {
        if (overwrites(instruction, receiver))
            return true;
        if (!instruction->silent[NEXT] || instruction->successors[TARGET] != NO_INSTRUCTION)
            break;
    }
    return false;
}

struct receiver receiver_at(const struct flow *flow, struct route route, uint32_t step) {
    struct receiver receiver = variable_of(flow, route.instructions[step]);
    if (receiver.source == NOT_COVERED ||
        is_always_overwritten(flow, route.instructions[step], receiver))
        return not_covered;
    for (uint32_t later = step + 1; later < route.length; later++)
        if (later - step > FURTHEST_LOOK ||
            overwrites(&flow->instructions[route.instructions[later]], receiver))
            return (struct receiver){OVERWRITTEN, 0};
    return receiver;
}

/* Only plain dicts are searched, since any other mapping would run the program's code. */
static PyObject *read_name(struct receiver receiver, const vm_frame *frame) {
    const PyCodeObject *code = (PyCodeObject *)vm_frame_executable(frame);
    PyObject *name = PyTuple_GET_ITEM(code->co_names, receiver.index);
    PyObject *scopes[] = {frame->f_locals, frame->f_globals, frame->f_builtins};
    for (size_t i = receiver.source == IN_NAME ? 0 : 1; i < sizeof scopes / sizeof(void *); i++) {
        if (!scopes[i] || !PyDict_CheckExact(scopes[i]))
            return NULL;
        PyObject *value = PyDict_GetItem(scopes[i], name);
        if (value)
            return value;
    }
    return NULL;
}

PyObject *receiver_read(struct receiver receiver, const vm_frame *frame) {
    if (receiver.source == IN_GLOBAL || receiver.source == IN_NAME)
        return read_name(receiver, frame);
    if (receiver.source != IN_LOCAL && receiver.source != IN_CELL)
        return NULL;
    PyObject *local = vm_frame_local(frame, receiver.index);
    if (receiver.source == IN_LOCAL)
        return local;
    return local && PyCell_Check(local) ? PyCell_GET(local) : NULL;
}
