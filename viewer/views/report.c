#include "viewer/views/report.h"

#include "viewer/base/error.h"
#include "viewer/base/pairing.h"
#include "viewer/compare/twins.h"
#include "viewer/table/diff.h"
#include "viewer/table/filter.h"

static char *list_views(const struct model *model) {
    GString *names = g_string_new(NULL);
    for (const struct view *view = all_views; view->name; view++)
        if (!model ||
            (view->contents != 0 && view->contents != ANY_CONTENTS && view_has_data(view, model)))
            g_string_append_printf(names, "%s%s%s", names->len ? ", " : "",
                                   view->retotal ? "topN, " : "", view->name);
    return g_string_free(names, FALSE);
}

static const struct view *view_with_top(void) {
    const struct view *view = all_views;
    while (!view->retotal)
        view++;
    return view;
}

bool request_parse(const char *name, struct request *request, GError **error) {
    guint64 top = 0;
    bool is_top = g_ascii_strncasecmp(name, "top", 3) == 0 &&
                  g_ascii_string_to_unsigned(name + 3, 10, 1, G_MAXINT, &top, NULL);
    *request = (struct request){name, is_top ? view_with_top() : view_named(name), top};
    g_autofree char *names = request->view ? NULL : list_views(NULL);
    return request->view || FAIL(error, "there is no view '%s'; the views are %s", name, names);
}

static void say_why_empty(struct table *table, const struct view *view, const struct model *model) {
    g_autofree char *filled = list_views(model);
    table_note(table,
               arena_printf(&table->arena, "This trace has no data for %s. %s%s.%s%s", view->name,
                            *filled ? "It fills " : "It fills no view", filled,
                            view->how_to_get ? " " : "", view->how_to_get ? view->how_to_get : ""));
}

static bool lacks_measure(const struct view *view, const struct model *model, struct lens lens) {
    return view->traits & VIEW_HAS_MEASURE && !lens_has_data(model, lens);
}

static void use_labels(struct table *table, const struct model *model) {
    if (!model || g_hash_table_size(model->labels) == 0)
        return;
    FOR_EACH_ROW (row, table)
        for (unsigned i = 0; i < table_level(table, row->depth)->size; i++)
            if (row->values[i].type == VALUE_TEXT)
                row->values[i].text = model_label(model, row->values[i].text);
}

/* Stands for a line of a method that the new run lacks, so that it is not paired with whatever line
 * now has that number. */
#define NO_LINE value_signed(VALUE_COUNT, -1)

/* The line or the bcIndex that an old row's site has in the new run. */
static struct value moved_key(void *twins, const struct row *old, const struct column *column,
                              struct value key) {
    const struct site *site = old->subject_kind == SUBJECT_SITE ? old->subject : NULL;
    if (!site || key.type == VALUE_NULL)
        return key;
    if (!twins_method(twins, site->method))
        return site->method && column->flags & COLUMN_PLACE ? NO_LINE : key;
    return value_count(column->flags & COLUMN_PLACE ? twins_line(twins, site)
                                                    : twins_bc_index(twins, site));
}

static struct table *compare(struct table *old, const struct model *baseline, struct table *new,
                             const struct model *model) {
    struct twins *twins = twins_new(baseline, model);
    struct table *diff = table_diff(old, new, moved_key, twins);
    twins_free(twins);
    return diff;
}

static GArray *namesakes_of(const struct model *model, const struct method *method) {
    GArray *namesakes = g_array_new(FALSE, FALSE, sizeof(struct namesake));
    for (guint i = 0; i < model->methods->len; i++) {
        struct method *other = model->methods->pdata[i];
        if (strcmp(other->name, method->name) == 0 && strcmp(other->unit, method->unit) == 0)
            g_array_append_vals(namesakes, &(struct namesake){other->line, other, NULL}, 1);
    }
    return namesakes;
}

/* A method that the baseline lacks is compared with an empty one. */
static struct table *build_baseline(const struct view *view, const struct model *model,
                                    const struct model *baseline, struct view_options options) {
    const struct method *method = options.only_method;
    options.is_baseline = true;
    options.quoted_lines = NULL;
    if (!method)
        return view->build(baseline, &options);
    g_autoptr(GArray) new = namesakes_of(model, method);
    g_autoptr(GArray) old = namesakes_of(baseline, method);
    struct method empty = {.unit = method->unit, .name = method->name};
    options.only_method = &empty;
    pair_namesakes(old, new);
    for (guint i = 0; i < old->len; i++) {
        const struct namesake *namesake = &g_array_index(old, struct namesake, i);
        if (namesake->partner && namesake->partner->item == method)
            options.only_method = namesake->item;
    }
    return view->build(baseline, &options);
}

/* The names of the methods that will head a diff, found without listing every site of both runs. */
static GHashTable *names_at_top(struct request request, const struct model *model,
                                const struct model *baseline, struct report_options options) {
    options.view.top_rows_only = true;
    options.view.is_for_people = false;
    struct table *table = report_build(request, model, baseline, &options);
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_CHILD (row, table->root)
        g_hash_table_add(names, (gpointer)row->values[0].text);
    table_free(table);
    return names;
}

struct table *report_build(struct request request, const struct model *model,
                           const struct model *baseline, const struct report_options *options) {
    struct view_options view = options->view;
    if (!baseline && !options->filter && !options->sort)
        view.first_rows = request.top;
    bool lists_few_sites = baseline && request.top > 0 && !options->filter && !view.top_rows_only;
    g_autoptr(GHashTable) names =
        lists_few_sites ? names_at_top(request, model, baseline, *options) : NULL;
    view.methods_with_sites = names;
    struct table *table = request.view->build(model, &view);
    if (request.top > 0)
        table->layout = LAYOUT_SECTIONS;
    if (baseline)
        table =
            compare(build_baseline(request.view, model, baseline, view), baseline, table, model);
    if (view.is_for_people) {
        use_labels(table, model);
        use_labels(table, baseline);
    }
    if (options->filter)
        table_filter(table, options->filter);
    if (options->sort)
        table_sort(table, options->sort, options->direction);
    if (options->hiding != HIDE_NOTHING)
        table_hide_cold_sites(table, options->hiding == HIDE_BY_DEFAULT
                                         ? table_default_min_count(table)
                                         : options->min_count);
    if (request.top > 0) {
        table_keep_first(table, request.top);
        request.view->retotal(table);
    }
    if (request.view->shorten && options->hiding == HIDE_BY_DEFAULT)
        request.view->shorten(table);
    if (options->depth > 0)
        table_hide_deeper_than(table, options->depth);
    if (!view_has_data(request.view, model))
        say_why_empty(table, request.view, model);
    else if (lacks_measure(request.view, model, view.lens))
        table_note(table, arena_printf(&table->arena, "This trace has no samples of %s. %s",
                                       measures[view.lens.measure].noun,
                                       measures[view.lens.measure].how_to_get));
    else if (!row_next_shown(table->root, true))
        table_note(table, request.view->when_empty && !table->root->first_child
                              ? request.view->when_empty
                              : "No row is left to show.");
    return table;
}

/* Some data, such as exits, is written only when it happens, so it is enough that one of two runs
 * has it. */
bool report_has_data(const struct view *view, const struct model *model,
                     const struct model *baseline, struct lens lens) {
    if (lacks_measure(view, model, lens) || (model->is_narrowed && lens_weight(model, lens) == 0))
        return false;
    const unsigned no_measure = HAS_METHODS | HAS_LABELS | HAS_PEAK | HAS_MARKS | HAS_CPU |
                                HAS_CAUSES | HAS_SAMPLED_HITS | HAS_HIDDEN_UNITS |
                                HAS_FIGURES_BY_LINE;
    unsigned wanted = view->contents != 0 ? view->contents : ~no_measure;
    bool has_flush = model->is_recent->len > 1;
    bool leaves_no_unit = model->contents & HAS_HIDDEN_UNITS && model->methods->len == 0;
    unsigned measured = has_flush && !leaves_no_unit
                            ? model->contents
                            : model->contents & (HAS_ANY_SPANS | HAS_MARKS);
    if (baseline && has_flush && measured & ~no_measure)
        measured |= baseline->contents;
    return measured & wanted;
}
