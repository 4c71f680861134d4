/* Tree tables as HTML. The columns are those of the dashboard's grid. */
#include <math.h>

#include "viewer/print/html/parts.h"
#include "viewer/print/html/words.h"
#include "viewer/print/prose.h"
#include "viewer/table/grid.h"

enum { MOST_INDENTS = 12, MOST_LISTINGS = 8, OPEN_PARTS = 3 };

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
    if (strcmp(grid_column(sheet->grid, column)->name, "text") == 0)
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
    html_markup(html, "<%s%s%s", row ? "td" : "th scope=col", class ? " class=" : "",
                class ? class : "");
    if (row && row != sheet->parent && column == 0 && row->depth > sheet->parent->depth + 1)
        html_markup(html, " style=--indent:%u",
                    MIN(row->depth - sheet->parent->depth - 1, MOST_INDENTS));
    else if (row && row != sheet->parent && (int)column == sheet->bar_column && sheet->largest > 0)
        html_markup(html, " style=--bar:%d%%",
                    (int)ceill(100 * MAX(value_number(grid_value(sheet->grid, row, column)), 0) /
                               sheet->largest));
    html_markup(html, ">");
}

static void draw_heading(const struct sheet *sheet, guint column) {
    g_auto(GStrv) names = g_strsplit(
        column == 0 ? sheet->grid->tree_name : grid_column(sheet->grid, column)->name, " > ", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *heading = heading_of(*name);
        html_markup(sheet->html, "%s", name > names ? " › " : "");
        html_text(sheet->html, heading);
    }
}

/* A line's number leads to the source listing, and a method's name to the flame graph. */
static bool draw_link(const struct sheet *sheet, const struct row *row, guint column,
                      const char *text) {
    const char *name = grid_column(sheet->grid, column)->name;
    struct site site = site_of_row(row);
    struct destination to = {sheet->html->options.view.lens.measure};
    if (!site.method || sheet->is_listing || row == sheet->parent || !*text)
        return false;
    if (strcmp(name, "line") == 0 || strcmp(name, "where") == 0)
        return html_link(sheet->html,
                         (struct destination){to.measure, site.method->unit, site.line}, text);
    to.number = site.method->index;
    return (strcmp(name, "name") == 0 || strcmp(name, "method") == 0) &&
           html_link(sheet->html, to, text);
}

static void draw_value(const struct sheet *sheet, const struct row *row, guint column) {
    if (sheet->is_listing && column > 0 && grid_value(sheet->grid, row, column).type == VALUE_NULL)
        return;
    const char *text = grid_words(sheet->grid, row, column);
    const char *name = grid_column(sheet->grid, column)->name;
    if (strcmp(name, "advice") == 0 || strcmp(name, "explanation") == 0)
        html_prose(sheet->html, "span", text);
    else if (grid_value(sheet->grid, row, column).type == VALUE_BOOLEAN && strcmp(text, name) == 0)
        html_text(sheet->html, "yes");
    else if (!draw_link(sheet, row, column, text))
        html_text(sheet->html, text);
}

/* The head is the row NULL. */
static void draw_row(const struct sheet *sheet, const struct row *row, const char *class) {
    struct html *html = sheet->html;
    html_markup(html, "<tr%s%s", class ? " class=" : "", class ? class : "");
    if (sheet->is_listing && row && row != sheet->parent && row->subject)
        html_anchor(html, (struct destination){html->options.view.lens.measure,
                                               sheet->parent->values[0].text,
                                               (uint32_t)row->values[0].magnitude});
    html_markup(html, "\n>");
    for (guint column = 0; column < sheet->grid->columns->len; column++) {
        if (!sheet->is_used->data[column])
            continue;
        open_cell(sheet, row, column);
        if (row)
            draw_value(sheet, row, column);
        else
            draw_heading(sheet, column);
    }
}

static void explain_columns(struct html *html, const struct grid *grid) {
    size_t count = 0;
    for (guint column = 0; column < grid->columns->len; column++) {
        const char *name = grid_column(grid, column)->name;
        g_autofree char *heading = heading_of(name);
        if (meaning_of(name))
            html_markup(html, "%s<b>%s:</b> %s", count++ == 0 ? "<p class=note>" : " ", heading,
                        meaning_of(name));
    }
    html_markup(html, "%s", count > 0 ? "</p>" : "");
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
    html_markup(html, "<div class=scroll tabindex=0 role=group aria-label=\"Table: ");
    html_text(html, parent->parent && parent->values[0].type == VALUE_TEXT ? parent->values[0].text
                                                                           : html->title);
    html_markup(html, "\"><table>");
    draw_row(&sheet, NULL, NULL);
    for (const struct row *before = parent, *row; (row = next_below(before, parent)); before = row)
        if (html_is_full(html) && !(is_listing && row->is_never_cold))
            left_out++;
        else
            draw_row(&sheet, row, is_listing && skips_lines(before, row) ? "gap" : NULL);
    if (parent->parent || grid_has_total(grid))
        draw_row(&sheet, parent, "total");
    html_markup(html, "</table></div>");
    html_note_left_out(html, left_out);
}

/* Past the first files, a listing has only those that something links to. */
static bool is_wanted(const struct row *part, size_t index, bool is_listing) {
    return !part->hidden && (!is_listing || index < MOST_LISTINGS || part->is_never_cold);
}

/* Each part gets an equal share of the room that is left, so that a long first one leaves some. */
static void draw_parts(struct html *html, const struct table *table, bool is_listing) {
    struct grid *grid = grid_new(table, 2, MEDIUM_SCREEN);
    g_autoptr(GString) words = g_string_new(NULL);
    size_t count = 0;
    size_t wanted = 0;
    size_t drawn = 0;
    FOR_EACH_CHILD (part, table->root) {
        count += !part->hidden;
        wanted += is_wanted(part, wanted, is_listing);
    }
    FOR_EACH_CHILD (part, table->root) {
        if (!is_wanted(part, drawn, is_listing) || html_is_full(html))
            continue;
        struct html share = html_part_of_room(html, wanted - drawn++);
        if (is_listing)
            g_string_assign(words, part->values[0].text);
        else
            prose_method_heading(g_string_truncate(words, 0), table, part);
        html_markup(html, "\n<details%s>", drawn <= OPEN_PARTS ? " open" : "");
        html_element(html, "summary", value_text(words->str));
        draw_rows(&share, grid, part, is_listing);
        prose_hidden_sites(g_string_truncate(words, 0), table, part);
        html_element(html, "p class=note", value_text(words->len > 0 ? words->str : NULL));
        html_markup(html, "</details>");
    }
    html_note_left_out(html, count - drawn);
    if (drawn > 0)
        explain_columns(html, grid);
    grid_free(grid);
}

void html_draw_listings(struct html *html, const struct table *table) {
    draw_parts(html, table, true);
}

void html_draw_table(struct html *html, const struct table *table) {
    if (!table->root->first_child)
        return;
    if (table->layout == LAYOUT_SECTIONS) {
        draw_parts(html, table, false);
    } else {
        struct grid *grid = grid_new(table, 1, MEDIUM_SCREEN);
        draw_rows(html, grid, table->root, false);
        explain_columns(html, grid);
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
        g_autofree char *name = heading_of(row->values[0].text);
        html_markup(html, "<div>");
        html_element(html, "dt", value_text(name));
        html_element(html, "dd", value.type == VALUE_NULL ? value_text("-") : value);
        html_element(html, "dd class=was", old);
        html_element(html, "dd class=note", value_text(meaning_of(row->values[0].text)));
        html_markup(html, "</div>");
    }
    html_markup(html, "</dl>");
}
