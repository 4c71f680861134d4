/* Types, tuples of them, and signatures. */
#include "recorder/src/api/known.h"
#include "recorder/src/run/session.h"
#include "recorder/src/store/definitions.h"

enum { MOST_TUPLES = 256 * 1024 };

jitstat_type jitstat_define_type(const char *name, unsigned flags, jitstat_type inner) {
    uint32_t known = (flags & JITSTAT_TYPE_OBJECT ? TRACE_TYPE_OBJECT : 0) |
                     (flags & JITSTAT_READ_WRITE ? TRACE_TYPE_READ_WRITE : 0);
    return (jitstat_type){session_define(&(struct trace_event){
        .kind = TRACE_TYPE, .type = {trace_text_of(name), known, inner.index}})};
}

jitstat_signature jitstat_define_signature(const char *text) {
    struct trace_event event = {.kind = TRACE_TYPE, .type.name = trace_text_of(text)};
    jitstat_signature signature = {0};
    if (session_enter()) {
        signature.state = definitions_add_private(&event);
        session_leave();
    }
    return signature;
}

static const struct definition *add_tuple(const jitstat_type *types, size_t count) {
    _Static_assert(sizeof(jitstat_type) == sizeof(uint32_t), "an array of types is one of refs");
    struct trace_event event = {.kind = TRACE_TUPLE,
                                .tuple.types = {(const uint32_t *)types, count}};
    const struct definition *tuple = definitions_find(&event);
    if (count > TRACE_MAX_LIST || definitions_count(TRACE_TUPLE) >= MOST_TUPLES)
        event.tuple = (struct trace_tuple){.flags = TRACE_OTHER};
    return tuple ? tuple : definitions_add(&event);
}

static bool has_types(const struct definition *tuple, const jitstat_type *types, size_t count) {
    return tuple->event.tuple.flags == TRACE_OTHER || count == 0 ||
           memcmp(tuple->event.tuple.types.items, types, count * sizeof *types) == 0;
}

/* A tuple's definition is never freed or changed, so it can be compared without the lock. */
static jitstat_tuple recall_tuple(struct thread *thread, const jitstat_type *types, size_t count) {
    struct memo_key key = {MEMO_TUPLE, (uint32_t)count, 0};
    for (size_t i = 0; i < count; i++)
        key.detail = mix(key.detail, types[i].index);
    uintptr_t answer = thread ? threads_recall(thread, key) : 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): this question's answers are pointers */
    const struct definition *kept = (const void *)answer;
    if (kept && has_types(kept, types, count))
        return (jitstat_tuple){kept->id};
    if (!session_enter())
        return (jitstat_tuple){0};
    const struct definition *tuple = add_tuple(types, count);
    if (thread && !kept)
        memo_keep(&thread->memo, key, (uintptr_t)tuple);
    session_leave();
    return (jitstat_tuple){id_of(tuple)};
}

static inline struct known_tuple key_of(const jitstat_type *types, size_t count) {
    struct known_tuple key = {.count_and_one = count + 1};
    if (count >= 2)
        memcpy(&key.types[0], types, sizeof key.types[0]);
    else if (count == 1)
        key.types[0] = types[0].index;
    if (count > 2)
        memcpy(&key.types[1], types + count - 2, sizeof key.types[1]);
    return key;
}

static inline size_t slot_of(const struct known_tuple *key) {
    return known_slot(key->types[0] + 9 * key->types[1]);
}

static inline bool is_same(const struct known_tuple *left, const struct known_tuple *right) {
    return left->types[0] == right->types[0] && left->types[1] == right->types[1] &&
           left->count_and_one == right->count_and_one;
}

__attribute__((noinline)) static jitstat_tuple define_slowly(const jitstat_type *types,
                                                             size_t count) {
    struct thread *thread = session_thread();
    if (!thread || count > KNOWN_TYPES || !known_prepare(thread))
        return recall_tuple(thread, types, count);
    struct known_tuple key = key_of(types, count);
    struct known_tuple *first = &thread->known->tuples[slot_of(&key)];
    struct known_tuple *second = &thread->known->tuples[slot_of(&key) ^ 1];
    if (is_same(second, &key))
        return second->tuple;
    key.tuple = recall_tuple(thread, types, count);
    if (key.tuple.index != 0)
        *(first->tuple.index == 0 || second->tuple.index != 0 ? first : second) = key;
    return key.tuple;
}

static inline jitstat_tuple define_quickly(const struct known_calls *known,
                                           const jitstat_type *types, size_t count) {
    struct known_tuple key = key_of(types, count);
    const struct known_tuple *found = &known->tuples[slot_of(&key)];
    return __builtin_expect(is_same(found, &key), 1) ? found->tuple : define_slowly(types, count);
}

/* The commonest counts each get code of their own. */
jitstat_tuple jitstat_define_tuple(const jitstat_type *types, size_t count) {
    const struct known_calls *known = known_to(this_thread_or_none);
    if (known && count == 2)
        return define_quickly(known, types, 2);
    if (known && count == 1)
        return define_quickly(known, types, 1);
    return known && count <= KNOWN_TYPES ? define_quickly(known, types, count)
                                         : define_slowly(types, count);
}
