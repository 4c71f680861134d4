#include "viewer/print/prose.h"

#include "viewer/table/filter.h"
#include "viewer/table/grid.h"

static void append_value(GString *out, const char *prefix, struct value value) {
    struct words buffer;
    if (value.type != VALUE_NULL)
        g_string_append(g_string_append(out, prefix), value_words(value, 0, &buffer));
}

void prose_method_heading(GString *out, const struct table *table, const struct row *method) {
    append_value(out, "", method->values[0]);
    append_value(out, "  id ", row_value(table, method, "id"));
    if (level_find(&table->levels[0], "unit") > 0)
        append_value(out, "  ", row_value(table, method, "unit"));
    append_value(out, ":", row_value(table, method, "line"));
    append_value(out, "  status ", row_value(table, method, "status"));
    if (row_value(table, method, "stale").magnitude)
        g_string_append(out, "  (stale)");
}

void prose_finding_heading(GString *out, const struct table *table, const struct row *finding) {
    struct value cost = row_value(table, finding, "cost");
    struct value gain = row_value(table, finding, "gain");
    if (row_value(table, finding, "advice").type == VALUE_NULL) {
        append_value(out, "", finding->values[0]);
        append_value(out, ", cost ", cost);
        append_value(out, ": ", row_value(table, finding, "where"));
        return;
    }
    const char *how_sure = row_value(table, finding, "at_most").magnitude ? "At most " : "About ";
    append_value(out, how_sure, gain);
    append_value(out, gain.type != VALUE_NULL ? " (" : how_sure, cost);
    g_string_append(out, gain.type != VALUE_NULL ? "): " : cost.type != VALUE_NULL ? ": " : "");
    append_value(out, how_sure, row_value(table, finding, "memory"));
    g_string_append(out, row_value(table, finding, "memory").type != VALUE_NULL ? ": " : "");
    append_value(out, "", finding->values[0]);
    append_value(out, ", at ", row_value(table, finding, "where"));
}

void prose_hidden_sites(GString *out, const struct table *table, const struct row *parent) {
    size_t count = parent ? row_cold_sites(table, parent) : 0;
    for (const struct row *row = parent ? NULL : table->root; row; row = row_next_shown(row, true))
        count += row_cold_sites(table, row);
    if (count > 0)
        g_string_append_printf(out, "%zu site%s below --min-count %" G_GUINT64_FORMAT " hidden",
                               count, count == 1 ? "" : "s", table->min_count);
}

static void add_line(GPtrArray *lines, GString *line) {
    if (line->len > 0)
        g_ptr_array_add(lines, g_strdup(line->str));
    g_string_truncate(line, 0);
}

GPtrArray *prose_footer(const struct table *table) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) line = g_string_new(NULL);
    if (table->layout == LAYOUT_SECTIONS && table->root->first_child) {
        row_describe(line, table, table->root, COLUMN_SUM | COLUMN_RATE, 0);
        g_string_prepend(line, line->len == 0 ? ""
                               : level_find(&table->levels[0], "unit") > 0
                                   ? "These methods in all: "
                                   : "All units: ");
    } else if (table->layout == LAYOUT_GRID && table->root->first_child) {
        prose_hidden_sites(line, table, NULL);
        add_line(lines, line);
        row_describe(line, table, table->root, COLUMN_SUMMARY, 0);
    }
    add_line(lines, line);
    for (guint i = 0; i < table->notes->len; i++)
        g_ptr_array_add(lines, g_strdup(table->notes->pdata[i]));
    return lines;
}
