#include "places.h"

#include "flow.h"
#include "opcodes.h"
#include "recorder/vms/common/mix.h"

#include <stdatomic.h>

enum { MOST_UNITS_FOR_DEPTH = 128 * 1024, MOST_PASSES = 8, PLACES_KEPT = 2048 };

/* Whoever finds this taken does without: a handler cannot wait for the thread that it interrupted.
 */
static atomic_flag is_taken = ATOMIC_FLAG_INIT;
static int16_t depths[MOST_UNITS_FOR_DEPTH];
static struct kept_place {
    const PyCodeObject *code;
    uint32_t version; /* tells apart code objects that have had one address */
    uint32_t unit;
    struct place place;
} kept[PLACES_KEPT];

void places_after_fork(void) {
    if (atomic_flag_test_and_set(&is_taken))
        memset(kept, 0, sizeof kept);
    atomic_flag_clear(&is_taken);
}

struct reader {
    const uint8_t *bytes;
    uint32_t units;
    uint32_t unit; /* these three describe the latest instruction */
    uint32_t argument;
    uint8_t opcode;
    uint32_t next;
};

/* Code that was ever counted has kept its plain form. In any other, the live opcodes are made
 * generic, which fails for one that monitoring or the JIT has replaced. */
static struct reader start_reading(struct guard *guard, PyCodeObject *code) {
    const _PyCoCached *cached = code->_co_cached;
    const PyObject *plain = guard_can_read(guard, cached, sizeof *cached) ? cached->_co_code : NULL;
    const uint8_t *bytes = guard_bytes(guard, plain);
    size_t size = (size_t)Py_SIZE(code) * sizeof(_Py_CODEUNIT);
    if (!plain || !bytes || (size_t)Py_SIZE(plain) != size)
        bytes = (const uint8_t *)_PyCode_CODE(code);
    return (struct reader){
        .bytes = bytes, .units = guard_can_read(guard, bytes, size) ? (uint32_t)Py_SIZE(code) : 0};
}

static bool read_next(struct reader *reader) {
    if (reader->next >= reader->units)
        return false;
    uint32_t extension = reader->opcode == EXTENDED_ARG ? reader->argument << 8 : 0;
    reader->unit = reader->next;
    reader->opcode = opcode_generic(reader->bytes[2 * (size_t)reader->unit]);
    reader->argument = extension | reader->bytes[2 * (size_t)reader->unit + 1];
    reader->next += 1 + opcode_cache_size(reader->opcode);
    return reader->opcode != CACHE;
}

static bool learn_depth(uint32_t units, uint32_t unit, int64_t depth) {
    bool is_new = unit < units && depths[unit] == UNKNOWN_DEPTH && depth >= 0 && depth <= INT16_MAX;
    if (is_new)
        depths[unit] = (int16_t)depth;
    return is_new;
}

/* An entry is four numbers of six bits a byte: start, size, handler, and depth with a flag that
 * says whether the offset of the raise is pushed too. */
static void learn_handlers(struct guard *guard, const PyCodeObject *code, uint32_t units) {
    const uint8_t *table = guard_bytes(guard, code->co_exceptiontable);
    uint32_t entry[4] = {0};
    size_t field = 0;
    for (Py_ssize_t at = 0; table && at < Py_SIZE(code->co_exceptiontable); at++) {
        entry[field] = entry[field] << 6 | (table[at] & 63);
        if ((table[at] & 64) || ++field < 4)
            continue;
        learn_depth(units, entry[2], (entry[3] >> 1) + (entry[3] & 1) + 1);
        memset(entry, 0, sizeof entry);
        field = 0;
    }
}

/* A generator resumes with the value that was sent, which 3.12 does not count. */
static int64_t stack_effect(uint8_t opcode, uint32_t argument, bool jumps) {
    return opcode == RETURN_GENERATOR
               ? 1
               : PyCompile_OpcodeStackEffectWithJump(opcode, (int)argument, jumps);
}

static bool spread_depth(const struct reader *at) {
    int64_t depth = depths[at->unit];
    struct exits exits = flow_exits(at->opcode);
    bool changed = false;
    if (exits.next != ABSENT || at->opcode == YIELD_VALUE)
        changed |=
            learn_depth(at->units, at->next, depth + stack_effect(at->opcode, at->argument, false));
    if (exits.target != ABSENT)
        changed |= learn_depth(at->units,
                               exits.backward ? at->next - at->argument : at->next + at->argument,
                               depth + stack_effect(at->opcode, at->argument, true));
    return changed;
}

/* One pass is enough, but for code that only a backward jump leads to. */
static int32_t find_depth(struct guard *guard, PyCodeObject *code, struct reader start,
                          uint32_t unit) {
    if (start.units > MOST_UNITS_FOR_DEPTH)
        return UNKNOWN_DEPTH;
    memset(depths, UNKNOWN_DEPTH, start.units * sizeof *depths);
    depths[0] = 0;
    learn_handlers(guard, code, start.units);
    bool changed = true;
    for (int pass = 0; changed && pass < MOST_PASSES; pass++) {
        changed = false;
        for (struct reader at = start; depths[unit] == UNKNOWN_DEPTH && read_next(&at);)
            changed |= depths[at.unit] != UNKNOWN_DEPTH && spread_depth(&at);
    }
    return depths[unit] <= code->co_stacksize ? depths[unit] : UNKNOWN_DEPTH;
}

static bool work_out(struct guard *guard, PyCodeObject *code, uint32_t unit, bool with_depth,
                     struct place *place) {
    const struct reader start = start_reading(guard, code);
    if (unit >= start.units || !guard_bytes(guard, code->co_linetable))
        return false;
    PyCodeAddressRange lines = vm_lines_of(code);
    *place = (struct place){
        .unit = unit, .line = vm_line_at(&lines, unit), .depth = UNKNOWN_DEPTH, .opcode = CACHE};
    for (struct reader at = start; read_next(&at);)
        if (at.next > unit) {
            int32_t depth = with_depth ? find_depth(guard, code, start, at.unit) : UNKNOWN_DEPTH;
            *place = (struct place){at.unit, at.argument, place->line, depth, at.opcode};
            break;
        }
    return true;
}

bool place_find(struct guard *guard, PyCodeObject *code, uint32_t unit, struct place *place) {
    if (atomic_flag_test_and_set(&is_taken))
        return work_out(guard, code, unit, false, place);
    struct kept_place *slot = &kept[(mix(mix(0, (uintptr_t)code), unit) >> 32) % PLACES_KEPT];
    bool found = slot->code == code && slot->version == code->co_version && slot->unit == unit;
    if (found)
        *place = slot->place;
    else if ((found = work_out(guard, code, unit, true, place)) && place->opcode != CACHE)
        *slot = (struct kept_place){code, code->co_version, unit, *place};
    atomic_flag_clear(&is_taken);
    return found;
}

PyObject *place_name(struct guard *guard, const PyCodeObject *code, uint8_t opcode,
                     uint32_t argument) {
    int flag_bits = opcode == LOAD_SUPER_ATTR ? 2 : opcode == LOAD_ATTR || opcode == LOAD_GLOBAL;
    if (flag_bits == 0 && opcode != STORE_ATTR && opcode != DELETE_GLOBAL)
        return NULL;
    const PyTupleObject *names = (const PyTupleObject *)code->co_names;
    uint32_t index = argument >> flag_bits;
    bool is_there = guard_is_object(guard, names, sizeof(PyVarObject)) &&
                    index < names->ob_base.ob_size &&
                    guard_can_read(guard, names->ob_item + index, sizeof(void *));
    return is_there ? names->ob_item[index] : NULL;
}

/* The result replaces the lowest operand. On 3.12 that is NULL, unless a method is called. */
PyObject *place_callable(struct guard *guard, const vm_frame *frame, const struct place *place) {
    if (!opcode_is_call(place->opcode) || place->depth == UNKNOWN_DEPTH)
        return NULL;
    const PyCodeObject *code = (const PyCodeObject *)vm_frame_executable(frame);
    int64_t lowest = place->depth + stack_effect(place->opcode, place->argument, false) - 1;
    uint32_t index = (uint32_t)(code->co_nlocalsplus + lowest);
    if (lowest < 0 || !guard_can_read(guard, frame->localsplus + index, 2 * sizeof(void *)))
        return NULL;
    PyObject *callable = vm_frame_local(frame, index);
    return callable || PYTHON_AT_LEAST(13) ? callable : vm_frame_local(frame, index + 1);
}
