/* The hook runs inside the collector, under Ruby's VM lock, and may not allocate a Ruby object. */
#include "recorder/vms/ruby/collections.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "jitstat.h"
#include "recorder/vms/ruby/internals.h"

enum stage { AT_REST, MARKING, SWEEPING };
static const char *const stage_names[] = {"none", "marking", "sweeping"};

enum figure { MAJORS, PAGES, MARKED, FREED, MOVED, FIGURES };
static const char *const figure_keys[FIGURES] = {"major_gc_count", "heap_allocated_pages",
                                                 "heap_marked_slots", "total_freed_objects",
                                                 "total_moved_objects"};

static VALUE figure_symbols[FIGURES];
static VALUE cause_symbol;
static VALUE major_cause_symbol;
static size_t page_bytes;
static jitstat_phase phases[SWEEPING + 1]; /* by stage; the first is zeroed */

static enum stage stage;
static volatile bool is_in_slice;
static pthread_t collecting_thread;

/* Compaction moves objects between the end of a major cycle's marking and the end of that slice. */
static atomic_bool may_move_objects;
static atomic_uint holders;

static struct {
    jitstat_span span; /* zeroed for a cycle that began before this trace did */
    size_t figures_at_start[FIGURES];
    bool has_kind;
} cycle;

bool collections_are_followed(void) {
    return !rb_gc_active_gc_name || strcmp(rb_gc_active_gc_name(), "default") == 0;
}

const char *collections_shortfall(void) {
    return collections_are_followed() ? "" : " Collections need Ruby's default collector.";
}

bool collections_are_at_rest_or_sweeping(void) {
    return stage != MARKING;
}

/* The collector is busy a little before and after its slice. */
bool collections_are_on_this_thread(void) {
    return is_in_slice ? pthread_equal(pthread_self(), collecting_thread) : rb_during_gc();
}

bool collections_hold_still(void) {
    holders++;
    if (!may_move_objects && (is_in_slice || !rb_during_gc()))
        return true;
    holders--;
    return false;
}

void collections_release(void) {
    holders--;
}

static void wait_for_holders(void) {
    while (holders > 0)
        sched_yield();
}

static void forget_holders(void) {
    holders = 0;
}

static int64_t figure(enum figure which) {
    return (int64_t)rb_gc_stat(figure_symbols[which]);
}

static int64_t gain(enum figure which) {
    return figure(which) - (int64_t)cycle.figures_at_start[which];
}

static const char *latest_info(VALUE key) {
    VALUE answer = rb_gc_latest_gc_info(key);
    return RB_SYMBOL_P(answer) ? rb_id2name(rb_sym2id(answer)) : NULL;
}

/* Ruby counts a major collection after announcing it, and names a cause even for a major one that
 * GC.config then forbids. */
static void note_kind(void) {
    if (cycle.span.id == 0 || cycle.has_kind)
        return;
    cycle.has_kind = true;
    bool is_major = gain(MAJORS) > 0;
    jitstat_set_text(cycle.span, "kind", is_major ? "major" : "minor");
    if (is_major)
        jitstat_set_text(cycle.span, "major_by", latest_info(major_cause_symbol));
}

void collections_close_cycle(void) {
    if (cycle.span.id == 0)
        return;
    jitstat_set_number(cycle.span, "heap_bytes", figure(PAGES) * (int64_t)page_bytes);
    jitstat_set_number(cycle.span, "marked_objects", figure(MARKED));
    jitstat_set_number(cycle.span, "freed_objects", gain(FREED));
    if (gain(MOVED) > 0)
        jitstat_set_number(cycle.span, "moved_objects", gain(MOVED));
    jitstat_close_span(cycle.span);
    collections_disown_cycle();
}

void collections_disown_cycle(void) {
    cycle.span = (jitstat_span){0};
}

static void begin_slice(const char *reason) {
    jitstat_gc_begin_slice(cycle.span, reason, 0, stage_names[stage]);
    jitstat_begin(phases[stage]);
    collecting_thread = pthread_self();
    is_in_slice = true;
}

static void end_phase(void) {
    if (is_in_slice && stage != AT_REST)
        jitstat_end(phases[stage]);
}

static void end_slice(void) {
    if (!is_in_slice)
        return;
    end_phase();
    jitstat_gc_end_slice(stage_names[stage]);
    is_in_slice = false;
    note_kind();
    if (stage == AT_REST)
        collections_close_cycle();
}

static void enter_stage(enum stage next) {
    end_phase();
    stage = next;
    if (is_in_slice && stage != AT_REST)
        jitstat_begin(phases[stage]);
}

static void begin_cycle(void) {
    end_slice();
    const char *cause = latest_info(cause_symbol);
    for (int which = 0; which < FIGURES; which++)
        cycle.figures_at_start[which] = (size_t)figure(which);
    cycle.has_kind = false;
    cycle.span = jitstat_gc_begin_cycle(NULL, cause);
    jitstat_set_number(cycle.span, "gc_count", (int64_t)rb_gc_count());
    begin_slice(cause);
    enter_stage(MARKING);
}

/* Ruby also enters the collector with no cycle to work on. So a first slice begins with its cycle,
 * which Ruby announces straight after entering. */
static void on_event(rb_event_flag_t event, VALUE data, VALUE self, ID method, VALUE klass) {
    (void)data, (void)self, (void)method, (void)klass;
    if (event == RUBY_INTERNAL_EVENT_GC_ENTER) {
        wait_for_holders();
        if (stage != AT_REST)
            begin_slice(stage == MARKING ? "continue marking" : "continue sweeping");
    } else if (event == RUBY_INTERNAL_EVENT_GC_START) {
        begin_cycle();
    } else if (event == RUBY_INTERNAL_EVENT_GC_END_MARK) {
        may_move_objects = gain(MAJORS) > 0;
        if (may_move_objects)
            wait_for_holders();
        enter_stage(SWEEPING);
    } else if (event == RUBY_INTERNAL_EVENT_GC_END_SWEEP) {
        enter_stage(AT_REST);
    } else if (event == RUBY_INTERNAL_EVENT_GC_EXIT) {
        may_move_objects = false;
        end_slice();
    }
}

static VALUE symbol(const char *name) {
    return RB_ID2SYM(rb_intern(name));
}

/* The first call of each of Ruby's two getters makes its symbols, which the hook could not. */
static void prepare_getters(void) {
    for (int which = 0; which < FIGURES; which++)
        figure_symbols[which] = symbol(figure_keys[which]);
    cause_symbol = symbol("gc_by");
    major_cause_symbol = symbol("major_by");
    figure(PAGES);
    latest_info(cause_symbol);
    VALUE constants = rb_const_get(rb_mGC, rb_intern("INTERNAL_CONSTANTS"));
    page_bytes = RB_NUM2SIZE(rb_hash_aref(constants, symbol("HEAP_PAGE_SIZE")));
}

void collections_start(void) {
    if (!collections_are_followed())
        return;
    if (page_bytes == 0) {
        prepare_getters();
        pthread_atfork(NULL, NULL, forget_holders);
    }
    phases[MARKING] = jitstat_define_phase("mark");
    phases[SWEEPING] = jitstat_define_phase("sweep");
    rb_add_event_hook(on_event,
                      RUBY_INTERNAL_EVENT_GC_ENTER | RUBY_INTERNAL_EVENT_GC_START |
                          RUBY_INTERNAL_EVENT_GC_END_MARK | RUBY_INTERNAL_EVENT_GC_END_SWEEP |
                          RUBY_INTERNAL_EVENT_GC_EXIT,
                      Qnil);
    const char *state = latest_info(symbol("state"));
    for (int candidate = AT_REST; candidate <= SWEEPING; candidate++)
        if (strcmp(state, stage_names[candidate]) == 0)
            stage = candidate;
}

void collections_stop(void) {
    rb_remove_event_hook(on_event);
    collections_close_cycle();
}
