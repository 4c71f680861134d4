/* The rule for causes: one finding is one curable cause, with all the sites that it slows. The VM
 * can part a cause into groups, such as one for each class. Otherwise the user's own sites are
 * one finding and those in libraries another. */
#include "viewer/findings/claims.h"
#include "viewer/model/cause_facts.h"

/* Any program repeats a little work, so growth and repeats need a large share of the run. */
enum { MOST_DETAILS = 3, LEAST_PERCENT_OF_NEEDLESS_WORK = 10 };

static bool is_needless_work(const struct cause *cause) {
    return cause->kind == TRACE_CAUSE_GROWTH || cause->kind == TRACE_CAUSE_REPEAT;
}

/* One cell that a cause explains. A counter has no site. */
struct part {
    const struct cause *cause;
    const struct cell *cell;
    const struct site *site;
    const char *noun;
    uint64_t count;
    bool is_in_library;
};

/* How often a cell's cause struck, or 0 where that is too seldom for its time to be blamed on it.
 * A method that is invalidated a few times is the business of the rule for recompilations. */
static uint64_t count_of(const struct model *model, const struct cause *cause,
                         const struct cell *cell) {
    uint64_t count = cell->tally.value;
    bool goes_by_count = cause->reach & TRACE_REACH_COUNTED;
    switch (cell->key.kind) {
    case TRACE_CELL_EXIT:
    case TRACE_CELL_EXIT_SKIPPED:
        return goes_by_count || site_exit_count(cell->key.site) >= HOT ? count : 0;
    case TRACE_CELL_INVALIDATIONS:
        return goes_by_count ? count : 0;
    case TRACE_CELL_INLINE_DECISIONS:
        return inlining_outcome(model, cell->key.site, &count) == cell && count >= HOT ? count : 0;
    default:
        return count;
    }
}

static int compare_groups(const struct part *a, const struct part *b) {
    int order = strcmp(a->cause->name, b->cause->name);
    order = order ? order : g_strcmp0(a->cell->key.group, b->cell->key.group);
    return order || a->cell->key.group ? order : COMPARE(a->is_in_library, b->is_in_library);
}

static int by_group_and_site(gconstpointer left, gconstpointer right) {
    const struct part *a = left;
    const struct part *b = right;
    int order = compare_groups(a, b);
    return order ? order : COMPARE((uintptr_t)a->site, (uintptr_t)b->site);
}

static GArray *gather_parts(const struct model *model) {
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    for (const struct explained_kind *row = explained_kinds; row->noun; row++) {
        FOR_EACH_CELL (cell, model, row->kind) {
            const struct cause *cause = cell->tally.value > 0 ? cause_of(model, cell) : NULL;
            if (!cause || !cause_is_curable(cause) || cause->reach & TRACE_REACH_IDLE)
                continue;
            const struct site *site = blamed_site(cell);
            /* A counter only repeats the total of the cells that have sites, so it is used if there
             * are none. Counters come last in explained_kinds. */
            if (cell->key.kind != TRACE_CELL_COUNTER)
                g_hash_table_add(placed, (gpointer)cause);
            else if (g_hash_table_contains(placed, cause))
                continue;
            struct part part = {cause,
                                cell,
                                site,
                                row->noun,
                                count_of(model, cause, cell),
                                method_is_in_library(site ? site->method : cell->key.method)};
            if (part.count > 0)
                g_array_append_val(parts, part);
        }
    }
    g_array_sort(parts, by_group_and_site);
    return parts;
}

struct detail {
    const char *text;
    uint64_t count;
};

static int commonest_first(gconstpointer left, gconstpointer right) {
    const struct detail *a = left;
    const struct detail *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->text, b->text);
}

static void describe_details(GString *out, const struct part *parts, guint size) {
    g_autoptr(GArray) details = g_array_new(FALSE, FALSE, sizeof(struct detail));
    for (guint i = 0; i < size; i++)
        if (parts[i].cell->key.kind == TRACE_CELL_MISS && *parts[i].cell->key.name)
            g_array_append_vals(details, &(struct detail){parts[i].cell->key.name, parts[i].count},
                                1);
    g_array_sort(details, commonest_first);
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    /* For growth and repeats each detail is a whole sentence, so only the commonest is quoted. */
    for (guint i = 0; i < details->len && !(i > 0 && is_needless_work(parts->cause)); i++) {
        const char *detail = g_array_index(details, struct detail, i).text;
        if (g_hash_table_add(said, (gpointer)detail) && g_hash_table_size(said) <= MOST_DETAILS)
            g_string_append_printf(text, "%s%s", text->len > 0 ? "; " : "", detail);
    }
    if (g_hash_table_size(said) > MOST_DETAILS)
        g_string_append_printf(text, "; and %u more", g_hash_table_size(said) - MOST_DETAILS);
    /* A detail may start with a name, whose case must stay, so only an article gets a capital. */
    if (g_regex_match_simple("^(an?|the) [\\w`]", text->str, 0, 0))
        text->str[0] = g_ascii_toupper(text->str[0]);
    append_sentence(out, text->str);
}

/* How often the cause was looked for at a site; 0 if that is not known. */
static uint64_t trials_at(const struct site *site, const struct part *part) {
    uint64_t trials = 0;
    for (const struct cell *cell = site->cells; cell; cell = cell->next)
        if (cell->key.kind == TRACE_CELL_TRIALS && cell->key.cause == part->cause &&
            cell->key.group == part->cell->key.group)
            trials = saturating_add(trials, cell->tally.value);
    return trials;
}

static void describe_extent(GString *out, const struct model *model, const struct finding *finding,
                            const struct part *largest) {
    bool is_miss = largest->cell->key.kind == TRACE_CELL_MISS;
    bool is_sampled =
        largest->cell->key.flags & TRACE_SAMPLED || (is_miss && model->contents & HAS_SAMPLED_HITS);
    g_autoptr(GString) text = g_string_new(NULL);
    uint64_t trials = 0;
    for (guint i = 0; i < finding->sites->len; i++)
        trials = saturating_add(
            trials, trials_at(g_array_index(finding->sites, struct finding_site, i).site, largest));
    if (trials >= finding->count)
        g_string_printf(text, "Seen %s of the %s times that it was watched",
                        COUNTED(finding->count), COUNTED(trials));
    else if (finding->kind == TRACE_CAUSE_GROWTH)
        return;
    else
        g_string_printf(text, "Seen %s time%s%s", COUNTED(finding->count),
                        finding->count == 1 ? "" : "s",
                        is_sampled && finding->kind != TRACE_CAUSE_REPEAT ? " in samples" : "");
    if (!is_miss && largest->site)
        g_string_append_printf(text, ", as %s", largest->noun);
    if (finding->sites->len > 1)
        g_string_append_printf(text, ", at %s sites", COUNTED(finding->sites->len));
    append_sentence(out, text->str);
}

/* The share of a site's time that a cause is to blame for, were it cured entirely. */
static double slowed_share(const struct finding_site *at, const struct part *part) {
    uint64_t runs = trials_at(at->site, part);
    if (runs == 0 && part->cause->kind == TRACE_CAUSE_JIT && site_slow(at->site) > 0)
        runs = site_hits(at->site);
    return runs > 0 ? MIN((double)at->count / (double)runs, 1) : 1;
}

static void claim_time(struct finder *finder, struct finding *finding, const struct part *part) {
    const struct cause *cause = finding->cause;
    double saving = cause->saving / 100.0;
    if (cause->reach & TRACE_REACH_COUNTED)
        return;
    for (guint i = 0; i < finding->sites->len; i++)
        claim_at_site(
            finder, finding, i, cause->reach,
            saving * slowed_share(&g_array_index(finding->sites, struct finding_site, i), part));
    if (finding->sites->len == 0 && cause->reach & TRACE_REACH_UNCOMPILED)
        claim_method(finder, finding, NULL, cause->reach, saving);
}

static void add_part(struct finding *finding, const struct part *part) {
    bool is_miss = part->cell->key.kind == TRACE_CELL_MISS;
    uint64_t each =
        is_miss && part->cell->ns_per_hit ? part->cell->ns_per_hit : part->cause->ns_per_hit;
    GArray *sites = finding->sites;
    finding->count = saturating_add(finding->count, part->count);
    finding->nanoseconds += (double)part->count * (double)each;
    if (!part->site)
        return;
    if (sites->len == 0 ||
        g_array_index(sites, struct finding_site, sites->len - 1).site != part->site)
        g_array_append_vals(sites, &(struct finding_site){part->site}, 1);
    struct finding_site *last = &g_array_index(sites, struct finding_site, sites->len - 1);
    last->count = saturating_add(last->count, part->count);
}

static void add_finding(struct finder *finder, const struct part *parts, guint size) {
    const struct model *model = finder->model;
    struct finding *finding = finding_new(finder, parts->cause->kind, parts->cause->name);
    const struct part *largest = parts;
    const struct part *blaming = NULL;
    finding->cause = parts->cause;
    finding->advice = parts->cause->advice;
    finding->is_at_most = parts->cause->reach & TRACE_REACH_AT_MOST;
    finding->least_percent = is_needless_work(parts->cause) ? LEAST_PERCENT_OF_NEEDLESS_WORK : 0;
    for (const struct part *part = parts; part < parts + size; part++) {
        add_part(finding, part);
        largest = part->count > largest->count ? part : largest;
        if (part->cell->key.kind == TRACE_CELL_MISS && part->cell->key.subject.site &&
            (!blaming || part->count > blaming->count))
            blaming = part;
    }
    if (blaming) {
        finding->site = blaming->cell->key.subject.site;
    } else if (finding->sites->len == 0) {
        finding->method = largest->cell->key.method;
        finding->where = "sites not recorded";
        finding->subject_kind = SUBJECT_CELL;
        finding->subject = largest->cell;
    }
    /* Without samples or a cost for each hit, the gain is unknown. Slow hits are then listed only
     * if there are many, and anything else, such as an aborted compilation, always. */
    finding->counts_hits =
        largest->site && site_hits(largest->site) > 0 && largest->cell->key.kind == TRACE_CELL_MISS;
    finding->is_certain = !(largest->site && was_profiled(model, largest->site->method)) &&
                          finding->nanoseconds == 0 &&
                          (!finding->counts_hits ||
                           (finding->count >= HOT &&
                            part_matters((double)finding->count, (double)model_hits(model))));
    describe_details(finding->evidence, parts, size);
    append_sentence(finding->evidence, parts->cause->explanation);
    describe_extent(finding->evidence, model, finding, largest);
    claim_time(finder, finding, largest);
}

void find_causes(struct finder *finder) {
    g_autoptr(GArray) array = gather_parts(finder->model);
    const struct part *parts = (const struct part *)(void *)array->data;
    for (guint first = 0, end = 1; first < array->len; first = end++) {
        while (end < array->len && compare_groups(&parts[first], &parts[end]) == 0)
            end++;
        add_finding(finder, &parts[first], end - first);
    }
}
