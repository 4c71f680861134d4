/* Draws the flame graph, callers above what they call, with a legend and the selected frame. */
#include "viewer/tui/charts.h"
#include "viewer/tui/flame_page.h"
#include "viewer/views/rows.h"

/* Without colour, a box is filled with its style's mark. */
struct style {
    unsigned ink;
    const char *mark;
    const char *meaning;
};

enum { MOST_STYLES = TRACE_TIER_KINDS + 1 };

static const struct style slow_styles[MOST_STYLES] = {{INK_GOOD, ".", "under 1% slow"},
                                                      {INK_FAIR, ":", "to 10%"},
                                                      {INK_BAD, "x", "more"},
                                                      {INK_PLAIN, " ", NULL}};
static const struct style change_styles[MOST_STYLES] = {{INK_BAD, "+", "slower"},
                                                        {INK_GOOD, "-", "faster"},
                                                        {INK_FAIR, "*", "new"},
                                                        {INK_PLAIN, ".", "within 10%"}};

static struct style style_at(enum colouring colouring, int index) {
    static const char *const marks[MOST_STYLES] = {".", "#", "=", "%", "~", "z", "o",
                                                   "L", "G", "a", "c", "_", "w", " "};
    if (colouring == COLOUR_BY_TIER)
        return (struct style){ink_for_tier(index), marks[index], tier_kind_name(index)};
    return (colouring == COLOUR_BY_SLOW_HITS ? slow_styles : change_styles)[index];
}

/* From 0 to 1, or below 0 for a method with no hits. */
static double slow_share_of(const struct flame_page *self, const struct method *method) {
    double *share = g_hash_table_lookup(self->slow_shares, method);
    if (share)
        return *share;
    double slow = 0;
    double hits = 0;
    for (const struct site *site = method ? method->sites : NULL; site; site = site->next) {
        slow += (double)site_slow(site);
        hits += (double)site_hits(site);
    }
    double found = hits > 0 ? slow / hits : -1;
    g_hash_table_insert(self->slow_shares, (gpointer)method, g_memdup2(&found, sizeof found));
    return found;
}

static struct style style_of(const struct flame_page *self, const struct flame_box *box) {
    if (self->colouring == COLOUR_BY_TIER)
        return style_at(COLOUR_BY_TIER, flame_tier_kind(box->node));
    if (self->colouring == COLOUR_BY_SLOW_HITS) {
        double share = slow_share_of(self, box->node->method);
        return slow_styles[share < 0 ? 3 : share < 0.01 ? 0 : share <= 0.1 ? 1 : 2];
    }
    double ratio = box->old ? (double)box->node->total / (double)MAX(box->old->total, 1) : 0;
    return change_styles[!box->old ? 2 : ratio > 1.1 ? 0 : ratio < 0.9 ? 1 : 3];
}

static const char *name_of(const struct model *model, const struct call_node *node) {
    return node->method ? model_label(model, node->method->name) : "all";
}

static void draw_box(const struct flame_page *self, const struct model *model,
                     const struct flame_box *box) {
    const struct call_node *node = box->node;
    struct style style = style_of(self, box);
    bool is_selected = node == self->selected;
    bool is_match =
        self->search && node->method && flame_matches(model, node->method, self->search);
    unsigned ink = pen_has_colour() ? style.ink | INK_REVERSE
                   : is_selected    ? INK_REVERSE
                                    : INK_PLAIN;
    if (is_selected || is_match)
        ink |= INK_BOLD | INK_UNDERLINE;
    else if (self->search || style.ink == INK_PLAIN)
        ink |= pen_has_colour() ? INK_DIM : 0;
    if (is_selected && pen_has_colour())
        ink &= ~(unsigned)INK_REVERSE;
    struct area area = {self->graph.x + box->x, self->graph.y, box->width, self->graph.height};
    struct pen pen = pen_in(area, (int)node->depth - self->top);
    pen_write(&pen, ink, is_selected ? ">" : is_match ? "*" : glyph(GLYPH_EDGE));
    const char *name = name_of(model, node);
    /* A name that does not fit loses its qualifiers first, since its last part says most. */
    for (const char *dot; text_columns(name) > pen_room(&pen) && (dot = strpbrk(name, ".#")) &&
                          dot[1] && dot < strchrnul(name, '(');)
        name = dot + 1;
    pen_write(&pen, ink, box->width > 2 ? name : "");
    pen_write(&pen, ink, box->width > 2 ? " " : "");
    pen_repeat(&pen, ink, pen_has_colour() ? " " : style.mark, pen_room(&pen));
}

static void draw_legend(const struct flame_page *self, struct pen pen) {
    static const char *const titles[COLOURINGS] = {"Own time", "Hits", "Against the baseline"};
    pen_printf(&pen, INK_HEADING, "%s%s ", self->is_inverted ? "Inverted. " : "",
               self->colouring == COLOUR_BY_TIER && flame_of(self)->tree->unit == TRACE_UNIT_BYTES
                   ? measures[self->page.desk->lens.measure].noun
                   : titles[self->colouring]);
    for (int i = 0; i < MOST_STYLES; i++) {
        struct style style = style_at(self->colouring, i);
        if (!style.meaning || (self->colouring == COLOUR_BY_TIER && !(self->tier_kinds & 1U << i)))
            continue;
        pen_repeat(&pen, pen_has_colour() ? style.ink | INK_REVERSE : INK_PLAIN,
                   pen_has_colour() ? " " : style.mark, 2);
        pen_printf(&pen, INK_PLAIN, " %s  ", style.meaning);
    }
}

static void append_weight(GString *out, const char *label, const struct call_tree *tree,
                          uint64_t weight) {
    struct words buffer;
    g_string_append(out, label);
    if (tree->unit != TRACE_UNIT_COUNT)
        g_string_append_printf(out, "%s, ",
                               value_words(value_of(type_of_unit(tree->unit), weight), 0, &buffer));
    g_string_append(out, value_words(value_share(weight, tree->root.total), 0, &buffer));
}

static void draw_selection(const struct flame_page *self, const struct model *model,
                           const struct flame_box *box, struct area area) {
    const struct flame *flame = flame_of(self);
    const struct call_node *node = box->node;
    struct pen pen = pen_in(area, 0);
    g_autoptr(GString) text = g_string_new(node->method ? node->method->unit : "");
    if (node->method && node->method->line > 0)
        g_string_append_printf(text, ":%u", node->method->line);
    pen_left(&pen, INK_HEADING, name_of(model, node),
             MIN(text_columns(name_of(model, node)), area.width * 2 / 3));
    pen_write(&pen, INK_PLAIN, "  ");
    pen_left(&pen, INK_DIM, text->str, pen_room(&pen));
    append_weight(g_string_truncate(text, 0), "total ", flame->tree, node->total);
    if (node->self > 0 && !self->is_inverted)
        append_weight(text, "  self ", flame->tree, node->self);
    if (flame->baseline && box->old)
        append_weight(text, "  was ", flame->baseline, box->old->total);
    else if (flame->baseline)
        g_string_append(text, "  new");
    if (slow_share_of(self, node->method) >= 0)
        g_string_append_printf(text, "  %.1f%% of hits slow",
                               100 * slow_share_of(self, node->method));
    pen = pen_in(area, 1);
    pen_finish(&pen, INK_PLAIN, text->str);
}

static void draw_matches(const struct flame_page *self, struct pen pen) {
    uint64_t weight = 0;
    for (guint i = 0; i < self->matches->len; i++)
        weight += ((const struct call_node *)self->matches->pdata[i])->total;
    g_autoptr(GString) text = g_string_new(NULL);
    append_weight(text, "", flame_of(self)->tree, weight);
    pen_printf(&pen, INK_BOLD, "'%s' matches %u frame%s (*): %s", self->search, self->matches->len,
               self->matches->len == 1 ? "" : "s", text->str);
}

void flame_page_draw(struct page *page, struct area area) {
    struct flame_page *self = (struct flame_page *)page;
    const struct model *model = loader_model(page->desk->loader);
    flame_page_prepare(self);
    if (flame_of(self)->tree->root.total == 0) {
        area_write_wrapped(&area, INK_PLAIN, "There are no samples here. " HOW_TO_SAMPLE, 2);
        return;
    }
    draw_legend(self, pen_in(area_take_top(&area, 1), 0));
    struct area details = area_take_bottom(&area, area.height > 4 ? 2 : 0);
    if (self->matches)
        draw_matches(self, pen_in(area_take_bottom(&area, 1), 0));
    self->graph = area;
    /* Scrolls to keep the selection above the lowest lines, so that its callees can be seen. */
    int lines = MAX(area.height * 2 / 3, 1);
    self->top = CLAMP(self->top, MAX((int)self->selected->depth - lines + 1, 0),
                      MAX((int)self->selected->depth - (lines > 1), 0));
    g_autoptr(GArray) boxes = flame_page_boxes(self);
    struct flame_box selected = {self->selected};
    for (guint i = 0; i < boxes->len; i++) {
        const struct flame_box *box = &g_array_index(boxes, struct flame_box, i);
        if ((int)box->node->depth >= self->top)
            draw_box(self, model, box);
        selected = box->node == self->selected ? *box : selected;
    }
    draw_selection(self, model, &selected, details);
}
