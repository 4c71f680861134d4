/* --print and --check. */
#include "viewer/base/error.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/print/brief.h"
#include "viewer/print/verdicts.h"

struct run {
    const struct options *options;
    struct model *model;
    struct model *baseline;
    GArray *printed;
    GHashTable *checked; /* tables by the name of their view */
    GArray *verdicts;
};

static struct request request_of(const struct check *check) {
    struct request request;
    request_parse(check->view, &request, NULL);
    return request;
}

static unsigned needs_of(const struct options *options) {
    unsigned needs = 0;
    for (guint i = 0; i < options->requests->len; i++) {
        const struct view *view = g_array_index(options->requests, struct request, i).view;
        needs |= view->needs | view->needs_for_all_rows;
    }
    for (guint i = 0; i < options->checks->len; i++) {
        const struct check *check = options->checks->pdata[i];
        const struct view *view = request_of(check).view;
        needs |= view->needs | (check->globs->len > 0 ? view->needs_for_all_rows : 0);
    }
    return needs;
}

static bool can_sort(const struct run *run, GError **error) {
    const char *sort = run->options->report.sort;
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; sort && i < run->printed->len; i++) {
        const struct table *table = g_array_index(run->printed, struct printed, i).table;
        if (table_has_column(table, sort))
            return true;
        for (const struct level *level = table->levels; level < table->levels + table->level_count;
             level++)
            for (unsigned j = 0; j < level->size; j++)
                if (g_hash_table_add(listed, (gpointer)level->columns[j].name))
                    g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                           level->columns[j].name);
    }
    return names->len == 0 ||
           FAIL(error, "--sort: there is no column '%s'; the columns are %s", sort, names->str);
}

static bool build_views(struct run *run, GError **error) {
    const struct options *options = run->options;
    for (guint i = 0; i < options->requests->len; i++) {
        struct request request = g_array_index(options->requests, struct request, i);
        struct printed view = {request.name,
                               report_build(request, run->model, run->baseline, &options->report)};
        g_array_append_val(run->printed, view);
    }
    return can_sort(run, error);
}

/* Checks see every row, unless an option hides some. */
static bool apply_checks(struct run *run, GError **error) {
    struct report_options report = run->options->report;
    report.hiding = report.hiding == HIDE_BY_DEFAULT ? HIDE_NOTHING : report.hiding;
    report.depth = 0;
    report.view.is_for_people = false;
    g_array_set_size(run->verdicts, run->options->checks->len);
    for (guint i = 0; i < run->options->checks->len; i++) {
        const struct check *check = run->options->checks->pdata[i];
        struct table *table = g_hash_table_lookup(run->checked, check->view);
        if (!table) {
            table = report_build(request_of(check), run->model, run->baseline, &report);
            g_hash_table_insert(run->checked, check->view, table);
        }
        if (!check_apply(check, table, &g_array_index(run->verdicts, struct verdict, i), error))
            return false;
    }
    return true;
}

static const char *obstacle_in(const struct options *options, const struct model *model) {
    if (model && model->incomplete > 0 && !options->allow_incomplete)
        return "the trace is incomplete (see --allow-incomplete)";
    return model && model_window_is_past_end(model) ? "the window starts after the run" : NULL;
}

static const char *obstacle_to(const struct run *run, const struct check *check) {
    const char *obstacle = obstacle_in(run->options, run->model);
    obstacle = obstacle ? obstacle : obstacle_in(run->options, run->baseline);
    if (obstacle || report_has_data(request_of(check).view, run->model, run->baseline,
                                    run->options->report.view.lens))
        return obstacle;
    return "nothing that this view needs was measured";
}

static int write_out(const struct run *run, FILE *out) {
    const struct options *options = run->options;
    struct printout printout = {run->model, run->baseline,
                                (const struct printed *)(void *)run->printed->data,
                                run->printed->len};
    if (printout.size > 0)
        options->print(out, &printout);
    if (printout.size > 0 && options->checks->len > 0 && options->print == print_text)
        fputc('\n', out);
    bool is_for_programs = options->print == print_json || options->print == print_csv;
    struct verdict_style style = {.out = is_for_programs && printout.size > 0 ? stderr : out,
                                  .markdown = options->print == print_markdown};
    int status = STATUS_DONE;
    for (guint i = 0; i < options->checks->len; i++) {
        const struct check *check = options->checks->pdata[i];
        style.obstacle = obstacle_to(run, check);
        if (!print_verdict(style, check, g_hash_table_lookup(run->checked, check->view),
                           &g_array_index(run->verdicts, struct verdict, i)))
            status = STATUS_CHECK_FAILED;
    }
    return status;
}

static void clear_printed(gpointer printed) {
    table_free((struct table *)((struct printed *)printed)->table);
}

static void clear_verdict(gpointer verdict) {
    g_clear_pointer(&((struct verdict *)verdict)->at_fault, g_ptr_array_unref);
}

int command_report(const struct options *options, GError **error) {
    g_auto(command_inputs) inputs = {0};
    if (!inputs_load(&inputs, options, needs_of(options), error))
        return STATUS_ERROR;
    g_autoptr(GArray) printed = g_array_new(FALSE, FALSE, sizeof(struct printed));
    g_autoptr(GHashTable) checked =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)table_free);
    g_autoptr(GArray) verdicts = g_array_new(FALSE, TRUE, sizeof(struct verdict));
    g_array_set_clear_func(printed, clear_printed);
    g_array_set_clear_func(verdicts, clear_verdict);
    struct run run = {options, inputs.model, inputs.baseline, printed, checked, verdicts};
    FILE *out = build_views(&run, error) && apply_checks(&run, error)
                    ? output_open(options->output, &inputs, error)
                    : NULL;
    if (!out)
        return STATUS_ERROR;
    int status = write_out(&run, out);
    return output_close(out, options->output, error) ? status : STATUS_ERROR;
}

/* Unlike --brief, it gives no warning and no error: the recording has said what went wrong. */
void report_in_brief(const char *path) {
    g_auto(command_inputs) inputs = {0};
    if (inputs_open(&inputs, &(struct options){.operands = (char *[]){(char *)path, NULL}}, NULL))
        inputs.model = selection_load((struct selection){0}, inputs.traces,
                                      (struct replay_options){.needs = brief_needs()}, NULL);
    if (inputs.model)
        print_brief(stderr, inputs.model, &(struct view_options){0});
}

int command_brief(const struct options *options, GError **error) {
    g_auto(command_inputs) inputs = {0};
    FILE *out = inputs_load(&inputs, options, brief_needs(), error)
                    ? output_open(options->output, &inputs, error)
                    : NULL;
    if (out)
        print_brief(out, inputs.model, &options->report.view);
    return out && output_close(out, options->output, error) ? STATUS_DONE : STATUS_ERROR;
}
