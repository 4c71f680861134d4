#include "viewer/compare/versions.h"

#include "viewer/base/hash.h"
#include "viewer/base/order.h"

/* The length of the whole last parts that two paths share. */
static size_t shared_ending(const char *left, const char *right) {
    size_t shared = 0;
    const char *a = strchr(left, '\0');
    const char *b = strchr(right, '\0');
    for (size_t length = 1; a > left && b > right && *--a == *--b; length++)
        shared = *a == '/' ? length : shared;
    return shared;
}

static bool has_unit(const struct model *model, const char *unit) {
    FOR_EACH_ENTRY (entry, model->units)
        if (g_str_equal(entry.key, unit))
            return true;
    return false;
}

/* 0 if two namesakes are different methods. Files in different folders may be two versions of one,
 * and so may the user's old.py and new.py, unless a run has both. */
static size_t likeness_of(const struct model *const *models, const struct method *old,
                          const struct method *new) {
    if (g_str_equal(old->unit, new->unit))
        return SIZE_MAX;
    size_t shared = shared_ending(old->unit, new->unit);
    bool are_own = !method_is_native(old) && !method_is_native(new) && !method_is_in_library(old) &&
                   !method_is_in_library(new);
    return (shared > 0 || are_own) && !has_unit(models[NEW], old->unit) &&
                   !has_unit(models[OLD], new->unit)
               ? shared + 1
               : 0;
}

static int best_first(gconstpointer left, gconstpointer right) {
    const struct match *a = left;
    const struct match *b = right;
    return a->likeness != b->likeness ? COMPARE(b->likeness, a->likeness)
                                      : COMPARE(a->distance, b->distance);
}

static void add_by_name(GHashTable *by_name, GHashTable *seen, struct method *method) {
    if (!method || !g_hash_table_add(seen, method))
        return;
    if (!g_hash_table_contains(by_name, method->name))
        g_hash_table_insert(by_name, (gpointer)method->name, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(by_name, method->name), method);
}

static GHashTable *active_methods_by_name(const struct model *model, struct lens lens) {
    GHashTable *by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH_SAMPLE (sample, model, lens)
        FOR_EACH_FRAME (frame, sample)
            add_by_name(by_name, seen, frame.site->method);
    for (guint i = 0; i < model->sites->len; i++)
        if (site_hits(model->sites->pdata[i]) > 0)
            add_by_name(by_name, seen, ((struct site *)model->sites->pdata[i])->method);
    FOR_EACH_CELL (call, model, TRACE_CELL_SEEN_CALLEE)
        add_by_name(by_name, seen, call->key.site->method);
    return by_name;
}

GArray *versions_match(const struct model *const *models, struct lens lens) {
    g_autoptr(GHashTable) olds = active_methods_by_name(models[OLD], lens);
    g_autoptr(GHashTable) news = active_methods_by_name(models[NEW], lens);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct match));
    FOR_EACH_ENTRY (entry, olds) {
        const GPtrArray *lists[SIDES] = {entry.value, g_hash_table_lookup(news, entry.key)};
        for (guint i = 0; lists[NEW] && i < lists[OLD]->len; i++) {
            for (guint j = 0; j < lists[NEW]->len; j++) {
                const struct method *old = lists[OLD]->pdata[i];
                const struct method *new = lists[NEW]->pdata[j];
                struct match match = {{old, new},
                                      likeness_of(models, old, new),
                                      MAX(old->line, new->line) - MIN(old->line, new->line)};
                if (match.likeness > 0)
                    g_array_append_val(candidates, match);
            }
        }
    }
    g_array_sort(candidates, best_first);
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(struct match));
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < candidates->len; i++) {
        const struct match *match = &g_array_index(candidates, struct match, i);
        if (g_hash_table_contains(taken, match->methods[OLD]) ||
            g_hash_table_contains(taken, match->methods[NEW]))
            continue;
        g_hash_table_add(taken, (gpointer)match->methods[OLD]);
        g_hash_table_add(taken, (gpointer)match->methods[NEW]);
        g_array_append_val(matches, *match);
    }
    return matches;
}

char **versions_prefixes(const struct model *old, const struct model *new) {
    g_autoptr(GArray) matches = versions_match((const struct model *[]){old, new}, BUSY_LENS);
    GPtrArray *prefixes = g_ptr_array_new();
    for (guint i = 0; i < matches->len; i++) {
        const struct method *const *methods = g_array_index(matches, struct match, i).methods;
        size_t shared = shared_ending(methods[OLD]->unit, methods[NEW]->unit);
        if (shared == 0 || g_str_equal(methods[OLD]->unit, methods[NEW]->unit))
            continue;
        for (enum side side = OLD; side < SIDES; side++) {
            const char *unit = methods[side]->source->recorded_name;
            g_autofree char *prefix = g_strndup(unit, strlen(unit) - shared);
            if (!g_ptr_array_find_with_equal_func(prefixes, prefix, g_str_equal, NULL))
                g_ptr_array_add(prefixes, g_steal_pointer(&prefix));
        }
    }
    g_ptr_array_add(prefixes, NULL);
    return (char **)g_ptr_array_free(prefixes, FALSE);
}
