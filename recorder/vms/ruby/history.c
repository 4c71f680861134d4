/* YJIT keeps these counters even with its statistics off. It does not say whose code it throws
 * away, but the thread that makes it do so is running the line to blame. */
#include "recorder/vms/ruby/history.h"

#include <errno.h>

#include "recorder/vms/ruby/advice.h"
#include "recorder/vms/ruby/exits.h"
#include "recorder/vms/ruby/frames.h"
#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/polling.h"
#include "recorder/vms/ruby/suspects.h"
#include "recorder/vms/ruby/yjit_counters.h"

enum { MOST_KINDS = 16 };

static struct yjit_counter invalidations[MOST_KINDS];
static size_t kind_count;
static uint64_t compiles_recorded;

/* What YJIT counts when it compiles nothing. */
enum { STACK_TOO_LARGE, TOO_LONG, OUT_OF_MEMORY, REFUSAL_COUNT };
static const char *const refusal_keys[] = {"iseq_stack_too_large", "iseq_too_long",
                                           "compilation_failure"};
static struct yjit_counter refusals[REFUSAL_COUNT];

bool history_add_key(const char *key) {
    if (!exits_have_sites())
        return false;
    if (strcmp(key, refusal_keys[OUT_OF_MEMORY]) == 0) /* the others are not always listed */
        for (int i = 0; i < REFUSAL_COUNT; i++)
            yjit_counter_find(&refusals[i], refusal_keys[i]);
    if (strncmp(key, "invalidate_", strlen("invalidate_")) != 0 || kind_count == MOST_KINDS ||
        !yjit_counter_find(&invalidations[kind_count], key))
        return false;
    kind_count++;
    return true;
}

void history_skip(void) {
    for (size_t i = 0; i < kind_count; i++)
        yjit_counter_gain(&invalidations[i]);
    for (int i = 0; i < REFUSAL_COUNT; i++)
        yjit_counter_gain(&refusals[i]);
}

static void record_invalidations(const char *reason, uint64_t blocks) {
    int error = errno;
    jitstat_method victim = jitstat_define_method("", 0, "(blocks of compiled code)", 0);
    jitstat_site culprit = exits_have_sites() ? frames_current_site() : (jitstat_site){0};
    advice_define(INVALIDATION, reason, reason);
    for (; blocks > 0; blocks--)
        jitstat_invalidated(victim, culprit, reason);
    errno = error;
}

static void on_assumption_broken(void) {
    for (size_t i = 0; i < kind_count && polling_is_on(); i++) {
        uint64_t blocks = yjit_counter_gain(&invalidations[i]);
        if (blocks > 0)
            record_invalidations(invalidations[i].name, blocks);
    }
}

static void record_refusal(const struct iseq *iseq, const char *reason) {
    int error = errno;
    code_lock();
    const struct instruction *start = code_instruction(iseq, iseq->body->code);
    jitstat_site site = start ? start->site : (jitstat_site){0};
    code_unlock();
    advice_define(REFUSAL, reason, reason);
    jitstat_aborted(site, reason);
    suspects_excuse(iseq);
    errno = error;
}

/* Memory stays full, and later refusals may come too early to be counted. With no count at all, the
 * method starts with a bytecode that YJIT has no code for. */
static void on_yjit_refused(const struct iseq *iseq) {
    if (!exits_have_sites() || !refusals[OUT_OF_MEMORY].address)
        return;
    bool is_too_large =
        yjit_counter_gain(&refusals[STACK_TOO_LARGE]) + yjit_counter_gain(&refusals[TOO_LONG]) > 0;
    record_refusal(iseq, is_too_large ? "method is too large"
                         : *refusals[OUT_OF_MEMORY].address > 0
                             ? "code memory is full"
                             : "first bytecode is not supported");
}

static void on_zjit_refused(const struct iseq *iseq) {
    if (exits_have_sites())
        record_refusal(iseq, "failed to compile");
}

static void record_compile(jitstat_method method) {
    jitstat_compiled(method,
                     jitstat_define_tier(is_yjit_on() ? "YJIT" : "ZJIT", JITSTAT_TIER_COMPILED), 0);
    compiles_recorded++;
}

static void on_compiled(const struct iseq *iseq) {
    if (!exits_have_sites())
        return;
    int error = errno;
    code_lock();
    jitstat_method method = code_method(iseq);
    code_unlock();
    record_compile(method);
    errno = error;
}

void history_settle_compiles(uint64_t count, bool is_recorded) {
    if (!is_recorded)
        compiles_recorded = count;
    while (compiles_recorded < count)
        record_compile(jitstat_define_method("", 0, "(methods that are not named)", 0));
}

void history_prepare(struct hooks *hooks) {
    hooks->compiled = on_compiled;
    hooks->yjit_assumption_broken = on_assumption_broken;
    hooks->yjit_refused = on_yjit_refused;
    hooks->zjit_refused = on_zjit_refused;
}
