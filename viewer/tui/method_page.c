/* One method: its bytecode table, its source, and what the selected site saw. */
#include "viewer/model/cause_facts.h"
#include "viewer/model/site_facts.h"
#include "viewer/tui/charts.h"
#include "viewer/tui/listing.h"
#include "viewer/tui/method_panels.h"
#include "viewer/tui/pane.h"
#include "viewer/views/rows.h"

enum { WIDE_SCREEN = 150, LABEL = 10, BAR = 16 };

struct method_page {
    struct page page;
    struct pane pane;
    struct listing *listing;
    struct neighbours neighbours;
    GHashTable *line_weights; /* see listing.h; NULL until the page is prepared */
    struct event_list events;
    struct method identity; /* with copies of its texts, to find it in the next model */
};

static bool is_same(const struct method *left, const struct method *right) {
    return left->line == right->line && strcmp(left->name, right->name) == 0 &&
           strcmp(left->unit, right->unit) == 0;
}

/* NULL if the trace was replaced by one that lacks it. */
static const struct method *prepare(struct method_page *self) {
    const struct method **method = &self->pane.options.view.only_method;
    const GPtrArray *methods = loader_model(self->page.desk->loader)->methods;
    for (guint i = 0; i < methods->len && !(*method && (*method)->id == self->identity.id); i++)
        if (is_same(methods->pdata[i], &self->identity))
            *method = methods->pdata[i];
    if (*method)
        pane_prepare(&self->pane);
    if (*method && !self->neighbours.itself)
        self->neighbours = neighbours_of(desk_calls(self->page.desk), *method);
    if (*method && !self->line_weights)
        self->line_weights = line_weights_of(self->page.desk, *method);
    return *method;
}

static void draw_seen(struct area *area, const GArray *seen) {
    for (guint i = 0; i < seen->len && area->height > 0; i++) {
        const struct seen *one = &g_array_index(seen, struct seen, i);
        struct pen pen = pen_in(area_take_top(area, 1), 0);
        struct words share;
        char buffer[24];
        pen_left(&pen, INK_DIM, i == 0 || one[-1].kind != one->kind ? seen_kind(one) : "", LABEL);
        pen_figure(&pen, INK_PLAIN, value_count(one->count), 13);
        pen_right(&pen, INK_PLAIN, value_words(value_share(one->count, one->kind_total), 0, &share),
                  8);
        pen_write(&pen, INK_PLAIN, " ");
        chart_bar(&pen, (double)one->count / (double)MAX(one->kind_total, 1), -1,
                  area->width >= 70 ? BAR : BAR / 2);
        pen_write(&pen, INK_PLAIN, " ");
        pen_left(&pen, INK_PLAIN, seen_name(one, buffer), pen_room(&pen));
    }
}

static void draw_sentence(struct area *area, const char *label, GString *sentence) {
    draw_labelled(area, label, sentence, MAX(area->height / 2, 1));
    g_string_truncate(sentence, 0);
}

static void describe_cause(GString *out, const struct model *model, const struct site *site) {
    const struct cause *cause = site_cause(model, site, NULL);
    if (!cause)
        return;
    g_string_append(out, cause->name);
    for (const struct cell *cell = site->cells; cell; cell = cell->next)
        if (cell->key.kind == TRACE_CELL_MISS && cell->key.cause == cause && *cell->key.name)
            g_string_append_printf(out, "; %s", cell->key.name);
    g_string_append_printf(
        out, ". %s", cause_is_curable(cause) ? cause->advice : "The program cannot cure this.");
}

/* One line for each thing seen if they all fit, and else one sentence for each kind. */
static void draw_site(struct area area, const struct model *model, const struct site *site) {
    g_autoptr(GArray) feedback = site_feedback(site, NULL);
    g_autoptr(GArray) exits = site_exits(site);
    g_autoptr(GString) text = g_string_new(NULL);
    if (site->bc_index != NO_BC_INDEX)
        g_string_printf(text, "bcIndex %" G_GUINT64_FORMAT " ", site->bc_index);
    g_string_append(text, site->bytecode);
    if (site->operand)
        g_string_append_printf(text, " %s", site->operand);
    if (site->line > 0)
        g_string_append_printf(text, "%sline %u", text->len > 0 ? ", " : "", site->line);
    if (feedback->len > 0)
        g_string_append_printf(text, ": %s", feedback_shape(feedback));
    struct pen heading = pen_in(area_take_top(&area, 1), 0);
    pen_heading(&heading, text->len > 0 ? text->str : "At no known line");
    int height = area.height;
    describe_cause(g_string_truncate(text, 0), model, site);
    draw_labelled(&area, "cause", text, area.height - (feedback->len + exits->len > 0));
    site_describe_inlining(g_string_truncate(text, 0), site);
    if ((int)(feedback->len + exits->len) + (text->len > 0) <= area.height || area.height > 8) {
        draw_sentence(&area, "inlining", text);
        draw_seen(&area, exits);
        draw_seen(&area, feedback);
    } else {
        draw_sentence(&area, "inlining", text);
        seen_describe(text, exits);
        draw_sentence(&area, "exits", text);
        seen_describe(text, feedback);
        draw_sentence(&area, "saw", text);
    }
    if (area.height == height)
        area_write_wrapped(&area, INK_DIM, "No types, exits or inlining were recorded here.", 1);
}

static void draw_heading(const struct method_page *self, const struct method *method,
                         struct pen pen) {
    const struct table *table = self->pane.table;
    const struct row *row = table->root->first_child;
    g_autoptr(GString) facts = g_string_new(NULL);
    if (row_value(table, row, "calls").magnitude > 0)
        g_string_append_printf(
            facts, "  %s calls",
            words_for_count(row_value(table, row, "calls").magnitude, true).text);
    g_string_append(facts, row_value(table, row, "stale").magnitude ? "  stale" : "");
    g_autofree char *unit =
        g_strdup_printf(method->line > 0 ? "%s:%u" : "%s", method->unit, method->line);
    const char *name = row->values[0].text;
    pen_left(&pen, INK_HEADING, name, MIN(text_columns(name), pen_room(&pen) * 2 / 3));
    pen_printf(&pen, INK_PLAIN, "%s  ", facts->str);
    pen_left(&pen, INK_DIM, unit, pen_room(&pen));
}

static const struct code_event *marked_event(const struct method_page *self) {
    const struct code *code = self->pane.options.view.only_method->code;
    return code && self->events.selected < (int)code->events->len
               ? &g_array_index(code->events, struct code_event, self->events.selected)
               : NULL;
}

static void draw(struct page *page, struct area area) {
    struct method_page *self = (struct method_page *)page;
    const struct method *method = prepare(self);
    if (!method) {
        area_write_wrapped(&area, INK_PLAIN, "This method is not in the trace now.", 2);
        return;
    }
    draw_heading(self, method, pen_in(area_take_top(&area, 1), 0));
    const struct model *model = loader_model(page->desk->loader);
    draw_neighbours(&area, page->desk, &self->neighbours);
    if (method->code)
        draw_history(&area, model, method, &self->events);
    const struct row *row = pane_selected(&self->pane);
    const struct code_event *event = self->events.has_focus ? marked_event(self) : NULL;
    const struct site *site = event && event->site && event->site->method == method ? event->site
                              : row                                                 ? row->subject
                                                                                    : NULL;
    bool has_source = self->listing->lines->len > 0;
    struct area table;
    if (area.width >= WIDE_SCREEN) {
        table = area_take_left(&area, area.width * 11 / 20);
        area_take_left(&area, 2);
    } else {
        int needed = (int)self->pane.lines->len + 2 + (int)self->pane.table->notes->len +
                     !!self->pane.filter;
        table =
            area_take_top(&area, MIN(MAX(needed, 3), area.height * (has_source ? 9 : 13) / 20 + 1));
    }
    pane_draw(&self->pane, table);
    if (has_source)
        listing_draw(
            self->listing,
            area_take_top(&area, area.height - MAX(area.height / 4, MIN(4, area.height / 3))),
            page->desk, self->line_weights,
            site && site->line > 0
                ? site
                : &(struct site){.method = (struct method *)method, .line = method->line});
    struct pen hint =
        pen_in(area_take_bottom(&area, !has_source && method->line > 0 && area.height > 3), 0);
    if (listing_problem(self->listing))
        pen_printf(&hint, INK_DIM, "The source file %s.", listing_problem(self->listing));
    if (site)
        draw_site(area, model, site);
}

static bool act(struct page *page, enum action action, const char *text) {
    struct method_page *self = (struct method_page *)page;
    const struct method *method = prepare(self);
    if (!method)
        return false;
    struct event_list *list = &self->events;
    const struct code_event *event = marked_event(self);
    if (event && action == ACTION_ENTER)
        page->desk->wanted = (struct subject_ref){SUBJECT_CODE_EVENT, event};
    else if (event && action == ACTION_FOCUS)
        list->has_focus = !list->has_focus;
    else if (!event || !list->has_focus ||
             !move_selection(&list->selected, action, (int)method->code->events->len,
                             list->lines.height))
        return pane_act(&self->pane, action, text);
    return true;
}

static void click(struct page *page, struct input input) {
    struct method_page *self = (struct method_page *)page;
    struct event_list *list = &self->events;
    if (!prepare(self))
        return;
    if (input.kind == INPUT_PRESS)
        list->has_focus = area_holds(list->lines, input.x, input.y);
    if (input.kind == INPUT_PRESS && list->has_focus)
        list->selected = list->top + input.y - list->lines.y;
    else
        pane_click(&self->pane, input);
}

static void forget(struct page *page) {
    struct method_page *self = (struct method_page *)page;
    pane_forget(&self->pane);
    neighbours_clear(&self->neighbours);
    g_clear_pointer(&self->line_weights, g_hash_table_unref);
    self->pane.options.view.only_method = NULL;
}

static void free_page(struct page *page) {
    struct method_page *self = (struct method_page *)page;
    forget(page);
    pane_clear(&self->pane);
    listing_free(self->listing);
    g_free((char *)self->identity.name);
    g_free((char *)self->identity.unit);
    g_free(self);
}

static bool is_worse(const struct model *model, const struct site *site, const struct site *than) {
    int order = COMPARE(site_weight(model, site), site_weight(model, than));
    return order ? order > 0
                 : saturating_add(site_slow(site), site_exit_count(site)) >
                       saturating_add(site_slow(than), site_exit_count(than));
}

struct page *method_page_new(struct desk *desk, const struct method *method,
                             const struct site *site) {
    static const struct page_kind kind = {CONTEXT_METHOD, false,  draw,     act,
                                          click,          forget, free_page};
    struct method_page *self = g_new(struct method_page, 1);
    *self = (struct method_page){
        .page = {&kind, desk, "method"},
        .listing = listing_open(method->source, desk->options->report.view.source_roots),
        .identity = {.name = g_strdup(method->name),
                     .unit = g_strdup(method->unit),
                     .id = method->id,
                     .line = method->line}};
    pane_init(&self->pane, desk, view_named("methods"));
    g_clear_pointer(&self->pane.filter, g_free);
    self->pane.options.depth = 0;
    self->pane.options.view.only_method = method;
    self->pane.first_depth = 2;
    self->pane.has_history = true;
    self->events.has_focus = !site && method->code && method->code->events->len > 0;
    pane_prepare(&self->pane);
    const struct row *chosen = NULL;
    FOR_EACH_SHOWN_ROW (row, self->pane.table)
        if (row->subject_kind == SUBJECT_SITE &&
            (site ? row->subject == site
                  : !chosen || is_worse(loader_model(desk->loader), row->subject, chosen->subject)))
            chosen = row;
    if (chosen)
        pane_select(&self->pane, chosen);
    return &self->page;
}
