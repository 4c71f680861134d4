/* Running bytecode has the addresses of the interpreter's code in place of opcodes, and turning
 * them back allocates. So this compiles a sample with the instructions that matter, and keeps their
 * addresses. No operand is ever equal to one. */
#include "recorder/vms/ruby/bytecodes.h"

#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/self_test.h"

static const char sample[] = "a = b; a.b; a.b {}; a[a]; a[a] = a; a == a; a + a; a - a; a * a; "
                             "a / a; a % a; a < a; a <= a; a > a; a >= a; a << a; a & a; a | a; "
                             "a.size; a.length; a.empty?; a.nil?; !a; @a = @b; "
                             "a.b while a; a.b until a; a.b while true";

enum { MOST_KNOWN = 64, LONGEST_LOOP = 2000 };
enum kind { CALL, INSTANCE_VARIABLE, JUMP };

static struct known {
    VALUE address;
    uint8_t length;
    enum kind kind;
} known[MOST_KNOWN];
static size_t known_count;

static void learn(VALUE address, VALUE opcode) {
    const char *operands = rb_vm_insn_op_base + rb_vm_insn_op_offset[opcode];
    const char *name = rb_vm_insn_name_base + rb_vm_insn_name_offset[opcode];
    bool is_variable = strstr(name, "instancevariable");
    if (known_count == MOST_KNOWN || !(operands[0] == 'C' || operands[0] == 'O' || is_variable))
        return;
    for (size_t i = 0; i < known_count; i++)
        if (known[i].address == address)
            return;
    known[known_count++] = (struct known){address, rb_vm_insn_len_info[opcode],
                                          is_variable          ? INSTANCE_VARIABLE
                                          : operands[0] == 'C' ? CALL
                                                               : JUMP};
}

const void *bytecodes_prepare(void) {
    VALUE code = self_test_compile(sample);
    const struct iseq *iseq = rb_iseqw_to_iseq(code);
    const VALUE *plain = rb_iseq_original_iseq(iseq);
    const struct iseq_body *body = rb_iseqw_to_iseq(code)->body; /* that may have moved it */
    for (size_t index = 0; index < body->size; index += rb_vm_insn_len_info[plain[index]])
        learn(body->code[index], plain[index]);
    const void *interpreter = *(const void *const *)body->code;
    RB_GC_GUARD(code);
    return interpreter;
}

/* The frame that stands for a C extension as it loads has no pc. */
static bool is_past_start(const struct iseq *iseq, const VALUE *pc) {
    return pc && iseq_holds(iseq, pc - 1);
}

static const VALUE *instruction_before(const struct iseq *iseq, const VALUE *pc, enum kind kind) {
    for (const struct known *one = known; is_past_start(iseq, pc) && one < known + known_count;
         one++)
        if (one->kind == kind && iseq_holds(iseq, pc - one->length) &&
            pc[-one->length] == one->address)
            return pc - one->length;
    return NULL;
}

const struct call_data *bytecodes_call_before(const struct iseq *iseq, const VALUE *pc) {
    const VALUE *call = instruction_before(iseq, pc, CALL);
    return call ? ((const void *const *)call)[1] : NULL;
}

bool bytecodes_use_instance_variable(const struct iseq *iseq, const VALUE *pc) {
    return instruction_before(iseq, pc, INSTANCE_VARIABLE);
}

/* A loop ends with a jump to an earlier place. Its operand counts from the end of the jump. */
bool bytecodes_are_in_loop(const struct iseq *iseq, const VALUE *pc) {
    for (const VALUE *end = pc; is_past_start(iseq, end) && end - pc < LONGEST_LOOP; end++)
        if ((long)end[-1] < pc - end && instruction_before(iseq, end, JUMP))
            return true;
    return false;
}
