/* Each function has a table in .eh_frame (an FDE), which is a small DWARF program. Run up to a
 * given instruction, it says where the caller's stack pointer (the CFA) is. The return address is
 * just below that. This runs the few operations that compilers use for ordinary functions on
 * x86-64. */
#include "recorder/vms/common/unwind.h"

#include <string.h>
#include <ucontext.h>

/* Offsets into an FDE. Its length does not count the first four bytes. */
enum { FUNCTION_OFFSET = 8, SIZE_OFFSET = 12, EXTRAS_OFFSET = 16 };
enum { FRAME_POINTER = 6, STACK_POINTER = 7, WORD = 8, MOST_REMEMBERED = 4 };

enum operation {
    NOTHING = 0x00,
    ADVANCE_1 = 0x02,
    ADVANCE_2 = 0x03,
    ADVANCE_4 = 0x04,
    REMEMBER = 0x0a,
    RECALL = 0x0b,
    SET_CFA = 0x0c,
    SET_CFA_REGISTER = 0x0d,
    SET_CFA_OFFSET = 0x0e,
    ARGUMENTS_SIZE = 0x2e,
    /* These three have an operand in their low six bits. */
    ADVANCE = 0x40,
    SAVED = 0x80,
    RESTORED = 0xc0
};

struct rule {
    uint64_t cfa_register;
    uint64_t cfa_offset;
    uint64_t frame_pointer_slot; /* in words below the CFA, or 0 if it is still in its register */
};

struct machine_frame unwind_begin(const void *ucontext) {
    struct machine_frame frame = {0};
#ifdef __x86_64__
    const greg_t *registers = ((const ucontext_t *)ucontext)->uc_mcontext.gregs;
    memcpy(&frame.pc, &registers[REG_RIP], WORD);
    memcpy(&frame.stack_pointer, &registers[REG_RSP], WORD);
    memcpy(&frame.frame_pointer, &registers[REG_RBP], WORD);
#else
    (void)ucontext;
#endif
    return frame;
}

static uint32_t read_fixed(const uint8_t **at, size_t size) {
    uint32_t number = 0;
    memcpy(&number, *at, size);
    *at += size;
    return number;
}

static uint64_t read_leb128(const uint8_t **at) {
    uint64_t number = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 64; shift += 7) {
        byte = *(*at)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
    }
    return number;
}

/* The address that the signed 32 bits at `field` give, as a distance from `base`. */
static const uint8_t *read_address(const uint8_t *field, const uint8_t *base) {
    return base + (int32_t)read_fixed(&field, 4);
}

/* The index is a header, a count, and pairs of a function and its FDE, sorted by function. The
 * header says how those are encoded, and linkers all choose the same way. */
static const uint8_t *nearest_table(const uint8_t *index, const void *pc) {
    enum { COUNT_OFFSET = 8, PAIR_SIZE = 8 };
    static const uint8_t usual_header[] = {1, 0x1b, 0x03, 0x3b};
    if (!index || memcmp(index, usual_header, sizeof usual_header) != 0)
        return NULL;
    const uint8_t *pairs = index + COUNT_OFFSET;
    size_t low = 0, high = read_fixed(&pairs, 4);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (read_address(pairs + middle * PAIR_SIZE, index) <= (const uint8_t *)pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? read_address(pairs + low * PAIR_SIZE - 4, index) : NULL;
}

/* An FDE in an unusual form gives a start and size that do not hold `pc`, so it is not used. */
struct machine_function unwind_function_at(const void *pc) {
    const struct module *module = modules_find(pc);
    const uint8_t *table = module ? nearest_table(module->unwind_index, pc) : NULL;
    if (!table)
        return (struct machine_function){module};
    const char *start =
        (const char *)read_address(table + FUNCTION_OFFSET, table + FUNCTION_OFFSET);
    const uint8_t *size = table + SIZE_OFFSET;
    if ((uintptr_t)pc - (uintptr_t)start >= read_fixed(&size, 4))
        return (struct machine_function){module};
    return (struct machine_function){module, start, table, table[EXTRAS_OFFSET] != 0};
}

static bool find_rule(struct machine_function function, const char *pc, struct rule *rule) {
    const uint8_t *at = function.table;
    const uint8_t *end = function.table + 4 + read_fixed(&at, 4);
    at = function.table + EXTRAS_OFFSET + 1 + function.table[EXTRAS_OFFSET];
    struct rule remembered[MOST_REMEMBERED];
    size_t depth = 0;
    *rule = (struct rule){STACK_POINTER, WORD, 0};
    for (const char *reached = function.start; at < end && reached <= pc;) {
        unsigned operation = *at & 0xc0 ? *at & 0xc0 : *at;
        unsigned operand = *at++ & 0x3f;
        if (operation == ADVANCE) {
            reached += operand;
        } else if (operation >= ADVANCE_1 && operation <= ADVANCE_4) {
            reached += read_fixed(&at, (size_t)1 << (operation - ADVANCE_1));
        } else if (operation == SAVED || operation == RESTORED) {
            uint64_t slot = operation == SAVED ? read_leb128(&at) : 0;
            rule->frame_pointer_slot = operand == FRAME_POINTER ? slot : rule->frame_pointer_slot;
        } else if (operation >= SET_CFA && operation <= SET_CFA_OFFSET) {
            rule->cfa_register =
                operation == SET_CFA_OFFSET ? rule->cfa_register : read_leb128(&at);
            rule->cfa_offset = operation == SET_CFA_REGISTER ? rule->cfa_offset : read_leb128(&at);
        } else if (operation == REMEMBER && depth < MOST_REMEMBERED) {
            remembered[depth++] = *rule;
        } else if (operation == RECALL && depth > 0) {
            *rule = remembered[--depth];
        } else if (operation == ARGUMENTS_SIZE) {
            read_leb128(&at);
        } else if (operation != NOTHING) {
            return false;
        }
    }
    return rule->cfa_register == STACK_POINTER || rule->cfa_register == FRAME_POINTER;
}

enum unwind_result unwind_step(struct machine_frame *frame, struct machine_function function,
                               const char *limit) {
    struct rule rule;
    if (!function.start || !find_rule(function, frame->pc, &rule))
        return UNWIND_FAILED;
    const char *base =
        rule.cfa_register == STACK_POINTER ? frame->stack_pointer : frame->frame_pointer;
    uintptr_t cfa = (uintptr_t)base + rule.cfa_offset;
    if (cfa > (uintptr_t)limit)
        return REACHED_LIMIT;
    if (cfa < (uintptr_t)frame->stack_pointer + WORD)
        return UNWIND_FAILED;
    size_t size = cfa - (uintptr_t)frame->stack_pointer;
    frame->stack_pointer += size;
    /* In an epilogue the table may still name a slot that has been popped. */
    if (rule.frame_pointer_slot != 0 && rule.frame_pointer_slot <= size / WORD)
        memcpy(&frame->frame_pointer, frame->stack_pointer - rule.frame_pointer_slot * WORD, WORD);
    memcpy(&frame->pc, frame->stack_pointer - WORD, WORD);
    frame->pc--; /* from just past the call to inside it */
    return UNWOUND;
}
