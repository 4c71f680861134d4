/* source: unit > line, with the text of each. */
#include "viewer/model/cause_facts.h"
#include "viewer/model/listing.h"
#include "viewer/views/rows.h"

#define FIGURE_COLUMNS                                                                             \
    {"self", COLUMN_COUNT | COLUMN_OPTIONAL}, {"native", COLUMN_SUM | COLUMN_OPTIONAL},            \
        {"samples", COLUMN_COUNT | COLUMN_OPTIONAL}, {"count", COLUMN_COUNT | COLUMN_OPTIONAL},    \
        {"slow", COLUMN_SUM | COLUMN_OPTIONAL}, {                                                  \
        "exits", COLUMN_COUNT | COLUMN_OPTIONAL                                                    \
    }
enum { KEY, SELF, NATIVE, SAMPLES, COUNT, SLOW, EXITS, CAUSE, TEXT };

static const struct column unit_columns[] = {
    {"unit", COLUMN_NAME}, FIGURE_COLUMNS, {"problem", COLUMN_TEXT | COLUMN_DETAIL}};
enum { PROBLEM = EXITS + 1 };

static const struct column line_columns[] = {LINE_KEY_COLUMN,
                                             FIGURE_COLUMNS,
                                             {"cause", COLUMN_TEXT | COLUMN_OPTIONAL},
                                             {"text", COLUMN_TEXT | COLUMN_WIDE}};

static struct row *line_row(struct table *table, struct row *unit, uint32_t line) {
    struct row *row = table_group(table, unit, NULL, line);
    row->values[KEY] = value_count(line);
    return row;
}

/* NULL if the site has no line. Until it has its text, a unit's subject is one of its methods. */
static struct row *row_of(struct table *table, const struct site *site) {
    if (!site->method || site->line == 0)
        return NULL;
    struct row *unit = table_group(table, table->root, site->method->unit, 0);
    struct row *row = line_row(table, unit, site->line);
    unit->values[KEY] = value_text(site->method->unit);
    row_link(unit, SUBJECT_METHOD, site->method);
    if (!row->subject)
        row_link(row, SUBJECT_SITE, site);
    return row;
}

/* Adds to the site's line, which it returns, and to its unit; unless the amount is 0. */
static struct row *add(struct table *table, const struct site *site, unsigned column,
                       struct value amount) {
    struct row *row = amount.magnitude > 0 ? row_of(table, site) : NULL;
    if (row) {
        if (row->values[CAUSE].type == VALUE_NULL && column == SELF && site->column > 0 &&
            amount.magnitude > row->values[SELF].magnitude)
            row_link(row, SUBJECT_SITE, site);
        row_add(row->parent, column, amount);
        row_add(row, column, amount);
    }
    return row;
}

static void add_site(struct table *table, const struct site *site) {
    add(table, site, EXITS, value_count(site_exit_count(site)));
    add(table, site, SLOW, value_count(site_slow(site)));
    struct row *row = add(table, site, COUNT, value_count(site_hits(site)));
    if (row)
        row_add(row, SLOW, value_count(0));
}

/* A line's cause is that of its site at which one explains most. */
static void add_cause(struct table *table, const struct model *model, const struct site *site) {
    uint64_t count = 0;
    uint64_t most = 0;
    const struct cause *cause = site_cause(model, site, &count);
    struct row *row = cause ? row_of(table, site) : NULL;
    if (!row)
        return;
    if (row->values[CAUSE].type != VALUE_NULL)
        site_cause(model, row->subject, &most);
    if (count > most) {
        row->values[CAUSE] = value_text(cause->name);
        row_link(row, SUBJECT_SITE, site);
    }
}

/* A C function has no source, so its weight is shown at the line that called it. */
static void add_sample(struct table *table, const struct cell *sample, struct lens lens,
                       enum value_type type) {
    bool is_native = method_is_native(sample_method(sample, lens));
    const struct site *site = sample_line(sample, lens);
    if (site && !(is_native && type == VALUE_COUNT))
        add(table, site,
            is_native             ? NATIVE
            : type == VALUE_COUNT ? SAMPLES
                                  : SELF,
            value_of(type, sample->tally.value));
}

/* A line of minified code is shown around the site that its row leads to. */
static const char *text_for_people(struct table *table, const struct row *row, const char *line) {
    const struct site *site = row->subject;
    g_autofree char *excerpt = line_excerpt(line, site ? site->column : 0);
    GString *text = g_string_append(g_string_new_len(line, (gssize)strspn(line, " \t")), excerpt);
    g_string_replace(text, "\t", "    ", 0);
    return arena_take(&table->arena, text);
}

static void add_text(struct table *table, struct row *unit, const struct view_options *options) {
    struct listing *listing =
        listing_open(((const struct method *)unit->subject)->source, options->source_roots);
    const char *problem = listing_problem(listing);
    row_link(unit, SUBJECT_NONE, NULL);
    unit->values[PROBLEM] = value_text(problem);
    if (problem && listing->state != LISTING_MISSING)
        table_note(table, arena_printf(&table->arena, "%s %s, so its text is left out.",
                                       unit->values[KEY].text, problem));
    else if (problem)
        table_note(table, "Some source files were not found; see --source-root.");
    for (uint32_t line = 1; !options->is_baseline && listing_line(listing, line); line++)
        line_row(table, unit, line);
    FOR_EACH_CHILD (row, unit) {
        const char *text = listing_line(listing, (uint32_t)row->values[KEY].magnitude);
        if (text)
            row->values[TEXT] =
                value_text(options->is_for_people ? text_for_people(table, row, text)
                                                  : arena_copy(&table->arena, text, strlen(text)));
    }
    listing_free(listing);
}

struct table *view_source(const struct model *model, const struct view_options *options) {
    struct table *table =
        table_new((struct level[]){LEVEL(unit_columns, .order = {"self", "samples", "count"}),
                                   LEVEL(line_columns, .order = {"line"}, .has_context = true)},
                  2);
    for (guint i = 0; i < model->sites->len; i++) {
        add_site(table, model->sites->pdata[i]);
        add_cause(table, model, model->sites->pdata[i]);
    }
    FOR_EACH_SAMPLE (sample, model, options->lens)
        add_sample(table, sample, options->lens, type_of_unit(lens_unit(model, options->lens)));
    for (guint i = 0; options->quoted_lines && i < options->quoted_lines->len; i++) {
        struct row *row = row_of(table, &g_array_index(options->quoted_lines, struct site, i));
        if (row)
            row->is_never_cold = row->parent->is_never_cold = true;
    }
    FOR_EACH_CHILD (unit, table->root)
        add_text(table, unit, options);
    table->layout = LAYOUT_SECTIONS;
    table_note_samples(table, model, options->lens);
    table_note_sampled_hits(table, model);
    return table_finish(table);
}
