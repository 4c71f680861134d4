#include "viewer/model/model.h"

#include "viewer/base/quantity.h"
#include "viewer/model/attributes.h"
#include "viewer/model/code.h"
#include "viewer/model/history.h"
#include "viewer/model/pause_log.h"
#include "viewer/model/phases.h"
#include "viewer/model/tracks.h"
#include "viewer/model/units.h"

enum { MOST_NOTICES_SAID = 8 };

static guint hash_key(gconstpointer key) {
    uint64_t words[sizeof(struct cell_key) / sizeof(uint64_t)];
    memcpy(words, key, sizeof words);
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        hash = ((hash >> 32 ^ hash) + words[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return (guint)(hash >> 32);
}

static gboolean same_key(gconstpointer left, gconstpointer right) {
    return memcmp(left, right, sizeof(struct cell_key)) == 0;
}

static void clear_process(gpointer process) {
    g_ptr_array_unref(((struct process *)process)->phases);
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
        model->tiers,     model->codes,   model->notices, model->callee_causes};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    for (int kind = 0; kind < TRACE_CELL_KINDS; kind++)
        g_ptr_array_unref(model->cells[kind]);
    g_ptr_array_unref(model->accounts);
    g_array_unref(model->marks);
    g_byte_array_unref(model->is_recent);
    g_array_unref(model->longest);
    GHashTable *tables[] = {model->interned,     model->units, model->labels,    model->causes,
                            model->cells_by_key, model->nodes, model->label_sets};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    history_free(model->history);
    pause_log_free(model->pause_log);
    arena_clear(&model->arena);
    g_free(model);
}

const char *model_intern(struct model *model, struct trace_text text) {
    char small[128];
    g_autofree char *large = NULL;
    if (text.size < sizeof small && g_utf8_validate_len(text.data, text.size, NULL))
        *(char *)mempcpy(small, text.data, text.size) = '\0';
    else
        large = g_utf8_make_valid(text.data, (gssize)text.size);
    const char *valid = large ? large : small;
    char *interned = g_hash_table_lookup(model->interned, valid);
    if (!interned) {
        interned = arena_copy(&model->arena, valid, strlen(valid));
        g_hash_table_add(model->interned, interned);
    }
    return interned;
}

const struct cell *model_find_cell(const struct model *model, const struct cell_key *key) {
    return g_hash_table_lookup(model->cells_by_key, key);
}

uint64_t model_sum(const struct model *model, enum trace_cell_kind kind) {
    uint64_t sum = 0;
    FOR_EACH_CELL (cell, model, kind)
        sum = saturating_add(sum, cell->tally.value);
    return sum;
}

const char *model_label(const struct model *model, const char *name) {
    const char *label = g_hash_table_lookup(model->labels, name);
    return label ? label : name;
}

struct window model_extent(const struct model *model) {
    return (struct window){MIN(model->window.from, model->end), MIN(model->window.to, model->end)};
}

static bool has_any_sample(const struct model *model) {
    for (int kind = 0; kind < TRACE_CELL_KINDS; kind++)
        if (kind_is_sampled(kind) && model->cells[kind]->len > 0)
            return true;
    return false;
}

char *model_warning(const struct model *model) {
    static const char *const repairs[REPAIRS] = {
        [REPAIR_NO_BEGIN] = "ends with no begin ignored",
        [REPAIR_NO_END] = "begins with no end closed",
        [REPAIR_CLOCK] = "steps back of the clock levelled",
        [REPAIR_TOO_DEEP] = "phases nested too deep left out",
    };
    GString *line = g_string_new(model->first_problem);
    if (model->incomplete > 1)
        g_string_append_printf(line, " (%zu processes are incomplete)", model->incomplete);
    if (model_window_is_past_end(model))
        g_string_append_printf(line, "%sthe window starts after the run, which took %s",
                               line->len > 0 ? "; " : "", words_for_time(model->end).text);
    if (model->skipped > 0)
        g_string_append_printf(
            line, "%s%s event%s or parts of events skipped, which only a newer jitview understands",
            line->len > 0 ? "; " : "", words_for_count(model->skipped, true).text,
            model->skipped == 1 ? "" : "s");
    if (model->contents & HAS_HIDDEN_UNITS && model->methods->len == 0)
        g_string_append_printf(line, "%s--only and --hide leave no unit to show",
                               line->len > 0 ? "; " : "");
    if (model->is_narrowed && !has_any_sample(model))
        g_string_append_printf(
            line, "%s%s", line->len > 0 ? "; " : "",
            model->contents & HAS_LABELS
                ? "--phase and --thread leave no sample; --print phases,threads lists them"
                : "--phase and --thread leave no sample, as this trace's samples have no labels");
    const char *separator = line->len > 0 ? "; phases repaired: " : "phases repaired: ";
    for (int repair = 0; repair < REPAIRS; repair++) {
        if (model->repairs[repair] > 0) {
            g_string_append_printf(line, "%s%" G_GUINT64_FORMAT " %s", separator,
                                   model->repairs[repair], repairs[repair]);
            separator = ", ";
        }
    }
    for (guint i = 0; i < MIN(model->notices->len, MOST_NOTICES_SAID); i++)
        g_string_append_printf(line, "%s%s",
                               line->len == 0                    ? ""
                               : line->str[line->len - 1] == '.' ? " "
                                                                 : ". ",
                               (const char *)model->notices->pdata[i]);
    return g_string_free(line, line->len == 0);
}
