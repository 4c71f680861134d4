/* spans: the longest single spans, with their attributes. */
#include "viewer/model/lanes.h"
#include "viewer/views/attribute_columns.h"

static const struct column columns[] = {{"name", COLUMN_NAME},
                                        {"thread", COLUMN_TEXT},
                                        {"start", COLUMN_PLACE},
                                        {"total", COLUMN_WEIGHT}};
enum { NAME, THREAD, START, TOTAL };

struct table *view_spans(const struct model *model, const struct view_options *options) {
    struct attribute_columns plan;
    attribute_columns_init(&plan, LEVEL(columns), (const char *[]){NULL});
    for (guint i = 0; i < model->longest->len; i++)
        attribute_columns_note(&plan, &g_array_index(model->longest, struct span, i));
    struct table *table = table_new((struct level[]){attribute_columns_level(&plan)}, 1);
    for (guint i = 0; i < model->longest->len; i++) {
        const struct span *span = &g_array_index(model->longest, struct span, i);
        g_autofree char *thread =
            span->thread ? g_strdup(span->thread) : track_label(model, span->track);
        struct row *row = table_add(table, table->root);
        row->values[NAME] = value_text(span->phase->name);
        row->values[THREAD] = value_text(arena_copy(&table->arena, thread, strlen(thread)));
        row->values[START] = value_time(span->start);
        row->values[TOTAL] = value_time(span->end - span->start);
        row->hidden = span->end - span->start < options->min_duration;
        attribute_columns_fill(&plan, row, span);
    }
    attribute_columns_finish(&plan, table, 0);
    if (model->longest->len == LONGEST_SPANS && !model->span_filter)
        table_note(table, "These are the 100 longest spans. --filter chooses among all of them.");
    return table_finish(table);
}
