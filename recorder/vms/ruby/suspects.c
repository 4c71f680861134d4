/* A signal handler cannot define a miss, so it copies what it saw into a queue. */
#include "recorder/vms/ruby/suspects.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "recorder/vms/common/map.h"
#include "recorder/vms/ruby/advice.h"
#include "recorder/vms/ruby/bytecodes.h"
#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/methods.h"
#include "recorder/vms/ruby/yjit_sites.h"

enum suspicion {
    NONE,
    MANY_CLASSES,
    SINGLETON_CLASSES,
    VARIABLE_SEARCH,
    OVERFLOW,
    LEFT_COMPILED_CODE,
    COLD_LOOP,
    NO_JIT,
    SUSPICIONS
};

static struct {
    const char *name;
    enum symptom symptom;
    jitstat_cause cause;
} causes[SUSPICIONS] = {
    [MANY_CLASSES] = {.name = "call on many classes", TIME_IN_HELPER},
    [SINGLETON_CLASSES] = {.name = "call on singleton classes", TIME_IN_HELPER},
    [VARIABLE_SEARCH] = {.name = "search for an instance variable", TIME_IN_HELPER},
    [OVERFLOW] = {.name = "integer overflow", TIME_IN_CALLEE},
    [LEFT_COMPILED_CODE] = {.name = "left compiled code", TIME_IN_INTERPRETER},
    [COLD_LOOP] = {.name = "loop that is never compiled", TIME_IN_INTERPRETER},
    [NO_JIT] = {.name = "no JIT", TIME_IN_INTERPRETER}};

enum {
    QUEUE_SIZE = 512,
    SLOT_BITS = 16,
    WARM_UP_SAMPLES = 8,
    ENOUGH_CHANGES = 2,
    MOST_CALLS = 1 << 14,
    CHORE_NS = 100 * 1000 * 1000,
    CHORES_OF_A_BOOT = 600
};

static struct suspect {
    enum suspicion suspicion;
    jitstat_method_info method; /* its texts are below */
    uint32_t line;
    size_t slot;
    const struct call_data *call;
    const void *cache;
    char unit[384];
    char name[128];
} queue[QUEUE_SIZE];
static size_t queued;
static atomic_flag is_queue_busy = ATOMIC_FLAG_INIT;

/* By a hash of the bytecode's address. A clash is rare, and at worst hides or hastens a finding. */
static atomic_bool is_excused[1 << SLOT_BITS];
static atomic_bool was_compiled[1 << SLOT_BITS];
static uint8_t samples_in_loops[1 << SLOT_BITS];

static size_t slot_of(const struct iseq *iseq) {
    return mix(0, (uintptr_t)iseq->body) >> (64 - SLOT_BITS);
}

void suspects_excuse(const struct iseq *iseq) {
    is_excused[slot_of(iseq)] = true;
}

static enum suspicion suspicion_of_call(const struct call_data *call) {
    if (!call || yjit_sites_count_reasons())
        return NONE;
    VALUE class = call->cache ? call->cache->class : Qnil;
    bool is_singleton = RB_TYPE_P(class, RUBY_T_CLASS) && RB_FL_TEST_RAW(class, RUBY_FL_SINGLETON);
    VALUE owner = is_singleton ? rb_class_attached_object(class) : Qnil;
    return RB_TYPE_P(owner, RUBY_T_OBJECT) ? SINGLETON_CLASSES : MANY_CLASSES;
}

/* Compiled code stores its pc at an instance variable only in order to search for it. */
static enum suspicion suspicion_of(const struct frame *frame, enum activity activity) {
    if (activity == HELPING_COMPILED_CODE &&
        bytecodes_use_instance_variable(frame->iseq, frame->pc))
        return VARIABLE_SEARCH;
    if (activity == HELPING_COMPILED_CODE)
        return suspicion_of_call(bytecodes_call_before(frame->iseq, frame->pc));
    if (activity != INTERPRETING || is_excused[slot_of(frame->iseq)])
        return NONE;
    if (!is_yjit_on() && !is_zjit_on())
        return rb_yjit_parse_option ? NO_JIT : NONE;
    if (is_yjit_on() && frame->jit_return)
        return yjit_sites_count_reasons() ? NONE : LEFT_COMPILED_CODE;
    return bytecodes_are_in_loop(frame->iseq, frame->pc) ? COLD_LOOP : NONE;
}

static bool copy_text(char *copy, size_t capacity, const char *text) {
    return memccpy(copy, text, '\0', capacity) != NULL;
}

static void note(enum suspicion suspicion, const struct frame *frame) {
    if (suspicion == NONE || atomic_flag_test_and_set(&is_queue_busy))
        return;
    jitstat_method_info method = methods_describe(frame->iseq);
    /* A loop inside Ruby's own Integer#times is as good as a loop can be made. */
    if (queued < QUEUE_SIZE && !(suspicion == COLD_LOOP && method.unit[0] == '<')) {
        struct suspect *suspect = &queue[queued];
        suspect->suspicion = suspicion;
        suspect->method = method;
        suspect->slot = slot_of(frame->iseq);
        suspect->line = methods_line_before(frame->iseq, frame->pc);
        suspect->call = bytecodes_call_before(frame->iseq, frame->pc);
        suspect->cache = suspect->call ? suspect->call->cache : NULL;
        queued += copy_text(suspect->unit, sizeof suspect->unit, method.unit) &&
                  copy_text(suspect->name, sizeof suspect->name, method.name);
    }
    atomic_flag_clear(&is_queue_busy);
}

void suspects_examine(const struct frame *frame, enum activity activity) {
    if (activity == RUNNING_COMPILED_CODE)
        was_compiled[slot_of(frame->iseq)] = true;
    note(suspicion_of(frame, activity), frame);
}

/* A program that means to use large numbers has far larger ones. */
static bool has_just_overflowed(VALUE number) {
    return RB_TYPE_P(number, RUBY_T_BIGNUM) && rb_absint_size(number, NULL) <= 2 * sizeof(VALUE);
}

void suspects_examine_c_method(const struct frame *frame, const struct method_entry *entry) {
    const struct frame *caller = frame + 1;
    if (entry->owner == rb_cInteger && entry->name <= LAST_OPERATOR_ID &&
        frame_runs_bytecode(caller) && !is_excused[slot_of(caller->iseq)] &&
        has_just_overflowed(frame->self))
        note(OVERFLOW, caller);
}

/* Compiled code calls helpers for many reasons. Only looking a method up rewrites the call's cache,
 * so a cache that keeps changing from one sample to the next is the evidence. */
static uint64_t misses_of_call(const struct suspect *suspect) {
    static struct map calls;
    struct history {
        const void *cache;
        uint64_t samples, changes, counted;
    } *history = map_get(&calls, (uintptr_t)suspect->call).pointer;
    if (!history && calls.count == MOST_CALLS)
        map_clear(&calls, free);
    if (!history && !(history = map_add(&calls, (uintptr_t)suspect->call, sizeof *history)))
        return 0;
    history->changes += history->samples++ > 0 && history->cache != suspect->cache;
    history->cache = suspect->cache;
    if (history->changes < ENOUGH_CHANGES || history->changes * 10 < history->samples)
        return 0;
    uint64_t misses = history->samples - history->counted;
    history->counted = history->samples;
    return misses;
}

/* Every loop is interpreted for its method's first 30 calls, which is nothing to cure. */
static uint64_t misses_of_loop(const struct suspect *suspect) {
    if (was_compiled[suspect->slot])
        return 0;
    if (samples_in_loops[suspect->slot] == WARM_UP_SAMPLES)
        return 1;
    return ++samples_in_loops[suspect->slot] == WARM_UP_SAMPLES ? WARM_UP_SAMPLES : 0;
}

/* A program may turn its JIT on once it has booted, as Rails does, and a method may be compiled
 * late. So the misses that blame the lack of either are held until the run ends or is past any
 * boot. */
struct held {
    enum suspicion suspicion;
    size_t slot;
    uint64_t misses;
    uint64_t released;
};
static struct map held_misses; /* by the miss's index */

static void hold(jitstat_miss miss, const struct suspect *suspect, uint64_t misses) {
    struct held *held = map_get(&held_misses, miss.index).pointer;
    if (held || (held = map_add(&held_misses, miss.index, sizeof *held)))
        *held =
            (struct held){suspect->suspicion, suspect->slot, held->misses + misses, held->released};
}

/* A JIT costs more than it saves in a short run that spreads its time thinly, as rdoc's is. So the
 * lack of one is blamed only at a line that has been sampled often. */
static bool is_to_blame(const struct held *held) {
    enum { LEAST_SAMPLES = 10 };
    return held->suspicion == NO_JIT
               ? !is_yjit_on() && !is_zjit_on() && held->misses >= LEAST_SAMPLES
               : !was_compiled[held->slot];
}

static void release_held(void) {
    for (const struct map_slot *slot = NULL; (slot = map_next(&held_misses, slot));) {
        struct held *held = slot->value.pointer;
        if (held->misses > held->released && is_to_blame(held)) {
            jitstat_add_misses((jitstat_miss){(uint32_t)slot->key}, held->misses - held->released);
            held->released = held->misses;
        }
    }
}

static void record(struct suspect *suspect) {
    bool is_call = suspect->suspicion == MANY_CLASSES || suspect->suspicion == SINGLETON_CLASSES;
    uint64_t misses = is_call                           ? misses_of_call(suspect)
                      : suspect->suspicion == COLD_LOOP ? misses_of_loop(suspect)
                                                        : 1;
    if (misses == 0)
        return;
    const char *name = causes[suspect->suspicion].name;
    jitstat_cause *cause = &causes[suspect->suspicion].cause;
    if (cause->index == 0)
        *cause = advice_define(causes[suspect->suspicion].symptom, name, name);
    suspect->method.unit = suspect->unit;
    suspect->method.name = suspect->name;
    jitstat_site site =
        jitstat_define_line(jitstat_define_method_as(&suspect->method), suspect->line);
    jitstat_miss miss = jitstat_define_miss(site, *cause, NULL);
    if (suspect->suspicion == NO_JIT || suspect->suspicion == COLD_LOOP)
        hold(miss, suspect, misses);
    else
        jitstat_add_misses(miss, misses);
}

static void empty_queue(bool is_settled) {
    while (atomic_flag_test_and_set(&is_queue_busy))
        sched_yield();
    for (size_t i = 0; i < queued; i++)
        record(&queue[i]);
    queued = 0;
    if (is_settled)
        release_held();
    atomic_flag_clear(&is_queue_busy);
}

void suspects_record(void) {
    empty_queue(false);
}

void suspects_settle(void) {
    empty_queue(true);
}

static uint64_t record_now_and_then(void *unused) {
    (void)unused;
    static unsigned calls;
    empty_queue(++calls > CHORES_OF_A_BOOT);
    return CHORE_NS;
}

/* Neither the chore nor a poll runs across a fork, but another thread's handler may. */
static void start_afresh_in_child(void) {
    queued = 0;
    map_clear(&held_misses, free);
    atomic_flag_clear(&is_queue_busy);
}

void suspects_start(void) {
    static bool is_prepared;
    if (!is_prepared)
        pthread_atfork(NULL, NULL, start_afresh_in_child);
    is_prepared = true;
    jitstat_start_chore(record_now_and_then, NULL);
}

void suspects_stop(void) {
    jitstat_stop_chore(record_now_and_then);
    suspects_settle();
    map_clear(&held_misses, free);
}
