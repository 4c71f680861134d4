#include "viewer/views/flame.h"

#include <math.h>

#include "viewer/base/text.h"

enum { LEAST_PART_SEARCHED = 10000 };

struct placing {
    const struct flame *flame;
    GArray *boxes;
    double columns_a_weight;
    uint32_t last_depth;
};

static struct call_node *old_twin(const struct flame *flame, struct call_node *old_parent,
                                  const struct method *method) {
    if (!old_parent)
        return NULL;
    const struct method *twin = method->is_hidden ? method : twins_method(flame->twins, method);
    call_node_expand(flame->baseline, old_parent);
    for (uint32_t i = 0; twin && i < old_parent->child_count; i++)
        if (old_parent->children[i]->method == twin)
            return old_parent->children[i];
    return NULL;
}

static void add_callees(const struct placing *layout, struct flame_box parent, double x) {
    if (parent.node->depth >= layout->last_depth)
        return;
    call_node_expand(layout->flame->tree, parent.node);
    for (uint32_t i = 0; i < parent.node->child_count; i++) {
        struct call_node *node = parent.node->children[i];
        double width = (double)node->total * layout->columns_a_weight;
        if (width < 0.5)
            break;
        int left = (int)lround(x);
        int right = MIN((int)lround(x + width), parent.x + parent.width);
        if (right > left) {
            struct flame_box box = {node, old_twin(layout->flame, parent.old, node->method), left,
                                    right - left};
            g_array_append_val(layout->boxes, box);
            add_callees(layout, box, x);
        }
        x += width;
    }
}

static struct flame_box add_with_callers(const struct placing *layout, struct call_node *node,
                                         int width) {
    const struct flame *flame = layout->flame;
    struct flame_box box = {node, flame->baseline ? &flame->baseline->root : NULL, 0, width};
    if (node->parent)
        box.old = old_twin(flame, add_with_callers(layout, node->parent, width).old, node->method);
    g_array_append_val(layout->boxes, box);
    return box;
}

GArray *flame_lay_out(const struct flame *flame, struct call_node *zoom, int width,
                      uint32_t last_depth) {
    struct placing layout = {flame, g_array_new(FALSE, FALSE, sizeof(struct flame_box)),
                             width / (double)MAX(zoom->total, 1), last_depth};
    add_callees(&layout, add_with_callers(&layout, zoom, width), 0);
    return layout.boxes;
}

void flame_prepare(struct call_tree *tree, struct call_node *node, uint64_t least) {
    call_node_expand(tree, node);
    for (uint32_t i = 0; i < node->child_count && node->children[i]->total >= least; i++)
        flame_prepare(tree, node->children[i], least);
}

struct search {
    const struct model *model;
    const char *pattern;
    uint64_t least;
    GHashTable *verdicts; /* by method: itself if it matches, or else the model */
    GPtrArray *found;
};

bool flame_matches(const struct model *model, const struct method *method, const char *pattern) {
    return text_matches(pattern, model_label(model, method->name)) ||
           text_matches(pattern, method->unit);
}

static bool matches(const struct search *search, const struct method *method) {
    gconstpointer verdict = g_hash_table_lookup(search->verdicts, method);
    if (!verdict) {
        verdict = flame_matches(search->model, method, search->pattern) ? (gconstpointer)method
                                                                        : search->model;
        g_hash_table_insert(search->verdicts, (gpointer)method, (gpointer)verdict);
    }
    return verdict == method;
}

static void search_below(const struct search *search, const struct call_node *node) {
    for (uint32_t i = 0; i < node->child_count && node->children[i]->total >= search->least; i++) {
        if (matches(search, node->children[i]->method))
            g_ptr_array_add(search->found, node->children[i]);
        else
            search_below(search, node->children[i]);
    }
}

static int heaviest_first(gconstpointer left, gconstpointer right) {
    return COMPARE((*(const struct call_node *const *)right)->total,
                   (*(const struct call_node *const *)left)->total);
}

GPtrArray *flame_search(const struct flame *flame, const struct model *model, const char *pattern) {
    g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
    struct search search = {model, pattern, flame->tree->root.total / LEAST_PART_SEARCHED, verdicts,
                            g_ptr_array_new()};
    search_below(&search, &flame->tree->root);
    g_ptr_array_sort(search.found, heaviest_first);
    return search.found;
}

enum trace_tier_kind flame_tier_kind(const struct call_node *node) {
    enum trace_tier_kind most = TRACE_TIER_KINDS;
    for (int kind = 0; kind < TRACE_TIER_KINDS; kind++)
        most = call_node_part(node, kind) > call_node_part(node, most) ? (enum trace_tier_kind)kind
                                                                       : most;
    return most;
}
