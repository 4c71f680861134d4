/* allocations: method > line, by the bytes allocated there. A C function has no lines, so what it
 * allocates is its caller's. */
#include "viewer/model/sample_groups.h"
#include "viewer/views/quotes.h"
#include "viewer/views/rows.h"

#define BYTE_COLUMNS                                                                               \
    {"allocated", COLUMN_COUNT}, {"live", COLUMN_COUNT}, {                                         \
        "share", COLUMN_DERIVED                                                                    \
    }
enum { ALLOCATED, LIVE, SHARE };

static const struct column method_columns[] = {FRAME_COLUMNS, BYTE_COLUMNS};
static const struct column line_columns[] = {LINE_KEY_COLUMN,
                                             BYTE_COLUMNS,
                                             {"type", COLUMN_TEXT | COLUMN_OPTIONAL},
                                             {"text", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_WIDE}};
enum { LINE, TYPE = 1 + SHARE + 1, TEXT };

static unsigned column_in(const struct row *row, unsigned column) {
    return column + (row->depth > 1 ? 1 : FRAME_COLUMN_COUNT);
}

static struct row *line_row(struct table *table, const struct cell *sample, struct lens lens) {
    const struct site *site = sample_line(sample, lens);
    const struct method *method = site ? frame_method(site) : sample_method(sample, lens);
    struct row *top = table_group(table, table->root, method, 0);
    struct row *row = table_group(table, top, NULL, site ? site->line : 0);
    row_set_frame(top, method);
    row->values[LINE] = value_line(site ? site->line : 0);
    row_link(row, SUBJECT_SITE, site);
    return row;
}

static void add_samples(struct table *table, const struct model *model, struct lens lens,
                        unsigned column) {
    g_auto(sample_groups) lines = groups_new();
    FOR_EACH_SAMPLE (sample, model, lens) {
        struct row *line = line_row(table, sample, lens);
        groups_add(&lines, NULL, line, sample);
        for (struct row *row = line; row; row = row->parent)
            row_add(row, column_in(row, column), value_of(VALUE_BYTES, sample->tally.value));
    }
    FOR_EACH_GROUP (line, &lines)
        if (column == ALLOCATED)
            ((struct row *)line->tag)->values[TYPE] = value_text(group_detail(line));
}

struct table *view_allocations(const struct model *model, const struct view_options *options) {
    bool is_by_live = options->lens.measure == MEASURE_LIVE || !(model->contents & HAS_ALLOCATED);
    const char *order = is_by_live ? "live" : "allocated";
    struct table *table = table_new((struct level[]){LEVEL(method_columns, .order = {order}),
                                                     LEVEL(line_columns, .order = {order})},
                                    2);
    struct lens allocated = {MEASURE_ALLOCATED, options->lens.folds_libraries};
    struct lens live = {MEASURE_LIVE, options->lens.folds_libraries};
    add_samples(table, model, allocated, ALLOCATED);
    add_samples(table, model, live, LIVE);
    struct quoter quoter = quoter_for(table, options);
    unsigned weight = is_by_live ? LIVE : ALLOCATED;
    for (struct row *row = table->root; row; row = row_next(row, true)) {
        row_add(row, column_in(row, ALLOCATED),
                model->contents & HAS_ALLOCATED ? value_of(VALUE_BYTES, 0) : NO_VALUE);
        row_add(row, column_in(row, LIVE),
                model->contents & HAS_LIVE ? value_of(VALUE_BYTES, 0) : NO_VALUE);
        row->values[column_in(row, SHARE)] =
            value_share(row->values[column_in(row, weight)].magnitude,
                        table->root->values[column_in(table->root, weight)].magnitude);
        if (row->subject_kind == SUBJECT_SITE)
            row->values[TEXT] = quote_site(&quoter, row->subject);
    }
    quoter_clear(&quoter);
    table_note_samples(table, model, is_by_live ? live : allocated);
    if (model->contents & HAS_LIVE)
        table_note(table,
                   "live is what had not been freed at the end of the run, or of the window.");
    return table_finish(table);
}
