/* gc-reasons: slices and nursery collections by reason. */
#include "viewer/views/pauses.h"
#include "viewer/views/rows.h"

static const struct column columns[] = {
    {"reason", COLUMN_NAME}, {"kind", COLUMN_NAME},        {"count", COLUMN_SUM},
    {"total", COLUMN_COUNT}, {"max_pause", COLUMN_WEIGHT},
};
enum { REASON, KIND, COUNT, TOTAL, MAX_PAUSE };

struct builder {
    struct table *table;
    GHashTable *reasons; /* so that equal ones are one pointer */
};

static void add_pause(const struct pause_facts *pause, void *context) {
    const struct builder *builder = context;
    const char *given = pause->reason ? pause->reason : "(no reason)";
    const char *reason = g_hash_table_lookup(builder->reasons, given);
    if (!reason)
        g_hash_table_add(builder->reasons, (gpointer)(reason = given));
    struct row *row =
        table_group(builder->table, builder->table->root, reason, pause_is_slice(pause));
    row->values[REASON] = value_text(reason);
    row->values[KIND] = value_text(pause_is_slice(pause) ? "slice" : "nursery");
    row_add_pause(row, COUNT, pause);
    row_link_if_longest(builder->table, row, MAX_PAUSE, pause);
}

static void add_to_total(const struct pause_facts *pause, void *total) {
    row_add_pause(total, COUNT, pause);
}

struct table *view_gc_reasons(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns, .order = {"total"}), 1);
    g_autoptr(GHashTable) reasons = g_hash_table_new(g_str_hash, g_str_equal);
    pauses_visit(model, add_pause, &(struct builder){table, reasons});
    outermost_pauses_visit(model, add_to_total, table->root);
    uint64_t listed = 0;
    FOR_EACH_CHILD (row, table->root)
        listed += row->values[COUNT].magnitude;
    if (listed > table->root->values[COUNT].magnitude)
        table_note(table, "The total leaves out nursery collections inside a slice.");
    return table_finish(table);
}
