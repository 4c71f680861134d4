#include "viewer/model/call_tree.h"

#include "viewer/base/hash.h"

/* The samples that end at `leaf`, on their way outwards: they have got as far as `at`. */
struct walker {
    const struct call_node *leaf;
    const struct call_node *at;
};

struct builder {
    struct call_tree *tree;
    struct lens lens;
    GHashTable *nodes;      /* by parent and method */
    GPtrArray *in_order;    /* parents first */
    GPtrArray *by_stack[2]; /* the node of each stack, when whole and when cut, once it is known */
    GPtrArray *pending;
};

static guint hash_node(gconstpointer data) {
    const struct call_node *node = data;
    return hash_words((uintptr_t)node->parent, (uintptr_t)node->method, 0);
}

static gboolean same_node(gconstpointer left, gconstpointer right) {
    const struct call_node *a = left;
    const struct call_node *b = right;
    return a->parent == b->parent && a->method == b->method;
}

/* "No tier" comes first and waits last, so the nodes of a tree with no waits are much smaller. */
static uint32_t position_of(enum trace_tier_kind kind) {
    return kind < TRACE_TIER_KINDS ? kind + 1 : 0;
}

static float *parts_of(const struct call_node *node) {
    return (float *)(node + 1);
}

float call_node_part(const struct call_node *node, enum trace_tier_kind kind) {
    return position_of(kind) < node->kind_count ? parts_of(node)[position_of(kind)] : 0;
}

static struct call_node *new_node(struct call_tree *tree, struct call_node *parent,
                                  const struct method *method) {
    struct call_node *node =
        arena_allocate(&tree->arena, sizeof *node + tree->kind_count * sizeof(float));
    *node = (struct call_node){method, parent, .depth = parent->depth + 1,
                               .kind_count = tree->kind_count};
    parent->child_count++;
    tree->size++;
    return node;
}

static struct call_node *child_of(struct builder *builder, struct call_node *parent,
                                  const struct method *method) {
    if (parent->depth == TRACE_MAX_DEPTH)
        parent = child_of(builder, &builder->tree->root, stand_in(STAND_IN_CUT));
    struct call_node *node =
        g_hash_table_lookup(builder->nodes, &(struct call_node){method, parent});
    if (!node) {
        node = new_node(builder->tree, parent, method);
        g_hash_table_add(builder->nodes, node);
        g_ptr_array_add(builder->in_order, node);
    }
    return node;
}

static struct call_node *node_of_callers(struct builder *builder, const struct stack *stack,
                                         bool is_cut) {
    gpointer *known = builder->by_stack[is_cut]->pdata;
    for (; stack && !known[stack->index]; stack = stack->caller)
        g_ptr_array_add(builder->pending, (gpointer)stack);
    struct call_node *node = stack ? known[stack->index]
                             : is_cut
                                 ? child_of(builder, &builder->tree->root, stand_in(STAND_IN_CUT))
                                 : &builder->tree->root;
    while (builder->pending->len > 0) {
        stack = g_ptr_array_remove_index(builder->pending, builder->pending->len - 1);
        if (!builder->lens.folds_libraries || site_is_own(stack->site))
            node = child_of(builder, node, frame_method(stack->site));
        known[stack->index] = node;
    }
    return node;
}

static void add_sample(struct builder *builder, const struct cell *sample) {
    struct call_node *callers = node_of_callers(builder, sample_frame(sample, builder->lens).caller,
                                                sample->key.flags & TRACE_OTHER);
    struct call_node *node = child_of(builder, callers, sample_method(sample, builder->lens));
    node->self = saturating_add(node->self, sample->tally.value);
    parts_of(node)[position_of(sample_tier_kind(sample))] += (float)sample->tally.value;
}

static int heaviest_first(const void *left, const void *right) {
    const struct call_node *a = *(struct call_node *const *)left;
    const struct call_node *b = *(struct call_node *const *)right;
    int order = COMPARE(b->total, a->total);
    order = order ? order : strcmp(a->method->name, b->method->name);
    return order ? order : COMPARE(a->method->index, b->method->index);
}

static void make_room_for_children(struct call_tree *tree, struct call_node *node) {
    node->children = arena_allocate(&tree->arena, node->child_count * sizeof(struct call_node *));
    node->child_count = 0;
}

static void sort_children(struct call_node *node) {
    if (node->child_count > 1)
        qsort(node->children, node->child_count, sizeof(struct call_node *), heaviest_first);
}

static void finish(struct call_tree *tree, const GPtrArray *in_order) {
    for (guint i = 0; i < in_order->len; i++)
        make_room_for_children(tree, in_order->pdata[i]);
    for (guint i = in_order->len; i-- > 0;) {
        struct call_node *node = in_order->pdata[i];
        node->total = saturating_add(node->total, node->self);
        sort_children(node);
        if (node->parent) {
            node->parent->total = saturating_add(node->parent->total, node->total);
            node->parent->children[node->parent->child_count++] = node;
        }
    }
}

struct call_tree *call_tree_new(const struct model *model, struct lens lens) {
    struct call_tree *tree = g_new0(struct call_tree, 1);
    g_autoptr(GHashTable) nodes = g_hash_table_new(hash_node, same_node);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    g_autoptr(GPtrArray) whole = g_ptr_array_new();
    g_autoptr(GPtrArray) cut = g_ptr_array_new();
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    struct builder builder = {tree, lens, nodes, in_order, {whole, cut}, pending};
    g_ptr_array_set_size(whole, (gint)model->stacks->len);
    g_ptr_array_set_size(cut, (gint)model->stacks->len);
    g_ptr_array_add(in_order, &tree->root);
    tree->unit = lens_unit(model, lens);
    FOR_EACH_SAMPLE (sample, model, lens)
        tree->kind_count = MAX(tree->kind_count, position_of(sample_tier_kind(sample)) + 1);
    FOR_EACH_SAMPLE (sample, model, lens)
        add_sample(&builder, sample);
    if (lost_weight(model, lens) > 0)
        child_of(&builder, &tree->root, stand_in(STAND_IN_LOST))->self = lost_weight(model, lens);
    finish(tree, in_order);
    return tree;
}

void call_tree_free(struct call_tree *tree) {
    if (tree)
        arena_clear(&tree->arena);
    g_free(tree);
}

void call_tree_walk(const struct call_node *node, call_node_visitor *enter,
                    call_node_visitor *leave, void *context) {
    for (uint32_t i = 0; i < node->child_count; i++) {
        enter(node->children[i], context);
        call_tree_walk(node->children[i], enter, leave, context);
        if (leave)
            leave(node->children[i], context);
    }
}

struct sum {
    struct method_weight weight;
    const struct call_node *outermost; /* on the path that is being walked */
};

struct adding {
    call_node_key *key_of;
    const void *context;
    GHashTable *sums; /* by method */
};

static void enter_sum(const struct call_node *node, void *context) {
    const struct adding *adding = context;
    const struct method *method = adding->key_of(node, adding->context);
    struct sum *sum = g_hash_table_lookup(adding->sums, method);
    if (!method)
        return;
    if (!sum)
        g_hash_table_insert(adding->sums, (gpointer)method,
                            sum = g_memdup2(&(struct sum){{method}}, sizeof *sum));
    sum->weight.self = saturating_add(sum->weight.self, node->self);
    if (!sum->outermost) {
        sum->outermost = node;
        sum->weight.total = saturating_add(sum->weight.total, node->total);
    }
}

static void leave_sum(const struct call_node *node, void *context) {
    const struct adding *adding = context;
    struct sum *sum = g_hash_table_lookup(adding->sums, adding->key_of(node, adding->context));
    if (sum && sum->outermost == node)
        sum->outermost = NULL;
}

static int heaviest_method_first(gconstpointer left, gconstpointer right) {
    const struct method_weight *a = left;
    const struct method_weight *b = right;
    return a->total != b->total ? COMPARE(b->total, a->total)
                                : COMPARE(a->method->index, b->method->index);
}

GArray *call_tree_add_up(const struct call_tree *tree, call_node_key *key_of, const void *context) {
    g_autoptr(GHashTable) sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    call_tree_walk(&tree->root, enter_sum, leave_sum, &(struct adding){key_of, context, sums});
    GArray *weights = g_array_new(FALSE, FALSE, sizeof(struct method_weight));
    FOR_EACH_ENTRY (entry, sums)
        g_array_append_vals(weights, &((struct sum *)entry.value)->weight, 1);
    g_array_sort(weights, heaviest_method_first);
    return weights;
}

static void start_walker(const struct call_node *node, void *context) {
    struct call_node *root = context;
    if (node->self > 0)
        root->walkers[root->walker_count++] = (struct walker){node, node};
}

struct call_tree *call_tree_invert(const struct call_tree *tree) {
    struct call_tree *inverted = g_new0(struct call_tree, 1);
    inverted->unit = tree->unit;
    inverted->kind_count = tree->kind_count;
    inverted->root.total = tree->root.total;
    inverted->root.walkers = arena_allocate(&inverted->arena, tree->size * sizeof(struct walker));
    call_tree_walk(&tree->root, start_walker, NULL, &inverted->root);
    return inverted;
}

static void add_walker(struct call_node *node, const struct call_node *leaf) {
    node->total = saturating_add(node->total, leaf->self);
    node->self = node->depth == 1 ? node->total : 0;
    for (uint32_t i = 0; i < node->kind_count; i++)
        parts_of(node)[i] += parts_of(leaf)[i];
    node->walker_count++;
}

/* Each walker moves one caller outwards, to the child of its method. The children share out the
 * node's own array of walkers, so expanding takes no more memory for them. */
void call_node_expand(struct call_tree *tree, struct call_node *node) {
    uint32_t count = node->walker_count;
    if (count == 0)
        return;
    g_autofree struct walker *walkers = g_memdup2(node->walkers, count * sizeof *walkers);
    struct call_node **child_of_walker = g_new0(struct call_node *, count);
    g_autoptr(GHashTable) by_method = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < count; i++) {
        const struct method *method = walkers[i].at->method;
        if (!method)
            continue;
        struct call_node *child = g_hash_table_lookup(by_method, method);
        if (!child)
            g_hash_table_insert(by_method, (gpointer)method, child = new_node(tree, node, method));
        add_walker(child_of_walker[i] = child, walkers[i].leaf);
        walkers[i].at = walkers[i].at->parent;
    }
    make_room_for_children(tree, node);
    struct walker *unshared = node->walkers;
    for (uint32_t i = 0; i < count; i++) {
        struct call_node *child = child_of_walker[i];
        if (child && !child->walkers) {
            node->children[node->child_count++] = child;
            child->walkers = unshared;
            unshared += child->walker_count;
            child->walker_count = 0;
        }
        if (child)
            child->walkers[child->walker_count++] = walkers[i];
    }
    g_free(child_of_walker);
    node->walker_count = 0;
    sort_children(node);
}
