/* findings: what to look at first. docs/views.md states each rule and what its cost is a share of.
 */
#include "viewer/model/history.h"

#include "viewer/views/pauses.h"
#include "viewer/views/rows.h"
#include "viewer/views/site_facts.h"

static const struct column columns[] = {
    {"what", COLUMN_NAME},     {"cost", COLUMN_WEIGHT},
    {"where", COLUMN_NAME},    {"evidence", COLUMN_TEXT | COLUMN_WIDE},
    {"count", COLUMN_SUMMARY},
};
enum { WHAT, COST, WHERE, EVIDENCE, COUNT };

enum { HOT = 1000, HOT_IN_SAMPLES = 100, LOW_TYPERATE = 90, WAS_FAST = 95 };
static const double least_cost = 0.1;

struct finder {
    struct table *table;
    const struct model *model;
    uint64_t hits;
};

#define COUNTED(number) words_for_count(number, true).text

/* Takes `evidence`. */
static struct row *add(struct finder *finder, const char *what, struct value cost,
                       GString *evidence) {
    struct row *row = table_add(finder->table, finder->table->root);
    row->values[WHAT] = value_text(what);
    row->values[COST] = cost;
    row->values[EVIDENCE] = value_text(arena_take(&finder->table->arena, evidence));
    row_add(finder->table->root, COUNT, value_count(1));
    return row;
}

static void add_at(struct finder *finder, const struct site *site, const char *what,
                   struct value cost, GString *evidence) {
    struct row *row = add(finder, what, cost, evidence);
    GString *where = g_string_new(NULL);
    site_describe(where, site);
    row->values[WHERE] = value_text(arena_take(&finder->table->arena, where));
    row_link(row, SUBJECT_SITE, site);
}

static bool matters(uint64_t part, uint64_t whole) {
    return 100.0 * (double)part >= least_cost * (double)whole;
}

/* Splits a site's history at the flush that best tells its two typerates apart. */
static bool describe_turn(GString *out, const struct model *model, const struct site *site) {
    g_autoptr(GArray) fast = history_points(model->history, &site->hits[TALLY_FAST]);
    g_autoptr(GArray) slow = history_points(model->history, &site->hits[TALLY_SLOW]);
    const struct point *slows = (const struct point *)(void *)slow->data;
    struct split {
        uint64_t time, fast, slow;
    } at = {0}, best = {0};
    double best_score = 0;
    double count = (double)site_fast(site) + (double)site_slow(site);
    for (guint i = 0, next = 0; i < fast->len; i++) {
        at.time = g_array_index(fast, struct point, i).time;
        at.fast = saturating_add(at.fast, g_array_index(fast, struct point, i).value);
        for (; next < slow->len && slows[next].time <= at.time; next++)
            at.slow = saturating_add(at.slow, slows[next].value);
        double before = (double)at.fast + (double)at.slow;
        if (before < HOT || count - before < HOT)
            continue;
        double drop =
            (double)at.fast / before - (double)(site_fast(site) - at.fast) / (count - before);
        double score = drop > 0.2 ? before * (count - before) * drop * drop : 0;
        if (score > best_score && typerate_of(at.fast, at.slow) >= WAS_FAST) {
            best_score = score;
            best = at;
        }
    }
    if (best_score > 0)
        g_string_append_printf(
            out, "typerate %.1f%% until %s, then %.1f%%", typerate_of(best.fast, best.slow),
            words_for_time(best.time).text,
            typerate_of(site_fast(site) - best.fast, site_slow(site) - best.slow));
    return best_score > 0;
}

static void find_slow_site(struct finder *finder, const struct site *site) {
    if (site_slow(site) < HOT || !matters(site_slow(site), finder->hits))
        return;
    GString *evidence = g_string_new(NULL);
    double typerate = typerate_of(site_fast(site), site_slow(site));
    bool turned = describe_turn(evidence, finder->model, site);
    g_autoptr(GArray) feedback = site_feedback(site, NULL);
    bool megamorphic = feedback_is_megamorphic(feedback);
    if (!turned && !megamorphic && typerate >= LOW_TYPERATE) {
        g_string_free(evidence, TRUE);
        return;
    }
    if (!turned)
        g_string_append_printf(evidence, "typerate %.1f%%", typerate);
    g_string_append_printf(evidence, ", %s slow hits", COUNTED(site_slow(site)));
    if (feedback->len > 0)
        seen_describe(g_string_append(evidence, "; saw "), feedback);
    const char *what = turned ? "turned slow" : typerate < LOW_TYPERATE ? "low typerate" : NULL;
    if (megamorphic)
        what = what ? arena_printf(&finder->table->arena, "%s, megamorphic", what) : "megamorphic";
    add_at(finder, site, what, value_share(site_slow(site), finder->hits), evidence);
}

static uint64_t sum_of(const struct model *model, enum trace_cell_kind kind) {
    uint64_t sum = 0;
    FOR_EACH_CELL (cell, model, kind)
        sum = saturating_add(sum, cell->tally.value);
    return sum;
}

/* For sites with no hits to say what the shape costs. */
static void find_megamorphic_site(struct finder *finder, const struct site *site,
                                  const uint64_t *all_seen) {
    g_autoptr(GArray) feedback = site_feedback(site, NULL);
    if (!feedback_is_megamorphic(feedback))
        return;
    const struct seen *first = &g_array_index(feedback, struct seen, 0);
    bool sampled = first->cell->key.flags & TRACE_SAMPLED;
    if (first->kind_total < (sampled ? HOT_IN_SAMPLES : HOT) ||
        !matters(first->kind_total, all_seen[first->kind]))
        return;
    GString *evidence = g_string_new(NULL);
    g_string_printf(evidence, "in %s %s, saw ", COUNTED(first->kind_total),
                    sampled ? "samples" : "runs");
    seen_describe(evidence, feedback);
    add_at(finder, site, "megamorphic", value_share(first->kind_total, all_seen[first->kind]),
           evidence);
}

static void describe_when(GString *out, const struct model *model, const struct cell *cell) {
    g_autoptr(GArray) points = history_points(model->history, &cell->tally);
    struct point peak = {0};
    for (guint i = 0; i < points->len; i++)
        if (g_array_index(points, struct point, i).value > peak.value)
            peak = g_array_index(points, struct point, i);
    g_string_append_printf(out, "; peak at %s", words_for_time(peak.time).text);
}

static void find_exit_storm(struct finder *finder, const struct site *site) {
    uint64_t count = site_exit_count(site);
    uint64_t whole = MAX(finder->hits, finder->model->all_exits.value);
    if (count < HOT || !matters(count, whole))
        return;
    g_autoptr(GArray) exits = site_exits(site);
    GString *evidence = g_string_new(NULL);
    g_string_printf(evidence, "%s exits: ", COUNTED(count));
    seen_describe(evidence, exits);
    describe_when(evidence, finder->model, g_array_index(exits, struct seen, 0).cell);
    add_at(finder, site, "exit storm", value_share(count, whole), evidence);
}

static bool counts_exits(const struct cell *cell) {
    return g_str_has_prefix(cell->key.name, "exit/") && cell->key.unit == TRACE_UNIT_COUNT;
}

/* For a VM that gives reasons but no sites. */
static void find_exit_counters(struct finder *finder) {
    uint64_t whole = 0;
    FOR_EACH_CELL (cell, finder->model, TRACE_CELL_COUNTER)
        whole = saturating_add(whole, counts_exits(cell) ? cell->tally.value : 0);
    whole = MAX(whole, finder->hits);
    FOR_EACH_CELL (cell, finder->model, TRACE_CELL_COUNTER) {
        if (!counts_exits(cell) || cell->tally.value < HOT || !matters(cell->tally.value, whole))
            continue;
        GString *evidence = g_string_new(NULL);
        g_string_printf(evidence, "%s exits, at sites not recorded", COUNTED(cell->tally.value));
        describe_when(evidence, finder->model, cell);
        struct row *row =
            add(finder, "exit storm", value_share(cell->tally.value, whole), evidence);
        row->values[WHERE] = value_text(cell->key.name);
        row_link(row, SUBJECT_CELL, cell);
    }
}

/* The runs of a call site if they were counted, or else the frequency that the compiler saw. */
static uint64_t heat_of(const struct model *model, const struct cell *decisions) {
    const struct cell *runs = inlining_figure(model, decisions, TRACE_CELL_INLINE_RUNS);
    const struct cell *frequency = inlining_figure(model, decisions, TRACE_CELL_INLINE_FREQUENCY);
    if (runs || decisions->tally.value == 0)
        return runs ? runs->tally.value : 0;
    return frequency ? (uint64_t)MAX((int64_t)frequency->tally.value, 0) : 0;
}

/* The hottest decision about a site, preferring any that inlined: a later tier often does. */
static const struct cell *outcome_at(const struct model *model, const struct site *site,
                                     uint64_t *heat) {
    const struct cell *outcome = NULL;
    *heat = 0;
    for (const struct cell *cell = site->cells; cell; cell = cell->next) {
        if (cell->key.kind != TRACE_CELL_INLINE_DECISIONS)
            continue;
        uint64_t own = heat_of(model, cell);
        if (!outcome || (!outcome->key.context && (cell->key.context || own > *heat)))
            outcome = cell;
        *heat = MAX(*heat, own);
    }
    return outcome;
}

static void find_refused_inlining(struct finder *finder) {
    const struct model *model = finder->model;
    uint64_t whole = 0;
    uint64_t heat = 0;
    for (guint i = 0; i < model->sites->len; i++)
        if (outcome_at(model, model->sites->pdata[i], &heat))
            whole = saturating_add(whole, heat);
    for (guint i = 0; i < model->sites->len; i++) {
        const struct cell *outcome = outcome_at(model, model->sites->pdata[i], &heat);
        if (!outcome || outcome->key.context || heat < HOT || !matters(heat, whole))
            continue;
        const struct method *callee = outcome->key.subject.callee;
        GString *evidence = g_string_new(NULL);
        g_string_printf(evidence, "%s: %s calls of %s",
                        *outcome->key.name ? outcome->key.name : "no reason given", COUNTED(heat),
                        callee ? callee->name : "an unknown method");
        add_at(finder, outcome->key.site, "not inlined", value_share(heat, whole), evidence);
    }
}

static uint64_t overrun_of(const struct pause *pause) {
    return pause_length(pause) - pause_budget(pause);
}

static void find_overruns(struct finder *finder) {
    const struct model *model = finder->model;
    const struct pause *worst = NULL;
    uint64_t count = 0;
    uint64_t overrun = 0;
    for (guint i = 0; i < model->pauses->len; i++) {
        const struct pause *pause = model->pauses->pdata[i];
        if (!pause_is_over_budget(pause))
            continue;
        count++;
        overrun = saturating_add(overrun, overrun_of(pause));
        worst = !worst || overrun_of(pause) > overrun_of(worst) ? pause : worst;
    }
    if (!worst)
        return;
    GString *evidence = g_string_new(NULL);
    g_string_printf(evidence, "%s over by %s in all; the worst took %s of a budget of %s",
                    COUNTED(count), words_for_time(overrun).text,
                    words_for_time(pause_length(worst)).text,
                    words_for_time(pause_budget(worst)).text);
    struct window extent = model_extent(model);
    struct row *row = add(finder, "slices over budget",
                          value_share(overrun, MAX(extent.to - extent.from, overrun)), evidence);
    row->values[WHERE] = value_text(arena_printf(&finder->table->arena, "GC slice at %s",
                                                 words_for_time(worst->span.start).text));
    row_link(row, SUBJECT_SPAN, &worst->span);
}

struct table *view_findings(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table = table_new(&LEVEL(columns, .order = {"cost"}), 1);
    struct finder finder = {
        table, model,
        saturating_add(model->all_hits[TALLY_FAST].value, model->all_hits[TALLY_SLOW].value)};
    table->layout = LAYOUT_PARAGRAPHS;
    table->root->values[COUNT] = value_count(0);
    uint64_t all_seen[TRACE_CELL_KINDS] = {0};
    for (int kind = TRACE_CELL_SEEN_TYPE; kind <= TRACE_CELL_SEEN_VALUE; kind++)
        all_seen[kind] = sum_of(model, kind);
    for (guint i = 0; i < model->sites->len; i++) {
        const struct site *site = model->sites->pdata[i];
        find_slow_site(&finder, site);
        if (site->cells && site_fast(site) == 0 && site_slow(site) == 0)
            find_megamorphic_site(&finder, site, all_seen);
        if (site->cells)
            find_exit_storm(&finder, site);
    }
    if (!(model->contents & HAS_EXITS))
        find_exit_counters(&finder);
    if (model->contents & HAS_INLINING)
        find_refused_inlining(&finder);
    find_overruns(&finder);
    return table_finish(table);
}
