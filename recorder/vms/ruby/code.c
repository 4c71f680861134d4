#include "recorder/vms/ruby/code.h"

#include <pthread.h>

#include "recorder/vms/common/map.h"
#include "recorder/vms/common/memory.h"
#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/methods.h"

struct code {
    jitstat_method method;
    size_t size;
    struct place places[]; /* one for each word */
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

static void decode(struct code *code, const struct iseq *iseq) {
    VALUE was_disabled = rb_gc_disable_no_rest();
    const VALUE *plain = rb_iseq_original_iseq(iseq);
    if (!RB_TEST(was_disabled))
        rb_gc_enable();
    for (size_t index = 0; index < code->size; index += rb_vm_insn_len_info[plain[index]]) {
        code->places[index].opcode = (uint16_t)plain[index];
        for (uint8_t offset = 1; offset < rb_vm_insn_len_info[plain[index]]; offset++)
            code->places[index + offset].offset = offset;
    }
}

static struct code *code_if_known(const struct iseq *iseq) {
    return map_get(&codes, (uintptr_t)iseq->body).pointer;
}

static struct code *code_of(const struct iseq *iseq) {
    struct code *code = code_if_known(iseq);
    if (code)
        return code;
    size_t size = iseq->body->size;
    code = map_add(&codes, (uintptr_t)iseq->body, sizeof *code + size * sizeof *code->places);
    if (code) {
        code->size = size;
        define_method(code, iseq);
        decode(code, iseq);
    }
    return code;
}

const char *code_bytecode(const struct place *place) {
    return rb_vm_insn_name_base + rb_vm_insn_name_offset[place->opcode];
}

struct place *code_place(const struct iseq *iseq, const VALUE *word) {
    struct code *code = iseq_holds(iseq, word) ? code_of(iseq) : NULL;
    if (!code)
        return NULL;
    struct place *place = &code->places[word - iseq->body->code];
    place -= place->offset;
    if (place->site.index == 0) {
        size_t index = (size_t)(place - code->places);
        place->site = jitstat_define_site(code->method, (uint32_t)index, code_bytecode(place),
                                          methods_line_at(iseq, word));
    }
    return place;
}

static void release(struct code *code) {
    release_method(code->method);
    for (size_t index = 0; index < code->size; index++)
        free(code->places[index].notes);
    free(code);
}

static void forget(const struct iseq *iseq) {
    code_lock();
    struct code *code = code_if_known(iseq);
    if (code) {
        map_remove(&codes, (uintptr_t)iseq->body);
        release(code);
    }
    code_unlock();
}

void code_start(struct hooks *hooks) {
    pthread_atfork(code_lock, code_unlock, code_unlock);
    hooks->iseq_dying = forget;
}
