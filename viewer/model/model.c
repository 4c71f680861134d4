#include "viewer/model/model.h"

#include "viewer/base/quantity.h"

enum { MOST_NOTICES_SAID = 8 };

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
