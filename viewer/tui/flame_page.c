/* The flame graph's answers to keys and the mouse. */
#include "viewer/tui/flame_page.h"

enum { PARTS_PREPARED = 400, LEAST_SELECTED_WIDTH = 4 };

static const struct model *model_of(const struct flame_page *self) {
    return loader_model(self->page.desk->loader);
}

static struct call_tree *invert(const struct call_tree *tree) {
    struct call_tree *inverted = tree ? call_tree_invert(tree) : NULL;
    if (inverted)
        flame_prepare(inverted, &inverted->root, inverted->root.total / PARTS_PREPARED);
    return inverted;
}

static void follow_path(struct flame_page *self) {
    struct call_tree *tree = flame_of(self)->tree;
    self->selected = self->zoom = &tree->root;
    for (guint depth = 0; depth < self->path->len && self->selected->depth == depth; depth++) {
        struct call_node *parent = self->selected;
        call_node_expand(tree, parent);
        for (uint32_t i = 0; i < parent->child_count && self->selected == parent; i++)
            if (strcmp(parent->children[i]->method->name, self->path->pdata[depth]) == 0)
                self->selected = parent->children[i];
        self->zoom = self->selected->depth <= self->zoom_depth ? self->selected : self->zoom;
    }
}

static void search(struct flame_page *self) {
    g_clear_pointer(&self->matches, g_ptr_array_unref);
    self->matches =
        self->search ? flame_search(flame_of(self), model_of(self), self->search) : NULL;
}

void flame_page_prepare(struct flame_page *self) {
    if (self->selected)
        return;
    const struct model *baseline = loader_baseline(self->page.desk->loader);
    struct flame flame = {desk_calls(self->page.desk),
                          baseline ? call_tree_new(baseline, self->page.desk->lens) : NULL,
                          baseline ? twins_new(model_of(self), baseline) : NULL};
    self->flames[false] = flame;
    self->flames[true] = (struct flame){invert(flame.tree), invert(flame.baseline), flame.twins};
    self->slow_shares = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->tier_kinds = 0;
    FOR_EACH_SAMPLE (sample, model_of(self), self->page.desk->lens)
        self->tier_kinds |= 1U << sample_tier_kind(sample);
    follow_path(self);
    search(self);
}

GArray *flame_page_boxes(const struct flame_page *self) {
    uint32_t last = MAX((uint32_t)(self->top + self->graph.height), self->selected->depth + 1);
    return flame_lay_out(flame_of(self), self->zoom, MAX(self->graph.width, 1), last);
}

static int index_of(const GArray *boxes, const struct call_node *node) {
    for (guint i = 0; i < boxes->len; i++)
        if (g_array_index(boxes, struct flame_box, i).node == node)
            return (int)i;
    return -1;
}

/* If the node is too narrow to draw, zooms to the outermost caller under which it is wide
 * enough. */
static void select_node(struct flame_page *self, struct call_node *node) {
    self->selected = node;
    g_autoptr(GArray) boxes = flame_page_boxes(self);
    if (index_of(boxes, node) >= 0)
        return;
    uint64_t most_parts = (uint64_t)self->graph.width / LEAST_SELECTED_WIDTH;
    self->zoom = node;
    while (self->zoom->parent && self->zoom->parent->total / MAX(node->total, 1) < most_parts)
        self->zoom = self->zoom->parent;
}

/* After zooming out, a selection that has lost its box moves to the nearest caller that has one. */
static void keep_selection_in_sight(struct flame_page *self) {
    g_autoptr(GArray) boxes = flame_page_boxes(self);
    while (index_of(boxes, self->selected) < 0)
        self->selected = self->selected->parent;
}

static void step_sideways(struct flame_page *self, int step) {
    g_autoptr(GArray) boxes = flame_page_boxes(self);
    for (int i = index_of(boxes, self->selected) + step; i >= 0 && i < (int)boxes->len; i += step) {
        struct call_node *node = g_array_index(boxes, struct flame_box, i).node;
        if (node->depth == self->selected->depth) {
            self->selected = node;
            return;
        }
    }
}

/* Down follows the heaviest callee. */
static void step_in_depth(struct flame_page *self, int steps) {
    struct call_node *node = self->selected;
    for (; steps < 0 && node->parent; steps++)
        node = node->parent;
    for (; steps > 0; steps--) {
        call_node_expand(flame_of(self)->tree, node);
        if (node->child_count == 0)
            break;
        node = node->children[0];
    }
    select_node(self, node);
}

static void step_to_match(struct flame_page *self, int step) {
    guint count = self->matches ? self->matches->len : 0;
    guint index = 0;
    if (count == 0)
        desk_say(self->page.desk, "No frame with 0.01%% of the time or more matches '%s'",
                 self->search ? self->search : "");
    else if (step != 0 && g_ptr_array_find(self->matches, self->selected, &index))
        select_node(self, self->matches->pdata[(index + count + (guint)step) % count]);
    else
        select_node(self, self->matches->pdata[0]);
}

static void set_search(struct flame_page *self, const char *text) {
    g_free(self->search);
    self->search = text && *text ? g_strdup(text) : NULL;
    search(self);
}

static void next_colouring(struct flame_page *self) {
    bool has[COLOURINGS] = {true, model_of(self)->contents & HAS_HITS, flame_of(self)->baseline};
    do
        self->colouring = (self->colouring + 1) % COLOURINGS;
    while (!has[self->colouring]);
}

static void open_method(struct flame_page *self) {
    const struct method *method = self->selected->method;
    if (method && !method->is_hidden)
        self->page.desk->wanted = (struct subject_ref){SUBJECT_METHOD, method};
    else
        desk_say(self->page.desk, "This frame is not a method");
}

static bool go_back(struct flame_page *self) {
    if (!self->search && !self->zoom->parent)
        return false;
    if (self->search)
        set_search(self, NULL);
    else
        self->zoom = &flame_of(self)->tree->root;
    return true;
}

static bool act(struct page *page, enum action action, const char *text) {
    struct flame_page *self = (struct flame_page *)page;
    flame_page_prepare(self);
    switch (action) {
    case ACTION_UP:
    case ACTION_DOWN:
        step_in_depth(self, action == ACTION_UP ? -1 : 1);
        break;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        step_in_depth(self, action == ACTION_PAGE_UP ? -self->graph.height : self->graph.height);
        break;
    case ACTION_FIRST:
    case ACTION_LAST:
    case ACTION_HOTTEST:
        step_in_depth(self, action == ACTION_FIRST ? -TRACE_MAX_DEPTH : TRACE_MAX_DEPTH);
        break;
    case ACTION_LEFT:
    case ACTION_RIGHT:
        step_sideways(self, action == ACTION_LEFT ? -1 : 1);
        break;
    case ACTION_ZOOM_IN:
        self->zoom = self->selected;
        break;
    case ACTION_ZOOM_OUT:
        for (uint64_t total = self->zoom->total; self->zoom->parent && self->zoom->total == total;)
            self->zoom = self->zoom->parent;
        break;
    case ACTION_ZOOM_ALL:
        self->zoom = &flame_of(self)->tree->root;
        break;
    case ACTION_SEARCH:
        set_search(self, text);
        step_to_match(self, 0);
        break;
    case ACTION_NEXT:
    case ACTION_PREVIOUS:
        step_to_match(self, action == ACTION_NEXT ? 1 : -1);
        break;
    case ACTION_INVERT_GRAPH:
        self->is_inverted = !self->is_inverted;
        self->selected = self->zoom = &flame_of(self)->tree->root;
        search(self);
        break;
    case ACTION_COLOURING:
        next_colouring(self);
        break;
    case ACTION_ENTER:
        open_method(self);
        break;
    default:
        if (action != ACTION_BACK || !go_back(self))
            return false;
    }
    keep_selection_in_sight(self);
    return true;
}

static void click(struct page *page, struct input input) {
    struct flame_page *self = (struct flame_page *)page;
    if (input.kind == INPUT_WHEEL_UP || input.kind == INPUT_WHEEL_DOWN)
        act(page, input.kind == INPUT_WHEEL_UP ? ACTION_UP : ACTION_DOWN, NULL);
    if (input.kind != INPUT_PRESS || !area_holds(self->graph, input.x, input.y))
        return;
    flame_page_prepare(self);
    g_autoptr(GArray) boxes = flame_page_boxes(self);
    for (guint i = 0; i < boxes->len; i++) {
        const struct flame_box *box = &g_array_index(boxes, struct flame_box, i);
        struct area area = {self->graph.x + box->x,
                            self->graph.y + (int)box->node->depth - self->top, box->width, 1};
        if (!area_holds(area, input.x, input.y))
            continue;
        self->zoom = box->node == self->selected ? box->node : self->zoom;
        self->selected = box->node;
    }
}

static void forget(struct page *page) {
    struct flame_page *self = (struct flame_page *)page;
    if (!self->selected)
        return;
    g_ptr_array_set_size(self->path, 0);
    for (const struct call_node *node = self->selected; node->parent; node = node->parent)
        g_ptr_array_insert(self->path, 0, g_strdup(node->method->name));
    self->zoom_depth = self->zoom->depth;
    self->selected = self->zoom = NULL;
    call_tree_free(self->flames[true].tree);
    call_tree_free(self->flames[true].baseline);
    call_tree_free(self->flames[false].baseline);
    g_clear_pointer(&self->flames[false].twins, twins_free);
    g_clear_pointer(&self->matches, g_ptr_array_unref);
    g_clear_pointer(&self->slow_shares, g_hash_table_unref);
}

static void free_page(struct page *page) {
    struct flame_page *self = (struct flame_page *)page;
    forget(page);
    g_ptr_array_unref(self->path);
    g_free(self->search);
    g_free(self);
}

struct page *flame_page_new(struct desk *desk, const struct view *view) {
    static const struct page_kind kind = {CONTEXT_FLAME, false,  flame_page_draw, act,
                                          click,         forget, free_page};
    struct flame_page *self = g_new(struct flame_page, 1);
    *self = (struct flame_page){.page = {&kind, desk, "flame", view},
                                .colouring =
                                    desk->options->baselines ? COLOUR_BY_CHANGE : COLOUR_BY_TIER,
                                .path = g_ptr_array_new_with_free_func(g_free)};
    return &self->page;
}
