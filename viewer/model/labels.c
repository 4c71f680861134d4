#include "viewer/model/labels.h"

#include "viewer/base/text.h"

const struct labels *labels_define(struct model *model, const struct trace_labels *defined) {
    size_t size = sizeof(struct labels) + (defined->phases.size + 1) * sizeof(char *);
    g_autoptr(GArray) bytes = g_array_set_size(g_array_new(FALSE, TRUE, 1), (guint)size);
    struct labels *labels = (struct labels *)(void *)bytes->data;
    labels->thread = defined->thread.size > 0 ? model_intern(model, defined->thread) : NULL;
    for (size_t i = 0; i < defined->phases.size; i++)
        labels->phases[i] = model_intern(model, defined->phases.items[i]);
    /* The names are interned, so their addresses tell one set from another. */
    g_autofree char *addresses = g_base64_encode((const guchar *)labels, size);
    const char *key = model_intern(model, (struct trace_text){addresses, strlen(addresses)});
    if (!g_hash_table_contains(model->label_sets, key))
        g_hash_table_insert(model->label_sets, (gpointer)key,
                            memcpy(arena_allocate(&model->arena, size), labels, size));
    model->contents |= HAS_LABELS;
    return g_hash_table_lookup(model->label_sets, key);
}

static bool matches(struct label_pattern pattern, const char *name) {
    return name && (pattern.is_whole_name ? strcmp(pattern.text, name) == 0
                                          : text_matches(pattern.text, name));
}

bool narrowing_keeps(const struct narrowing *narrowing, const struct labels *labels) {
    bool is_in_phase = !narrowing->phase.text;
    for (size_t i = 0; labels && !is_in_phase && labels->phases[i]; i++)
        is_in_phase = matches(narrowing->phase, labels->phases[i]);
    return is_in_phase &&
           (!narrowing->thread.text || (labels && matches(narrowing->thread, labels->thread)));
}

static gboolean is_kept(gpointer key, gpointer labels, gpointer narrowing) {
    (void)key;
    return narrowing_keeps(narrowing, labels);
}

struct narrowing narrowing_for(const struct model *outline, const char *phase, const char *thread) {
    struct narrowing phases = {.phase = {phase, true}};
    struct narrowing threads = {.thread = {thread, true}};
    return (struct narrowing){{phase, g_hash_table_find(outline->label_sets, is_kept, &phases)},
                              {thread, g_hash_table_find(outline->label_sets, is_kept, &threads)}};
}
