/* The first page: what ran, what to change, the user's lines, and then what the JIT did. */
#include "viewer/base/text.h"
#include "viewer/model/samples.h"
#include "viewer/tui/charts.h"
#include "viewer/tui/overview_head.h"
#include "viewer/tui/page.h"

enum { EVIDENCE_INDENT = 7, WIDE_SCREEN = 140, MOST_METHODS = 60 };
enum part { FINDINGS, LINES, TIME, METHODS, EXITS, PHASES, PAUSES, PARTS };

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
    struct lens lens;
    GArray *items; /* as last drawn */
    int selected;
};

static void prepare(struct overview_page *self, const struct model *model) {
    if (self->tables[FINDINGS])
        return;
    struct report_options options = {.view = self->page.desk->options->report.view};
    options.view.top_rows_only = options.view.is_first_screen = true;
    options.view.lens = self->lens = first_screen_lens(model, self->page.desk->lens);
    bool has_exits = model->contents & HAS_EXITS;
    const char *const names[PARTS] = {
        "findings",    "lines",    "time", "methods", has_exits ? "exits" : "counters",
        "phases-flat", "gc-pauses"};
    for (int part = 0; part < PARTS; part++)
        self->tables[part] = report_build((struct request){names[part], view_named(names[part]),
                                                           part == METHODS ? MOST_METHODS : 0},
                                          model, NULL, &options);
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

static int lines_for(const char *text, int width, int most) {
    g_auto(GStrv) lines = text_wrap(text, (size_t)MAX(width, 1));
    return MIN((int)g_strv_length(lines), most);
}

/* On a short page, advice takes the place of the evidence. */
static void draw_finding(struct overview_page *self, struct area *area, const struct row *row,
                         bool is_tall) {
    const struct table *table = self->tables[FINDINGS];
    struct value advice = row_value(table, row, "advice");
    struct value memory = row_value(table, row, "memory");
    struct value gain = memory.type != VALUE_NULL ? memory : row_value(table, row, "gain");
    bool has_advice = advice.type != VALUE_NULL;
    g_autofree char *text =
        g_strjoin("", !has_advice || is_tall ? row_value(table, row, "evidence").text : "",
                  has_advice && is_tall ? " " : "", has_advice ? advice.text : "", NULL);
    int count = lines_for(text, area->width - EVIDENCE_INDENT,
                          MIN(area->height - 1, is_tall      ? 4
                                                : has_advice ? 1
                                                             : 2));
    struct area lines = area_take_top(area, 1 + count);
    struct pen pen = add_item(self, lines, FINDINGS, row);
    struct words cost;
    pen_right(&pen, INK_PLAIN, value_words(row_value(table, row, "cost"), 0, &cost),
              EVIDENCE_INDENT - 1);
    if (gain.type != VALUE_NULL)
        pen_printf(&pen, INK_BOLD,
                   " %s %s:", row_value(table, row, "at_most").magnitude ? "at most" : "about",
                   value_words(gain, 0, &cost));
    pen_printf(&pen, INK_BAD | INK_BOLD, " %s ", row->values[0].text);
    struct value own_line = row_value(table, row, "own_line");
    if (own_line.type != VALUE_NULL)
        pen_printf(&pen, INK_PLAIN, "under %s: ", own_line.text);
    else if (row_value(table, row, "library").magnitude)
        pen_write(&pen, INK_DIM, "(library) ");
    pen_finish(&pen, INK_PLAIN, row_value(table, row, "where").text);
    area_take_left(&lines, EVIDENCE_INDENT);
    area_take_top(&lines, 1);
    area_write_wrapped(&lines, INK_PLAIN, text, count);
}

static void draw_findings(struct overview_page *self, struct area *area, int height, bool is_tall) {
    const struct table *table = self->tables[FINDINGS];
    struct area own = *area;
    own.height = MIN(height, area->height);
    struct pen pen = pen_in(area_take_top(&own, 1), 0);
    g_autofree char *title = g_strdup_printf("Findings (%" G_GUINT64_FORMAT ")",
                                             row_value(table, table->root, "count").magnitude);
    pen_heading(&pen, title);
    if (table->lead)
        area_write_wrapped(&own, INK_FAIR, table->lead, is_tall ? 3 : 2);
    if (!table->root->first_child)
        area_write_wrapped(&own, INK_GOOD, "No findings.", 1);
    for (const struct row *row = table->root->first_child; row && own.height >= 2; row = row->next)
        draw_finding(self, &own, row, is_tall);
    area_take_top(area, own.y - area->y);
}

static void draw_lines(struct overview_page *self, struct area *whole, int height) {
    const struct table *table = self->tables[LINES];
    int count = count_children(table->root);
    struct area area = area_take_top(whole, count > 0 ? MIN(height, 1 + count) : 0);
    struct pen pen = pen_in(area_take_top(&area, 1), 0);
    g_autofree char *title =
        g_strdup_printf("Your lines, by %s%s", measures[self->lens.measure].noun,
                        self->lens.skips_idle ? ", without idle waits" : "");
    pen_heading(&pen, title);
    for (const struct row *row = table->root->first_child; row && area.height > 0;
         row = row->next) {
        struct value direct = row_value(table, row, "direct");
        struct value text = row_value(table, row, "text");
        struct value call = row_value(table, row, "call");
        pen = add_item(self, area_take_top(&area, 1), LINES, row);
        pen_figure(&pen, INK_PLAIN, row_value(table, row, "direct_share"), EVIDENCE_INDENT);
        if (direct.type != VALUE_NULL)
            pen_figure(&pen, INK_PLAIN, direct, 8);
        pen_printf(&pen, INK_BOLD, "  %s", row->values[0].text);
        if (row_value(table, row, "line").type != VALUE_NULL)
            pen_printf(&pen, INK_BOLD, ":%" G_GUINT64_FORMAT,
                       row_value(table, row, "line").magnitude);
        int room_for_call =
            call.type != VALUE_NULL ? MIN(text_columns(call.text) + 2, area.width / 4) : 0;
        pen_write(&pen, INK_PLAIN, "  ");
        pen.right -= room_for_call;
        pen_finish(&pen, INK_PLAIN,
                   text.type != VALUE_NULL ? text.text : row_value(table, row, "method").text);
        pen.right += room_for_call;
        if (room_for_call > 2) {
            pen_write(&pen, INK_DIM, "  ");
            pen_left(&pen, INK_DIM, call.text, pen_room(&pen));
        }
    }
}

/* The lists of a name, a figure, a percentage and a bar. */
static const struct ranking {
    const char *title;      /* %s is the column */
    const char *columns[4]; /* the figure is the first of these that the top row has */
    const char *percentage;
} rankings[PARTS] = {
    [TIME] = {"Where the time goes, by %s", {"self", "samples"}, "self_share"},
    [METHODS] = {"Hottest methods, by %s", {"count", "exits", "calls"}, "typerate"},
    [EXITS] = {"Top exit reasons", {"count"}, "share"},
    [PHASES] = {"Phases, by %s time", {"self"}, ""},
};

static const struct row *first_of(const struct overview_page *self, enum part part) {
    const struct row *parent = part == EXITS ? self->exits : self->tables[part]->root;
    return parent ? parent->first_child : NULL;
}

/* NULL if there is nothing to rank. */
static const char *ranked_column(const struct overview_page *self, enum part part) {
    const struct row *row = first_of(self, part);
    for (const char *const *name = rankings[part].columns; row && *name; name++)
        if (row_value(self->tables[part], row, *name).magnitude > 0)
            return *name;
    return NULL;
}

static void draw_ranking(struct overview_page *self, struct area *whole, int height,
                         enum part part) {
    const struct table *table = self->tables[part];
    const char *column = ranked_column(self, part);
    const struct row *first = first_of(self, part);
    struct area area = area_take_top(whole, MIN(height, 1 + count_children(first->parent)));
    double most = (double)row_value(table, first, column).magnitude;
    struct pen pen = pen_in(area_take_top(&area, 1), 0);
    g_autoptr(GString) heading = g_string_new(rankings[part].title);
    g_string_replace(heading, "%s", column, 1);
    if (part == TIME && measures[self->lens.measure].unit == TRACE_UNIT_BYTES)
        g_string_replace(heading, "time", "memory", 1);
    pen_heading(&pen, heading->str);
    for (const struct row *row = first; row && area.height > 0; row = row->next) {
        struct value figure = row_value(table, row, column);
        struct value rate = row_value(table, row, "typerate");
        struct value percentage = row_value(table, row, rankings[part].percentage);
        if (figure.magnitude == 0)
            break;
        pen = add_item(self, area_take_top(&area, 1), part, row);
        int bar = area.width >= 60 ? area.width / 5 : 0;
        pen_left(&pen, INK_PLAIN, row->values[0].text, area.width - 22 - bar);
        pen_figure(&pen, INK_PLAIN, figure, 14);
        if (percentage.type == VALUE_PERCENT)
            pen_figure(&pen, rate.type == VALUE_PERCENT ? ink_for_typerate(rate.real) : INK_PLAIN,
                       percentage, 7);
        pen_repeat(&pen, INK_PLAIN, " ", pen_room(&pen) - bar);
        pen.selected = false;
        chart_bar(&pen, (double)figure.magnitude / most,
                  rate.type == VALUE_PERCENT ? 1 - rate.real / 100 : -1, bar);
    }
}

/* Phases are shown only where the other rankings leave room. */
static void draw_rankings(struct overview_page *self, struct area area) {
    bool is_shown[PARTS] = {0};
    int left = 0;
    for (enum part part = METHODS; part <= PHASES; part++) {
        is_shown[part] = ranked_column(self, part) && area.height > 1 &&
                         !(part == PHASES && left > 0 && area.height < 6 * (left + 1));
        left += is_shown[part];
    }
    for (enum part part = METHODS; part <= PHASES; part++) {
        if (is_shown[part])
            draw_ranking(self, &area, (area.height + left - 1) / left, part);
        left -= is_shown[part];
    }
}

static void draw(struct page *page, struct area area) {
    struct overview_page *self = (struct overview_page *)page;
    const struct model *model = loader_model(page->desk->loader);
    prepare(self, model);
    g_array_set_size(self->items, 0);
    bool is_tall = area.height > TALL;
    bool is_wide = area.width >= WIDE_SCREEN;
    bool has_time = ranked_column(self, TIME);
    overview_draw_introduction(&area, model);
    area_take_top(&area, is_tall);
    if (is_wide) {
        struct area left = area_take_left(&area, area.width / 2);
        area_take_left(&area, 3);
        draw_findings(self, &left, left.height, is_tall);
    } else {
        draw_findings(self, &area, (area.height - (has_time ? 0 : 4)) / 2 | 1, is_tall);
    }
    draw_lines(self, &area, MAX(area.height * 2 / 5, 3));
    if (has_time)
        draw_ranking(self, &area, MAX(area.height / (is_tall ? 3 : 2), 2), TIME);
    overview_draw_charts(&area, model, loader_whole(page->desk->loader), is_tall);
    struct area gc = area_take_top(&area, self->tables[PAUSES]->root->subject != NULL);
    draw_rankings(self, area);
    draw_gc(self, gc, model);
    self->selected = MAX(MIN(self->selected, (int)self->items->len - 1), 0);
}

static void go(struct overview_page *self, const struct item *item) {
    const struct row *row = item->row;
    if (item->part == EXITS && row->first_child && row->first_child->subject_kind == SUBJECT_SITE)
        row = row->first_child;
    if (row->subject)
        self->page.desk->wanted = (struct subject_ref){row->subject_kind, row->subject};
    else
        self->page.desk->wanted_tab = item->part == TIME       ? "flame"
                                      : item->part == FINDINGS ? "findings"
                                                               : "counters";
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
