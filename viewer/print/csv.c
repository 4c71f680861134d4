/* CSV: one header, and one line a row. Several views share the header, and gain a `view` column. */
#include "viewer/base/text.h"
#include "viewer/print/print.h"

struct sheet {
    FILE *out;
    GString *line;
    GString *safe;
    GPtrArray *names;
    GHashTable *seen;
    uint32_t depth;
    bool names_views;
};

/* A spreadsheet runs a cell that starts with one of these, unless a quote mark comes first. */
static void append_text(struct sheet *sheet, const char *text) {
    GString *safe = g_string_truncate(sheet->safe, 0);
    text_append_safe(safe, text, TEXT_UTF8);
    char first = safe->str[strspn(safe->str, " ")];
    if (first && strchr("=+-@", first))
        g_string_prepend_c(safe, '\'');
    if (strpbrk(safe->str, "\",;")) {
        g_string_replace(safe, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(safe, '"'), '"');
    }
    g_string_append(sheet->line, safe->str);
}

static void append_field(struct sheet *sheet, struct value value) {
    struct words buffer;
    g_string_append_c(sheet->line, ',');
    if (value.type == VALUE_TEXT)
        append_text(sheet, value.text);
    else
        g_string_append(sheet->line, value_words(value, STYLE_EXACT, &buffer));
}

static void survey(struct sheet *sheet, const struct table *table) {
    for (const struct level *level = table->levels; level < table->levels + table->level_count;
         level++)
        for (unsigned i = 0; i < level->size; i++)
            if ((table->total_is_the_point || !(level->columns[i].flags & COLUMN_SUMMARY)) &&
                g_hash_table_add(sheet->seen, (gpointer)level->columns[i].name))
                g_ptr_array_add(sheet->names, (gpointer)level->columns[i].name);
    sheet->depth = MAX(sheet->depth, table->level_count);
    FOR_EACH_SHOWN_ROW (row, table)
        sheet->depth = MAX(sheet->depth, row->depth);
}

static void append_parents(struct sheet *sheet, const struct row *parent) {
    if (parent && parent->parent) {
        append_parents(sheet, parent->parent);
        append_field(sheet, parent->values[0]);
    }
}

static void print_row(struct sheet *sheet, const struct printed *view, const struct row *row) {
    if (sheet->names_views)
        g_string_printf(sheet->line, "%s,", view->name);
    g_string_append(sheet->line,
                    row->parent ? words_for_count(row->depth - 1, false).text : "total");
    append_parents(sheet, row->parent);
    for (uint32_t depth = MAX(row->depth, 1); depth < sheet->depth; depth++)
        append_field(sheet, NO_VALUE);
    for (guint i = 0; i < sheet->names->len; i++)
        append_field(sheet, row_value(view->table, row, sheet->names->pdata[i]));
    print_line(sheet->out, sheet->line);
}

void print_csv(FILE *out, const struct printout *printout) {
    g_autoptr(GString) line = g_string_new(printout->size > 1 ? "view,level" : "level");
    g_autoptr(GString) safe = g_string_new(NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    struct sheet sheet = {out, line, safe, names, seen, 0, printout->size > 1};
    for (size_t i = 0; i < printout->size; i++)
        survey(&sheet, printout->views[i].table);
    for (uint32_t depth = 1; depth < sheet.depth; depth++)
        g_string_append_printf(line, ",parent%u", depth);
    for (guint i = 0; i < names->len; i++)
        append_field(&sheet, value_text(names->pdata[i]));
    print_line(out, line);
    for (const struct printed *view = printout->views; view < printout->views + printout->size;
         view++) {
        FOR_EACH_SHOWN_ROW (row, view->table)
            print_row(&sheet, view, row);
        if (view->table->total_is_the_point)
            print_row(&sheet, view, view->table->root);
    }
}
