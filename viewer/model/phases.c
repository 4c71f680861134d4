#include "viewer/model/phases.h"

#include "viewer/base/hash.h"
#include "viewer/base/text.h"
#include "viewer/model/attributes.h"
#include "viewer/model/lanes.h"

static guint hash_node(gconstpointer data) {
    const struct phase_node *node = data;
    return hash_words((uintptr_t)node->parent, node->phase->index, 0);
}

static gboolean same_node(gconstpointer left, gconstpointer right) {
    const struct phase_node *a = left;
    const struct phase_node *b = right;
    return a->parent == b->parent && a->phase == b->phase;
}

static void clear_node(gpointer data) {
    struct phase_node *node = data;
    if (node->durations)
        durations_clear(node->durations);
}

GHashTable *phase_nodes_new(void) {
    return g_hash_table_new_full(hash_node, same_node, clear_node, NULL);
}

struct phase_node *phase_node_look_up(struct model *model, struct phase_node *parent,
                                      struct phase *phase) {
    struct phase_node key = {.phase = phase, .parent = parent, .next_sibling = parent->first_child};
    struct phase_node *node = g_hash_table_lookup(model->nodes, &key);
    if (!node) {
        node = arena_allocate(&model->arena, sizeof *node);
        *node = key;
        if (parent == &model->root || parent->durations)
            node->durations = arena_allocate(&model->arena, sizeof *node->durations);
        parent->first_child = node;
        g_hash_table_add(model->nodes, node);
    }
    phase->last_node = node;
    return node;
}

uint64_t phase_node_self(const struct phase_node *node) {
    uint64_t self = node->total;
    for (const struct phase_node *child = node->first_child; child; child = child->next_sibling)
        self -= MIN(self, child->total);
    return self;
}

static uint64_t length_of(const struct span *span) {
    return span->end - span->start;
}

static bool passes_filter(const struct model *model, const struct span *span) {
    const char *pattern = model->span_filter;
    if (!pattern || text_matches(pattern, span->phase->name))
        return true;
    for (guint i = 0; span->attributes && i < span->attributes->len; i++) {
        const char *text = g_array_index(span->attributes, struct attribute, i).text;
        if (text && text_matches(pattern, text))
            return true;
    }
    g_autofree char *thread = track_label(model, span->track);
    return text_matches(pattern, thread);
}

void phases_rank_span(struct model *model, const struct span *span) {
    struct phase *phase = model->phases->pdata[span->phase->index];
    if (!phase->longest.phase || length_of(span) > length_of(&phase->longest)) {
        phase->longest = *span;
        phase->longest.attributes = NULL;
    }
    if (phase->role == TRACE_ROLE_SUSPENSION || phase->role == TRACE_ROLE_GC_CYCLE)
        return;
    guint position = model->longest->len;
    while (position > 0 &&
           length_of(&g_array_index(model->longest, struct span, position - 1)) < length_of(span))
        position--;
    if (position == LONGEST_SPANS || !passes_filter(model, span))
        return;
    if (model->longest->len == LONGEST_SPANS)
        g_array_set_size(model->longest, LONGEST_SPANS - 1);
    attributes_share(span->attributes);
    g_array_insert_vals(model->longest, position, span, 1);
    g_autofree char *thread = span->track->guest ? track_label(model, span->track) : NULL;
    if (thread)
        g_array_index(model->longest, struct span, position).thread =
            model_intern(model, trace_text_of(thread));
}
