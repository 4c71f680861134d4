/* The timeline's answers to keys and the mouse. */
#include "viewer/base/text.h"
#include "viewer/model/code.h"
#include "viewer/model/zoom.h"
#include "viewer/tui/timeline.h"

enum { MOST_PLOTS = 6, COLUMNS_BEFORE_FIRST_FRAME = 60 };

const struct model *timeline_model(const struct timeline *self) {
    return loader_whole(self->page.desk->loader);
}

static uint64_t columns_of(const struct timeline *self) {
    return self->chart.width > 0 ? (uint64_t)self->chart.width : COLUMNS_BEFORE_FIRST_FRAME;
}

static uint64_t run_length(const struct timeline *self) {
    return timeline_model(self)->end + 1;
}

static uint64_t length_of(const struct timeline *self) {
    return self->length > 0 ? self->length : run_length(self);
}

uint64_t timeline_step(const struct timeline *self) {
    return (length_of(self) + columns_of(self) - 1) / columns_of(self);
}

static void add_lanes(struct timeline *self, const struct track *track) {
    for (uint32_t depth = 0; track && depth < track->lanes->len; depth++)
        g_array_append_vals(self->lanes, &(struct lane_ref){track, depth}, 1);
}

/* Each process has its threads first, and then its collector's lanes. */
void timeline_prepare(struct timeline *self) {
    if (self->lanes)
        return;
    const struct model *model = timeline_model(self);
    self->lanes = g_array_new(FALSE, FALSE, sizeof(struct lane_ref));
    for (guint i = 0; i < model->tracks->len; i++) {
        const struct track *track = model->tracks->pdata[i];
        bool ends_process =
            i + 1 == model->tracks->len ||
            ((const struct track *)model->tracks->pdata[i + 1])->process != track->process;
        if (!track->loose)
            add_lanes(self, track);
        for (int which = 0; ends_process && which < LOOSE_TRACKS; which++)
            add_lanes(self, track->process->loose_tracks[which]);
    }
    self->selected = MAX(MIN(self->selected, (int)self->lanes->len - 1), 0);
    if (self->cursor > model->end || self->from > model->end)
        self->cursor = self->from = self->length = 0;
}

struct span timeline_span(const struct timeline *self) {
    if (self->lanes->len == 0)
        return (struct span){0};
    const struct lane_ref *lane = &g_array_index(self->lanes, struct lane_ref, self->selected);
    uint64_t step = timeline_step(self);
    uint64_t left = self->cursor - (self->cursor - self->from) % step;
    return zoom_span_at(lane->track, lane->depth, self->cursor, (struct window){left, left + step});
}

const struct mark *timeline_mark(const struct timeline *self) {
    const GArray *marks = timeline_model(self)->marks;
    for (guint i = 0; i < marks->len; i++)
        if (g_array_index(marks, struct mark, i).time == self->cursor)
            return &g_array_index(marks, struct mark, i);
    return NULL;
}

/* Shows `length` of the run, with the cursor `before` from the left edge as far as that can be. */
static void frame(struct timeline *self, uint64_t length, uint64_t before) {
    length = MAX(length, columns_of(self));
    self->length = length < run_length(self) ? length : 0;
    self->from = MIN(self->cursor - MIN(self->cursor, MIN(before, length - 1)),
                     run_length(self) - length_of(self));
}

static void move_cursor(struct timeline *self, uint64_t time) {
    self->cursor = MIN(time, timeline_model(self)->end);
    if (self->cursor < self->from || self->cursor >= self->from + length_of(self))
        frame(self, length_of(self), length_of(self) / 2);
}

static void zoom(struct timeline *self, bool in) {
    uint64_t before = self->cursor - self->from;
    frame(self, in ? length_of(self) / 2 : saturating_add(length_of(self), length_of(self)),
          in ? before / 2 : before * 2);
}

static void pan(struct timeline *self, bool right) {
    uint64_t before = self->cursor - self->from;
    uint64_t distance = length_of(self) / 2;
    self->cursor = right ? MIN(self->cursor + distance, timeline_model(self)->end)
                         : self->cursor - MIN(self->cursor, distance);
    frame(self, length_of(self), before);
}

static void zoom_to(struct timeline *self, const struct span *span) {
    uint64_t margin = (span->end - span->start) / 4;
    self->cursor = span->start;
    frame(self, span->end - span->start + 2 * margin, MAX(margin, columns_of(self) / 6));
}

static void remember_phase(struct timeline *self, const struct phase *phase) {
    char *name = g_strdup(phase->name);
    g_free(self->phase_name);
    self->phase_name = name;
}

/* The span may be from a window's model, so its track is found by its process and name. */
static void select_span(struct timeline *self, const struct span *span) {
    for (guint i = 0; i < self->lanes->len; i++) {
        const struct lane_ref *lane = &g_array_index(self->lanes, struct lane_ref, i);
        if (lane->track->process->index == span->track->process->index &&
            lane->track->id == span->track->id &&
            strcmp(lane->track->name, span->track->name) == 0 && lane->depth == span->depth)
            self->selected = (int)i;
        if (lane->track == span->track && lane->depth == span->depth)
            break;
    }
    remember_phase(self, span->phase);
    move_cursor(self, span->start);
}

/* By its whole name, or else by a pattern. */
static const struct phase *find_phase(const struct timeline *self, const char *name) {
    const GPtrArray *phases = timeline_model(self)->phases;
    const struct phase *found = NULL;
    for (guint i = 0; name && i < phases->len; i++) {
        const struct phase *phase = phases->pdata[i];
        if (phase->longest.phase && strcmp(phase->name, name) == 0)
            return phase;
        if (!found && phase->longest.phase && text_matches(name, phase->name))
            found = phase;
    }
    return found;
}

/* A loose span's depth in its lanes is settled after it was ranked, so it is looked up again. */
static void show_longest(struct timeline *self, const struct phase *phase) {
    struct span longest = phase->longest;
    if (longest.track->loose && longest.start > 0)
        longest.depth = zoom_neighbour(timeline_model(self), phase, longest.start - 1, true).depth;
    select_span(self, &longest);
    zoom_to(self, &longest);
}

static void step_to_span(struct timeline *self, enum action action, const char *text) {
    struct span here = text ? (struct span){0} : timeline_span(self);
    const struct phase *phase =
        here.phase ? here.phase : find_phase(self, text ? text : self->phase_name);
    if (!phase) {
        desk_say(self->page.desk,
                 text ? "No phase matches '%s'" : "Move to a span, or find a phase with /", text);
        return;
    }
    struct span next = {0};
    if (action != ACTION_HOTTEST)
        next = zoom_neighbour(timeline_model(self), phase, here.phase ? here.start : self->cursor,
                              action != ACTION_PREVIOUS);
    if (next.phase)
        select_span(self, &next);
    else if ((action == ACTION_HOTTEST || text) && phase->longest.phase)
        show_longest(self, phase);
    else
        desk_say(self->page.desk, "No %s span of %s",
                 action == ACTION_PREVIOUS ? "earlier" : "later", phase->name);
}

/* The nearest mark after the cursor, or before it; `or_here` counts one at the cursor as before. */
static const struct mark *nearest_mark(const struct timeline *self, bool after, bool or_here) {
    const GArray *marks = timeline_model(self)->marks;
    const struct mark *best = NULL;
    for (guint i = 0; i < marks->len; i++) {
        const struct mark *mark = &g_array_index(marks, struct mark, i);
        if ((after ? mark->time > self->cursor : mark->time < self->cursor + or_here) &&
            (!best || (after ? mark->time < best->time : mark->time > best->time)))
            best = mark;
    }
    return best;
}

/* A window's edge, as --from would spell it. On a mark with a unique name it is that name rather
 * than the time, so that a baseline is cut at its own mark of that name. */
static char *edge_at(const struct timeline *self, uint64_t time) {
    const GArray *marks = timeline_model(self)->marks;
    const struct mark *here = NULL;
    guint namesakes = 0;
    for (guint i = 0; i < marks->len; i++)
        if (g_array_index(marks, struct mark, i).time == time)
            here = &g_array_index(marks, struct mark, i);
    for (guint i = 0; here && i < marks->len; i++)
        namesakes += g_array_index(marks, struct mark, i).name == here->name;
    return namesakes == 1 ? g_strdup(here->name) : g_strdup_printf("%" G_GUINT64_FORMAT "ns", time);
}

static void set_window(struct timeline *self, uint64_t from, uint64_t to) {
    g_autofree char *start = from > 0 ? edge_at(self, from) : NULL;
    g_autofree char *end = to < timeline_model(self)->end ? edge_at(self, to) : NULL;
    desk_set_window(self->page.desk, start, end);
}

static void choose_window(struct timeline *self, enum action action) {
    struct window now = loader_window(self->page.desk->loader);
    const struct mark *before = nearest_mark(self, false, true);
    const struct mark *after = nearest_mark(self, true, false);
    if (action == ACTION_WINDOW_FROM)
        set_window(self, self->cursor, now.to > self->cursor ? now.to : UINT64_MAX);
    else if (action == ACTION_WINDOW_TO)
        set_window(self, now.from < self->cursor ? now.from : 0, self->cursor);
    else if (action == ACTION_WINDOW_VISIBLE)
        set_window(self, self->from, self->from + length_of(self));
    else if (before || after)
        set_window(self, before ? before->time : 0, after ? after->time : UINT64_MAX);
    else
        desk_say(self->page.desk, "This trace has no marks");
}

static void toggle_plot(struct timeline *self, const struct cell *cell, bool may_remove) {
    for (guint i = 0; i < self->plots->len; i++) {
        const struct plot *plot = &g_array_index(self->plots, struct plot, i);
        if (plot->kind == cell->key.kind && strcmp(plot->name, cell->key.name) == 0) {
            g_array_remove_range(self->plots, i, may_remove);
            return;
        }
    }
    g_array_remove_range(self->plots, 0, self->plots->len == MOST_PLOTS);
    g_array_append_vals(self->plots, &(struct plot){g_strdup(cell->key.name), cell->key.kind, NULL},
                        1);
}

static void plot_by_name(struct timeline *self, const char *name) {
    const struct cell *found = NULL;
    for (int kind = TRACE_CELL_COUNTER; kind <= TRACE_CELL_GAUGE; kind++) {
        const GPtrArray *cells = timeline_model(self)->cells[kind];
        for (guint i = 0; kind != TRACE_CELL_COUNTER_SITES && i < cells->len; i++) {
            const struct cell *cell = cells->pdata[i];
            bool is_better = !found || (strcmp(found->key.name, name) != 0 &&
                                        cell->tally.value > found->tally.value);
            if (strcmp(cell->key.name, name) == 0 ||
                (is_better && text_matches(name, cell->key.name)))
                found = cell;
        }
    }
    if (!*name)
        g_array_set_size(self->plots, 0);
    else if (found)
        toggle_plot(self, found, true);
    else
        desk_say(self->page.desk, "No counter or gauge matches '%s'", name);
}

static void step_to_mark(struct timeline *self, bool forwards) {
    const struct mark *mark = nearest_mark(self, forwards, false);
    if (mark)
        move_cursor(self, mark->time);
    else
        desk_say(self->page.desk, "No %s mark", forwards ? "later" : "earlier");
}

static bool act(struct page *page, enum action action, const char *text) {
    struct timeline *self = (struct timeline *)page;
    timeline_prepare(self);
    struct span span = action == ACTION_ENTER ? timeline_span(self) : (struct span){0};
    uint64_t step = timeline_step(self);
    if (action == ACTION_FIRST || action == ACTION_LAST)
        move_cursor(self, action == ACTION_FIRST ? 0 : UINT64_MAX);
    else if (action == ACTION_LEFT || action == ACTION_RIGHT)
        move_cursor(self, action == ACTION_RIGHT ? self->cursor + step
                                                 : self->cursor - MIN(self->cursor, step));
    else if (action == ACTION_PAN_LEFT || action == ACTION_PAN_RIGHT)
        pan(self, action == ACTION_PAN_RIGHT);
    else if (action == ACTION_ZOOM_IN || action == ACTION_ZOOM_OUT)
        zoom(self, action == ACTION_ZOOM_IN);
    else if (action == ACTION_ZOOM_ALL)
        frame(self, UINT64_MAX, 0);
    else if (action == ACTION_NARROW)
        desk_narrow_to(page->desk, (struct subject_ref){timeline_span(self).phase ? SUBJECT_PHASE
                                                                                  : SUBJECT_NONE,
                                                        timeline_span(self).phase});
    else if (span.phase)
        zoom_to(self, &span);
    else if (action >= ACTION_SEARCH && action <= ACTION_HOTTEST)
        step_to_span(self, action, text);
    else if (action == ACTION_NEXT_MARK || action == ACTION_PREVIOUS_MARK)
        step_to_mark(self, action == ACTION_NEXT_MARK);
    else if (action >= ACTION_WINDOW_FROM && action <= ACTION_WINDOW_MARKS)
        choose_window(self, action);
    else if (action == ACTION_PLOT)
        plot_by_name(self, text);
    else
        return move_selection(&self->selected, action, (int)self->lanes->len,
                              self->lanes_area.height);
    return true;
}

static uint64_t time_at(const struct timeline *self, int x) {
    return self->from +
           (uint64_t)CLAMP(x - self->chart.x, 0, self->chart.width) * timeline_step(self);
}

/* A click moves the cursor, the wheel zooms there, and a drag selects a window. */
static void click(struct page *page, struct input input) {
    struct timeline *self = (struct timeline *)page;
    timeline_prepare(self);
    int pressed_x = self->pressed_x;
    self->pressed_x = -1;
    if (input.kind == INPUT_RELEASE) {
        if (pressed_x >= 0 && abs(input.x - pressed_x) > 1)
            set_window(self, time_at(self, MIN(input.x, pressed_x)),
                       time_at(self, MAX(input.x, pressed_x) + 1));
        return;
    }
    if (input.kind == INPUT_PRESS && area_holds(self->lanes_area, input.x, input.y))
        self->selected =
            MIN(self->top + input.y - self->lanes_area.y, MAX((int)self->lanes->len - 1, 0));
    if (!area_holds(self->chart, input.x, input.y))
        return;
    move_cursor(self, time_at(self, input.x));
    if (input.kind == INPUT_PRESS)
        self->pressed_x = input.x;
    else
        zoom(self, input.kind == INPUT_WHEEL_UP);
}

void timeline_page_show(struct page *page, struct subject_ref wanted) {
    struct timeline *self = (struct timeline *)page;
    timeline_prepare(self);
    if (wanted.kind == SUBJECT_CELL) {
        toggle_plot(self, wanted.subject, false);
    } else if (wanted.kind == SUBJECT_MARK) {
        move_cursor(self, ((const struct mark *)wanted.subject)->time);
    } else if (wanted.kind == SUBJECT_CODE_EVENT) {
        const struct code_event *event = wanted.subject;
        move_cursor(self, event->time);
        desk_say(page->desk, "At %s, %s was %s%s%s", words_for_time(event->time).text,
                 model_label(timeline_model(self), event->method->name),
                 code_change_name(event->change), *event->reason ? ": " : "", event->reason);
    } else if (wanted.kind == SUBJECT_SPAN) {
        select_span(self, wanted.subject);
        zoom_to(self, wanted.subject);
    } else if (((const struct phase *)wanted.subject)->longest.phase) {
        const struct span *longest = &((const struct phase *)wanted.subject)->longest;
        select_span(self, longest);
        zoom_to(self, longest);
    } else {
        desk_say(page->desk, "This phase has no span that starts and ends here");
    }
}

static void forget(struct page *page) {
    struct timeline *self = (struct timeline *)page;
    g_clear_pointer(&self->lanes, g_array_unref);
    for (guint i = 0; i < self->plots->len; i++)
        g_array_index(self->plots, struct plot, i).cell = NULL;
}

static void clear_plot(gpointer plot) {
    g_free(((struct plot *)plot)->name);
}

static void free_page(struct page *page) {
    struct timeline *self = (struct timeline *)page;
    forget(page);
    g_array_unref(self->plots);
    g_free(self->phase_name);
    g_free(self);
}

static bool can_be_plotted(const struct model *whole) {
    return whole->is_recent->len > 1 || whole->marks->len > 0;
}

struct page *timeline_page_new(struct desk *desk) {
    static const struct page_kind kind = {CONTEXT_TIMELINE, true,      timeline_draw, act, click,
                                          forget,           free_page, can_be_plotted};
    struct timeline *self = g_new(struct timeline, 1);
    *self = (struct timeline){.page = {&kind, desk, "timeline"},
                              .plots = g_array_new(FALSE, FALSE, sizeof(struct plot)),
                              .pressed_x = -1};
    g_array_set_clear_func(self->plots, clear_plot);
    return &self->page;
}
