/* A tab that shows one view. */
#include "viewer/tui/pane.h"

enum { MOST_UNFOLDABLE_SITES = 200 * 1000, DETAIL_LINES = 3, LEAST_HEIGHT_FOR_DETAILS = 12 };

struct table_page {
    struct page page;
    struct pane pane;
};

static struct pane *prepared(struct page *page) {
    struct pane *pane = &((struct table_page *)page)->pane;
    /* If the trace has very many sites, the table lists only methods, and each method's page lists
     * its sites. */
    pane->options.view.top_rows_only =
        loader_model(page->desk->loader)->sites->len > MOST_UNFOLDABLE_SITES && !pane->filter;
    pane_prepare(pane);
    return pane;
}

/* The selected row's names and long texts in full, which the columns may have cut. */
static void draw_details(const struct pane *pane, struct area area) {
    const struct row *row = pane_selected(pane);
    struct pen rule = pen_in(area_take_top(&area, 1), 0);
    if (!row)
        return;
    g_autofree char *position = g_strdup_printf(" %d of %u", pane->selected + 1, pane->lines->len);
    pen_repeat(&rule, INK_DIM, glyph(GLYPH_RULE), pen_room(&rule) - text_columns(position));
    pen_write(&rule, INK_DIM, position);
    g_autoptr(GString) text = g_string_new(NULL);
    const struct level *level = table_level(pane->table, row->depth);
    g_autoptr(GPtrArray) paragraphs = g_ptr_array_new();
    for (unsigned i = 0; i < level->size; i++) {
        unsigned flags = level->columns[i].flags;
        if (row->values[i].type != VALUE_TEXT || !*row->values[i].text ||
            flags & (COLUMN_ATTRIBUTE | COLUMN_DETAIL))
            continue;
        if (flags & COLUMN_WIDE && pane->request.view->traits & VIEW_HAS_LONG_ROWS)
            g_ptr_array_add(paragraphs, (gpointer)row->values[i].text);
        else
            g_string_append_printf(text, "%s  ", row->values[i].text);
    }
    row_describe(text, pane->table, row, COLUMN_ATTRIBUTE, STYLE_GROUPED);
    area_write_wrapped(&area, paragraphs->len > 0 ? INK_BOLD : INK_PLAIN, text->str,
                       MAX(area.height - (int)paragraphs->len, 1));
    for (guint i = 0; i < paragraphs->len; i++)
        area_write_wrapped(&area, INK_PLAIN, paragraphs->pdata[i],
                           MAX(area.height - (int)(paragraphs->len - 1 - i), 1));
}

static void draw(struct page *page, struct area area) {
    struct pane *pane = prepared(page);
    bool has_long_rows = pane->request.view->traits & VIEW_HAS_LONG_ROWS;
    struct area details =
        area_take_bottom(&area, area.height < LEAST_HEIGHT_FOR_DETAILS
                                    ? 0
                                    : DETAIL_LINES + (has_long_rows ? area.height / 5 : 0));
    pane_draw(pane, area);
    draw_details(pane, details);
}

static bool go(struct page *page, const struct row *row) {
    if (row && row->subject)
        page->desk->wanted = (struct subject_ref){row->subject_kind, row->subject};
    else if (row)
        desk_say(page->desk, "This row leads nowhere further");
    return true;
}

static bool act(struct page *page, enum action action, const char *text) {
    struct pane *pane = prepared(page);
    const struct row *row = pane_selected(pane);
    bool opens_method = pane->request.view->traits & VIEW_OPENS_ROWS && row && row->subject;
    if (row && (action == ACTION_NARROW || (row->subject_kind == SUBJECT_THREAD &&
                                            (action == ACTION_ENTER || action == ACTION_GO)))) {
        desk_narrow_to(page->desk, (struct subject_ref){row->subject_kind, row->subject});
        return true;
    }
    if (action == ACTION_GO || (action == ACTION_ENTER && opens_method))
        return go(page, row);
    return pane_act(pane, action, text) || (action == ACTION_ENTER && go(page, row));
}

static void click(struct page *page, struct input input) {
    if (pane_click(prepared(page), input))
        act(page, ACTION_ENTER, NULL);
}

static void forget(struct page *page) {
    pane_forget(&((struct table_page *)page)->pane);
}

static void free_page(struct page *page) {
    pane_clear(&((struct table_page *)page)->pane);
    g_free(page);
}

struct page *table_page_new(struct desk *desk, const struct view *view) {
    static const struct page_kind kind = {CONTEXT_TABLE, false,  draw,     act,
                                          click,         forget, free_page};
    struct table_page *self = g_new(struct table_page, 1);
    self->page = (struct page){&kind, desk, view->name, view};
    pane_init(&self->pane, desk, view);
    self->pane.has_history = view->traits & VIEW_PLOTS_ROWS;
    self->pane.unfolded_depth = view->unfolded_depth;
    return &self->page;
}
