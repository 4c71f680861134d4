/* methods and topN: method > site. */
#include "viewer/model/cause_facts.h"
#include "viewer/table/diff.h"
#include "viewer/views/rows.h"

static const struct column method_columns[] = {
    METHOD_COLUMNS,
    {"id", COLUMN_LABEL | COLUMN_DETAIL},
    HIT_COLUMNS,
    {"exits", COLUMN_COUNT | COLUMN_OPTIONAL},
    {"calls", COLUMN_COUNT | COLUMN_OPTIONAL},
    {"self", COLUMN_SUM | COLUMN_OPTIONAL},
};
enum { ID = METHOD_COLUMN_COUNT, HITS, EXITS = HITS + HIT_COLUMN_COUNT, CALLS, SELF };

static const struct column site_columns[] = {
    SITE_COLUMNS(COLUMN_OPTIONAL | COLUMN_WIDE),
    HIT_COLUMNS,
    {"exits", COLUMN_COUNT | COLUMN_OPTIONAL},
    {"self", COLUMN_SUM | COLUMN_OPTIONAL},
    {"cause", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_WIDE},
    {"types", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_WIDE},
    {"inlining", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_WIDE},
    {"operand", COLUMN_TEXT | COLUMN_DETAIL},
};
enum {
    SITE_HITS = SITE_COLUMN_COUNT,
    SITE_EXITS = SITE_HITS + HIT_COLUMN_COUNT,
    SITE_SELF,
    CAUSE,
    TYPES,
    INLINING,
    OPERAND
};

struct totals {
    const struct method *method;
    uint64_t fast;
    uint64_t slow;
    uint64_t exits;
    uint64_t calls;
    uint64_t weight;
    bool counts_hits;
};

static struct totals totals_of(const struct model *model, const struct method *method,
                               uint64_t *hottest_site) {
    struct totals totals = {.method = method, .weight = method_weight(model, method)};
    for (const struct site *site = method->sites; site; site = site->next) {
        uint64_t exits = site_exit_count(site);
        totals.fast = saturating_add(totals.fast, site_fast(site));
        totals.slow = saturating_add(totals.slow, site_slow(site));
        totals.exits = saturating_add(totals.exits, exits);
        totals.counts_hits |= site->counts_hits;
        *hottest_site =
            MAX(*hottest_site, MAX(exits, saturating_add(site_fast(site), site_slow(site))));
    }
    for (const struct cell *cell = method->cells; cell; cell = cell->next)
        if (cell->key.kind == TRACE_CELL_CALLS)
            totals.calls = saturating_add(totals.calls, cell->tally.value);
    return totals;
}

static int by_rank(gconstpointer left, gconstpointer right) {
    const struct totals *a = left;
    const struct totals *b = right;
    int order = COMPARE(saturating_add(b->fast, b->slow), saturating_add(a->fast, a->slow));
    order = order ? order : COMPARE(b->weight, a->weight);
    order = order ? order : COMPARE(b->exits, a->exits);
    order = order ? order : COMPARE(b->calls, a->calls);
    order = order ? order : strcmp(a->method->name, b->method->name);
    order = order ? order : strcmp(a->method->unit, b->method->unit);
    order = order ? order : COMPARE(a->method->line, b->method->line);
    return order ? order : COMPARE(a->method->index, b->method->index);
}

static struct value take_text(struct table *table, GString *text) {
    struct value value =
        text->len > 0 ? value_text(arena_copy(&table->arena, text->str, text->len)) : NO_VALUE;
    g_string_truncate(text, 0);
    return value;
}

static void add_site(struct table *table, struct row *parent, const struct model *model,
                     const struct site *site) {
    struct row *row = table_add(table, parent);
    row_set_site(row, site);
    if (site->counts_hits && model->contents & HAS_HITS)
        row_add_hits(row, SITE_HITS, site_fast(site), site_slow(site));
    if (model->contents & HAS_EXITS && (site->cells || model->contents & HAS_HITS))
        row->values[SITE_EXITS] = value_count(site_exit_count(site));
    row->values[OPERAND] = value_text(site->operand);
    if (!site->cells)
        return;
    const struct cause *cause = site_cause(model, site, NULL);
    row->values[CAUSE] = value_text(cause ? cause->name : NULL);
    uint64_t weight = site_weight(model, site);
    row->values[SITE_SELF] = weight > 0 ? value_of_weight(model, CPU_LENS, weight) : NO_VALUE;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) feedback = site_feedback(site, NULL);
    if (feedback->len > 0)
        row_note_samples(table, parent, g_array_index(feedback, struct seen, 0).cell);
    seen_describe(text, feedback);
    row->values[TYPES] = take_text(table, text);
    site_describe_inlining(text, site);
    row->values[INLINING] = take_text(table, text);
    /* Where the VM counts no hits, a site with no exits may still be hot, so it is not hidden. */
    if (!(model->contents & HAS_HITS) && row->values[SITE_EXITS].magnitude == 0)
        row->values[SITE_EXITS] = NO_VALUE;
}

static struct row *add_method(struct table *table, const struct model *model,
                              const struct totals *totals) {
    const struct method *method = totals->method;
    struct row *row = table_add(table, table->root);
    row_set_method(row, model, method);
    row->values[ID] = method->has_id ? value_count(method->id) : NO_VALUE;
    if (totals->counts_hits && model->contents & HAS_HITS)
        row_add_hits(row, HITS, totals->fast, totals->slow);
    if (model->contents & HAS_EXITS)
        row->values[EXITS] = value_count(totals->exits);
    row->values[SELF] = value_of_weight(model, CPU_LENS, totals->weight);
    if (model->contents & HAS_CALLS)
        row->values[CALLS] = value_count(totals->calls);
    for (const struct cell *cell = method->cells; cell; cell = cell->next)
        row_note_samples(table, row, cell);
    return row;
}

static void set_typerate(struct table *table, const char *rate, const char *fast,
                         const char *slow) {
    int column = level_find(&table->levels[0], rate);
    if (column >= 0)
        table->root->values[column] = value_typerate(row_value(table, table->root, fast).magnitude,
                                                     row_value(table, table->root, slow).magnitude);
}

void view_methods_retotal(struct table *table) {
    memset(table->root->values, 0, table->levels[0].size * sizeof(struct value));
    table_add_up(table);
    set_typerate(table, "typerate", "fast", "slow");
    set_typerate(table, "typerate_old", "fast_old", "slow_old");
    diff_compare(table, table->root);
}

struct table *view_methods(const struct model *model, const struct view_options *options) {
    struct table *table = table_new(
        (struct level[]){LEVEL(method_columns),
                         LEVEL(site_columns, .order = {"bcIndex", "line"}, .holds_sites = true)},
        2);
    const struct method *only = options->only_method;
    guint count = only ? 1 : model->methods->len;
    g_autoptr(GArray) ranked = g_array_sized_new(FALSE, FALSE, sizeof(struct totals), count);
    struct totals last_kept = {0};
    for (guint i = 0; i < count; i++) {
        struct totals totals =
            totals_of(model, only ? only : model->methods->pdata[i], &table->hottest_site);
        if (!last_kept.method || by_rank(&totals, &last_kept) < 0)
            g_array_append_val(ranked, totals);
        if (options->first_rows > 0 && ranked->len / 2 >= options->first_rows) {
            g_array_sort(ranked, by_rank);
            g_array_set_size(ranked, (guint)options->first_rows);
            last_kept = g_array_index(ranked, struct totals, ranked->len - 1);
        }
    }
    g_array_sort(ranked, by_rank);
    for (guint i = 0; i < ranked->len; i++) {
        const struct totals *totals = &g_array_index(ranked, struct totals, i);
        struct row *row = add_method(table, model, totals);
        bool has_sites = !options->top_rows_only &&
                         (!options->methods_with_sites ||
                          g_hash_table_contains(options->methods_with_sites, totals->method->name));
        for (const struct site *site = totals->method->sites; site && has_sites; site = site->next)
            add_site(table, row, model, site);
    }
    table_note_sampled_hits(table, model);
    view_methods_retotal(table_finish(table));
    return table;
}
