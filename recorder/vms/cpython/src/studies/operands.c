#include "studies/operands.h"

#include "decode.h"
#include "lookup.h"
#include "opcodes.h"

enum { LONGEST_EXPRESSION = 128, DEEPEST_STACK = 24, GLOBAL = -1 };

/* The operand stack above the instruction's result, with a name in place of each value. */
struct reading {
    struct operands *operands;
    PyCodeObject *code;
    int64_t base;
    char names[DEEPEST_STACK][LONGEST_NAME];
};

static char *name_at(struct reading *reading, int64_t depth) {
    static char nowhere[LONGEST_NAME];
    *nowhere = '\0';
    depth -= reading->base;
    return depth >= 0 && depth < DEEPEST_STACK ? reading->names[depth] : nowhere;
}

static void load(struct reading *reading, int64_t depth, PyObject *name, int32_t local) {
    struct operands *operands = reading->operands;
    if (depth < reading->base)
        return;
    snprintf(name_at(reading, depth), LONGEST_NAME, "%s", plain_text(name));
    for (uint32_t i = 0; i < operands->variable_count; i++)
        if (operands->variables[i].name == name)
            return;
    if (operands->variable_count < MOST_VARIABLES)
        operands->variables[operands->variable_count++] = (struct variable){name, local};
}

static void load_local(struct reading *reading, int64_t depth, uint32_t index) {
    load(reading, depth, PyTuple_GET_ITEM(reading->code->co_localsplusnames, index),
         (int32_t)index);
}

static void extend(char *name, const char *separator, const char *text) {
    size_t used = strlen(name);
    if (used > 0)
        snprintf(name + used, LONGEST_NAME - used, "%s%s", separator, text);
}

/* `after` is the depth of the stack once the instruction has run. */
static void follow(struct reading *reading, const struct decoded *at, int64_t after) {
    const char *kind = opcode_name(at->opcode);
    PyObject *name = decoded_name(NULL, reading->code, at->opcode, at->argument);
    for (int64_t depth = at->depth; depth < after; depth++)
        *name_at(reading, depth) = '\0';
    if (strstr(kind, "_LOAD_FAST")) {
        if (*kind == 'L')
            load_local(reading, after - 2, at->argument >> 4);
        load_local(reading, after - 1, at->argument & 15);
    } else if ((strstr(kind, "LOAD_FAST") && at->opcode != LOAD_FAST_AND_CLEAR) ||
               at->opcode == LOAD_DEREF) {
        load_local(reading, after - 1, at->argument);
    } else if (at->opcode == LOAD_GLOBAL) {
        load(reading, PYTHON_AT_LEAST(13) ? at->depth : after - 1, name, GLOBAL);
    } else if (at->opcode == LOAD_NAME) {
        load(reading, at->depth, PyTuple_GET_ITEM(reading->code->co_names, at->argument), GLOBAL);
    } else if (at->opcode == LOAD_ATTR && after > at->depth) { /* a method, and then its receiver */
        memmove(name_at(reading, at->depth), name_at(reading, at->depth - 1), LONGEST_NAME);
        *name_at(reading, at->depth - 1) = '\0';
    } else if (at->opcode == LOAD_ATTR) {
        extend(name_at(reading, after - 1), ".", plain_text(name));
    } else if (decoded_is_subscript(at)) {
        extend(name_at(reading, after - 1), "", "[...]");
    } else if (at->opcode == COPY) {
        memmove(name_at(reading, at->depth), name_at(reading, at->depth - at->argument),
                LONGEST_NAME);
    } else if (after <= at->depth && at->opcode != EXTENDED_ARG && !strstr(kind, "KW_NAMES")) {
        *name_at(reading, after - 1) = '\0';
    }
}

static bool decode(const struct method *method, uint32_t index, struct decoded *decoded) {
    return decode_at(NULL, method->code, method->flow.instructions[index].unit, decoded) &&
           decoded->depth != UNKNOWN_DEPTH;
}

/* An instruction with no result has one operand fewer than it would seem to. */
static int64_t lowest_operand(const struct decoded *at) {
    if (at->opcode == GET_ITER)
        return at->depth - 1;
    bool has_result =
        at->opcode != STORE_SUBSCR && at->opcode != DELETE_SUBSCR && at->opcode != STORE_SLICE;
    return decoded_result_depth(at) + !has_result;
}

/* Goes back from `index` to where the stack was no deeper than `base`, and leaves that in `at`. */
static uint32_t start_of_expression(const struct method *method, uint32_t index, int64_t base,
                                    struct decoded *at) {
    uint32_t limit = index - Py_MIN(index, LONGEST_EXPRESSION);
    while (index > limit && at->depth > base && decode(method, index - 1, at))
        index--;
    return index;
}

bool operands_read(struct operands *operands, const struct method *method, uint32_t instruction) {
    struct decoded at, next;
    if (!decode(method, instruction, &at))
        return false;
    struct reading reading = {operands, method->code, lowest_operand(&at)};
    if (reading.base < 0 || at.depth <= reading.base || at.depth - reading.base > MOST_OPERANDS)
        return false;
    *operands = (struct operands){(uint32_t)(method->code->co_nlocalsplus + reading.base),
                                  (uint32_t)(at.depth - reading.base)};
    uint32_t index = start_of_expression(method, instruction, reading.base, &at);
    /* `self.text += piece` starts by copying `self`, which lies below the operands. */
    uint32_t copied = at.opcode == COPY && at.argument <= 2 ? at.argument : 0;
    reading.base -= copied;
    index = start_of_expression(method, index, reading.base, &at);
    for (; index < instruction; index++)
        if (decode(method, index, &at) && decode(method, index + 1, &next))
            follow(&reading, &at, next.depth);
    memcpy(operands->names, reading.names + copied, sizeof operands->names);
    return true;
}

size_t variables_as_roots(const struct operands *operands, const vm_frame *frame,
                          struct root *roots) {
    const PyCodeObject *code = (PyCodeObject *)vm_frame_executable(frame);
    size_t count = 0;
    for (uint32_t i = 0; i < operands->variable_count; i++) {
        const struct variable *variable = &operands->variables[i];
        const char *name = plain_text(variable->name);
        roots[count++] =
            (struct root){variable->local == GLOBAL ? lookup_in_dict(frame->f_globals, name)
                                                    : local_value(frame, (uint32_t)variable->local),
                          name, true, strcmp(name, "self") == 0 ? code->co_names : NULL};
    }
    return count;
}

/* A value that is computed here, such as a slice, is often meant to be longer each time. */
size_t operands_as_roots(const struct operands *operands, const vm_frame *frame,
                         struct root *roots) {
    size_t count = 0;
    for (uint32_t i = 0; i < operands->count; i++)
        if (*operands->names[i])
            roots[count++] = (struct root){vm_frame_local(frame, operands->first_slot + i),
                                           operands->names[i], true};
    count += variables_as_roots(operands, frame, roots + count);
    for (uint32_t i = 0; i < operands->count; i++)
        if (!*operands->names[i])
            roots[count++] =
                (struct root){vm_frame_local(frame, operands->first_slot + i), NULL, true};
    return count;
}
