/* --gate. */
#include "viewer/compare/gate.h"
#include "viewer/base/error.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/cli/runs.h"
#include "viewer/compare/changes.h"
#include "viewer/print/verdicts.h"

static struct model *load_run(const struct options *options, GPtrArray *sources, GError **error) {
    struct model *model = load_traces(options, sources, GATE_NEEDS, NULL, error);
    if (model)
        mark_standard_units(model);
    if (!model || model->incomplete == 0 || options->allow_incomplete)
        return model;
    model_free(model);
    (void)FAIL(error, "--gate cannot judge a trace that is incomplete (see --allow-incomplete)");
    return NULL;
}

/* Each is a run of its own. Returns the model of the first. */
static struct model *load_baselines(const struct options *options, const GPtrArray *sources,
                                    GArray *runs, GError **error) {
    struct model *first = NULL;
    for (guint i = sources->len; i-- > 0;) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, sources->pdata[i]);
        model_free(first);
        first = load_run(options, one, error);
        if (!first)
            break;
        struct gate_run run = gate_run_of(first);
        g_array_append_val(runs, run);
    }
    g_prefix_error(error, "baseline: ");
    return first;
}

static void say_work(struct verdict_style style, const struct gate_verdict *verdict,
                     struct gate_run run, double tolerance) {
    g_autoptr(GString) line = g_string_new(NULL);
    if (!verdict->has_work)
        g_string_assign(line, "-     work: not compared, as not every trace has exact hits");
    else
        g_string_printf(
            line, "%-6swork: %+.1f%% (%s hits, %s slow); the limit is +%g%%%s",
            verdict->does_more_work ? "FAIL" : "ok", verdict->work_growth,
            words_for_count(run.hits, true).text, words_for_count(run.slow, true).text, tolerance,
            verdict->is_faster && verdict->work_growth > tolerance ? ", but the run is faster"
                                                                   : "");
    print_verdict_line(style, false, line);
}

static struct words words_for_work(uint64_t hits) {
    return words_for_count(hits, true);
}

typedef struct words amount_words(uint64_t amount);

static amount_words *words_of(enum measure_id measure) {
    return measures[measure].unit == TRACE_UNIT_BYTES ? words_for_bytes : words_for_time;
}

static void say_figure(struct verdict_style style, enum gate_figure figure,
                       struct gate_reading reading, uint64_t value) {
    const struct gate_rule *rule = &gate_rules[figure];
    amount_words *words = words_of(rule->measure);
    g_autoptr(GString) line = g_string_new(NULL);
    if (reading.is_compared) {
        g_string_printf(line, "%-6s%s: %s, against %s", reading.fails ? "FAIL" : "ok", rule->noun,
                        words(value).text, words(reading.least).text);
        if (reading.greatest > reading.least)
            g_string_append_printf(line, " to %s", words(reading.greatest).text);
        g_string_append_printf(
            line, "; the limit, with room for noise, is %s%s", words(reading.limit).text,
            value > reading.limit && !reading.fails ? ", but the run takes no longer" : "");
    } else if (figure == GATE_CPU) {
        g_string_assign(line, "-     CPU time: not compared, as not every trace has it");
    }
    if (line->len > 0)
        print_verdict_line(style, false, line);
}

enum { MOST_BLAMED = 5 };

/* What is named after the user's methods, and the column of its view that must have grown. */
static const struct {
    const char *view;
    const char *column;
    const char *noun;
    const char *measure;
    bool is_counted; /* so it says little where hits are only samples */
} suspects[] = {
    {"methods", "count", "method", "hits", true},
    {"methods", "slow", "method", "slow hits", true},
    {"time", "self", "method", "own time"},
    {"causes", "slow", "cause", "misses"},
};

static void blame_rows(GPtrArray *lines, const struct table *table, size_t suspect) {
    int column = level_find(&table->levels[0], suspects[suspect].column);
    long double whole = value_number(table->root->values[column - 1]);
    size_t count = 0;
    FOR_EACH_CHILD (row, table->root) {
        const struct value *values = &row->values[column - 1]; /* old, new, change and ratio */
        if (count++ == MOST_BLAMED || value_number(values[2]) <= whole / 100)
            break;
        struct words words[2];
        struct value unit = row_value(table, row, "unit");
        g_ptr_array_add(lines, g_strdup_printf("%s %s%s%s: %s went from %s to %s",
                                               suspects[suspect].noun, row->values[0].text,
                                               unit.type == VALUE_TEXT && *unit.text ? " in " : "",
                                               unit.type == VALUE_TEXT ? unit.text : "",
                                               suspects[suspect].measure,
                                               value_words(values[0], STYLE_GROUPED, &words[0]),
                                               value_words(values[1], STYLE_GROUPED, &words[1])));
    }
}

static void blame_suspects(GPtrArray *lines, const struct weighed_run *runs) {
    for (size_t i = 0; i < G_N_ELEMENTS(suspects); i++) {
        if (runs[NEW].model->contents & HAS_SAMPLED_HITS && suspects[i].is_counted)
            continue;
        g_autofree char *change = g_strconcat(suspects[i].column, "_change", NULL);
        struct report_options options = {.view = {.top_rows_only = true, .is_for_people = true},
                                         .sort = change};
        struct table *table =
            report_build((struct request){suspects[i].view, view_named(suspects[i].view)},
                         runs[NEW].model, runs[OLD].model, &options);
        blame_rows(lines, table, i);
        table_free(table);
    }
}

/* Those that grew: the user's methods, and then the libraries'. Frees the changes. */
static void blame_changes(GPtrArray *lines, const struct model *model, GArray *changes,
                          const char *noun, amount_words *words) {
    for (int is_own = true; is_own >= false; is_own--) {
        for (guint i = 0, count = 0; i < changes->len && count < MOST_BLAMED; i++) {
            const struct change *change = &g_array_index(changes, struct change, i);
            if (change->is_own != is_own || change_amount(change) < 0)
                continue;
            GString *line = g_string_new(NULL);
            g_string_printf(line, "%s method %s at %s:%u: %s under it went from %s to %s",
                            is_own ? "your" : "library", model_label(model, change->method->name),
                            change->method->unit,
                            change->line ? change->line : change->method->line, noun,
                            words(count_of_real(change->weights[OLD])).text,
                            words(count_of_real(change->weights[NEW])).text);
            if (change->callee)
                g_string_append_printf(line, ", mostly in %s",
                                       model_label(model, change->callee->name));
            g_ptr_array_add(lines, g_string_free(line, FALSE));
            count++;
        }
    }
    g_array_unref(changes);
}

static void say_why(struct verdict_style style, const struct gate_verdict *verdict,
                    const struct weighed_run *runs) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    const struct model *model = runs[NEW].model;
    unsigned in_both = model->contents & runs[OLD].model->contents;
    bool takes_longer = false;
    bool is_blamed[MEASURES] = {0};
    if (verdict->does_more_work)
        blame_changes(lines, model, changes_of_work(runs), "hits", words_for_work);
    for (enum gate_figure figure = 0; figure < GATE_FIGURES; figure++) {
        enum measure_id measure = gate_rules[figure].measure;
        if (measure == MEASURE_LIVE) /* what was live at the peak may be gone by the end */
            measure = MEASURE_ALLOCATED;
        bool is_time = measures[measure].unit != TRACE_UNIT_BYTES;
        if (!verdict->readings[figure].fails || is_blamed[measure])
            continue;
        is_blamed[measure] = true;
        takes_longer |= is_time;
        if (in_both & (is_time ? HAS_SAMPLED_TIME : HAS_ALLOCATED))
            blame_changes(lines, model, changes_between(runs, measure), measures[measure].noun,
                          words_of(measure));
        else if (!is_time)
            g_ptr_array_add(lines, g_strdup("Record both runs with --profile --allocations, and "
                                            "this names the methods that allocate."));
    }
    if (verdict->does_more_work || is_blamed[MEASURE_CPU])
        blame_suspects(lines, runs);
    if (takes_longer && !verdict->does_more_work && !(in_both & HAS_SAMPLES))
        g_ptr_array_add(lines, g_strdup("The counts do not explain it, so look at C calls, GC and "
                                        "waits: record both runs with --profile, and this names "
                                        "the methods."));
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        print_verdict_line(style, true, g_string_assign(line, lines->pdata[i]));
}

static int judge(const struct options *options, const struct model *model,
                 const struct model *baseline, const GArray *runs, FILE *out, GError **error) {
    struct gate_run run = gate_run_of(model);
    struct gate_verdict verdict =
        gate_judge(run, (const struct gate_run *)(void *)runs->data, runs->len, options->tolerance);
    if (!verdict.readings[GATE_CPU].is_compared && !verdict.has_work) {
        (void)FAIL(
            error,
            "--gate needs CPU time or exact hits in every trace, and these have neither in common");
        return STATUS_ERROR;
    }
    if ((model->contents ^ baseline->contents) & HAS_SAMPLED_HITS) {
        (void)FAIL(
            error,
            "--gate cannot compare a --record with a --profile: recording costs them differently");
        return STATUS_ERROR;
    }
    struct verdict_style style = {out, options->print == print_markdown};
    bool has_failed = verdict.does_more_work;
    say_work(style, &verdict, run, options->tolerance);
    for (enum gate_figure figure = 0; figure < GATE_FIGURES; figure++) {
        if (options->ignored & 1U << figure)
            verdict.readings[figure].fails = false;
        else
            say_figure(style, figure, verdict.readings[figure], run.figures[figure]);
        has_failed |= verdict.readings[figure].fails;
    }
    if (has_failed)
        say_why(style, &verdict, (struct weighed_run[]){{baseline, 1, 1}, {model, 1, 1}});
    return has_failed ? STATUS_CHECK_FAILED : STATUS_DONE;
}

int command_gate(const struct options *options, GError **error) {
    if (!options->baselines)
        return wrong_usage(options, error);
    if (!options->report.view.is_for_people) {
        (void)FAIL(error,
                   "--gate writes text or markdown; for figures, use --print with --baseline");
        return STATUS_ERROR;
    }
    g_auto(command_inputs) inputs = {0};
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(struct gate_run));
    if (inputs_open(&inputs, options, error))
        inputs.baseline = load_baselines(options, inputs.baselines, runs, error);
    inputs.model = inputs.baseline ? load_run(options, inputs.traces, error) : NULL;
    FILE *out = inputs.model ? output_open(options->output, &inputs, error) : NULL;
    if (!out)
        return STATUS_ERROR;
    int status = judge(options, inputs.model, inputs.baseline, runs, out, error);
    if (*error)
        output_abandon(out);
    return !*error && output_close(out, options->output, error) ? status : STATUS_ERROR;
}
