#include "evidence.h"

enum { MOST_KINDS_NAMED = 3, LEAST_SHARE_OF_RUNS = 8 };

static void add_clue(struct probe *probe, const struct clue *clue) {
    uint32_t at = 0;
    while (at < probe->clue_count && probe->clues[at].first.cause != clue->cause)
        at++;
    if (at == MOST_CLUES)
        return;
    if (at == probe->clue_count)
        probe->clues[probe->clue_count++].first = *clue;
    probe->clues[at].runs++;
    probe->clues[at].nanoseconds += clue->ns_per_hit;
}

static void add_kind(struct probe *probe, const struct kind *kind) {
    for (uint32_t at = 0; at < probe->kind_count; at++)
        if (probe->kinds[at].key == kind->key)
            return;
    if (probe->kind_count < MOST_KINDS)
        probe->kinds[probe->kind_count++] = *kind;
    else
        probe->has_more_kinds = true;
}

void evidence_add(struct probe *probe, const struct occasion *occasion) {
    struct clue clue = {0};
    struct kind kind = {0};
    inspect(occasion, &clue, &kind);
    probe->runs++;
    add_kind(probe, &kind);
    if (clue.cause != NO_CLUE)
        add_clue(probe, &clue);
}

static int by_name(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void list_kinds(const struct probe *probe, char *list, size_t size) {
    const char *names[MOST_KINDS];
    for (uint32_t at = 0; at < probe->kind_count; at++)
        names[at] = probe->kinds[at].name;
    qsort(names, probe->kind_count, sizeof *names, by_name);
    size_t used = 0;
    for (uint32_t at = 0; at < Py_MIN(probe->kind_count, MOST_KINDS_NAMED) && used < size; at++)
        used += (size_t)snprintf(list + used, size - used, "%s%s", at ? ", " : "", names[at]);
    if (probe->kind_count > MOST_KINDS_NAMED && used < size)
        snprintf(list + used, size - used, ", ...");
}

/* Sites that see the subclasses of one class are cured together. */
static const char *shared_family(const struct probe *probe) {
    for (uint32_t at = 1; at < probe->kind_count; at++)
        if (strcmp(probe->kinds[at].family, probe->kinds[0].family) != 0)
            return NULL;
    return probe->kinds[0].family;
}

static struct clue clue_from_kinds(const struct probe *probe) {
    char list[200] = "";
    list_kinds(probe, list, sizeof list);
    const char *more = probe->has_more_kinds ? " or more" : "";
    enum cause if_many = probe->kinds[0].if_many;
    struct clue clue;
    if (if_many == TYPES_VARY && probe->was_never_fast)
        clue_set(&clue, NO_FAST_FORM, NULL, "%s", list);
    else if (probe->kind_count <= 1 || if_many == NO_CLUE)
        clue_set(&clue, UNKNOWN_CAUSE, NULL, "%s", list);
    else if (if_many == SEVERAL_CLASSES)
        clue_set(&clue, if_many, shared_family(probe), "%u%s classes come through one site (%s)",
                 probe->kind_count, more, list);
    else if (if_many == SEVERAL_FUNCTIONS)
        clue_set(&clue, if_many, NULL, "one call goes to %u%s functions (%s)", probe->kind_count,
                 more, list);
    else
        clue_set(&clue, if_many, NULL, "%s", list);
    return clue;
}

/* Where several classes or functions would make the site slow anyway, a clue must be true of most
 * runs, and worth curing by itself. */
static bool explains(const struct probe *probe, const struct clue *clue, uint32_t runs) {
    enum cause if_many = probe->kinds[0].if_many;
    if (probe->kind_count > 1 && (if_many == SEVERAL_CLASSES || if_many == SEVERAL_FUNCTIONS))
        return 2 * runs > probe->runs && !(causes[clue->cause].traits & IS_SLIGHT) &&
               !clue->is_guess;
    if (if_many == TYPES_VARY && !probe->was_never_fast)
        return true; /* the other runs were the fast ones */
    return LEAST_SHARE_OF_RUNS * runs >= probe->runs;
}

struct clue evidence_weigh(const struct probe *probe) {
    uint32_t best = 0;
    for (uint32_t at = 1; at < probe->clue_count; at++)
        if (probe->clues[at].runs > probe->clues[best].runs)
            best = at;
    if (probe->clue_count == 0 ||
        !explains(probe, &probe->clues[best].first, probe->clues[best].runs))
        return clue_from_kinds(probe);
    struct clue clue = probe->clues[best].first;
    clue.ns_per_hit = probe->clues[best].nanoseconds / probe->runs;
    return clue;
}
