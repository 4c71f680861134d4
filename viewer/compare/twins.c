/* Lines added within a method shift the bcIndex of every site after them. So where a method shows
 * signs of an edit, its two lists of sites are aligned as a text diff aligns lines: as many as
 * possible of equal bytecode and operand, in order, preferring pairs that are alike in more. */
#include "viewer/compare/twins.h"

#include "viewer/base/order.h"
#include "viewer/base/pairing.h"
#include "viewer/compare/side.h"
#include "viewer/model/units.h"

enum { MOST_PAIRS_TRIED = 4 * 1000 * 1000 };

/* Added to the key of a site that has no twin, so that it matches nothing. */
#define NOWHERE (UINT64_C(1) << 62)

struct twins {
    const struct model *models[SIDES];
    GHashTable *methods; /* new by old; NULL until one is asked for */
    GHashTable *edited;  /* by old method, once it has been looked at: itself if edited, or NULL */
    GHashTable *sites;   /* new by old, in edited methods */
};

struct twins *twins_new(const struct model *old, const struct model *new) {
    struct twins *twins = g_new(struct twins, 1);
    *twins = (struct twins){
        {old, new}, NULL, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return twins;
}

void twins_free(struct twins *twins) {
    g_clear_pointer(&twins->methods, g_hash_table_unref);
    g_hash_table_unref(twins->edited);
    g_hash_table_unref(twins->sites);
    g_free(twins);
}

static int by_name(gconstpointer left, gconstpointer right) {
    const struct method *a = *(const struct method *const *)left;
    const struct method *b = *(const struct method *const *)right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->unit, b->unit);
}

/* Moves the methods at `*next` that are named like `like` into `namesakes`. */
static void take_namesakes(const GPtrArray *methods, guint *next, const struct method *like,
                           GArray *namesakes) {
    g_array_set_size(namesakes, 0);
    for (; *next < methods->len && by_name(&methods->pdata[*next], &like) <= 0; ++*next) {
        struct method *method = methods->pdata[*next];
        if (by_name(&method, &like) == 0)
            g_array_append_vals(namesakes, &(struct namesake){method->line, method, NULL}, 1);
    }
}

static void pair_methods(struct twins *twins) {
    g_autoptr(GPtrArray) old = g_ptr_array_copy(twins->models[OLD]->methods, NULL, NULL);
    g_autoptr(GPtrArray) new = g_ptr_array_copy(twins->models[NEW]->methods, NULL, NULL);
    g_autoptr(GArray) olds = g_array_new(FALSE, FALSE, sizeof(struct namesake));
    g_autoptr(GArray) news = g_array_new(FALSE, FALSE, sizeof(struct namesake));
    g_ptr_array_sort(old, by_name);
    g_ptr_array_sort(new, by_name);
    twins->methods = g_hash_table_new(NULL, NULL);
    for (guint next_old = 0, next_new = 0; next_old < old->len;) {
        const struct method *like = old->pdata[next_old];
        take_namesakes(old, &next_old, like, olds);
        take_namesakes(new, &next_new, like, news);
        pair_namesakes(olds, news);
        for (guint i = 0; i < olds->len; i++) {
            const struct namesake *namesake = &g_array_index(olds, struct namesake, i);
            if (namesake->partner)
                g_hash_table_insert(twins->methods, namesake->item, namesake->partner->item);
        }
    }
}

const struct method *twins_method(struct twins *twins, const struct method *old) {
    if (!twins->methods)
        pair_methods(twins);
    return g_hash_table_lookup(twins->methods, old);
}

static int by_index(gconstpointer left, gconstpointer right) {
    return COMPARE((*(const struct site *const *)left)->bc_index,
                   (*(const struct site *const *)right)->bc_index);
}

static GPtrArray *sites_in_order(const struct method *method) {
    GPtrArray *sites = g_ptr_array_new();
    for (struct site *site = method->sites; site; site = site->next)
        if (site->bc_index != NO_BC_INDEX)
            g_ptr_array_add(sites, site);
    g_ptr_array_sort(sites, by_index);
    return sites;
}

static bool does_the_same(const struct site *old, const struct site *new) {
    return strcmp(old->bytecode, new->bytecode) == 0 &&
           (!old->operand || !new->operand || strcmp(old->operand, new->operand) == 0);
}

static bool is_unmoved(const struct site *old, const struct site *new) {
    return old->bc_index == new->bc_index &&
           (old->line == new->line ||
            old->line - old->method->line == new->line - new->method->line);
}

/* A run lists only the sites that it reached, so a site that one run lacks is no sign by itself. */
static bool shows_an_edit(const GPtrArray *old, const GPtrArray *new) {
    bool ends_apart = false;
    for (guint i = 0, j = 0; i < old->len && j < new->len;) {
        const struct site *a = old->pdata[i];
        const struct site *b = new->pdata[j];
        if (a->bc_index == b->bc_index && !(does_the_same(a, b) && is_unmoved(a, b)))
            return true;
        ends_apart = a->bc_index != b->bc_index;
        i += a->bc_index <= b->bc_index;
        j += a->bc_index >= b->bc_index;
    }
    if (!ends_apart)
        return false;
    const struct site *last_old = old->pdata[old->len - 1];
    const struct site *last_new = new->pdata[new->len - 1];
    return last_old->line != last_new->line && does_the_same(last_old, last_new);
}

static uint32_t likeness(const struct site *old, const struct site *new) {
    if (!does_the_same(old, new))
        return 0;
    uint64_t fewer = MIN(site_hits(old), site_hits(new));
    uint64_t more = MAX(site_hits(old), site_hits(new));
    return 8 + is_unmoved(old, new) + (fewer == more) + (fewer >= more / 2) +
           ((site_slow(old) > site_fast(old)) == (site_slow(new) > site_fast(new)));
}

/* best[i * width + j] is the most likeness to be had from old's first i sites and new's first j. */
static void align(GHashTable *pairs, struct site **old, size_t rows, struct site **new,
                  size_t columns) {
    size_t width = columns + 1;
    uint32_t *best = g_new0(uint32_t, (rows + 1) * width);
    for (size_t i = 1; i <= rows; i++) {
        for (size_t j = 1; j <= columns; j++) {
            uint32_t *at = &best[i * width + j];
            uint32_t paired = *(at - width - 1) + likeness(old[i - 1], new[j - 1]);
            uint32_t unpaired = MAX(at[-1], *(at - width));
            *at = MAX(paired, unpaired);
        }
    }
    for (size_t i = rows, j = columns; i > 0 && j > 0;) {
        const uint32_t *at = &best[i * width + j];
        uint32_t alike = likeness(old[i - 1], new[j - 1]);
        if (alike > 0 && *at == *(at - width - 1) + alike)
            g_hash_table_insert(pairs, old[--i], new[--j]);
        else if (*at == at[-1])
            j--;
        else
            i--;
    }
    g_free(best);
}

/* Of a huge method, the ends that are alike are paired off first, and the middle if it is small. */
static void pair_sites(GHashTable *pairs, const GPtrArray *old_sites, const GPtrArray *new_sites) {
    struct site **old = (struct site **)old_sites->pdata;
    struct site **new = (struct site **)new_sites->pdata;
    size_t rows = old_sites->len;
    size_t columns = new_sites->len;
    for (; rows * columns > MOST_PAIRS_TRIED && does_the_same(*old, *new) && is_unmoved(*old, *new);
         rows--, columns--)
        g_hash_table_insert(pairs, *old++, *new ++);
    while (rows * columns > MOST_PAIRS_TRIED && does_the_same(old[rows - 1], new[columns - 1]))
        g_hash_table_insert(pairs, old[--rows], new[--columns]);
    if (rows * columns <= MOST_PAIRS_TRIED)
        align(pairs, old, rows, new, columns);
}

static bool was_edited(struct twins *twins, const struct method *old, const struct method *new) {
    gpointer edited = NULL;
    if (g_hash_table_lookup_extended(twins->edited, old, NULL, &edited))
        return edited;
    struct trace_optional before = old->source->digest;
    struct trace_optional after = new->source->digest;
    g_autoptr(GPtrArray) old_sites = sites_in_order(old);
    g_autoptr(GPtrArray) new_sites = sites_in_order(new);
    bool is_edited = before.known && after.known
                         ? before.value != after.value && old_sites->len > 0 && new_sites->len > 0
                         : shows_an_edit(old_sites, new_sites);
    if (is_edited)
        pair_sites(twins->sites, old_sites, new_sites);
    g_hash_table_insert(twins->edited, (gpointer)old, is_edited ? (gpointer)old : NULL);
    return is_edited;
}

uint32_t twins_line(struct twins *twins, const struct site *old) {
    const struct method *new = twins_method(twins, old->method);
    if (!new)
        return old->line;
    const struct site *twin =
        was_edited(twins, old->method, new) ? g_hash_table_lookup(twins->sites, old) : NULL;
    return twin ? twin->line : old->line - old->method->line + new->line;
}

uint64_t twins_bc_index(struct twins *twins, const struct site *old) {
    const struct method *new = twins_method(twins, old->method);
    if (!new || !was_edited(twins, old->method, new))
        return old->bc_index;
    const struct site *twin = g_hash_table_lookup(twins->sites, old);
    return twin ? twin->bc_index : old->bc_index | NOWHERE;
}
