/* opcodes: hits by bytecode, over all sites and those with no method. */
#include "viewer/views/rows.h"

static const struct column columns[] = {{"bytecode", COLUMN_NAME}, HIT_COLUMNS};
enum { BYTECODE, HITS };

struct table *view_opcodes(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns, .order = {"count"}), 1);
    for (guint i = 0; model->contents & HAS_HITS && i < model->sites->len; i++) {
        const struct site *site = model->sites->pdata[i];
        if (!site->counts_hits)
            continue;
        struct row *row = table_group(table, table->root, site->bytecode, 0);
        row->values[BYTECODE] = value_text(site->bytecode);
        row_add(row, HITS + HIT_FAST, value_count(site_fast(site)));
        row_add(row, HITS + HIT_SLOW, value_count(site_slow(site)));
    }
    FOR_EACH_CHILD (row, table->root) {
        uint64_t fast = row->values[HITS + HIT_FAST].magnitude;
        uint64_t slow = row->values[HITS + HIT_SLOW].magnitude;
        row->values[HITS + HIT_COUNT] = value_count(saturating_add(fast, slow));
        row->values[HITS + HIT_TYPERATE] = value_typerate(fast, slow);
        row_add_hits(table->root, HITS, fast, slow);
    }
    table_note_sampled_hits(table, model);
    return table_finish(table);
}
