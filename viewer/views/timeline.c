/* timeline: lane > stretch of time. A stretch is one span or, in a long run, several short ones. */
#include "viewer/model/lanes.h"
#include "viewer/views/rows.h"

static const struct column lane_columns[] = {
    {"thread", COLUMN_NAME}, {"depth", COLUMN_KEY},    {"count", COLUMN_SUM},
    {"total", COLUMN_COUNT}, {"from", COLUMN_SUMMARY}, {"to", COLUMN_SUMMARY},
};
enum { NAME, DEPTH, COUNT, TOTAL, FROM, TO };

static const struct column stretch_columns[] = {
    {"name", COLUMN_NAME},   {"start", COLUMN_PLACE}, {"count", COLUMN_SUM},
    {"total", COLUMN_COUNT}, {"end", COLUMN_LABEL},   {"mixed", COLUMN_TEXT | COLUMN_OPTIONAL},
};
enum { START = 1, END = 4, MIXED };

static void add_stretch(struct table *table, struct row *lane, const struct stretch *stretch) {
    struct row *row = table_add(table, lane);
    row->values[NAME] = value_text(stretch->phase->name);
    row->values[START] = value_time(stretch->start);
    row->values[COUNT] = value_count(stretch->count - stretch->continues);
    row->values[TOTAL] = value_time(stretch->busy);
    row->values[END] = value_time(stretch->end);
    row->values[MIXED] = value_boolean(stretch->mixed);
    row_add(lane, COUNT, row->values[COUNT]);
    row_add(lane, TOTAL, row->values[TOTAL]);
}

static void add_track(struct table *table, const struct model *model, const struct track *track) {
    g_autofree char *label = track_label(model, track);
    struct value name = value_text(arena_copy(&table->arena, label, strlen(label)));
    if (track->unplaced > 0)
        table_note(table,
                   arena_printf(&table->arena, "%zu spans of %s are left out: too many overlap.",
                                track->unplaced, label));
    for (guint depth = 0; depth < track->lanes->len; depth++) {
        const struct lane *lane = track->lanes->pdata[depth];
        if (lane->stretches->len == 0)
            continue;
        struct row *row = table_add(table, table->root);
        row->values[NAME] = name;
        row->values[DEPTH] = value_count(depth);
        for (guint i = 0; i < lane->stretches->len; i++)
            add_stretch(table, row, &g_array_index(lane->stretches, struct stretch, i));
        if (track_is_loose(track))
            continue;
        row_add(table->root, COUNT, row->values[COUNT]);
        row_add(table->root, TOTAL, depth == 0 ? row->values[TOTAL] : NO_VALUE);
    }
}

struct table *view_timeline(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table =
        table_new((struct level[]){LEVEL(lane_columns), LEVEL(stretch_columns)}, 2);
    table->layout = LAYOUT_LANES;
    table->root->values[FROM] = value_time(model_extent(model).from);
    table->root->values[TO] = value_time(model_extent(model).to);
    for (guint i = 0; i < model->tracks->len; i++)
        add_track(table, model, model->tracks->pdata[i]);
    return table_finish(table);
}
