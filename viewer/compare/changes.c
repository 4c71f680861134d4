/* Each sample is given to two methods: its innermost one of the user's, and one of a library's. The
 * innermost frame of a library is usually some small helper, so the second is the innermost whose
 * whole weight has moved by a fair part of the greatest move. C functions and the VM's standard
 * library are never the ones that were changed, and count for their callers. */
#include "viewer/compare/changes.h"

#include <math.h>

#include "viewer/base/order.h"
#include "viewer/compare/closures.h"
#include "viewer/compare/versions.h"

enum { MOST_CHANGES = 10, MOST_LIBRARY_DEPTH = 200 };

static const double fair_part = 0.4;
static const double least_part_of_greatest = 0.05;
static const double least_part_of_run = 0.01;

/* A method's weight at one line and under one callee. */
struct spot {
    int64_t offset; /* of the line from the method's first, which an edit above it keeps */
    const struct method *callee;
    double weights[SIDES];
};

/* One method, as both runs have it. */
struct entry {
    const struct method *methods[SIDES];
    double totals[SIDES];
    const struct cell *last_sample; /* a sample counts once, however often the method is in it */
    double weights[SIDES];
    GArray *spots;
};

struct differ {
    const struct weighed_run *runs;
    struct lens lens;
    GPtrArray *entries;
    GHashTable *by_method;
    double greatest; /* move of a total */
    double wholes[SIDES];
};

static void free_entry(gpointer data) {
    g_array_unref(((struct entry *)data)->spots);
    g_free(data);
}

static struct entry *entry_for(struct differ *differ, const struct method *method, enum side side) {
    struct entry *entry = g_hash_table_lookup(differ->by_method, method);
    if (entry)
        return entry;
    entry = g_new0(struct entry, 1);
    entry->methods[side] = method;
    entry->spots = g_array_new(FALSE, FALSE, sizeof(struct spot));
    g_ptr_array_add(differ->entries, entry);
    g_hash_table_insert(differ->by_method, (gpointer)method, entry);
    return entry;
}

static void visit_samples(struct differ *differ, void (*visit)(struct differ *, const struct cell *,
                                                               enum side, double weight)) {
    for (enum side side = OLD; side < SIDES; side++) {
        const struct weighed_run *run = &differ->runs[side];
        FOR_EACH_SAMPLE (sample, run->model, differ->lens)
            if (sample_tier_kind(sample) != TRACE_TIER_CORE)
                visit(differ, sample, side,
                      (double)sample->tally.value *
                          (sample_is_wait(sample) ? run->wait_scale : run->scale));
    }
}

static void add_to_totals(struct differ *differ, const struct cell *sample, enum side side,
                          double weight) {
    differ->wholes[side] += weight;
    FOR_EACH_FRAME (frame, sample) {
        struct entry *entry =
            frame.site->method ? entry_for(differ, frame.site->method, side) : NULL;
        if (entry && entry->last_sample != sample) {
            entry->totals[side] += weight;
            entry->last_sample = sample;
        }
    }
}

static void add_at(struct entry *entry, enum side side, double weight, const struct site *site,
                   const struct method *callee) {
    struct spot wanted = {site->line ? (int64_t)site->line - site->method->line : INT64_MIN,
                          callee};
    guint i = 0;
    const struct spot *spots = (const struct spot *)(void *)entry->spots->data;
    while (i < entry->spots->len && (spots[i].offset != wanted.offset || spots[i].callee != callee))
        i++;
    if (i == entry->spots->len)
        g_array_append_val(entry->spots, wanted);
    g_array_index(entry->spots, struct spot, i).weights[side] += weight;
    entry->weights[side] += weight;
}

static const struct method *latest_of(const struct entry *entry) {
    return entry->methods[entry->methods[NEW] ? NEW : OLD];
}

static void give_out(struct differ *differ, const struct cell *sample, enum side side,
                     double weight) {
    const struct method *callee = NULL;
    bool has_library = false;
    FOR_EACH_FRAME (frame, sample) {
        const struct method *method = frame.site->method;
        if (!method || frame_enclosing(frame).site)
            continue;
        struct entry *entry = entry_for(differ, method, side);
        if (site_is_own(frame.site)) {
            add_at(entry, side, weight, frame.site, callee);
            return;
        }
        if (!has_library && !method_is_native(method) && !method->source->is_standard &&
            fabs(entry->totals[NEW] - entry->totals[OLD]) >= fair_part * differ->greatest) {
            add_at(entry, side, weight, frame.site, callee);
            has_library = true;
        }
        callee = latest_of(entry);
    }
}

/* A line that an edit only moved looks new, so the callee is chosen first: it has moved with it. */
static struct change change_of(const struct entry *entry) {
    struct change change = {latest_of(entry),
                            !method_is_in_library(latest_of(entry)),
                            {entry->weights[OLD], entry->weights[NEW]}};
    enum side heavier = change_amount(&change) > 0 ? NEW : OLD;
    const struct spot *spots = (const struct spot *)(void *)entry->spots->data;
    const struct spot *best = NULL;
    double best_move = 0;
    double best_of_callee = 0;
    for (const struct spot *spot = spots; spot < spots + entry->spots->len; spot++) {
        double move = spot->weights[heavier] - spot->weights[!heavier];
        double of_callee = 0;
        for (const struct spot *other = spots; other < spots + entry->spots->len; other++)
            if (other->callee == spot->callee)
                of_callee += other->weights[heavier] - other->weights[!heavier];
        if (of_callee > best_of_callee || (of_callee == best_of_callee && move > best_move)) {
            best = spot;
            best_move = move;
            best_of_callee = of_callee;
        }
    }
    if (best && best->offset != INT64_MIN && entry->methods[heavier])
        change.line = (uint32_t)(entry->methods[heavier]->line + best->offset);
    if (best && best_of_callee > fabs(change_amount(&change)) / 2)
        change.callee = best->callee;
    return change;
}

static int greatest_first(gconstpointer left, gconstpointer right) {
    const struct change *a = left;
    const struct change *b = right;
    int order = COMPARE(llround(fabs(change_amount(b))), llround(fabs(change_amount(a))));
    return order ? order : b->is_own - a->is_own;
}

static struct differ differ_new(const struct weighed_run *runs, enum measure_id measure) {
    struct differ differ = {runs,
                            {measure, .skips_idle = true},
                            g_ptr_array_new_with_free_func(free_entry),
                            g_hash_table_new(NULL, NULL)};
    g_autoptr(GArray) matches =
        versions_match((const struct model *[]){runs[OLD].model, runs[NEW].model}, differ.lens);
    for (guint i = 0; i < matches->len; i++) {
        const struct match *match = &g_array_index(matches, struct match, i);
        struct entry *entry = entry_for(&differ, match->methods[OLD], OLD);
        entry->methods[NEW] = match->methods[NEW];
        g_hash_table_insert(differ.by_method, (gpointer)match->methods[NEW], entry);
    }
    return differ;
}

static GArray *differ_finish(struct differ *differ) {
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct change));
    double least = MAX(least_part_of_greatest * differ->greatest,
                       least_part_of_run * MAX(differ->wholes[OLD], differ->wholes[NEW]));
    for (guint i = 0; i < differ->entries->len; i++) {
        const struct entry *entry = differ->entries->pdata[i];
        if (fabs(entry->weights[NEW] - entry->weights[OLD]) > least)
            g_array_append_vals(changes, (struct change[]){change_of(entry)}, 1);
    }
    g_ptr_array_unref(differ->entries);
    g_hash_table_unref(differ->by_method);
    g_array_sort(changes, greatest_first);
    return g_array_set_size(changes, MIN(changes->len, MOST_CHANGES));
}

GArray *changes_between(const struct weighed_run runs[SIDES], enum measure_id measure) {
    struct differ differ = differ_new(runs, measure);
    visit_samples(&differ, add_to_totals);
    for (guint i = 0; i < differ.entries->len; i++) {
        const struct entry *entry = differ.entries->pdata[i];
        if (entry->methods[OLD] && entry->methods[NEW])
            differ.greatest = MAX(differ.greatest, fabs(entry->totals[NEW] - entry->totals[OLD]));
    }
    visit_samples(&differ, give_out);
    return differ_finish(&differ);
}

/* Gives hits at a site to its method if that is the user's, or else keeps them for its callers. */
static void take_hits(struct differ *differ, enum side side, const struct site *site, double hits,
                      const struct method *callee, double *kept) {
    if (site_is_own(site))
        add_at(entry_for(differ, site->method, side), side, hits, site,
               callee ? latest_of(entry_for(differ, callee, side)) : NULL);
    else
        kept[site->method->index] += hits;
}

static bool is_listed(const struct method *method) {
    return method && !method->is_hidden;
}

static bool is_call_between_methods(const struct cell *call) {
    const struct method *callee = call->key.subject.callee;
    return call->tally.value > 0 && is_listed(callee) && is_listed(call->key.site->method) &&
           callee != call->key.site->method;
}

/* Each round passes the hits that libraries have kept one call outwards. */
static void give_out_work(struct differ *differ, enum side side) {
    const struct model *model = differ->runs[side].model;
    guint count = 1;
    for (guint i = 0; i < model->methods->len; i++)
        count = MAX(count, ((const struct method *)model->methods->pdata[i])->index + 1);
    double *calls = g_new0(double, count);
    double *kept = g_new0(double, count);
    for (guint i = 0; i < model->sites->len; i++) {
        const struct site *site = model->sites->pdata[i];
        if (is_listed(site->method) && site_hits(site) > 0)
            take_hits(differ, side, site, (double)site_hits(site), NULL, kept);
    }
    differ->wholes[side] = (double)model_hits(model);
    FOR_EACH_CELL (call, model, TRACE_CELL_SEEN_CALLEE)
        if (is_call_between_methods(call))
            calls[call->key.subject.callee->index] += (double)call->tally.value;
    for (int round = 0; round < MOST_LIBRARY_DEPTH; round++) {
        double *passed = kept;
        kept = g_new0(double, count);
        FOR_EACH_CELL (call, model, TRACE_CELL_SEEN_CALLEE) {
            const struct method *callee = call->key.subject.callee;
            if (is_call_between_methods(call) && passed[callee->index] >= 1)
                take_hits(differ, side, call->key.site,
                          passed[callee->index] * (double)call->tally.value / calls[callee->index],
                          callee, kept);
        }
        g_free(passed);
    }
    g_free(kept);
    g_free(calls);
}

GArray *changes_of_work(const struct weighed_run runs[SIDES]) {
    struct differ differ = differ_new(runs, MEASURE_CPU);
    give_out_work(&differ, OLD);
    give_out_work(&differ, NEW);
    return differ_finish(&differ);
}
