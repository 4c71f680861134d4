#include "recorder/vms/ruby/stats.h"

#include <unistd.h>

#include "recorder/vms/common/map.h"
#include "recorder/vms/ruby/advice.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/exits.h"
#include "recorder/vms/ruby/history.h"
#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/stat_names.h"
#include "recorder/vms/ruby/yjit_sites.h"
#include "recorder/vms/ruby/zjit_reasons.h"

#include <ruby/version.h>

struct statistic {
    enum stat_role role;
    uint64_t seen;
    jitstat_counter counter;
    jitstat_gauge gauge;
    bool needs_advice; /* once it moves; not if the same things are recorded by site */
    bool counts_compiles;
    struct reason *reason; /* for one of ZJIT's exit counters */
};

static struct map statistics; /* by the key's ID */
static enum jit running_jit;
static bool has_all_counters;
static pid_t reader; /* the process that last read them */

static const char *missing_counters(void) {
    if (running_jit == NO_JIT)
        return rb_zjit_stats ? " No JIT is on, so there are no counters or exits: run with "
                               "--zjit-stats-quiet or --yjit-stats=quiet."
                             : " No JIT is on, so there are no counters or exits: run with "
                               "--yjit-stats=quiet.";
    if (has_all_counters)
        return "";
    return running_jit == ZJIT ? " Most counters and the exits' reasons need --zjit-stats-quiet."
                               : " Most counters need --yjit-stats=quiet.";
}

void stats_describe(void) {
    static const char *const jit_names[] = {[NO_JIT] = "", [ZJIT] = " ZJIT", [YJIT] = " YJIT"};
    char vm[64];
    char text[512];
    snprintf(vm, sizeof vm, "Ruby %s%s", ruby_version, jit_names[running_jit]);
    snprintf(text, sizeof text, "Ruby gives no fast or slow count for a bytecode.%s%s%s",
             missing_counters(), running_jit == NO_JIT ? "" : exits_shortfall(),
             collections_shortfall());
    jitstat_describe(vm, text);
}

static void define(struct statistic *statistic, ID key, bool has_moved) {
    struct stat_name name = stat_name_of(running_jit, rb_id2name(key));
    statistic->role = name.role;
    if (name.role == STAT_GAUGE)
        statistic->gauge = jitstat_define_gauge(name.path, name.unit);
    else if (name.role != STAT_DERIVED && (name.role != STAT_SPARSE || has_moved))
        statistic->counter = jitstat_define_counter_as(
            name.path, name.unit, name.role == STAT_DETAIL ? JITSTAT_DETAILED : JITSTAT_BASIC);
}

static struct statistic *statistic_of(ID key) {
    struct statistic *statistic = map_get(&statistics, key).pointer;
    if (statistic)
        return statistic;
    statistic = map_add(&statistics, key, sizeof *statistic);
    if (statistic) {
        define(statistic, key, false);
        stat_define_ratios(running_jit, rb_id2name(key));
        const char *text = rb_id2name(key);
        statistic->counts_compiles = strcmp(text, "compiled_iseq_count") == 0;
        statistic->reason = running_jit == ZJIT ? reasons_add(key) : NULL;
        statistic->needs_advice = running_jit == ZJIT
                                      ? !statistic->reason
                                      : !yjit_sites_add_key(text) && !history_add_key(text);
    }
    return statistic;
}

static void record(struct statistic *statistic, ID key, uint64_t value) {
    if (statistic->role == STAT_GAUGE) {
        jitstat_set_gauge(statistic->gauge, (int64_t)value);
        return;
    }
    if (value == statistic->seen || statistic->role == STAT_TOTAL)
        return;
    if (statistic->role == STAT_SPARSE && statistic->counter.index == 0)
        define(statistic, key, true);
    if (statistic->needs_advice)
        advice_define(STATISTIC, rb_id2name(key), stat_name_of(running_jit, rb_id2name(key)).path);
    statistic->needs_advice = false;
    jitstat_add(statistic->counter, value > statistic->seen ? value - statistic->seen : value);
}

/* The values that are not integers are averages, flags and rankings of the twenty most called. */
static int read_entry(VALUE symbol, VALUE number, VALUE is_recorded) {
    ID key = rb_sym2id(symbol);
    struct statistic *statistic = RB_FIXNUM_P(number) ? statistic_of(key) : NULL;
    if (!statistic)
        return ST_CONTINUE;
    uint64_t value = RB_FIX2ULONG(number);
    if (RB_TEST(is_recorded))
        record(statistic, key, value);
    if (statistic->reason)
        reasons_settle(statistic->reason, value, RB_TEST(is_recorded));
    if (statistic->counts_compiles)
        history_settle_compiles(value, RB_TEST(is_recorded));
    statistic->seen = value;
    return ST_CONTINUE;
}

/* A JIT can be turned on at any time, but never off. */
static VALUE fetch_hash(void) {
    enum jit jit = ZJIT;
    VALUE hash = rb_zjit_stats ? rb_zjit_stats(NULL, Qnil, Qnil) : Qnil;
    if (RB_NIL_P(hash) && rb_yjit_get_stats) {
        jit = YJIT;
        hash = rb_yjit_get_stats(NULL, Qnil, Qnil);
    }
    if (!RB_NIL_P(hash) && running_jit == NO_JIT) {
        running_jit = jit;
        has_all_counters = !RB_NIL_P(rb_hash_lookup(hash, RB_ID2SYM(rb_intern("side_exit_count"))));
        stats_describe();
    }
    return hash;
}

static VALUE read_all(void *is_recorded) {
    VALUE hash = fetch_hash();
    if (!RB_NIL_P(hash))
        rb_hash_foreach(hash, read_entry, *(bool *)is_recorded ? Qtrue : Qfalse);
    return Qnil;
}

/* Another Ractor must not compile, or read too, while ZJIT lists its counters. */
static void read_alone(bool is_recorded) {
    if (rb_vm_lock_with_barrier)
        rb_vm_lock_with_barrier(read_all, &is_recorded);
    else
        read_all(&is_recorded);
}

/* A poll may come in a forked child before anything has told it to skip its parent's counts. */
void stats_record(void) {
    if (reader != 0 && reader != getpid())
        stats_skip();
    reader = getpid();
    read_alone(true);
}

void stats_skip(void) {
    reader = getpid();
    read_alone(false);
    yjit_sites_skip();
    history_skip();
}
