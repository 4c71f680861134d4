/* marks: the moments that the program named. */
#include "viewer/table/sort.h"
#include "viewer/views/rows.h"

static const struct column columns[] = {
    {"name", COLUMN_NAME}, {"time", COLUMN_WEIGHT}, {"pid", COLUMN_LABEL | COLUMN_OPTIONAL}};
enum { NAME, TIME, PID };

struct table *view_marks(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns), 1);
    for (guint i = 0; i < model->marks->len; i++) {
        const struct mark *mark = &g_array_index(model->marks, struct mark, i);
        if (!window_holds(mark->process->window, mark->time))
            continue;
        struct row *row = table_add(table, table->root);
        row->values[NAME] = value_text(mark->name);
        row->values[TIME] = value_time(mark->time);
        if (mark->process->pid != 0)
            row->values[PID] = value_count(mark->process->pid);
        row_link(row, SUBJECT_MARK, mark);
    }
    table_sort(table_finish(table), "time", DIRECTION_RISING);
    return table;
}
