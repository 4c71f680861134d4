/* The methods and sites of Ruby's bytecode, remembered for as long as that bytecode lives. Only a
 * preloaded loader hears of its death, so ask for none without one. Hold the lock while asking for
 * an instruction and using it. */
#ifndef RUBY_CODE_H
#define RUBY_CODE_H

#include "jitstat.h"
#include "recorder/vms/ruby/hooks.h"
#include "recorder/vms/ruby/layout.h"

/* What is known of one instruction. Those who count there keep their own state in `notes`. */
struct instruction {
    jitstat_site site;
    uint16_t opcode;
    uint8_t offset; /* of this word within its instruction; only the first word's entry is used */
    void *notes;    /* released with free() */
};

void code_start(struct hooks *hooks);

void code_lock(void);
void code_unlock(void);

/* The instruction that has this word as its opcode or an operand, or NULL. It needs Ruby's lock,
 * but allocates no Ruby object. */
struct instruction *code_instruction(const struct iseq *iseq, const VALUE *word);

jitstat_method code_method(const struct iseq *iseq);
const char *code_bytecode(const struct instruction *instruction);

#endif
