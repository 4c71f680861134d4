/* The flame graph. Each bar is a button that knows its start and width as percentages of the whole,
 * and the style sheet places it within the part that is zoomed in on. Bars are in preorder.
 *
 * A comparison has a graph for each run, on one scale. A bar's colour is the change of its method
 * over all callers, so a method that got faster shows so wherever it is now called from. */
#include "viewer/views/flame.h"
#include "viewer/base/hash.h"

#include <math.h>

#include "viewer/base/order.h"
#include "viewer/base/text.h"
#include "viewer/print/html/parts.h"
#include "viewer/views/rows.h"

enum {
    BAR_BYTES = 130, /* what a bar takes of the page, beside its texts */
    COMPARISON_BYTES = 60,
    WIDEST_NAME = 120,
    WIDE_SHARE = 10,
    LEAST_CHANGE = 10, /* percent of a method's weight; less is shown as no change */
};

/* A method's weight in one run, over all its callers. */
struct method_total {
    uint64_t weight;
    const struct call_node *widest;
    const struct method_total *twin; /* in the other run, if it has weight there */
};

struct graph {
    struct html html;
    const struct model *model;
    struct call_tree *tree;
    GHashTable *totals;        /* struct method_total by method */
    GPtrArray *nodes;          /* widest first */
    GHashTable *filtered;      /* the nodes that --filter keeps, or NULL */
    const struct graph *other; /* in a comparison */
    bool is_old;

    uint64_t too_narrow; /* the weight up to which bars do not fit in the page */
    uint32_t depth;
    size_t left_out;
};

static void collect(const struct call_node *node, void *nodes) {
    if (node->method)
        g_ptr_array_add(nodes, (gpointer)node);
}

static void keep(const struct call_node *node, void *set) {
    g_hash_table_add(set, (gpointer)node);
}

static int widest_first(gconstpointer left, gconstpointer right) {
    return COMPARE((*(const struct call_node *const *)right)->total,
                   (*(const struct call_node *const *)left)->total);
}

static const struct method *method_of(const struct call_node *node, const void *context) {
    (void)context;
    return node->method;
}

static GHashTable *filter_nodes(const struct graph *graph, const char *pattern) {
    GHashTable *kept = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) found = flame_search(&(struct flame){graph->tree}, graph->model, pattern);
    for (guint i = 0; i < found->len; i++) {
        call_tree_walk(found->pdata[i], keep, NULL, kept);
        for (const struct call_node *node = found->pdata[i]; node; node = node->parent)
            keep(node, kept);
    }
    return kept;
}

static struct graph graph_of(const struct html *html, const struct model *model) {
    struct graph graph = {*html, model, call_tree_new(model, html->options.view.lens),
                          g_hash_table_new_full(NULL, NULL, NULL, g_free), g_ptr_array_new()};
    g_autoptr(GArray) weights = call_tree_add_up(graph.tree, method_of, NULL);
    for (guint i = 0; i < weights->len; i++) {
        const struct method_weight *weight = &g_array_index(weights, struct method_weight, i);
        g_hash_table_insert(
            graph.totals, (gpointer)weight->method,
            g_memdup2(&(struct method_total){weight->total}, sizeof(struct method_total)));
    }
    call_tree_walk(&graph.tree->root, collect, NULL, graph.nodes);
    g_ptr_array_sort(graph.nodes, widest_first);
    for (guint i = graph.nodes->len; i-- > 0;) {
        const struct call_node *node = graph.nodes->pdata[i];
        ((struct method_total *)g_hash_table_lookup(graph.totals, node->method))->widest = node;
    }
    graph.filtered = html->options.filter ? filter_nodes(&graph, html->options.filter) : NULL;
    return graph;
}

static void graph_clear(struct graph *graph) {
    call_tree_free(graph->tree);
    g_hash_table_unref(graph->totals);
    g_ptr_array_unref(graph->nodes);
    g_clear_pointer(&graph->filtered, g_hash_table_unref);
}

static void pair_up(struct graph *old, struct graph *new) {
    struct twins *twins = twins_new(old->model, new->model);
    FOR_EACH_ENTRY (entry, old->totals) {
        const struct method *method = entry.key;
        struct method_total *before = entry.value;
        struct method_total *after = g_hash_table_lookup(
            new->totals, method->is_hidden ? method : twins_method(twins, method));
        before->twin = after;
        if (after)
            after->twin = before;
    }
    twins_free(twins);
    old->is_old = true;
    old->other = new;
    new->other = old;
}

/* Bare counts of samples say nothing of time, so two runs are then compared by shares. */
static bool compares_shares(const struct graph *graph) {
    return graph->tree->unit == TRACE_UNIT_COUNT ||
           (graph->other && graph->other->tree->unit == TRACE_UNIT_COUNT);
}

static struct value amount_of(const struct graph *graph, uint64_t weight) {
    return compares_shares(graph) ? value_share(weight, graph->tree->root.total)
                                  : value_of(type_of_unit(graph->tree->unit), weight);
}

static void append_value(struct html *html, const char *before, struct value value) {
    struct words buffer;
    html_markup(html, "%s%s", before, value_words(value, 0, &buffer));
}

static void append_fitted(struct html *html, const char *text) {
    g_autoptr(GString) fitted = g_string_new(NULL);
    text_append_fitted(fitted, text, WIDEST_NAME, TEXT_UTF8);
    html_text(html, fitted->str);
}

static const char *file_of(const struct method *method) {
    const char *slash = strrchr(method->unit, '/');
    return method->is_hidden ? "" : slash ? slash + 1 : method->unit;
}

/* If even wide bars do not fit, as in a very deep stack, all are drawn until the room is used. */
static uint64_t find_too_narrow(const struct graph *graph) {
    g_autoptr(GString) texts = g_string_new(NULL);
    size_t bytes = graph->html.out->len;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const struct call_node *node = graph->nodes->pdata[i];
        append_fitted(&(struct html){texts}, model_label(graph->model, node->method->name));
        append_fitted(&(struct html){texts}, file_of(node->method));
        bytes += BAR_BYTES + (graph->other ? COMPARISON_BYTES : 0);
        for (int kind = TRACE_FIRST_WAIT; kind < TRACE_TIER_KINDS; kind++)
            bytes += call_node_part(node, kind) > 0 ? BAR_BYTES : 0;
        if (bytes + texts->len > graph->html.limit)
            return node->total < graph->tree->root.total / WIDE_SHARE ? node->total : 0;
    }
    return 0;
}

/* Leaves the title open. */
static void open_bar(struct graph *graph, double start, double weight, uint32_t depth) {
    double whole = (double)graph->tree->root.total;
    html_markup(&graph->html, "\n<button style=\"--x:%.5f;--w:%.5f;--y:%u\"", 100 * start / whole,
                100 * weight / whole, depth);
    append_value(&graph->html, " title=\"", value_percent(100 * weight / whole));
    if (!compares_shares(graph))
        append_value(&graph->html, ", ", amount_of(graph, count_of_real(weight)));
    graph->depth = MAX(graph->depth, depth);
}

/* Adds the change to the title, and returns the bar's class. */
static const char *describe_change(struct graph *graph, const struct method_total *total) {
    if (!total->twin) {
        html_markup(&graph->html, "; only in the %s run", graph->is_old ? "old" : "new");
        return graph->is_old ? "vanished" : "appeared";
    }
    struct value here = amount_of(graph, total->weight);
    struct value there = amount_of(graph->other, total->twin->weight);
    struct value old = graph->is_old ? here : there;
    struct value new = graph->is_old ? there : here;
    append_value(&graph->html, "; over all its callers, it went from ", old);
    append_value(&graph->html, " to ", new);
    long double change = 100 * (value_number(new) / value_number(old) - 1);
    return change <= -LEAST_CHANGE ? "shrank" : change >= LEAST_CHANGE ? "grew" : "unchanged";
}

static const char *class_of(const struct method *method) {
    return method->is_hidden || method_is_native(method) ? "c"
           : method_is_in_library(method)                ? "library"
                                                         : "own";
}

static void draw_method(struct graph *graph, const struct call_node *node, double start) {
    struct html *html = &graph->html;
    const struct method *method = node->method;
    const struct method_total *total = g_hash_table_lookup(graph->totals, method);
    open_bar(graph, start, (double)node->total, node->depth);
    const char *class = graph->other ? describe_change(graph, total) : class_of(method);
    html_markup(html, "\" class=%s", class);
    if (total->widest == node && !graph->is_old && !method->is_hidden)
        html_anchor(html,
                    (struct destination){html->options.view.lens.measure, NULL, method->index});
    if (*file_of(method)) {
        html_markup(html, " data-file=\"");
        append_fitted(html, file_of(method));
        if (method->line > 0)
            html_markup(html, ":%u", method->line);
        html_markup(html, "\"");
    }
    html_markup(html, ">");
    append_fitted(html, model_label(graph->model, method->name));
    html_markup(html, "</button>");
}

/* Each kind of wait is a bar of its own, under the method that waits. */
static void draw_waits(struct graph *graph, const struct call_node *node, double start) {
    for (int kind = TRACE_FIRST_WAIT; kind < TRACE_TIER_KINDS; kind++) {
        if (call_node_part(node, kind) == 0)
            continue;
        open_bar(graph, start, call_node_part(node, kind), node->depth + 1);
        html_markup(&graph->html, "\" class=\"wait %s\">wait: %s</button>", tier_kind_name(kind),
                    tier_kind_name(kind));
        start += call_node_part(node, kind);
    }
}

static void draw_callees(struct graph *graph, const struct call_node *parent, double start) {
    for (uint32_t i = 0; i < parent->child_count; i++) {
        const struct call_node *node = parent->children[i];
        bool is_wanted = !graph->filtered || g_hash_table_contains(graph->filtered, node);
        if (is_wanted && node->total > graph->too_narrow && !html_is_full(&graph->html)) {
            draw_method(graph, node, start);
            draw_callees(graph, node, start);
        } else {
            graph->left_out += is_wanted;
        }
        start += (double)node->total;
    }
    draw_waits(graph, parent, start);
}

static void draw_graph(struct graph *graph, struct html room) {
    struct html *html = &graph->html;
    const char *name = !graph->other ? "Flame graph" : graph->is_old ? "Old run" : "New run";
    double whole = (double)graph->tree->root.total;
    double scale = graph->other && !compares_shares(graph)
                       ? fmax(whole, (double)graph->other->tree->root.total)
                       : whole;
    if (whole == 0)
        return;
    graph->html = room;
    graph->too_narrow = find_too_narrow(graph);
    if (graph->other)
        html_markup(html, "<h3>%s</h3>", name);
    html_markup(html,
                "<div class=flame-frame><div class=flame role=group aria-label=\"%s\" "
                "style=--whole:%.5f>",
                name, 100 * scale / whole);
    open_bar(graph, 0, whole, 0);
    html_markup(html, "\" class=c>all</button>");
    draw_callees(graph, &graph->tree->root, 0);
    html_markup(html, "<div style=--y:%u></div></div></div>", graph->depth + 1);
    if (graph->left_out > 0)
        html_markup(html,
                    "<p class=note>%zu of the narrowest bars are left out, with what they call. A "
                    "search does not count them.</p>",
                    graph->left_out);
}

static void draw_key(struct html *html, const char *class, const char *text) {
    html_markup(html, "<span class=\"key %s\">%s</span> ", class, text);
}

static void draw_legend(struct html *html) {
    html_markup(html, "<p class=legend>");
    if (html->baseline) {
        bool is_bytes = measures[html->options.view.lens.measure].unit == TRACE_UNIT_BYTES;
        draw_key(html, "shrank", is_bytes ? "less" : "faster");
        draw_key(html, "grew", is_bytes ? "more" : "slower");
        draw_key(html, "unchanged", "about the same");
        draw_key(html, "appeared", "only in the new run");
        draw_key(html, "vanished", "only in the old run");
    } else {
        draw_key(html, "own", "your code");
        draw_key(html, "library", "libraries");
        draw_key(html, "c", "C and others");
    }
    for (int kind = TRACE_FIRST_WAIT;
         html->options.view.lens.measure == MEASURE_WALL && kind < TRACE_TIER_KINDS; kind++)
        if (kind_weight(html->model, kind) > 0 ||
            (html->baseline && kind_weight(html->baseline, kind) > 0))
            html_markup(html, "<span class=\"key wait %s\">wait: %s</span> ", tier_kind_name(kind),
                        tier_kind_name(kind));
    html_markup(html, "</p>");
}

static void draw_controls(struct html *html) {
    struct lens lens = html->options.view.lens;
    html_markup(html,
                "<p class=note>Each bar is a method, below its caller and as wide as its %s, from "
                "samples. %s%sClick or Enter zooms in, Esc zooms out, and the arrow keys move.</p>",
                measures[lens.measure].noun, lens.skips_idle ? "Idle waits are left out. " : "",
                html->baseline ? "Its colour is the method's change over all its callers. " : "");
    html_markup(html, "<div class=controls><input type=search aria-label=\"Search the flame "
                      "graph\" placeholder=\"Search methods and files\" autocomplete=off>"
                      "<button class=zoom-out aria-disabled=true>Zoom out</button>"
                      "<button class=skip>Skip the bars</button>"
                      "<output class=matched aria-label=Matched></output></div>");
    draw_legend(html);
    html_markup(html, "<p class=chosen-bar aria-hidden=true></p>");
}

void html_draw_flame(struct html *html, const struct table *table) {
    (void)table;
    struct graph new = graph_of(html, html->model);
    struct graph old = html->baseline ? graph_of(html, html->baseline) : (struct graph){0};
    if (new.nodes->len > 0 || (old.nodes && old.nodes->len > 0))
        draw_controls(html);
    if (html->baseline) {
        pair_up(&old, &new);
        draw_graph(&old, html_part_of_room(html, 2));
        draw_graph(&new, *html);
        graph_clear(&old);
    } else {
        draw_graph(&new, *html);
    }
    graph_clear(&new);
}
