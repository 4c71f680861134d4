/* The first page: what ran, how it went over time, and what to look at. */
#include "viewer/model/zoom.h"
#include "viewer/tui/charts.h"
#include "viewer/tui/page.h"

enum { LABEL = 9, FIGURE = 12, EVIDENCE_INDENT = 7, WIDE_SCREEN = 140, MOST_METHODS = 60 };
enum part { FINDINGS, METHODS, EXITS, PHASES, PAUSES, PARTS };

/* Something on the page that can be selected. */
struct item {
    struct area area;
    enum part part;
    const struct row *row;
};

struct overview_page {
    struct page page;
    struct table *tables[PARTS];
    const struct row *exits; /* the parent of the exit reasons, from sites or from counters */
    GArray *items;           /* as last drawn */
    int selected;
};

static void prepare(struct overview_page *self, const struct model *model) {
    if (self->tables[FINDINGS])
        return;
    const struct view_options options = {.first_rows = MOST_METHODS, .top_rows_only = true};
    bool has_exits = model->contents & HAS_EXITS;
    view_builder *builders[PARTS] = {view_findings, view_methods,
                                     has_exits ? view_exits : view_counters, view_phases_flat,
                                     view_gc_pauses};
    for (int part = 0; part < PARTS; part++)
        self->tables[part] = builders[part](model, &options);
    self->exits = has_exits ? self->tables[EXITS]->root : NULL;
    FOR_EACH_CHILD (row, self->tables[EXITS]->root)
        if (!has_exits && strcmp(row->values[0].text, "exit") == 0)
            self->exits = row;
}

static struct pen add_item(struct overview_page *self, struct area area, enum part part,
                           const struct row *row) {
    struct pen pen = pen_in(area, 0);
    if (area.height > 0) {
        pen.selected = (int)self->items->len == self->selected;
        g_array_append_vals(self->items, &(struct item){area, part, row}, 1);
    }
    return pen;
}

static void write_value(struct pen *pen, unsigned ink, struct value value, int width) {
    struct words buffer;
    pen_right(pen, ink, value_words(value, STYLE_GROUPED, &buffer), width);
}

/* Draws the label and the figure, and leaves the pen where the chart goes. */
static struct pen start_chart(struct area *area, const char *label, unsigned ink,
                              struct value figure) {
    struct pen pen = pen_in(area_take_top(area, 1), 0);
    struct words buffer;
    pen_left(&pen, INK_BOLD, label, LABEL);
    const char *words = value_words(figure, STYLE_GROUPED, &buffer);
    pen_right(&pen, ink, words, MAX(FIGURE, text_columns(words)));
    pen_write(&pen, INK_PLAIN, " ");
    return pen;
}

static void draw_strip(struct pen *pen, const struct model *whole, const struct track *track,
                       struct window extent) {
    int width = pen_room(pen);
    if (width == 0 || !track || track->lanes->len == 0)
        return;
    g_autofree struct slot *slots = g_new(struct slot, width);
    struct canvas canvas = {
        extent.from, (extent.to - extent.from) / (uint64_t)width + 1, width, 0, 1, slots};
    zoom_paint(whole, track, &canvas);
    chart_lane(pen, slots, canvas.step, width, NULL);
}

static const struct track *first_thread(const struct model *whole) {
    for (guint i = 0; i < whole->tracks->len; i++) {
        const struct track *track = whole->tracks->pdata[i];
        if (track->lanes->len > 0 && !track->loose)
            return track;
    }
    return NULL;
}

static void draw_charts(struct overview_page *self, struct area *area, const struct model *model) {
    const struct model *whole = loader_whole(self->page.desk->loader);
    struct window extent = model_extent(model);
    if (model->contents & HAS_HITS) {
        struct value rate =
            value_typerate(model->all_hits[TALLY_FAST].value, model->all_hits[TALLY_SLOW].value);
        struct pen pen = start_chart(area, "typerate", ink_for_typerate(rate.real), rate);
        chart_typerate(&pen, model, model->all_hits, extent, pen_room(&pen));
        pen = start_chart(area, "slow hits", INK_PLAIN,
                          value_count(model->all_hits[TALLY_SLOW].value));
        chart_tally(&pen, INK_ACCENT, model, &model->all_hits[TALLY_SLOW], extent, pen_room(&pen));
    }
    if (model->contents & HAS_EXITS) {
        struct pen pen = start_chart(area, "exits", INK_PLAIN, value_count(model->all_exits.value));
        chart_tally(&pen, INK_BAD, model, &model->all_exits, extent, pen_room(&pen));
    }
    if (first_thread(whole)) {
        struct pen pen =
            start_chart(area, "timeline", INK_PLAIN, value_time(extent.to - extent.from));
        draw_strip(&pen, whole, first_thread(whole), extent);
    }
}

static void draw_gc(struct overview_page *self, struct area area, const struct model *model) {
    const struct table *table = self->tables[PAUSES];
    const struct span *worst = table->root->subject;
    struct words share;
    if (!worst)
        return;
    uint64_t count = row_value(table, table->root, "count").magnitude;
    struct pen pen = add_item(self, area, PAUSES, table->root);
    pen_left(&pen, INK_BOLD, "GC", LABEL);
    pen_right(&pen, INK_PLAIN, value_words(row_value(table, table->root, "gc_share"), 0, &share),
              FIGURE);
    pen_printf(&pen, INK_PLAIN, " of the %s, in %s pause%s; the worst was %s, at %s",
               model->window.from > 0 || model->window.to < model->end ? "window" : "run",
               words_for_count(count, true).text, count == 1 ? "" : "s",
               words_for_time(worst->end - worst->start).text, words_for_time(worst->start).text);
    pen_repeat(&pen, INK_PLAIN, " ", pen_room(&pen));
}

static int count_children(const struct row *parent) {
    int count = 0;
    for (const struct row *row = parent ? parent->first_child : NULL; row && count < MOST_METHODS;
         row = row->next)
        count++;
    return count;
}

static void draw_findings(struct overview_page *self, struct area *area, int height) {
    const struct table *table = self->tables[FINDINGS];
    struct area own = *area;
    own.height = MIN(height, area->height);
    struct pen pen = pen_in(area_take_top(&own, 1), 0);
    g_autofree char *title = g_strdup_printf("Findings (%" G_GUINT64_FORMAT ")",
                                             row_value(table, table->root, "count").magnitude);
    pen_heading(&pen, title);
    if (!table->root->first_child)
        area_write_wrapped(&own, INK_GOOD, "No findings.", 1);
    for (const struct row *row = table->root->first_child; row && own.height >= 2;
         row = row->next) {
        const char *evidence = row_value(table, row, "evidence").text;
        bool wraps = own.height > 2 && text_columns(evidence) > own.width - EVIDENCE_INDENT;
        struct area lines = area_take_top(&own, 2 + wraps);
        pen = add_item(self, lines, FINDINGS, row);
        write_value(&pen, INK_PLAIN, row_value(table, row, "cost"), 6);
        pen_printf(&pen, INK_BAD | INK_BOLD, " %s ", row->values[0].text);
        pen_finish(&pen, INK_PLAIN, row_value(table, row, "where").text);
        area_take_left(&lines, EVIDENCE_INDENT);
        area_take_top(&lines, 1);
        pen = pen_in(lines, 0);
        if (wraps)
            area_write_wrapped(&lines, INK_PLAIN, evidence, 2);
        else
            pen_finish(&pen, INK_PLAIN, evidence);
    }
    area_take_top(area, own.y - area->y);
}

/* The first of these columns that the row has a count in. */
static const char *measure_of(const struct table *table, const struct row *row) {
    static const char *const names[] = {"self", "count", "exits", "calls"};
    for (size_t i = 0; row && i < G_N_ELEMENTS(names); i++)
        if (row_value(table, row, names[i]).magnitude > 0)
            return names[i];
    return NULL;
}

static void draw_ranking(struct overview_page *self, struct area area, enum part part,
                         const struct row *parent, const char *title) {
    const struct table *table = self->tables[part];
    const char *measure = measure_of(table, parent->first_child);
    double most = (double)row_value(table, parent->first_child, measure).magnitude;
    struct pen pen = pen_in(area_take_top(&area, 1), 0);
    g_autofree char *heading =
        g_strdup_printf(part == METHODS ? "%s, by %s" : "%s", title, measure);
    pen_heading(&pen, heading);
    for (const struct row *row = parent->first_child; row && area.height > 0; row = row->next) {
        struct value figure = row_value(table, row, measure);
        struct value rate = row_value(table, row, "typerate");
        if (figure.magnitude == 0)
            break;
        pen = add_item(self, area_take_top(&area, 1), part, row);
        int bar = area.width >= 60 ? area.width / 5 : 0;
        pen_left(&pen, INK_PLAIN, row->values[0].text, area.width - 22 - bar);
        write_value(&pen, INK_PLAIN, figure, 14);
        if (rate.type == VALUE_PERCENT)
            write_value(&pen, ink_for_typerate(rate.real), rate, 7);
        else if (part == EXITS)
            write_value(&pen, INK_PLAIN, row_value(table, row, "share"), 7);
        pen_repeat(&pen, INK_PLAIN, " ", pen_room(&pen) - bar);
        pen.selected = false;
        chart_bar(&pen, (double)figure.magnitude / most,
                  rate.type == VALUE_PERCENT ? 1 - rate.real / 100 : -1, bar);
    }
}

/* Phases are shown only where the other rankings leave room. */
static void draw_rankings(struct overview_page *self, struct area area) {
    const struct row *parents[] = {[METHODS] = self->tables[METHODS]->root,
                                   [EXITS] = self->exits,
                                   [PHASES] = self->tables[PHASES]->root};
    static const char *const titles[] = {[METHODS] = "Hottest methods",
                                         [EXITS] = "Top exit reasons",
                                         [PHASES] = "Phases, by self time"};
    int left = 0;
    for (enum part part = METHODS; part <= PHASES; part++) {
        if (parents[part] && (!measure_of(self->tables[part], parents[part]->first_child) ||
                              (part == PHASES && left > 0 && area.height < 6 * (left + 1))))
            parents[part] = NULL;
        left += parents[part] != NULL;
    }
    for (enum part part = METHODS; part <= PHASES; part++) {
        if (!parents[part])
            continue;
        int height = MIN((area.height + left - 1) / left, 1 + count_children(parents[part]));
        draw_ranking(self, area_take_top(&area, height), part, parents[part], titles[part]);
        left--;
    }
}

static void draw_introduction(struct area *area, const struct model *model) {
    const struct process *first = model->processes->pdata[0];
    struct pen pen = pen_in(area_take_top(area, 1), 0);
    if (model->processes->len > 1)
        pen_printf(&pen, INK_BOLD, "%u processes, first ", model->processes->len);
    pen_left(&pen, INK_BOLD, first->command, pen_room(&pen));
    if (model->meaning)
        area_write_wrapped(area, INK_DIM, model->meaning, area->height > 30 ? 3 : 2);
    g_autofree char *warning = model_warning(model);
    g_autofree char *valid = warning ? g_utf8_make_valid(warning, -1) : NULL;
    if (valid)
        area_write_wrapped(area, INK_FAIR | INK_BOLD, valid, 2);
}

static void draw(struct page *page, struct area area) {
    struct overview_page *self = (struct overview_page *)page;
    const struct model *model = loader_model(page->desk->loader);
    prepare(self, model);
    g_array_set_size(self->items, 0);
    draw_introduction(&area, model);
    area_take_top(&area, area.height > 30);
    draw_charts(self, &area, model);
    struct area gc = area_take_top(&area, self->tables[PAUSES]->root->subject != NULL);
    area_take_top(&area, area.height > 30);
    if (area.width >= WIDE_SCREEN) {
        struct area left = area_take_left(&area, area.width / 2 + 5);
        area_take_left(&area, 3);
        draw_findings(self, &left, left.height);
    } else {
        draw_findings(self, &area, area.height / 2 | 1);
    }
    draw_rankings(self, area);
    draw_gc(self, gc, model);
    self->selected = MAX(MIN(self->selected, (int)self->items->len - 1), 0);
}

static void go(struct overview_page *self, const struct item *item) {
    const struct row *row = item->row;
    if (item->part == EXITS && row->first_child && row->first_child->subject_kind == SUBJECT_SITE)
        row = row->first_child;
    if (row->subject)
        self->page.desk->wanted = (struct place){row->subject_kind, row->subject};
    else
        self->page.desk->wanted_tab = "counters";
}

static bool act(struct page *page, enum action action, const char *text) {
    (void)text;
    struct overview_page *self = (struct overview_page *)page;
    int count = (int)self->items->len;
    if (action != ACTION_ENTER || self->selected >= count)
        return count > 0 && move_selection(&self->selected, action, count, 5);
    go(self, &g_array_index(self->items, struct item, self->selected));
    return true;
}

static void click(struct page *page, struct input input) {
    struct overview_page *self = (struct overview_page *)page;
    if (input.kind == INPUT_WHEEL_UP || input.kind == INPUT_WHEEL_DOWN)
        act(page, input.kind == INPUT_WHEEL_UP ? ACTION_UP : ACTION_DOWN, NULL);
    for (int i = 0; input.kind == INPUT_PRESS && i < (int)self->items->len; i++) {
        if (!area_holds(g_array_index(self->items, struct item, i).area, input.x, input.y))
            continue;
        if (i == self->selected)
            act(page, ACTION_ENTER, NULL);
        self->selected = i;
    }
}

static void forget(struct page *page) {
    struct overview_page *self = (struct overview_page *)page;
    g_array_set_size(self->items, 0);
    for (int part = 0; part < PARTS; part++)
        g_clear_pointer(&self->tables[part], table_free);
}

static void free_page(struct page *page) {
    forget(page);
    g_array_unref(((struct overview_page *)page)->items);
    g_free(page);
}

struct page *overview_page_new(struct desk *desk) {
    static const struct page_kind kind = {CONTEXT_OVERVIEW, false,    draw, act, click,
                                          forget,           free_page};
    struct overview_page *self = g_new(struct overview_page, 1);
    *self = (struct overview_page){.page = {&kind, desk, "overview"},
                                   .items = g_array_new(FALSE, FALSE, sizeof(struct item))};
    return &self->page;
}
