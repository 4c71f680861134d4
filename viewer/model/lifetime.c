#include "viewer/model/lifetime.h"

#include "viewer/base/hash.h"
#include "viewer/model/attributes.h"
#include "viewer/model/code.h"
#include "viewer/model/history.h"
#include "viewer/model/pause_log.h"
#include "viewer/model/phases.h"
#include "viewer/model/tracks.h"
#include "viewer/model/units.h"

static guint hash_key(gconstpointer key) {
    uint64_t words[sizeof(struct cell_key) / sizeof(uint64_t)];
    memcpy(words, key, sizeof words);
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        hash = hash_add(hash, words[i]);
    return (guint)(hash >> 32);
}

static gboolean same_key(gconstpointer left, gconstpointer right) {
    return memcmp(left, right, sizeof(struct cell_key)) == 0;
}

static void clear_process(gpointer process) {
    g_ptr_array_unref(((struct process *)process)->phases);
    g_clear_pointer(&((struct process *)process)->held, g_hash_table_unref);
}

static void clear_span(gpointer span) {
    attributes_drop(((struct span *)span)->attributes);
}

struct model *model_new(unsigned needs, struct window window, const struct observer *observer) {
    struct model *model = g_new0(struct model, 1);
    model->needs = needs;
    model->window = window;
    model->observer = observer;
    model->interned = g_hash_table_new(g_str_hash, g_str_equal);
    model->units = units_new();
    model->labels = g_hash_table_new(NULL, NULL);
    model->processes = g_ptr_array_new_with_free_func(clear_process);
    model->accounts = g_ptr_array_new_with_free_func(clear_process);
    model->marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    model->notices = g_ptr_array_new();
    model->label_sets = g_hash_table_new(NULL, NULL);
    model->callee_causes = g_ptr_array_new();
    model->methods = g_ptr_array_new();
    model->sites = g_ptr_array_new();
    for (int kind = 0; kind < TRACE_CELL_KINDS; kind++)
        model->cells[kind] = g_ptr_array_new();
    model->cells_by_key = g_hash_table_new(hash_key, same_key);
    model->ratios = g_ptr_array_new();
    model->stacks = g_ptr_array_new();
    model->tiers = g_ptr_array_new();
    model->causes = g_hash_table_new(NULL, NULL);
    model->codes = g_ptr_array_new_with_free_func(code_clear);
    model->is_recent = g_byte_array_append(g_byte_array_new(), &(guint8){true}, 1);
    model->history = needs & NEED_HISTORY ? history_new() : NULL;
    model->phases = g_ptr_array_new();
    model->nodes = phase_nodes_new();
    model->tracks = g_ptr_array_new_with_free_func(track_clear);
    model->cycles = g_ptr_array_new();
    model->pauses = g_ptr_array_new();
    model->pause_log = pause_log_new();
    model->longest = g_array_new(FALSE, FALSE, sizeof(struct span));
    g_array_set_clear_func(model->longest, clear_span);
    model->kept_attributes = g_ptr_array_new_with_free_func(clear_span);
    return model;
}

void model_free(struct model *model) {
    if (!model)
        return;
    GPtrArray *arrays[] = {
        model->processes, model->methods, model->sites,   model->ratios,          model->phases,
        model->tracks,    model->cycles,  model->pauses,  model->kept_attributes, model->stacks,
        model->tiers,     model->codes,   model->notices, model->callee_causes,   model->accounts};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    for (int kind = 0; kind < TRACE_CELL_KINDS; kind++)
        g_ptr_array_unref(model->cells[kind]);
    g_array_unref(model->marks);
    g_byte_array_unref(model->is_recent);
    g_array_unref(model->longest);
    GHashTable *tables[] = {model->interned,     model->units, model->labels,    model->causes,
                            model->cells_by_key, model->nodes, model->label_sets};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_clear_pointer(&model->merged_sources, g_ptr_array_unref);
    history_free(model->history);
    pause_log_free(model->pause_log);
    arena_clear(&model->arena);
    g_free(model);
}
