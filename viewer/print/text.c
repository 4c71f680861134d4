/* Aligned plain text. */
#include "viewer/base/text.h"
#include "viewer/print/print.h"
#include "viewer/print/prose.h"
#include "viewer/print/text_lanes.h"
#include "viewer/table/grid.h"

enum {
    WIDEST_COLUMN = 64,
    WIDEST_LAST_COLUMN = 400,
    MOST_INDENTS = 16,
    GAP = 2,
    WIDEST_PARAGRAPH = 96
};

struct sheet {
    FILE *out;
    struct grid *grid;
    uint32_t first_depth;
    size_t *widths;
    GString *line;
    GString *cell;
};

static void print_sentence(FILE *out, const char *indent, const char *sentence) {
    g_autoptr(GString) line = g_string_new(indent);
    text_append_fitted(line, sentence, 2 * WIDEST_LAST_COLUMN, TEXT_UTF8);
    print_line(out, line);
}

/* Leaves the cell's text in sheet->cell, and returns its width. `row` is NULL for the header. */
static size_t render(struct sheet *sheet, const struct row *row, guint column) {
    struct grid *grid = sheet->grid;
    GString *cell = g_string_truncate(sheet->cell, 0);
    uint32_t indents = row && column == 0 ? row->depth - MIN(row->depth, sheet->first_depth) : 0;
    text_append_spaces(cell, 2 * (size_t)MIN(indents, MOST_INDENTS));
    if (indents > MOST_INDENTS)
        g_string_append_printf(cell, "(%u) ", row->depth);
    size_t indent = cell->len;
    const char *text = row           ? grid_words(grid, row, column)
                       : column == 0 ? grid->tree_name
                                     : grid_column(grid, column)->name;
    size_t most = column + 1 == grid->columns->len ? WIDEST_LAST_COLUMN : WIDEST_COLUMN;
    return indent + text_append_fitted(cell, text, most, TEXT_UTF8);
}

static void measure(struct sheet *sheet, const struct row *row) {
    for (guint column = 0; column < sheet->grid->columns->len; column++) {
        size_t width = render(sheet, row, column);
        sheet->widths[column] = MAX(sheet->widths[column], width);
    }
}

static void print_row(struct sheet *sheet, const struct row *row) {
    size_t owed = 0;
    for (guint column = 0; column < sheet->grid->columns->len; column++) {
        size_t padding = sheet->widths[column] - render(sheet, row, column);
        bool left =
            grid_aligns_left(sheet->grid, column) && (column > 0 || sheet->first_depth == 1);
        owed += left ? 0 : padding;
        if (sheet->cell->len > 0) {
            text_append_spaces(sheet->line, owed);
            g_string_append_len(sheet->line, sheet->cell->str, (gssize)sheet->cell->len);
            owed = 0;
        }
        owed += (left ? padding : 0) + GAP;
    }
    print_line(sheet->out, sheet->line);
}

/* Visits the header, the rows below `parent`, and `parent` as their total. */
static void visit(struct sheet *sheet, const struct row *parent,
                  void (*action)(struct sheet *, const struct row *)) {
    action(sheet, NULL);
    for (const struct row *row = row_next_shown(parent, true); row && row->depth > parent->depth;
         row = row_next_shown(row, true))
        action(sheet, row);
    if (parent->parent || grid_has_total(sheet->grid))
        action(sheet, parent);
}

static void print_sections(struct sheet *sheet, const struct table *table) {
    g_autoptr(GString) sentence = g_string_new(NULL);
    size_t rank = 0;
    FOR_EACH_CHILD (method, table->root)
        if (!method->hidden)
            visit(sheet, method, measure);
    FOR_EACH_CHILD (method, table->root) {
        if (method->hidden)
            continue;
        g_string_printf(sentence, "%zu. ", ++rank);
        prose_method_heading(sentence, table, method);
        print_sentence(sheet->out, "", sentence->str);
        visit(sheet, method, print_row);
        prose_hidden_sites(g_string_truncate(sentence, 0), table, method);
        if (sentence->len > 0)
            print_sentence(sheet->out, "", sentence->str);
        fputc('\n', sheet->out);
    }
}

static void print_grid(FILE *out, const struct table *table) {
    uint32_t first_depth = table->layout == LAYOUT_SECTIONS ? 2 : 1;
    struct grid *grid = grid_new(table, first_depth, MEDIUM_PRINT);
    size_t *widths = g_new0(size_t, grid->columns->len);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) cell = g_string_new(NULL);
    struct sheet sheet = {out, grid, first_depth, widths, line, cell};
    if (table->layout == LAYOUT_SECTIONS) {
        print_sections(&sheet, table);
    } else {
        visit(&sheet, table->root, measure);
        visit(&sheet, table->root, print_row);
    }
    g_free(widths);
    grid_free(grid);
}

static void print_wrapped(FILE *out, const char *indent, const char *prefix, struct value text) {
    g_autofree char *whole = text.type == VALUE_TEXT ? g_strconcat(prefix, text.text, NULL) : NULL;
    g_auto(GStrv) lines = whole ? text_wrap(whole, WIDEST_PARAGRAPH) : NULL;
    for (char **line = lines; line && *line; line++)
        print_sentence(out, indent, *line);
}

static void print_finding(FILE *out, const struct table *table, const struct row *row,
                          size_t rank) {
    g_autoptr(GString) heading = g_string_new(NULL);
    g_string_printf(heading, "%zu. ", rank);
    prose_finding_heading(heading, table, row);
    print_sentence(out, "", heading->str);
    struct value advice = row_value(table, row, "advice");
    struct value source = row_value(table, row, "source");
    if (advice.type == VALUE_NULL) {
        print_sentence(out, "   ", row_value(table, row, "evidence").text);
        return;
    }
    if (source.type != VALUE_NULL)
        print_sentence(out, "       ", source.text);
    print_wrapped(out, "   ", "", row_value(table, row, "evidence"));
    print_wrapped(out, "   ", "Change: ", advice);
    fputc('\n', out);
}

static void print_paragraphs(FILE *out, const struct table *table) {
    size_t rank = 0;
    FOR_EACH_CHILD (row, table->root)
        if (!row->hidden)
            print_finding(out, table, row, ++rank);
}

static void print_table(FILE *out, const struct table *table) {
    print_wrapped(out, "", "", value_text(table->lead));
    fputs(table->lead ? "\n" : "", out);
    if (table->layout == LAYOUT_PARAGRAPHS)
        print_paragraphs(out, table);
    else if (table->layout == LAYOUT_LANES)
        print_text_lanes(out, table);
    else if (table->root->first_child)
        print_grid(out, table);
    g_autoptr(GPtrArray) footer = prose_footer(table);
    for (guint i = 0; i < footer->len; i++)
        if (table->layout == LAYOUT_PARAGRAPHS)
            print_wrapped(out, "", "", value_text(footer->pdata[i]));
        else
            print_sentence(out, "", footer->pdata[i]);
}

void print_text(FILE *out, const struct printout *printout) {
    for (size_t i = 0; i < printout->size; i++) {
        if (printout->size > 1)
            fprintf(out, "%s== %s ==\n", i > 0 ? "\n" : "", printout->views[i].name);
        print_table(out, printout->views[i].table);
    }
}
