/* Listings live in one arena, which is emptied when it is full. One thread at a time may write a
 * listing. Readers take no lock: they check afterwards that the arena was not emptied meanwhile. */
#include "decode.h"

#include "flow.h"
#include "opcodes.h"
#include "recorder/vms/common/mix.h"

#include <stdatomic.h>

#if PYTHON_AT_LEAST(14)
#include <internal/pycore_optimizer.h>
#endif

enum { ARENA_UNITS = 4 << 20, SLOTS = 8192, MOST_LISTINGS = SLOTS / 2, MOST_PASSES = 8 };

/* One code unit. Those of an inline cache have the opcode CACHE. */
struct entry {
    uint32_t line;
    int16_t depth;
    uint8_t opcode;
    uint8_t argument;
};

struct listing {
    _Atomic(const PyCodeObject *) code; /* set last */
    uint32_t version;                   /* tells apart code objects that have had one address */
    uint32_t first;                     /* in the arena */
    uint32_t units;
    uint32_t known_units; /* the rest follow an opcode that another tool has hidden */
};

static struct entry arena[ARENA_UNITS];
static struct listing listings[SLOTS];
static uint32_t units_used, listing_count;
static atomic_uint epoch; /* odd while the arena is being emptied */
static atomic_flag is_being_written = ATOMIC_FLAG_INIT;

static void empty_arena(void) {
    epoch |= 1;
    for (size_t i = 0; i < SLOTS; i++)
        listings[i].code = NULL;
    units_used = listing_count = 0;
    epoch++;
}

void decode_after_fork(void) {
    if (atomic_flag_test_and_set(&is_being_written))
        empty_arena();
    atomic_flag_clear(&is_being_written);
}

/* The bytecode as compiled, which CPython keeps once anyone has asked for co_code. */
static const uint8_t *plain_bytecode(struct guard *guard, const PyCodeObject *code) {
    const _PyCoCached *cached = code->_co_cached;
    const PyObject *plain = guard_can_read(guard, cached, sizeof *cached) ? cached->_co_code : NULL;
    const uint8_t *bytes = guard_bytes(guard, plain);
    return plain && bytes && Py_SIZE(plain) == 2 * Py_SIZE(code) ? bytes : NULL;
}

/* Monitoring and the JIT overwrite opcodes, and keep the originals elsewhere. */
static void restore_opcode(struct guard *guard, const PyCodeObject *code, uint32_t unit,
                           struct entry *entry) {
#if PYTHON_AT_LEAST(14)
    const _PyExecutorArray *all = code->co_executors;
    if (entry->opcode == ENTER_EXECUTOR &&
        guard_can_read(guard, all, sizeof *all + entry->argument * sizeof(void *))) {
        const _PyExecutorObject *executor = all->executors[entry->argument];
        if (guard_can_read(guard, executor, sizeof *executor)) {
            entry->opcode = executor->vm_data.opcode;
            entry->argument = executor->vm_data.oparg;
        }
    }
#endif
    const _PyCoMonitoringData *monitoring = code->_co_monitoring;
    if (entry->opcode == INSTRUMENTED_INSTRUCTION &&
        guard_can_read(guard, monitoring, sizeof *monitoring) &&
        guard_can_read(guard, monitoring->per_instruction_opcodes, unit + 1))
        entry->opcode = monitoring->per_instruction_opcodes[unit];
    entry->opcode = opcode_generic(entry->opcode);
}

static uint32_t list_opcodes(struct guard *guard, PyCodeObject *code, struct entry *entries,
                             uint32_t units) {
    const uint8_t *plain = plain_bytecode(guard, code);
    const uint8_t *bytes = plain ? plain : (const uint8_t *)_PyCode_CODE(code);
    for (size_t unit = 0; unit < units; unit += 1 + opcode_cache_size(entries[unit].opcode)) {
        entries[unit].opcode = bytes[2 * unit];
        entries[unit].argument = bytes[2 * unit + 1];
        restore_opcode(guard, code, (uint32_t)unit, &entries[unit]);
        if (entries[unit].opcode == CACHE)
            return (uint32_t)unit;
    }
    return units;
}

static uint32_t argument_at(const struct entry *entries, uint32_t unit) {
    uint32_t argument = entries[unit].argument;
    for (int shift = 8; shift < 32 && unit > 0 && entries[unit - 1].opcode == EXTENDED_ARG;
         shift += 8)
        argument |= (uint32_t)entries[--unit].argument << shift;
    return argument;
}

struct depths {
    struct entry *entries;
    uint32_t units;
    int64_t most;
    bool needs_another_pass;
};

static bool learn_depth(struct depths *depths, uint32_t unit, int64_t depth) {
    bool is_new = unit < depths->units && depths->entries[unit].depth == UNKNOWN_DEPTH &&
                  depth >= 0 && depth <= depths->most;
    if (is_new)
        depths->entries[unit].depth = (int16_t)depth;
    return is_new;
}

/* A row of the exception table is four numbers of six bits a byte: start, size, handler, and depth
 * with a flag that says whether the offset of the raise is pushed too. */
static void learn_handlers(struct guard *guard, const PyCodeObject *code, struct depths *depths) {
    const uint8_t *table = guard_bytes(guard, code->co_exceptiontable);
    uint32_t row[4] = {0};
    size_t field = 0;
    for (Py_ssize_t at = 0; table && at < Py_SIZE(code->co_exceptiontable); at++) {
        row[field] = row[field] << 6 | (table[at] & 63);
        if ((table[at] & 64) || ++field < 4)
            continue;
        learn_depth(depths, row[2], (row[3] >> 1) + (row[3] & 1) + 1);
        memset(row, 0, sizeof row);
        field = 0;
    }
}

/* A generator resumes with the value that was sent, which 3.12 does not count. */
static int64_t stack_effect(uint8_t opcode, uint32_t argument, bool jumps) {
    return opcode == RETURN_GENERATOR
               ? 1
               : PyCompile_OpcodeStackEffectWithJump(opcode, (int)argument, jumps);
}

static void spread_depth(struct depths *depths, uint32_t unit) {
    uint8_t opcode = depths->entries[unit].opcode;
    int64_t depth = depths->entries[unit].depth;
    uint32_t argument = argument_at(depths->entries, unit);
    uint32_t next = unit + 1 + opcode_cache_size(opcode);
    struct exits exits = flow_exits(opcode);
    if (exits.next != ABSENT || opcode == YIELD_VALUE)
        learn_depth(depths, next, depth + stack_effect(opcode, argument, false));
    if (exits.target != ABSENT &&
        learn_depth(depths, exits.backward ? next - argument : next + argument,
                    depth + stack_effect(opcode, argument, true)))
        depths->needs_another_pass |= exits.backward;
}

/* One pass is enough, except for code that only a backward jump leads to. */
static void list_depths(struct guard *guard, const PyCodeObject *code, struct entry *entries,
                        uint32_t units) {
    struct depths depths = {entries, units, Py_MIN(code->co_stacksize, INT16_MAX), true};
    learn_depth(&depths, 0, 0);
    learn_handlers(guard, code, &depths);
    for (int pass = 0; depths.needs_another_pass && pass < MOST_PASSES; pass++) {
        depths.needs_another_pass = false;
        for (uint32_t unit = 0; unit < units; unit++)
            if (entries[unit].opcode != CACHE && entries[unit].depth != UNKNOWN_DEPTH)
                spread_depth(&depths, unit);
    }
}

/* The code's own slot, or else the free one where it belongs. */
static struct listing *slot_of(const PyCodeObject *code) {
    size_t at = (mix(0, (uintptr_t)code) >> 32) % SLOTS;
    while (listings[at].code && listings[at].code != code)
        at = (at + 1) % SLOTS;
    return &listings[at];
}

static void write_listing(struct guard *guard, PyCodeObject *code, uint32_t units) {
    if (units_used + units > ARENA_UNITS || listing_count == MOST_LISTINGS)
        empty_arena();
    struct entry *entries = arena + units_used;
    PyCodeAddressRange lines = vm_lines_of(code);
    for (uint32_t unit = 0; unit < units; unit++)
        entries[unit] = (struct entry){vm_line_at(&lines, unit), UNKNOWN_DEPTH, CACHE, 0};
    uint32_t known_units = list_opcodes(guard, code, entries, units);
    list_depths(guard, code, entries, known_units);
    struct listing *listing = slot_of(code);
    listing->code = NULL;
    listing->version = code->co_version;
    listing->first = units_used;
    listing->units = units;
    listing->known_units = known_units;
    listing->code = code;
    units_used += units;
    listing_count++;
}

static bool read_listing(struct guard *guard, const PyCodeObject *code, uint32_t unit,
                         struct decoded *decoded) {
    unsigned epoch_before = epoch;
    const struct listing *listing = slot_of(code);
    uint32_t first = listing->first;
    if (listing->code != code || listing->version != code->co_version ||
        listing->units != Py_SIZE(code) || (size_t)first + unit >= ARENA_UNITS)
        return false;
    bool is_known = unit < listing->known_units;
    if (!is_known && plain_bytecode(guard, code))
        return false;
    const struct entry *entries = arena + first;
    while (is_known && unit > 0 && entries[unit].opcode == CACHE)
        unit--;
    *decoded = (struct decoded){unit, argument_at(entries, unit), entries[unit].line,
                                entries[unit].depth, entries[unit].opcode};
    atomic_thread_fence(memory_order_acquire);
    return epoch_before % 2 == 0 && epoch == epoch_before;
}

bool decode_at(struct guard *guard, PyCodeObject *code, uint32_t unit, struct decoded *decoded) {
    Py_ssize_t units = Py_SIZE(code);
    if (unit >= units)
        return false;
    if (read_listing(guard, code, unit, decoded))
        return true;
    if (!guard_bytes(guard, code->co_linetable) ||
        !guard_can_read(guard, _PyCode_CODE(code), (size_t)units * sizeof(_Py_CODEUNIT)))
        return false;
    if (units <= ARENA_UNITS && !atomic_flag_test_and_set(&is_being_written)) {
        write_listing(guard, code, (uint32_t)units);
        atomic_flag_clear(&is_being_written);
        if (read_listing(guard, code, unit, decoded))
            return true;
    }
    /* A handler cannot wait for the thread that it interrupted, so it makes do with the line. */
    PyCodeAddressRange lines = vm_lines_of(code);
    *decoded = (struct decoded){
        .unit = unit, .line = vm_line_at(&lines, unit), .depth = UNKNOWN_DEPTH, .opcode = CACHE};
    return true;
}

int64_t decoded_result_depth(const struct decoded *decoded) {
    return decoded->depth + stack_effect(decoded->opcode, decoded->argument, false) - 1;
}

PyObject *decoded_name(struct guard *guard, const PyCodeObject *code, uint8_t opcode,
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
PyObject *decoded_callable(struct guard *guard, const vm_frame *frame, const PyCodeObject *code,
                           const struct decoded *decoded) {
    if (!opcode_is_call(decoded->opcode) || decoded->depth == UNKNOWN_DEPTH)
        return NULL;
    int64_t lowest = decoded_result_depth(decoded);
    uint32_t index = (uint32_t)(code->co_nlocalsplus + lowest);
    if (lowest < 0 || !guard_can_read(guard, frame->localsplus + index, 2 * sizeof(void *)))
        return NULL;
    PyObject *callable = vm_frame_local(frame, index);
    return callable || PYTHON_AT_LEAST(13) ? callable : vm_frame_local(frame, index + 1);
}
