/* --gate. */
#include "viewer/compare/gate.h"
#include "viewer/base/error.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/print/verdicts.h"

static struct model *load_run(const struct options *options, GPtrArray *sources, GError **error) {
    struct model *model = load_traces(options, sources, 0, NULL, error);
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

static void say_cpu(struct verdict_style style, const struct gate_verdict *verdict,
                    struct gate_run run) {
    g_autoptr(GString) line =
        g_string_new("-     CPU time: not compared, as not every trace has it");
    if (verdict->has_cpu) {
        g_string_printf(line, "%-6sCPU time: %s, against %s",
                        verdict->takes_more_cpu ? "FAIL" : "ok", words_for_time(run.cpu).text,
                        words_for_time(verdict->fastest).text);
        if (verdict->slowest > verdict->fastest)
            g_string_append_printf(line, " to %s", words_for_time(verdict->slowest).text);
        g_string_append_printf(line, "; the limit, with room for noise, is %s",
                               words_for_time(verdict->cpu_limit).text);
    }
    print_verdict_line(style, false, line);
}

enum { MOST_BLAMED = 5 };

/* What is named, and the column of its view that must have grown. */
static const struct {
    const char *view;
    const char *column;
    const char *noun;
    const char *measure;
} suspects[] = {
    {"methods", "count", "method", "hits"},
    {"methods", "slow", "method", "slow hits"},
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

static GPtrArray *gate_blame(const struct model *model, const struct model *baseline) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(suspects); i++) {
        g_autofree char *change = g_strconcat(suspects[i].column, "_change", NULL);
        struct report_options options = {.view = {.top_rows_only = true, .is_for_people = true},
                                         .sort = change};
        struct table *table =
            report_build((struct request){suspects[i].view, view_named(suspects[i].view)}, model,
                         baseline, &options);
        blame_rows(lines, table, i);
        table_free(table);
    }
    return lines;
}

static void say_why(struct verdict_style style, const struct gate_verdict *verdict,
                    const struct model *model, const struct model *baseline) {
    g_autoptr(GPtrArray) lines = gate_blame(model, baseline);
    if (verdict->takes_more_cpu && !verdict->does_more_work &&
        !(model->contents & baseline->contents & HAS_SAMPLES))
        g_ptr_array_add(lines,
                        g_strdup("The counts do not explain it, so look at C calls and GC: record "
                                 "both runs with --profile, and this names the methods."));
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        print_verdict_line(style, true, g_string_assign(line, lines->pdata[i]));
}

static int judge(const struct options *options, const struct model *model,
                 const struct model *baseline, const GArray *runs, FILE *out, GError **error) {
    struct gate_run run = gate_run_of(model);
    struct gate_verdict verdict =
        gate_judge(run, (const struct gate_run *)(void *)runs->data, runs->len, options->tolerance);
    if (!verdict.has_cpu && !verdict.has_work) {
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
    bool has_failed = verdict.does_more_work || verdict.takes_more_cpu;
    say_work(style, &verdict, run, options->tolerance);
    say_cpu(style, &verdict, run);
    if (has_failed)
        say_why(style, &verdict, model, baseline);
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
    g_autoptr(GPtrArray) traces = open_traces(options->operands, error);
    g_autoptr(GPtrArray) baselines = traces ? open_traces(options->baselines, error) : NULL;
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(struct gate_run));
    struct model *baseline = baselines ? load_baselines(options, baselines, runs, error) : NULL;
    struct model *model = baseline ? load_run(options, traces, error) : NULL;
    g_autoptr(GPtrArray) inputs = model ? all_inputs(traces, baselines) : NULL;
    FILE *out = model ? output_open(options->output, inputs, error) : NULL;
    int status = out ? judge(options, model, baseline, runs, out, error) : STATUS_ERROR;
    if (out && *error)
        output_abandon(out);
    else if (out && !output_close(out, options->output, error))
        status = STATUS_ERROR;
    model_free(model);
    model_free(baseline);
    return status;
}
