#include "viewer/tui/listing.h"

#include "viewer/base/quantity.h"
#include "viewer/model/samples.h"
#include "viewer/model/site_facts.h"

enum { TAB_WIDTH = 4, WEIGHT_WIDTH = 7 };

struct line_counts {
    uint64_t fast;
    uint64_t slow;
    uint64_t exits;
};

struct line_weight {
    guint line;
    uint64_t self;
    uint64_t total;
    const struct cell *last_sample; /* a recursive stack counts once for a line */
};

GHashTable *line_weights_of(const struct desk *desk, const struct method *method) {
    GHashTable *weights = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL);
    FOR_EACH_SAMPLE (sample, loader_model(desk->loader), desk->lens) {
        guint innermost = sample_frame(sample, desk->lens).index;
        FOR_EACH_FRAME (frame, sample) {
            if (frame.site->method != method)
                continue;
            struct line_weight key = {frame.site->line};
            struct line_weight *weight = g_hash_table_lookup(weights, &key);
            if (!weight)
                g_hash_table_add(weights, weight = g_memdup2(&key, sizeof key));
            if (frame.index == innermost)
                weight->self = saturating_add(weight->self, sample->tally.value);
            if (weight->last_sample != sample)
                weight->total = saturating_add(weight->total, sample->tally.value);
            weight->last_sample = sample;
        }
    }
    return weights;
}

static uint64_t figure_of(const struct model *model, const struct line_counts *counts) {
    return model->contents & HAS_HITS ? saturating_add(counts->fast, counts->slow) : counts->exits;
}

static void draw_code(struct pen *pen, unsigned ink, const char *code, size_t margin,
                      uint32_t column) {
    g_autofree char *excerpt = line_excerpt(code, column);
    g_autoptr(GString) text = g_string_new_len(code, (gssize)strspn(code, " \t"));
    g_string_replace(g_string_append(text, excerpt), "\t", "    ", 0);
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

static void draw_weight(struct pen *pen, unsigned ink, const struct desk *desk, uint64_t weight) {
    struct value value = desk_weight(desk, weight, 1);
    struct words words;
    value_words(value.type == VALUE_PERCENT ? value_count(weight) : value, STYLE_GROUPED, &words);
    pen_right(pen, ink, weight > 0 ? words.text : "", WEIGHT_WIDTH);
    pen_write(pen, INK_PLAIN, " ");
}

static void draw_title(struct pen pen, const struct listing *listing, const struct model *model,
                       struct lens lens) {
    if (listing_problem(listing)) {
        pen_printf(&pen, INK_BAD | INK_BOLD, "%s %s, so these lines may be wrong", listing->name,
                   listing_problem(listing));
        return;
    }
    const char *weights = !lens_has_data(model, lens)                  ? ""
                          : lens_unit(model, lens) == TRACE_UNIT_COUNT ? "total and own samples"
                          : lens_unit(model, lens) == TRACE_UNIT_BYTES ? "total and own bytes"
                                                                       : "total and own time";
    const char *counts = model->contents & HAS_HITS    ? "hits and typerate"
                         : model->contents & HAS_EXITS ? "exits"
                                                       : "";
    g_autofree char *title =
        g_strdup_printf(*weights || *counts ? "%s: %s%s%s by line" : "%s%s%s%s", listing->name,
                        weights, *weights && *counts ? ", " : "", counts);
    pen_heading(&pen, title);
}

void listing_draw(const struct listing *listing, struct area area, const struct desk *desk,
                  GHashTable *line_weights, const struct site *marked) {
    const struct model *model = loader_model(desk->loader);
    const struct method *method = marked->method;
    uint32_t line = marked->line;
    draw_title(pen_in(area_take_top(&area, 1), 0), listing, model, desk->lens);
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
        width =
            MAX(width, (int)strlen(words_for_count(figure_of(model, &counts[index]), true).text));
    }
    size_t margin = area.width < 100 ? margin_of(listing, first, count) : 0;
    for (int i = 0; i < count; i++) {
        struct pen pen = pen_in(area, i);
        uint64_t figure = figure_of(model, &counts[i]);
        bool is_marked = (uint32_t)(first + i + 1) == line;
        const struct line_weight *weight = g_hash_table_lookup(line_weights, &(int){first + i + 1});
        if (lens_has_data(model, desk->lens)) {
            draw_weight(&pen, INK_ACCENT | INK_BOLD, desk, weight ? weight->total : 0);
            draw_weight(&pen, INK_ACCENT, desk, weight ? weight->self : 0);
        }
        pen_right(&pen, INK_PLAIN, figure > 0 ? words_for_count(figure, true).text : "", width);
        if (model->contents & HAS_HITS && figure > 0)
            pen_printf(&pen, ink_for_typerate(typerate_of(counts[i].fast, counts[i].slow)),
                       "%6.1f%%", typerate_of(counts[i].fast, counts[i].slow));
        else
            pen_repeat(&pen, INK_PLAIN, " ", model->contents & HAS_HITS ? 7 : 0);
        pen_printf(&pen, is_marked ? INK_HEADING : INK_DIM, " %4d%s ", first + i + 1,
                   is_marked ? ">" : " ");
        draw_code(&pen, is_marked ? INK_BOLD : INK_PLAIN, listing->lines->pdata[first + i], margin,
                  is_marked ? marked->column : 0);
    }
    g_free(counts);
}
