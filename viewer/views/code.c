/* code: method > what happened to its compiled code. */
#include "viewer/model/code.h"
#include "viewer/views/rows.h"

static const struct column method_columns[] = {
    FRAME_COLUMNS,
    {"compiles", COLUMN_COUNT},
    {"invalidations", COLUMN_COUNT},
    {"aborts", COLUMN_COUNT},
    {"bytes", COLUMN_SUM | COLUMN_OPTIONAL},
    {"tier", COLUMN_TEXT},
    {"left_out", COLUMN_SUM | COLUMN_OPTIONAL},
};
enum { COMPILES = FRAME_COLUMN_COUNT, INVALIDATIONS, ABORTS, BYTES, TIER, LEFT_OUT };

/* Times differ between runs, so a diff pairs events that have the same kind and reason by their
 * order. */
static const struct column event_columns[] = {
    {"time", COLUMN_PLACE},
    {"event", COLUMN_NAME | COLUMN_EARLY},
    {"tier", COLUMN_NAME},
    {"bytes", COLUMN_SUM | COLUMN_OPTIONAL},
    {"line", COLUMN_LABEL | COLUMN_OPTIONAL},
    {"reason", COLUMN_NAME | COLUMN_OPTIONAL},
};
enum { TIME, EVENT, EVENT_TIER, EVENT_BYTES, LINE, REASON };

static void add_event(struct table *table, struct row *parent, const struct code_event *event) {
    struct row *row = table_add(table, parent);
    row->values[TIME] = value_time(event->time);
    row->values[EVENT] = value_text(code_change_name(event->change));
    row->values[EVENT_TIER] = value_text(event->tier ? event->tier->name : NULL);
    row->values[EVENT_BYTES] = event->bytes > 0 ? value_of(VALUE_BYTES, event->bytes) : NO_VALUE;
    row->values[LINE] = event->site ? value_line(event->site->line) : NO_VALUE;
    row->values[REASON] = value_unless_empty(event->reason);
    row_link(row, SUBJECT_CODE_EVENT, event);
}

static void add_method(struct table *table, const struct model *model, const struct method *method,
                       bool with_events) {
    struct code_totals totals = code_totals_of(method);
    uint64_t count = code_event_count(totals);
    guint kept = method->code ? method->code->events->len : 0;
    if (count == 0 && kept == 0)
        return;
    struct row *row = table_add(table, table->root);
    row_set_frame(row, method);
    row->values[COMPILES] = value_count(totals.compiles);
    row->values[INVALIDATIONS] = value_count(totals.invalidations);
    row->values[ABORTS] = value_count(totals.aborts);
    row->values[BYTES] = totals.bytes > 0 ? value_of(VALUE_BYTES, totals.bytes) : NO_VALUE;
    row->values[TIER] = value_text(method->code ? code_tier_name(model, method->code->tier) : NULL);
    if (count > kept) {
        row->values[LEFT_OUT] = value_count(count - kept);
        table_note(table, "Totals are exact, but of a long history only the first and last events "
                          "are kept: left_out counts the others.");
    }
    for (guint i = 0; with_events && i < kept; i++)
        add_event(table, row, &g_array_index(method->code->events, struct code_event, i));
}

struct table *view_code(const struct model *model, const struct view_options *options) {
    struct table *table = table_new(
        (struct level[]){LEVEL(method_columns, .order = {"invalidations", "aborts", "compiles"}),
                         LEVEL(event_columns)},
        2);
    for (guint i = 0; model->contents & HAS_CODE && i < model->methods->len; i++)
        add_method(table, model, model->methods->pdata[i], !options->top_rows_only);
    return table_finish(table);
}
