/* Lays a pane's columns out, and draws them. The first column stays put while the rest scroll. */
#include "viewer/tui/charts.h"
#include "viewer/tui/pane.h"

enum {
    GAP = 2,
    MEASURED_ROWS = 200,
    MOST_INDENTS = 12,
    LEAST_TREE = 18,
    WIDEST_TEXT = 48,
    LEAST_CHART = 5,
    WIDEST_CHART = 24,
    ROOM_FOR_WIDE_COLUMNS = 24,
    MOST_FOOTER_LINES = 3,
};

struct placing {
    struct pane *pane;
    int tree_width;
    guint first_wide; /* charts go before this column */
    int bar_width;
    int history_width;
};

static int indent_of(const struct pane *pane, const struct row *row) {
    if (row->depth < pane->first_depth || !pane->is_tree)
        return 0;
    return 2 * (int)MIN(row->depth - pane->first_depth, MOST_INDENTS) + 2;
}

static const struct row *total_of(const struct pane *pane) {
    const struct row *root = pane->table->root;
    return pane->first_depth > 1 ? root->first_child : grid_has_total(pane->grid) ? root : NULL;
}

static const char *title_of(const struct pane *pane, guint column) {
    const struct grid_column *shown = grid_column(pane->grid, column);
    if (shown->flags & (COLUMN_OLD | COLUMN_CHANGE))
        return shown->flags & COLUMN_OLD ? "old" : "change";
    return column == 0 ? pane->grid->tree_name : shown->name;
}

static void measure(struct pane *pane, const struct row *row) {
    for (guint column = 0; row && column < pane->grid->columns->len; column++) {
        bool is_null = grid_value(pane->grid, row, column).type == VALUE_NULL && column > 0 &&
                       !(grid_column(pane->grid, column)->flags & COLUMN_ATTRIBUTE);
        int width = is_null ? 0 : text_columns(grid_words(pane->grid, row, column));
        if (width > 0 || column == 0)
            width = MAX(width + (column == 0 ? indent_of(pane, row) : 0),
                        text_columns(title_of(pane, column)));
        pane->widths[column] = MAX(pane->widths[column], width);
    }
}

/* Columns only ever widen, so they hold still while the rows scroll. One has no width, and is not
 * shown, until a row has something in it. */
static void measure_lines(struct pane *pane, int first, int count) {
    for (int i = first; i < MIN(first + count, (int)pane->lines->len); i++)
        measure(pane, g_array_index(pane->lines, struct line, i).row);
}

static void measure_all(struct pane *pane) {
    if (!pane->widths) {
        pane->widths = g_new0(int, pane->grid->columns->len);
        measure(pane, total_of(pane));
        measure_lines(pane, 0, MEASURED_ROWS);
    }
    measure_lines(pane, pane->top, pane->body.height);
}

static int width_of(const struct pane *pane, guint column) {
    bool is_last = column + 1 == pane->grid->columns->len;
    return is_last ? pane->widths[column] : MIN(pane->widths[column], WIDEST_TEXT);
}

static bool is_shown(const struct pane *pane, guint column) {
    return (int)column > pane->first_column && pane->widths[column] > 0;
}

static int take_chart_width(int *spare, int share) {
    int width = MIN((*spare + share - 1) / share - 1, WIDEST_CHART);
    width = width >= LEAST_CHART ? width : 0;
    *spare -= width > 0 ? width + 1 : 0;
    return width;
}

static struct placing lay_out(struct pane *pane, int width) {
    guint count = pane->grid->columns->len;
    pane->first_column = MIN(pane->first_column, MAX((int)count - 2, 0));
    struct placing layout = {pane, 0, 1, 0, 0};
    int needed = 1;
    int wide = 0;
    for (guint column = 1; column < count; column++) {
        bool is_wide = grid_column(pane->grid, column)->flags & COLUMN_WIDE;
        layout.first_wide = is_wide ? layout.first_wide : column + 1;
        if (is_shown(pane, column))
            *(is_wide ? &wide : &needed) += width_of(pane, column) + GAP;
    }
    layout.tree_width = MIN(pane->widths[0], MAX(width - needed, MIN(LEAST_TREE, width / 2)));
    layout.tree_width = MIN(layout.tree_width, MAX(width * 2 / 5, WIDEST_TEXT));
    int spare = width - needed - layout.tree_width;
    if (pane->first_column == 0) {
        spare -= pane->first_depth > 1 && width < 100
                     ? 0
                     : MIN(wide, MAX(ROOM_FOR_WIDE_COLUMNS, spare / 2));
        bool has_bars = pane->heaviest > 0 && !(pane->request.view->traits & VIEW_HAS_NO_BARS);
        if (pane->has_history)
            layout.history_width =
                take_chart_width(&spare, has_bars && spare >= 2 * (LEAST_CHART + 1) ? 2 : 1);
        if (has_bars)
            layout.bar_width = take_chart_width(&spare, 1);
    }
    return layout;
}

static unsigned ink_of(const struct pane *pane, const struct row *row, guint column) {
    unsigned flags = grid_column(pane->grid, column)->flags;
    struct value value = grid_value(pane->grid, row, column);
    if (flags & COLUMN_RATE && value.type == VALUE_PERCENT)
        return ink_for_typerate(value.real);
    if (flags & COLUMN_CHANGE && value_number(value) != 0)
        return INK_BOLD;
    return flags & (COLUMN_WIDE | COLUMN_OLD) ? INK_DIM : INK_PLAIN;
}

static void draw_bar(const struct placing *layout, struct pen *pen, const struct row *row) {
    const struct pane *pane = layout->pane;
    const struct row *parent = row->parent;
    struct value rate = pane->table->is_diff ? NO_VALUE : row_value(pane->table, row, "typerate");
    struct value share = pane->table->is_diff ? NO_VALUE : row_value(pane->table, row, "share");
    /* Counters may be in different units, and then only their shares compare. */
    bool by_share = share.type == VALUE_PERCENT &&
                    (parent->parent || pane->request.view->traits & VIEW_BARS_BY_SHARE);
    chart_bar(pen, by_share ? share.real / 100 : (double)(pane_weight(pane, row) / pane->heaviest),
              rate.type == VALUE_PERCENT ? 1 - rate.real / 100 : -1, layout->bar_width);
}

static void draw_history(const struct placing *layout, struct pen *pen, const struct row *row) {
    const struct model *model = loader_model(layout->pane->desk->loader);
    if (row->subject_kind == SUBJECT_SITE)
        chart_site(pen, model, row->subject, layout->history_width);
    else if (row->subject_kind == SUBJECT_CELL && !row->first_child)
        chart_tally(pen, INK_ACCENT, model, &((const struct cell *)row->subject)->tally,
                    model_extent(model), layout->history_width);
    else
        pen_repeat(pen, INK_PLAIN, " ", layout->history_width);
}

/* `row` is NULL for the header and the total. The selection's bar ends at the charts. */
static void draw_charts(const struct placing *layout, struct pen *pen, const struct row *row,
                        const char *title) {
    if (layout->bar_width + layout->history_width == 0)
        return;
    pen->selected = false;
    pen_write(pen, INK_PLAIN, " ");
    if (layout->bar_width > 0 && row)
        draw_bar(layout, pen, row);
    pen_repeat(pen, INK_PLAIN, " ", layout->bar_width > 0 ? (row ? 0 : layout->bar_width) + 1 : 0);
    if (layout->history_width > 0 && row)
        draw_history(layout, pen, row);
    else
        pen_left(pen, INK_BOLD, text_columns(title) <= layout->history_width ? title : "",
                 layout->history_width);
}

static void draw_cell(const struct placing *layout, struct pen *pen, guint column, unsigned ink,
                      const char *text) {
    const struct pane *pane = layout->pane;
    int width = width_of(pane, column);
    if (!grid_aligns_left(pane->grid, column))
        pen_right(pen, ink, text, width);
    else if (width >= pen_room(pen) && !(grid_column(pane->grid, column)->flags & COLUMN_KEY))
        pen_finish(pen, ink, text);
    else
        pen_left(pen, ink, pen_room(pen) >= MIN(width, 10) ? text : "", width);
}

static void draw_header(const struct placing *layout, struct pen pen) {
    struct pane *pane = layout->pane;
    guint count = pane->grid->columns->len;
    int sorted = pane_sort_column(pane);
    g_array_set_size(pane->column_ends, count);
    pane->has_more_columns = false;
    for (guint column = 0; column < count; column++) {
        const struct grid_column *shown = grid_column(pane->grid, column);
        bool is_sorted = (int)column == sorted;
        bool falls =
            column_falls(&(struct column){shown->name, shown->flags}, pane->options.direction);
        unsigned ink = is_sorted ? INK_HEADING : INK_BOLD;
        if (column == 0) {
            pen_left(&pen, ink, title_of(pane, 0), layout->tree_width);
        } else if (is_shown(pane, column)) {
            pen_write(&pen, INK_PLAIN, " ");
            pane->has_more_columns |=
                width_of(pane, column) > pen_room(&pen) && (int)column > pane->first_column + 1;
            draw_cell(layout, &pen, column, ink, title_of(pane, column));
        }
        if (column == 0 || is_shown(pane, column))
            pen_write(&pen, ink, is_sorted ? glyph(falls ? GLYPH_FALLING : GLYPH_RISING) : " ");
        g_array_index(pane->column_ends, int, column) = pen.x;
        if (column + 1 == layout->first_wide)
            draw_charts(layout, &pen, NULL, "history");
    }
    pen.x = pen.right++;
    pen_write(&pen, INK_HEADING, pane->has_more_columns ? ">" : pane->first_column > 0 ? "<" : "");
}

static void draw_row(const struct placing *layout, struct pen pen, const struct row *row,
                     const struct line *line) {
    struct pane *pane = layout->pane;
    unsigned emphasis = line ? 0 : INK_BOLD;
    int indent = MIN(indent_of(pane, row), layout->tree_width);
    pen_repeat(&pen, INK_PLAIN, " ", indent - 2);
    if (indent >= 2 && line)
        pen_left(&pen, INK_DIM,
                 !row->first_child
                     ? ""
                     : glyph(pane_is_unfolded(pane, line) ? GLYPH_UNFOLDED : GLYPH_FOLDED),
                 2);
    (pane->first_depth > 1 ? pen_right : pen_left)(&pen, emphasis, grid_words(pane->grid, row, 0),
                                                   layout->tree_width - indent);
    for (guint column = 0; column < pane->grid->columns->len; column++) {
        if (is_shown(pane, column)) {
            pen_write(&pen, INK_PLAIN, " ");
            draw_cell(layout, &pen, column, ink_of(pane, row, column) | emphasis,
                      grid_words(pane->grid, row, column));
        }
        if (column == 0 || is_shown(pane, column))
            pen_write(&pen, INK_PLAIN, " ");
        if (column + 1 == layout->first_wide)
            draw_charts(layout, &pen, line ? row : NULL, "");
    }
    pen_repeat(&pen, INK_PLAIN, " ", pen_room(&pen));
}

static char *footer_of(const struct pane *pane) {
    GString *footer = g_string_new(NULL);
    if (pane->table->lead)
        g_string_append_printf(footer, "%s ", pane->table->lead);
    if (pane->filter)
        g_string_append_printf(footer, "Filter '%s' (Esc clears it). ", pane->filter);
    if (pane->options.hiding != HIDE_NOTHING)
        g_string_append_printf(footer,
                               "Sites below %" G_GUINT64_FORMAT " are hidden (c shows them). ",
                               pane->table->min_count);
    if (pane->table->total_is_the_point)
        row_describe(footer, pane->table, pane->table->root, COLUMN_SUMMARY, STYLE_GROUPED);
    for (guint i = 0; i < pane->table->notes->len; i++)
        g_string_append_printf(footer, "%s ", (const char *)pane->table->notes->pdata[i]);
    g_autofree char *text = g_string_free(footer, FALSE);
    return g_utf8_make_valid(text, -1);
}

void pane_draw(struct pane *pane, struct area area) {
    pane_prepare(pane);
    g_autofree char *footer = footer_of(pane);
    int footer_lines =
        *footer ? MIN(text_columns(footer) / MAX(area.width - 10, 1) + 1, MOST_FOOTER_LINES) : 0;
    const struct row *total = pane->lines->len > 0 ? total_of(pane) : NULL;
    area.width--; /* for the sign that there are more columns */
    pane->header = area_take_top(&area, 1);
    pane->body = area_take_top(
        &area, MIN((int)pane->lines->len, MAX(area.height - footer_lines - !!total, 1)));
    keep_in_sight(&pane->top, pane->selected, (int)pane->lines->len, pane->body.height);
    measure_all(pane);
    struct placing layout = lay_out(pane, area.width);
    if (pane->header.height > 0 && pane->header.width > 0)
        draw_header(&layout, pen_in(pane->header, 0));
    for (int i = 0; i < pane->body.height; i++) {
        const struct line *line = &g_array_index(pane->lines, struct line, pane->top + i);
        struct pen pen = pen_in(pane->body, i);
        pen.selected = pane->top + i == pane->selected;
        draw_row(&layout, pen, line->row, line);
    }
    if (total)
        draw_row(&layout, pen_in(area_take_top(&area, 1), 0), total, NULL);
    area_write_wrapped(&area, pane->table->total_is_the_point ? INK_PLAIN : INK_DIM, footer,
                       footer_lines);
}
