#include "viewer/tui/listing.h"

#include "viewer/base/quantity.h"
#include "viewer/model/samples.h"
#include "viewer/model/site_facts.h"

enum { TAB_WIDTH = 4, WEIGHT_WIDTH = 7 };

struct line_counts {
    uint64_t fast;
    uint64_t slow;
    uint64_t exits;
    uint64_t weight;
};

static uint64_t figure_of(const struct model *model, const struct line_counts *counts) {
    return model->contents & HAS_HITS ? saturating_add(counts->fast, counts->slow) : counts->exits;
}

static void draw_code(struct pen *pen, unsigned ink, const char *code, size_t margin) {
    g_autoptr(GString) text = g_string_new(code);
    g_string_replace(text, "\t", "    ", 0);
    pen_write(pen, ink, text->str + MIN(margin, strspn(text->str, " ")));
}

/* The indent that all lines on screen share. It is left out, to make room on a narrow screen. */
static size_t margin_of(const struct listing *listing, int first, int count) {
    size_t margin = SIZE_MAX;
    for (int i = first; i < first + count; i++) {
        const char *code = listing->lines->pdata[i];
        size_t indent = 0;
        for (; *code == ' ' || *code == '\t'; code++)
            indent += *code == '\t' ? TAB_WIDTH : 1;
        margin = *code ? MIN(margin, indent) : margin;
    }
    return margin;
}

static void draw_weight(struct pen *pen, const struct model *model, uint64_t weight) {
    struct words words =
        model->contents & HAS_SAMPLED_TIME ? words_for_time(weight) : words_for_count(weight, true);
    pen_right(pen, INK_ACCENT | INK_BOLD, weight > 0 ? words.text : "", WEIGHT_WIDTH);
    pen_write(pen, INK_PLAIN, " ");
}

static void draw_title(struct pen pen, const struct listing *listing, const struct model *model) {
    if (listing_problem(listing)) {
        pen_printf(&pen, INK_BAD | INK_BOLD, "%s %s, so these lines may be wrong", listing->name,
                   listing_problem(listing));
        return;
    }
    const char *weights = model->contents & HAS_SAMPLED_TIME ? "time"
                          : model->contents & HAS_SAMPLES    ? "samples"
                                                             : "";
    const char *counts = model->contents & HAS_HITS    ? "hits and typerate"
                         : model->contents & HAS_EXITS ? "exits"
                                                       : "";
    g_autofree char *title =
        g_strdup_printf(*weights || *counts ? "%s: %s%s%s by line" : "%s%s%s%s", listing->name,
                        weights, *weights && *counts ? ", " : "", counts);
    pen_heading(&pen, title);
}

void listing_draw(const struct listing *listing, struct area area, const struct model *model,
                  const struct method *method, uint32_t line) {
    draw_title(pen_in(area_take_top(&area, 1), 0), listing, model);
    int count = MIN(area.height, (int)listing->lines->len);
    int first = (int)CLAMP((int64_t)line - 1 - count / 2, 0, (int64_t)listing->lines->len - count);
    struct line_counts *counts = g_new0(struct line_counts, (size_t)count + 1);
    int width = 0;
    for (const struct site *site = method->sites; site; site = site->next) {
        int64_t index = (int64_t)site->line - 1 - first;
        if (index < 0 || index >= count)
            continue;
        counts[index].fast = saturating_add(counts[index].fast, site_fast(site));
        counts[index].slow = saturating_add(counts[index].slow, site_slow(site));
        counts[index].exits = saturating_add(counts[index].exits, site_exit_count(site));
        counts[index].weight = saturating_add(counts[index].weight, site_weight(model, site));
        width =
            MAX(width, (int)strlen(words_for_count(figure_of(model, &counts[index]), true).text));
    }
    size_t margin = area.width < 100 ? margin_of(listing, first, count) : 0;
    for (int i = 0; i < count; i++) {
        struct pen pen = pen_in(area, i);
        uint64_t figure = figure_of(model, &counts[i]);
        bool is_marked = (uint32_t)(first + i + 1) == line;
        if (model->contents & HAS_SAMPLES)
            draw_weight(&pen, model, counts[i].weight);
        pen_right(&pen, INK_PLAIN, figure > 0 ? words_for_count(figure, true).text : "", width);
        if (model->contents & HAS_HITS && figure > 0)
            pen_printf(&pen, ink_for_typerate(typerate_of(counts[i].fast, counts[i].slow)),
                       "%6.1f%%", typerate_of(counts[i].fast, counts[i].slow));
        else
            pen_repeat(&pen, INK_PLAIN, " ", model->contents & HAS_HITS ? 7 : 0);
        pen_printf(&pen, is_marked ? INK_HEADING : INK_DIM, " %4d%s ", first + i + 1,
                   is_marked ? ">" : " ");
        draw_code(&pen, is_marked ? INK_BOLD : INK_PLAIN, listing->lines->pdata[first + i], margin);
    }
    g_free(counts);
}
