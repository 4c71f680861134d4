/* --report: which views go on the web page, and in what form. */
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/print/html.h"
#include "viewer/table/filter.h"

enum { KB = 1000 };

/* The room adds up to 1.6 MB, which leaves enough of 2 MB for the rest of the page. */
static const struct part {
    const char *title;
    const char *view;
    html_drawer *draw;
    size_t most_bytes;
    uint32_t depth;       /* 0 for all levels */
    size_t most_top_rows; /* 0 for all */
    bool shows_cold_rows;
    const char *order; /* a column to sort by, even in a comparison */
    unsigned contents; /* if not 0, the part needs one of these, beyond data for its view */
} parts[] = {
    {"Summary", "summary", html_draw_figures, .most_bytes = 10 * KB},
    {"Findings", "findings", html_draw_findings, .most_bytes = 60 * KB},
    {"Flame graph", "stacks", html_draw_flame, 900 * KB, .shows_cold_rows = true},
    {"Time", "time", html_draw_table, 40 * KB, .depth = 1, .most_top_rows = 20},
    {"Tiers", "tiers", html_draw_table, .most_bytes = 10 * KB},
    {"Source", "source", html_draw_listings, 300 * KB, .order = "line"},
    {"Top methods", "top10", html_draw_table, 150 * KB,
     .contents = HAS_HITS | HAS_EXITS | HAS_CALLS},
    {"Causes", "causes", html_draw_table, 30 * KB, .depth = 1, .most_top_rows = 20},
    {"Exits", "exits", html_draw_table, 15 * KB, .depth = 2},
    {"Compiled code", "code", html_draw_table, 30 * KB, .depth = 1, .most_top_rows = 20},
    {"Phases", "phases", html_draw_table, 30 * KB, .depth = 3},
    {"Collections", "gc-reasons", html_draw_table, .most_bytes = 15 * KB},
};

static struct request request_of(const struct part *part) {
    struct request request;
    request_parse(part->view, &request, NULL);
    return request;
}

static bool has_data(const struct part *part, const struct model *model) {
    return view_has_data(request_of(part).view, model) &&
           (part->contents == 0 || model->contents & part->contents);
}

static void keep_top_rows(struct table *table, size_t most) {
    size_t shown = 0;
    FOR_EACH_CHILD (row, table->root)
        row->hidden = row->hidden || shown++ >= most;
    if (shown > most)
        table_note(table, arena_printf(&table->arena, "These are the first %zu rows of %zu.", most,
                                       shown));
}

static struct table *build(const struct part *part, const struct model *model,
                           const struct model *baseline, struct report_options options) {
    options.view.is_for_people = true;
    options.depth = part->depth;
    if (part->order) {
        options.sort = part->order;
        options.direction = DIRECTION_RISING;
    }
    options.hiding = part->shows_cold_rows ? HIDE_NOTHING : options.hiding;
    struct table *table = report_build(request_of(part), model, baseline, &options);
    if (part->most_top_rows > 0)
        keep_top_rows(table, part->most_top_rows);
    return table;
}

static void write_page(FILE *out, const struct options *options, const struct model *model,
                       const struct model *baseline) {
    struct html_section sections[G_N_ELEMENTS(parts)];
    size_t count = 0;
    for (const struct part *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
        if (has_data(part, model) || (baseline && has_data(part, baseline)))
            sections[count++] = (struct html_section){part->title, part->draw,
                                                      build(part, model, baseline, options->report),
                                                      part->most_bytes};
    }
    html_print_page(out, model, baseline, sections, count);
    while (count > 0)
        table_free((struct table *)sections[--count].table);
}

int command_page(const struct options *options, GError **error) {
    g_autoptr(GPtrArray) traces = open_traces(options->operands, error);
    g_autoptr(GPtrArray) baselines =
        traces && options->baselines ? open_traces(options->baselines, error) : NULL;
    if (*error)
        return STATUS_ERROR;
    unsigned needs = NEED_HISTORY | NEED_GC;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        needs |= request_of(&parts[i]).view->needs;
    struct model *model = load_traces(options, traces, needs, NULL, error);
    struct model *baseline = NULL;
    if (model && baselines) {
        baseline = load_traces(options, baselines, needs, NULL, error);
        g_prefix_error(error, "baseline: ");
    }
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_extend(inputs, traces, NULL, NULL);
    g_ptr_array_extend(inputs, baselines ? baselines : traces, NULL, NULL);
    FILE *out = *error ? NULL : output_open(options->page, inputs, error);
    if (out)
        write_page(out, options, model, baseline);
    model_free(model);
    model_free(baseline);
    return out && output_close(out, options->page, error) ? STATUS_DONE : STATUS_ERROR;
}
