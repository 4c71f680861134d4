/* threads: each thread's samples, by its name. */
#include "viewer/views/rows.h"

static const struct column columns[] = {
    {"name", COLUMN_NAME},
    {"cpu", COLUMN_COUNT},
    {"share", COLUMN_DERIVED},
    {"waiting", COLUMN_COUNT},
    {"idle", COLUMN_SUM | COLUMN_OPTIONAL},
    {"allocated", COLUMN_SUM | COLUMN_OPTIONAL},
};
enum { NAME, CPU, SHARE, WAITING, IDLE, ALLOCATED };

static struct row *row_of(struct table *table, const struct cell *sample) {
    const char *name = sample_thread(sample);
    struct row *row = table_group(table, table->root, name, 0);
    row->values[NAME] = value_text(name ? name : "(unnamed)");
    row_link(row, SUBJECT_THREAD, name);
    return row;
}

struct table *view_threads(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns, .order = {"share", "waiting"}), 1);
    FOR_EACH_SAMPLE (sample, model, CPU_LENS)
        row_add(row_of(table, sample), CPU, value_count(sample->tally.value));
    FOR_EACH_CELL (wait, model, TRACE_CELL_WAITING) {
        if (wait->tally.value > 0)
            row_add(row_of(table, wait), WAITING, value_time(wait->tally.value));
        if (wait->tally.value > 0 && wait->is_idle)
            row_add(row_of(table, wait), IDLE, value_time(wait->tally.value));
    }
    FOR_EACH_SAMPLE (sample, model, (struct lens){MEASURE_ALLOCATED})
        row_add(row_of(table, sample), ALLOCATED, value_of(VALUE_BYTES, sample->tally.value));
    uint64_t whole = whole_weight(model);
    FOR_EACH_CHILD (row, table->root) {
        row->values[SHARE] = value_share(row->values[CPU].magnitude, whole);
        row->values[CPU] = value_of_weight(model, CPU_LENS, row->values[CPU].magnitude);
        row_add(row, WAITING, model->contents & HAS_WAITS ? value_time(0) : NO_VALUE);
    }
    table_note_samples(table, model, CPU_LENS);
    if (table->root->first_child)
        table_note(table, "Threads of one name share a row.");
    return table_finish(table);
}
