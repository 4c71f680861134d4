#include "recorder/vms/ruby/jit_options.h"

#include "recorder/vms/ruby/internals.h"
#include "recorder/vms/ruby/version.h"

static bool is_set_to(const char *variable, const char *value) {
    const char *text = getenv(variable);
    return text && strcmp(text, value) == 0;
}

static bool is_recording(void) {
    return getenv("JITSTAT_TRACE") && !is_set_to("JITSTAT_TRACE", "") && version_adapter();
}

static bool wants_statistics(void) {
    return is_recording() && is_set_to("JITSTAT_RUBY_STATS", "1");
}

static bool says_yes(VALUE (*question)(void *, VALUE)) {
    return question && RB_TEST(question(NULL, Qnil));
}

/* Asking for quiet statistics would silence a report that the user asked for. */
static void keep_yjit_statistics(void) {
    if (!says_yes(rb_yjit_stats_enabled_p))
        rb_yjit_parse_option("stats=quiet");
}

static void keep_zjit_statistics(void) {
    if (!says_yes(rb_zjit_stats_enabled_p))
        rb_zjit_parse_option("stats-quiet");
}

static void trace_zjit_exits(struct hooks *hooks) {
    if (hooks->is_preloaded && !says_yes(rb_zjit_trace_exit_locations_enabled_p))
        hooks->traces_zjit_exits = rb_zjit_parse_option("trace-exits");
}

/* With --yjit-disable, the program means to turn YJIT on later. */
void jit_options_before_yjit(struct hooks *hooks, bool is_on) {
    if (!is_recording() || !rb_yjit_parse_option || !(is_on || rb_yjit_option_disable()))
        return;
    if (wants_statistics())
        keep_yjit_statistics();
    if (says_yes(rb_yjit_stats_enabled_p) && !says_yes(rb_yjit_trace_exit_locations_enabled_p))
        hooks->traces_yjit_sends = rb_yjit_parse_option("trace-exits=num_send_dynamic");
}

void jit_options_before_zjit(struct hooks *hooks, bool is_on) {
    if (!is_recording() || !rb_zjit_parse_option || !is_on)
        return;
    if (wants_statistics())
        keep_zjit_statistics();
    trace_zjit_exits(hooks);
}

void jit_options_finish(struct hooks *hooks) {
    /* With the adapter and the preload, --zjit-trace-exits is there for jitstat's sake. */
    if (hooks->is_preloaded && says_yes(rb_zjit_trace_exit_locations_enabled_p))
        hooks->traces_zjit_exits = true;
    if (!wants_statistics())
        return;
    if (rb_yjit_parse_option && (is_yjit_on() || rb_yjit_option_disable())) {
        keep_yjit_statistics();
    } else if (rb_zjit_parse_option) {
        keep_zjit_statistics();
        trace_zjit_exits(hooks);
        hooks->wants_jit = rb_zjit_option_enable(); /* false after --zjit-disable */
    } else if (rb_yjit_parse_option) {
        jit_options_before_yjit(hooks, true);
        hooks->wants_jit = true;
    }
}
