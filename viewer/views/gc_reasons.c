/* gc-reasons: slices and nursery collections by reason. */
#include "viewer/model/attributes.h"
#include "viewer/views/pauses.h"
#include "viewer/views/rows.h"

static const struct column columns[] = {
    {"reason", COLUMN_NAME}, {"kind", COLUMN_NAME},        {"count", COLUMN_SUM},
    {"total", COLUMN_COUNT}, {"max_pause", COLUMN_WEIGHT},
};
enum { REASON, KIND, COUNT, TOTAL, MAX_PAUSE };

static const char *reason_of(const struct pause *pause) {
    const char *reason = attributes_text(pause->span.attributes, "reason");
    if ((!reason || !*reason) && pause->cycle)
        reason = attributes_text(pause->cycle->span.attributes, "reason");
    return reason && *reason ? reason : "(no reason)";
}

struct table *view_gc_reasons(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns, .order = {"total"}), 1);
    g_autoptr(GHashTable) reasons = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < model->pauses->len; i++) {
        const struct pause *pause = model->pauses->pdata[i];
        if (!pause_is_in_window(pause))
            continue;
        const char *reason = g_hash_table_lookup(reasons, reason_of(pause));
        if (!reason)
            g_hash_table_add(reasons, (gpointer)(reason = reason_of(pause)));
        struct row *row = table_group(table, table->root, reason, pause_is_slice(pause));
        row->values[REASON] = value_text(reason);
        row->values[KIND] = value_text(pause_is_slice(pause) ? "slice" : "nursery");
        row_add_pause(row, COUNT, pause);
        if (pause_length(pause) == row->values[MAX_PAUSE].magnitude)
            row_link(row, SUBJECT_SPAN, &pause->span);
    }
    g_autoptr(GPtrArray) outermost = outermost_pauses(model);
    for (guint i = 0; i < outermost->len; i++)
        row_add_pause(table->root, COUNT, outermost->pdata[i]);
    uint64_t listed = 0;
    FOR_EACH_CHILD (row, table->root)
        listed += row->values[COUNT].magnitude;
    if (listed > table->root->values[COUNT].magnitude)
        table_note(table, "The total leaves out nursery collections inside a slice.");
    return table_finish(table);
}
