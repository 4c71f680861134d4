/* One JSON object, written a row at a time. */
#include <math.h>

#include "viewer/print/json_text.h"
#include "viewer/print/print.h"
#include "viewer/table/filter.h"

static void append_value(GString *out, struct value value) {
    struct words buffer;
    const char *words =
        value.type == VALUE_NULL ? "null" : value_words(value, STYLE_EXACT, &buffer);
    if (value.type == VALUE_TEXT || (value.type == VALUE_REAL && isinf(value.real)))
        json_append_text(out, words);
    else
        g_string_append(out, words);
}

static void append_key(GString *out, const char *key) {
    g_string_append(out, out->len > 0 && out->str[out->len - 1] == '{' ? "" : ", ");
    json_append_text(out, key);
    g_string_append(out, ": ");
}

static void append_member(GString *out, const char *key, struct value value) {
    append_key(out, key);
    append_value(out, value);
}

/* Leaves the object open. */
static void append_row(GString *out, const struct table *table, const struct row *row) {
    const struct level *level = table_level(table, row->depth);
    g_string_append_c(out, '{');
    for (unsigned i = 0; i < level->size; i++)
        if (row_has_column(row, &level->columns[i], row->values[i]))
            append_member(out, level->columns[i].name, row->values[i]);
    if (row_cold_sites(table, row) > 0)
        append_member(out, "hidden_sites", value_count(row_cold_sites(table, row)));
}

void json_print_rows(FILE *out, GString *line, const struct table *table,
                     const struct row *parent) {
    append_key(line, "rows");
    g_string_append_c(line, '[');
    const char *separator = "";
    FOR_EACH_CHILD (row, parent) {
        if (row->hidden)
            continue;
        print_line(out, g_string_append(line, separator));
        g_string_append_len(line, "        ", MIN(2 * row->depth, 8));
        append_row(line, table, row);
        if (row->first_child || row->depth < table->level_count)
            json_print_rows(out, line, table, row);
        g_string_append_c(line, '}');
        separator = ",";
    }
    g_string_append_c(line, ']');
}

static void append_trace(GString *out, const char *key, const struct model *model) {
    static const char *const repairs[REPAIRS] = {"no_begin", "no_end", "clock", "too_deep"};
    append_key(out, key);
    g_string_append_c(out, '{');
    append_member(out, "vm", value_text(model->vm));
    append_member(out, "meaning", value_text(model->meaning));
    append_member(out, "complete", value_boolean(model->incomplete == 0));
    append_member(out, "sampled_hits", value_boolean(model->contents & HAS_SAMPLED_HITS));
    append_member(out, "duration", value_time(model->end));
    append_member(out, "from", value_time(model_extent(model).from));
    append_member(out, "to", value_time(model_extent(model).to));
    g_string_append(out, ",\n  \"notices\": [");
    for (guint i = 0; i < model->notices->len; i++)
        json_append_text(g_string_append(out, i > 0 ? ", " : ""), model->notices->pdata[i]);
    g_string_append(out, "],\n  \"repairs\": {");
    for (int repair = 0; repair < REPAIRS; repair++)
        append_member(out, repairs[repair], value_count(model->repairs[repair]));
    g_string_append(out, "},\n  \"processes\": [");
    for (guint i = 0; i < model->processes->len; i++) {
        const struct process *process = model->processes->pdata[i];
        g_string_append(out, i > 0 ? ",\n    {" : "{");
        append_member(out, "pid", process->pid ? value_count(process->pid) : NO_VALUE);
        append_member(out, "command", value_text(process->command));
        append_member(out, "start", value_time(process->start));
        append_member(out, "end", value_time(process->end));
        append_member(out, "complete", value_boolean(process->complete));
        g_string_append_c(out, '}');
    }
    g_string_append(out, "]}");
}

void print_json(FILE *out, const struct printout *printout) {
    g_autoptr(GString) line = g_string_new("{");
    append_trace(line, "trace", printout->model);
    if (printout->baseline)
        append_trace(line, "baseline", printout->baseline);
    for (size_t i = 0; i < printout->size; i++) {
        const struct table *table = printout->views[i].table;
        g_string_append(line, ",\n ");
        json_append_text(line, printout->views[i].name);
        g_string_append(line, ": {");
        json_print_rows(out, line, table, table->root);
        g_string_append(line, ",\n  \"total\": ");
        append_row(line, table, table->root);
        g_string_append(line, "},\n  \"notes\": [");
        if (table->lead)
            json_append_text(line, table->lead);
        for (guint note = 0; note < table->notes->len; note++)
            json_append_text(g_string_append(line, note > 0 || table->lead ? ", " : ""),
                             table->notes->pdata[note]);
        g_string_append(line, "]}");
    }
    print_line(out, g_string_append_c(line, '}'));
}
