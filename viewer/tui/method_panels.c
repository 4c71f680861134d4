#include "viewer/tui/method_panels.h"

#include "viewer/tui/charts.h"
#include "viewer/views/plots.h"

enum { LABEL = 10, MOST_NEIGHBOURS = 12, TIER_WIDTH = 12 };

static const struct method *itself(const struct call_node *node, const void *method) {
    return node->method == method ? method : NULL;
}

static const struct method *as_caller(const struct call_node *node, const void *method) {
    return node->method == method ? node->parent->method : NULL;
}

static const struct method *as_callee(const struct call_node *node, const void *method) {
    return node->parent->method == method ? node->method : NULL;
}

struct neighbours neighbours_of(const struct call_tree *tree, const struct method *method) {
    return (struct neighbours){call_tree_add_up(tree, itself, method),
                               call_tree_add_up(tree, as_caller, method),
                               call_tree_add_up(tree, as_callee, method), tree->root.total};
}

void neighbours_clear(struct neighbours *neighbours) {
    g_clear_pointer(&neighbours->itself, g_array_unref);
    g_clear_pointer(&neighbours->callers, g_array_unref);
    g_clear_pointer(&neighbours->callees, g_array_unref);
}

static void append_weight(GString *out, const struct desk *desk, uint64_t weight, uint64_t whole) {
    struct words buffer;
    g_string_append(out, value_words(desk_weight(desk, weight, whole), 0, &buffer));
}

void draw_labelled(struct area *area, const char *label, const GString *text, int most_lines) {
    if (text->len == 0)
        return;
    struct area rest = *area;
    struct pen pen = pen_in(area_take_left(&rest, LABEL), 0);
    pen_write(&pen, INK_DIM, label);
    area_write_wrapped(&rest, INK_PLAIN, text->str, most_lines);
    area_take_top(area, rest.y - area->y);
}

static void draw_methods(struct area *area, const char *label, const struct desk *desk,
                         const GArray *weights, uint64_t whole) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(weights->len, MOST_NEIGHBOURS); i++) {
        const struct method_weight *weight = &g_array_index(weights, struct method_weight, i);
        g_string_append_printf(text, "%s%s ", i > 0 ? ", " : "",
                               model_label(loader_model(desk->loader), weight->method->name));
        append_weight(text, desk, weight->total, whole);
    }
    if (weights->len > MOST_NEIGHBOURS)
        g_string_append_printf(text, " and %u more", weights->len - MOST_NEIGHBOURS);
    draw_labelled(area, label, text, area->height > 30 ? 2 : 1);
}

void draw_neighbours(struct area *area, const struct desk *desk,
                     const struct neighbours *neighbours) {
    if (neighbours->itself->len == 0)
        return;
    const struct method_weight *own = &g_array_index(neighbours->itself, struct method_weight, 0);
    uint64_t whole = neighbours->whole;
    struct words share;
    g_autoptr(GString) text = g_string_new("self ");
    append_weight(text, desk, own->self, whole);
    append_weight(g_string_append(text, ", total "), desk, own->total, whole);
    if (desk_weight(desk, 0, 1).type != VALUE_PERCENT)
        g_string_append_printf(text, " (%s of all samples)",
                               value_words(value_share(own->total, whole), 0, &share));
    draw_labelled(area,
                  desk->lens.measure == MEASURE_CPU ? "time" : measures[desk->lens.measure].name,
                  text, 1);
    draw_methods(area, "callers", desk, neighbours->callers, whole);
    draw_methods(area, "callees", desk, neighbours->callees, whole);
}

/* From 0 for no compiled code to 1 for the top tier. */
static double height_of(const struct model *model, const struct tier *tier) {
    double below = 0;
    double all = 0;
    for (guint i = 0; tier && i < model->tiers->len; i++) {
        const struct tier *other = model->tiers->pdata[i];
        all += other->kind == TRACE_TIER_COMPILED;
        below += other->kind == TRACE_TIER_COMPILED && other->index <= tier->index;
    }
    return all > 0 ? below / all : 0;
}

static unsigned ink_of(const struct code_event *event) {
    return event->change == TRACE_COMPILED ? INK_GOOD : INK_BAD | INK_BOLD;
}

static const char *mark_of(const struct code_event *event) {
    static const char *const marks[TRACE_CODE_CHANGES] = {"^", "x", "!"};
    return marks[event->change];
}

static void draw_strip(struct area *area, const struct model *model, const struct method *method,
                       const struct code_event *selected) {
    struct pen tiers = pen_in(area_take_top(area, 1), 0);
    struct pen marks = pen_in(area_take_top(area, 1), 0);
    pen_left(&tiers, INK_DIM, "tier", LABEL);
    pen_left(&marks, INK_DIM, "events", LABEL);
    int width = MAX(pen_room(&tiers) - TIER_WIDTH - 1, 1);
    struct window extent = model_extent(model);
    g_autofree struct code_column *columns = plot_code(method, extent, width);
    for (int i = 0; i < width; i++) {
        const struct code_column *column = &columns[i];
        bool is_selected = selected && plot_column_of(extent, width, selected->time) == i;
        const struct code_event *event = is_selected ? selected : column->event;
        pen_write(&tiers, column->tier ? INK_GOOD : INK_FAIR,
                  column->is_unknown ? "?" : glyph_for_height(height_of(model, column->tier)));
        pen_write(&marks, event ? ink_of(event) | (is_selected ? INK_REVERSE : 0) : INK_PLAIN,
                  event ? mark_of(event) : " ");
    }
    pen_write(&tiers, INK_PLAIN, " ");
    pen_left(&tiers, INK_BOLD, code_tier_name(model, method->code->tier), TIER_WIDTH);
    pen_printf(&marks, INK_DIM, " %s", words_for_time(extent.to).text);
}

static void draw_event(struct pen pen, const struct model *model, const struct code_event *event,
                       bool is_marked) {
    pen_write(&pen, INK_HEADING, is_marked ? ">" : " ");
    pen_figure(&pen, INK_PLAIN, value_time(event->time), LABEL - 2);
    pen_printf(&pen, ink_of(event), " %s %-11s ", mark_of(event), code_change_name(event->change));
    g_autoptr(GString) text = g_string_new(event->tier ? event->tier->name : "");
    if (*event->reason)
        g_string_append_printf(text, "%s%s", text->len > 0 ? ": " : "", event->reason);
    if (event->site && event->site->line > 0)
        g_string_append_printf(text, ", at line %u", event->site->line);
    if (event->site && event->site->method && event->site->method != event->method)
        g_string_append_printf(text, " in %s", model_label(model, event->site->method->name));
    pen_finish(&pen, INK_PLAIN, text->str);
}

void draw_history(struct area *area, const struct model *model, const struct method *method,
                  struct event_list *list) {
    const GArray *events = method->code->events;
    int count = (int)events->len;
    list->selected = MAX(MIN(list->selected, count - 1), 0);
    int height = MIN(count, area->height / (list->has_focus ? 4 : 7));
    draw_strip(area, model, method,
               count > 0 ? &g_array_index(events, struct code_event, list->selected) : NULL);
    list->lines = area_take_top(area, height);
    keep_in_sight(&list->top, list->selected, count, height);
    for (int i = 0; i < list->lines.height; i++) {
        struct pen pen = pen_in(list->lines, i);
        pen.selected = list->has_focus && list->top + i == list->selected;
        draw_event(pen, model, &g_array_index(events, struct code_event, list->top + i),
                   list->top + i == list->selected);
    }
    uint64_t all = code_event_count(code_totals_of(method));
    struct pen pen = pen_in(area_take_top(area, count > 0), 0);
    pen_printf(&pen, INK_DIM, "%*sevent %d of %d", LABEL, "", list->selected + 1, count);
    if (all > events->len)
        pen_printf(&pen, INK_DIM, ", and %s left out",
                   words_for_count(all - events->len, true).text);
    pen_printf(&pen, INK_DIM, ". Enter goes there; e moves among %s.",
               list->has_focus ? "sites" : "events");
}
