#include "viewer/model/matching.h"

#include "viewer/base/pairing.h"

/* The methods with one unit and name: the model's, and those that the next process announced. */
struct family {
    const char *unit;
    const char *name;
    GArray *known;
    GArray *announced;
};

struct matching {
    struct model *model;
    GHashTable *families;
    guint indexed_methods;
    GPtrArray *unmatched; /* families with announced methods */
    GPtrArray *by_ref;
    uint32_t announced;
};

static guint hash_family(gconstpointer data) {
    const struct family *family = data;
    return g_direct_hash(family->unit) * 31 + g_str_hash(family->name);
}

static gboolean same_family(gconstpointer left, gconstpointer right) {
    const struct family *a = left;
    const struct family *b = right;
    return a->unit == b->unit && strcmp(a->name, b->name) == 0;
}

static void free_family(gpointer data) {
    struct family *family = data;
    g_array_unref(family->known);
    g_array_unref(family->announced);
    g_free(family);
}

struct matching *matching_new(struct model *model) {
    struct matching *matching = g_new(struct matching, 1);
    *matching = (struct matching){
        .model = model,
        .families = g_hash_table_new_full(hash_family, same_family, free_family, NULL),
        .unmatched = g_ptr_array_new(),
        .by_ref = g_ptr_array_new()};
    return matching;
}

void matching_free(struct matching *matching) {
    if (!matching)
        return;
    g_hash_table_unref(matching->families);
    g_ptr_array_unref(matching->unmatched);
    g_ptr_array_unref(matching->by_ref);
    g_free(matching);
}

static void index_model(struct matching *matching) {
    const struct model *model = matching->model;
    while (matching->indexed_methods < model->methods->len) {
        struct method *method = model->methods->pdata[matching->indexed_methods++];
        struct family key = {.unit = method->unit, .name = method->name};
        struct family *family = g_hash_table_lookup(matching->families, &key);
        if (!family) {
            key.known = g_array_new(FALSE, FALSE, sizeof(struct namesake));
            key.announced = g_array_new(FALSE, FALSE, sizeof(struct namesake));
            family = g_memdup2(&key, sizeof key);
            g_hash_table_add(matching->families, family);
        }
        g_array_append_vals(family->known, &(struct namesake){.line = method->line, .item = method},
                            1);
    }
}

void matching_announce(struct matching *matching, const char *unit,
                       const struct trace_method *method) {
    index_model(matching);
    g_autofree char *name = g_utf8_make_valid(method->name.data, (gssize)method->name.size);
    struct family *family =
        g_hash_table_lookup(matching->families, &(struct family){.unit = unit, .name = name});
    matching->announced++;
    if (!family)
        return;
    if (family->announced->len == 0)
        g_ptr_array_add(matching->unmatched, family);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    g_array_append_vals(
        family->announced,
        &(struct namesake){.line = method->line, .item = GUINT_TO_POINTER(matching->announced)}, 1);
}

static void match_family(struct matching *matching, struct family *family, bool is_same_run) {
    (is_same_run ? pair_namesakes_by_line : pair_namesakes)(family->known, family->announced);
    for (guint i = 0; i < family->announced->len; i++) {
        const struct namesake *announced = &g_array_index(family->announced, struct namesake, i);
        if (announced->partner)
            matching->by_ref->pdata[GPOINTER_TO_UINT(announced->item)] = announced->partner->item;
    }
    g_array_set_size(family->announced, 0);
}

void matching_match(struct matching *matching, bool is_same_run) {
    index_model(matching);
    g_ptr_array_set_size(matching->by_ref, 0);
    g_ptr_array_set_size(matching->by_ref, (gint)matching->announced + 1);
    for (guint i = 0; i < matching->unmatched->len; i++)
        match_family(matching, matching->unmatched->pdata[i], is_same_run);
    g_ptr_array_set_size(matching->unmatched, 0);
    matching->announced = 0;
}

struct method *matching_method(const struct matching *matching, uint32_t ref) {
    return ref < matching->by_ref->len ? matching->by_ref->pdata[ref] : NULL;
}
