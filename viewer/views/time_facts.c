#include "viewer/views/time_facts.h"

#include "viewer/table/value.h"

enum { MOST_DESCRIBED = 3, NOTABLE_PERCENT = 10 };

uint64_t slow_path_weight(const struct model *model) {
    double weight = 0;
    FOR_EACH_CELL (cell, model, weight_kind(model))
        if (cell->key.site && !(cell->key.flags & CELL_INHERITED))
            weight += (double)cell->tally.value * site_slow_share(cell->key.site);
    return count_of_real(weight);
}

uint64_t kind_weight(const struct model *model, enum trace_tier_kind kind) {
    uint64_t weight = 0;
    for (guint i = 0; i < model->tiers->len; i++) {
        const struct tier *tier = model->tiers->pdata[i];
        weight = saturating_add(weight, tier->kind == kind ? tier_weight(model, tier)->value : 0);
    }
    return weight;
}

struct ranked {
    const struct method *method;
    uint64_t weight;
};

static int heaviest_first(gconstpointer left, gconstpointer right) {
    return COMPARE(((const struct ranked *)right)->weight, ((const struct ranked *)left)->weight);
}

static void describe_hottest(GString *out, const struct model *model) {
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct ranked));
    for (guint i = 0; i < model->methods->len; i++) {
        struct ranked ranked = {model->methods->pdata[i],
                                method_weight(model, model->methods->pdata[i])};
        if (ranked.weight > 0)
            g_array_append_val(all, ranked);
    }
    g_array_sort(all, heaviest_first);
    guint count = MIN(all->len, MOST_DESCRIBED);
    for (guint i = 0; i < count; i++) {
        const struct ranked *ranked = &g_array_index(all, struct ranked, i);
        struct words share;
        g_string_append_printf(
            out, "%s%s (%s)",
            i == 0          ? " The time is in "
            : i + 1 < count ? ", "
                            : " and ",
            model_label(model, ranked->method->name),
            value_words(value_share(ranked->weight, whole_weight(model)), 0, &share));
    }
    g_string_append(out, count > 0 ? "." : "");
}

void describe_where_time_is(GString *out, const struct model *model) {
    static const char *const names[TRACE_TIER_KINDS] = {[TRACE_TIER_NATIVE] = "Native code",
                                                        [TRACE_TIER_GC] = "GC",
                                                        [TRACE_TIER_COMPILER] = "The compiler"};
    describe_hottest(out, model);
    for (int kind = 0; kind < TRACE_TIER_KINDS; kind++) {
        struct value part = value_share(kind_weight(model, kind), whole_weight(model));
        struct words share;
        if (names[kind] && value_number(part) >= NOTABLE_PERCENT)
            g_string_append_printf(out, " %s takes %s.", names[kind], value_words(part, 0, &share));
    }
}
