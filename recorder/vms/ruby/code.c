#include "recorder/vms/ruby/code.h"

#include <pthread.h>

#include "recorder/vms/common/map.h"
#include "recorder/vms/common/memory.h"
#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/methods.h"

#include <ruby/version.h>

/* Without news of a death, the address of a body may come to be another's. */
enum { HEARS_OF_DEATHS = RUBY_API_VERSION_CODE >= 30400 };

struct code {
    jitstat_method method;
    uint64_t fingerprint;
    size_t size;
    struct instruction *instructions; /* one for each word; NULL until one is asked for */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map codes;   /* by the address of the body */
static struct map sharers; /* how many of those have each method */

void code_lock(void) {
    pthread_mutex_lock(&lock);
}

void code_unlock(void) {
    pthread_mutex_unlock(&lock);
}

/* Bytecode from the same source, as after a second eval, is the same method. */
static void define_method(struct code *code, const struct iseq *iseq) {
    jitstat_method_info info = methods_describe(iseq);
    code->method = jitstat_define_method_as(&info);
    map_put_number(&sharers, code->method.index, map_get(&sharers, code->method.index).number + 1);
}

static void release_method(jitstat_method method) {
    uintptr_t count = map_get(&sharers, method.index).number;
    if (count > 1)
        map_put_number(&sharers, method.index, count - 1);
    if (count != 1)
        return;
    map_remove(&sharers, method.index);
    jitstat_retire(method);
}

static struct instruction *decode(const struct iseq *iseq) {
    size_t size = iseq->body->size;
    struct instruction *words = allocate(size * sizeof *words);
    VALUE was_disabled = rb_gc_disable_no_rest();
    const VALUE *plain = rb_iseq_original_iseq(iseq);
    if (!RB_TEST(was_disabled))
        rb_gc_enable();
    for (size_t index = 0; words && index < size; index += rb_vm_insn_len_info[plain[index]]) {
        words[index].opcode = (uint16_t)plain[index];
        for (uint8_t offset = 1; offset < rb_vm_insn_len_info[plain[index]]; offset++)
            words[index + offset].offset = offset;
    }
    return words;
}

static struct code *code_if_known(const struct iseq *iseq) {
    return map_get(&codes, (uintptr_t)iseq->body).pointer;
}

static void forget(const struct iseq *iseq) {
    struct code *code = code_if_known(iseq);
    if (!code)
        return;
    map_remove(&codes, (uintptr_t)iseq->body);
    release_method(code->method);
    for (size_t index = 0; code->instructions && index < code->size; index++)
        free(code->instructions[index].notes);
    free(code->instructions);
    free(code);
}

static uint64_t fingerprint_of(const struct iseq *iseq) {
    if (HEARS_OF_DEATHS)
        return 0;
    jitstat_method_info info = methods_describe(iseq);
    uint64_t key = mix(mix(mix(0, (uintptr_t)iseq->body->code), iseq->body->size), info.line);
    return mix_bytes(mix_bytes(key, info.name, strlen(info.name)), info.unit, strlen(info.unit));
}

static struct code *code_of(const struct iseq *iseq) {
    struct code *code = code_if_known(iseq);
    uint64_t fingerprint = fingerprint_of(iseq);
    if (code && code->fingerprint == fingerprint)
        return code;
    forget(iseq);
    code = map_add(&codes, (uintptr_t)iseq->body, sizeof *code);
    if (code) {
        *code = (struct code){.fingerprint = fingerprint, .size = iseq->body->size};
        define_method(code, iseq);
    }
    return code;
}

jitstat_method code_method(const struct iseq *iseq) {
    const struct code *code = code_of(iseq);
    return code ? code->method : (jitstat_method){0};
}

const char *code_bytecode(const struct instruction *instruction) {
    return rb_vm_insn_name_base + rb_vm_insn_name_offset[instruction->opcode];
}

struct instruction *code_instruction(const struct iseq *iseq, const VALUE *word) {
    struct code *code = iseq_holds(iseq, word) ? code_of(iseq) : NULL;
    if (!code || (!code->instructions && !(code->instructions = decode(iseq))))
        return NULL;
    struct instruction *found = &code->instructions[word - iseq->body->code];
    found -= found->offset;
    if (found->site.index == 0)
        found->site = jitstat_define_site(code->method, (uint32_t)(found - code->instructions),
                                          code_bytecode(found), methods_line_at(iseq, word));
    return found;
}

static void on_death(const struct iseq *iseq) {
    code_lock();
    forget(iseq);
    code_unlock();
}

void code_start(struct hooks *hooks) {
    pthread_atfork(code_lock, code_unlock, code_unlock);
    hooks->iseq_dying = HEARS_OF_DEATHS ? on_death : NULL;
}
