/* histograms: histogram > bucket. */
#include "viewer/views/rows.h"

static const struct column histogram_columns[] = {
    {"name", COLUMN_NAME}, {"bucket_size", COLUMN_KEY | COLUMN_DETAIL}, {"count", COLUMN_COUNT}};
enum { NAME, BUCKET_SIZE, COUNT };

static const struct column bucket_columns[] = {
    {"from", COLUMN_KEY}, {"to", COLUMN_LABEL}, {"count", COLUMN_COUNT}, {"share", COLUMN_DERIVED}};
enum { FROM, TO };

struct table *view_histograms(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new((struct level[]){LEVEL(histogram_columns, .order = {"name"}),
                                                     LEVEL(bucket_columns, .order = {"from"})},
                                    2);
    FOR_EACH_CELL (cell, model, TRACE_CELL_BUCKET) {
        const struct cell_key *key = &cell->key;
        struct row *histogram = table_group(table, table->root, key->name, key->context);
        histogram->values[NAME] = value_text(key->name);
        histogram->values[BUCKET_SIZE] = value_count(key->context);
        row_add(histogram, COUNT, value_count(cell->tally.value));
        if (cell->tally.value == 0)
            continue;
        struct row *bucket = table_add(table, histogram);
        bucket->values[FROM] = value_text("(other)");
        bucket->values[COUNT] = value_count(cell->tally.value);
        if (!(key->flags & TRACE_OTHER)) {
            bucket->values[FROM] = value_count(key->subject.number);
            bucket->values[TO] = value_count(saturating_add(key->subject.number, key->context));
        }
    }
    table_share_out(table);
    return table_finish(table);
}
