/* Each function has a table in .eh_frame (an FDE), which is a small DWARF program. Run up to a
 * given instruction, it says where the caller's stack pointer (the CFA) is. The return address is
 * just below that. This runs the few operations that compilers use for ordinary functions on
 * x86-64. */
#include "recorder/vms/ruby/unwind.h"

#include <string.h>
#include <ucontext.h>

struct bases {
    void *text, *data, *function;
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier): libgcc exports it, and no header declares it */
const uint8_t *_Unwind_Find_FDE(const void *pc, struct bases *bases);

/* Offsets into an FDE. Its length does not count the first four bytes. */
enum { FUNCTION_OFFSET = 8, EXTRAS_OFFSET = 16 };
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

struct machine_function unwind_function_at(const void *pc) {
    struct bases bases;
    const uint8_t *table = _Unwind_Find_FDE(pc, &bases);
    if (!table)
        return (struct machine_function){0};
    return (struct machine_function){bases.function, table, table[EXTRAS_OFFSET] != 0};
}

/* Whether the table has the usual form, with a 32-bit distance to its function. */
static bool is_usual(struct machine_function function) {
    const uint8_t *at = function.table + FUNCTION_OFFSET;
    int32_t distance = (int32_t)read_fixed(&at, 4);
    return (uintptr_t)function.table + FUNCTION_OFFSET + (uintptr_t)distance ==
           (uintptr_t)function.start;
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
    if (!function.start || !is_usual(function) || !find_rule(function, frame->pc, &rule))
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
