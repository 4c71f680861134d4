/* Tree tables as HTML. The columns and their words are those of the dashboard's grid. */
#include <math.h>

#include "viewer/print/html.h"
#include "viewer/print/prose.h"
#include "viewer/table/grid.h"

enum { MOST_INDENTS = 12, MOST_LISTINGS = 8 };

struct sheet {
    struct html *html;
    struct grid *grid;
    const struct row *parent;
    int bar_column; /* or NO_COLUMN */
    long double largest;
    bool is_listing;     /* the rows are lines of source */
    GByteArray *is_used; /* by column: whether any row has a value there */
};

static const struct row *next_below(const struct row *row, const struct row *parent) {
    row = row_next_shown(row, true);
    return row && row->depth > parent->depth ? row : NULL;
}

static void find_used_columns(struct sheet *sheet) {
    for (guint column = 0; column < sheet->grid->columns->len; column++) {
        guint8 is_used = column == 0;
        for (const struct row *row = sheet->parent; row && !is_used;
             row = next_below(row, sheet->parent))
            is_used = grid_value(sheet->grid, row, column).type != VALUE_NULL;
        g_byte_array_append(sheet->is_used, &is_used, 1);
    }
}

/* The first column that says how much a row matters gets a bar. */
static void choose_bar(struct sheet *sheet) {
    for (guint column = 0; column < sheet->grid->columns->len && sheet->largest == 0; column++) {
        unsigned flags = grid_column(sheet->grid, column)->flags;
        if (!(flags & COLUMN_WEIGHT) || flags & (COLUMN_OLD | COLUMN_CHANGE))
            continue;
        sheet->bar_column = (int)column;
        for (const struct row *row = sheet->parent; (row = next_below(row, sheet->parent));)
            sheet->largest =
                MAX(sheet->largest, value_number(grid_value(sheet->grid, row, column)));
    }
}

static const char *class_of(const struct sheet *sheet, const struct row *row, guint column) {
    unsigned flags = grid_column(sheet->grid, column)->flags;
    if (sheet->is_listing && flags & COLUMN_WIDE)
        return "code";
    if (grid_aligns_left(sheet->grid, column))
        return flags & COLUMN_WIDE ? "wide" : "text";
    struct value value = row ? grid_value(sheet->grid, row, column) : NO_VALUE;
    if (!(flags & COLUMN_CHANGE) || value.type == VALUE_REAL || value_number(value) == 0)
        return NULL;
    return (value_number(value) > 0) == !!(flags & COLUMN_RATE) ? "better" : "worse";
}

static void open_cell(const struct sheet *sheet, const struct row *row, guint column) {
    struct html *html = sheet->html;
    const char *class = class_of(sheet, row, column);
    html_markup(html, "<%s%s%s", row ? "td" : "th", class ? " class=" : "", class ? class : "");
    if (row && row != sheet->parent && column == 0 && row->depth > sheet->parent->depth + 1)
        html_markup(html, " style=--indent:%u",
                    MIN(row->depth - sheet->parent->depth - 1, MOST_INDENTS));
    else if (row && row != sheet->parent && (int)column == sheet->bar_column && sheet->largest > 0)
        html_markup(html, " style=--bar:%d%%",
                    (int)ceill(100 * MAX(value_number(grid_value(sheet->grid, row, column)), 0) /
                               sheet->largest));
    html_markup(html, ">");
}

/* The head is the row NULL. */
static void draw_row(const struct sheet *sheet, const struct row *row, const char *class) {
    html_markup(sheet->html, class ? "<tr class=%s\n>" : "<tr%s\n>", class ? class : "");
    for (guint column = 0; column < sheet->grid->columns->len; column++) {
        if (!sheet->is_used->data[column])
            continue;
        open_cell(sheet, row, column);
        bool is_blank = row && sheet->is_listing && column > 0 &&
                        grid_value(sheet->grid, row, column).type == VALUE_NULL;
        html_text(sheet->html, is_blank      ? ""
                               : row         ? grid_words(sheet->grid, row, column)
                               : column == 0 ? sheet->grid->tree_name
                                             : grid_column(sheet->grid, column)->name);
    }
}

static bool skips_lines(const struct row *before, const struct row *row) {
    return before->depth == row->depth &&
           value_number(row->values[0]) != value_number(before->values[0]) + 1;
}

static void draw_rows(struct html *html, struct grid *grid, const struct row *parent,
                      bool is_listing) {
    g_autoptr(GByteArray) is_used = g_byte_array_new();
    struct sheet sheet = {html, grid, parent, NO_COLUMN, 0, is_listing, is_used};
    size_t left_out = 0;
    find_used_columns(&sheet);
    choose_bar(&sheet);
    html_markup(html, "<div class=scroll tabindex=0><table>");
    draw_row(&sheet, NULL, NULL);
    for (const struct row *before = parent, *row; (row = next_below(before, parent)); before = row)
        if (html_is_full(html))
            left_out++;
        else
            draw_row(&sheet, row, is_listing && skips_lines(before, row) ? "gap" : NULL);
    if (parent->parent || grid_has_total(grid))
        draw_row(&sheet, parent, "total");
    html_markup(html, "</table></div>");
    html_note_left_out(html, left_out);
}

/* Each part gets an equal share of the room that is left, so that a long first one leaves some. */
static void draw_parts(struct html *html, const struct table *table, bool is_listing) {
    struct grid *grid = grid_new(table, 2, MEDIUM_SCREEN);
    g_autoptr(GString) words = g_string_new(NULL);
    size_t count = 0;
    size_t drawn = 0;
    FOR_EACH_CHILD (part, table->root)
        count += !part->hidden;
    size_t wanted = is_listing ? MIN(count, MOST_LISTINGS) : count;
    FOR_EACH_CHILD (part, table->root) {
        if (part->hidden || drawn == wanted || html_is_full(html))
            continue;
        struct html share = {html->out,
                             html->out->len + (html->limit - html->out->len) / (wanted - drawn++)};
        if (is_listing)
            g_string_assign(words, part->values[0].text);
        else
            prose_method_heading(g_string_truncate(words, 0), table, part);
        html_markup(html, "\n<details open>");
        html_element(html, "summary", value_text(words->str));
        draw_rows(&share, grid, part, is_listing);
        prose_hidden_sites(g_string_truncate(words, 0), table, part);
        html_element(html, "p class=note", value_text(words->len > 0 ? words->str : NULL));
        html_markup(html, "</details>");
    }
    html_note_left_out(html, count - drawn);
    grid_free(grid);
}

void html_draw_listings(struct html *html, const struct table *table) {
    draw_parts(html, table, true);
}

static void draw_finding(struct html *html, const struct table *table, const struct row *row) {
    g_autoptr(GString) heading = g_string_new(NULL);
    struct value status = row_value(table, row, "status");
    if (status.type == VALUE_TEXT && strcmp(status.text, "vanished") == 0)
        g_string_printf(heading, "%s, at %s", row->values[0].text,
                        row_value(table, row, "where").text);
    else
        prose_finding_heading(heading, table, row);
    html_markup(html, "\n<li><h3>");
    html_element(html, "span class=tag", status);
    if (row_value(table, row, "library").magnitude)
        html_element(html, "span class=tag", value_text("in a library"));
    html_text(html, heading->str);
    html_markup(html, "</h3>");
    html_element(html, "pre", row_value(table, row, "source"));
    html_element(html, "p", row_value(table, row, "evidence"));
    html_element(html, "p class=advice", row_value(table, row, "advice"));
    struct value gain = row_value(table, row, "gain_old");
    html_element(html, "p class=was",
                 gain.magnitude > 0 ? gain : row_value(table, row, "cost_old"));
}

void html_draw_findings(struct html *html, const struct table *table) {
    size_t left_out = 0;
    html_markup(html, "<ol class=findings>");
    FOR_EACH_CHILD (row, table->root)
        if (!row->hidden && html_is_full(html))
            left_out++;
        else if (!row->hidden)
            draw_finding(html, table, row);
    html_markup(html, "</ol>");
    html_note_left_out(html, left_out);
}

void html_draw_table(struct html *html, const struct table *table) {
    if (table->layout == LAYOUT_SECTIONS) {
        draw_parts(html, table, false);
    } else {
        struct grid *grid = grid_new(table, 1, MEDIUM_SCREEN);
        draw_rows(html, grid, table->root, false);
        grid_free(grid);
    }
}

void html_draw_figures(struct html *html, const struct table *table) {
    html_markup(html, "<dl class=figures>");
    FOR_EACH_CHILD (row, table->root) {
        struct value value = row_value(table, row, "value");
        struct value old = row_value(table, row, "value_old");
        if (row->hidden || (value.type == VALUE_NULL && old.type == VALUE_NULL))
            continue;
        g_autofree char *name = g_strdelimit(g_strdup(row->values[0].text), "_", ' ');
        html_markup(html, "<div>");
        html_element(html, "dt", value_text(name));
        html_element(html, "dd", value.type == VALUE_NULL ? value_text("-") : value);
        html_element(html, "dd class=was", old);
        html_markup(html, "</div>");
    }
    html_markup(html, "</dl>");
}
