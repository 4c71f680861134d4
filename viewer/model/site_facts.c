#include "viewer/model/site_facts.h"

#include <stdio.h>

#include "viewer/base/text.h"

enum { MOST_POLYMORPHIC = 4, MOST_DESCRIBED = 4 };

static const struct trace_cell_schema *schema_of(const struct seen *seen) {
    return &trace_cell_schemas[seen->kind];
}

const char *seen_kind(const struct seen *seen) {
    return schema_of(seen)->noun;
}

static bool is_other(const struct seen *seen) {
    return seen->cell->key.flags & TRACE_OTHER;
}

const char *seen_name(const struct seen *seen, char buffer[static 24]) {
    const struct cell_key *key = &seen->cell->key;
    if (is_other(seen))
        return "(other)";
    if (schema_of(seen)->uses_name)
        return key->name;
    if (!schema_of(seen)->subject) {
        snprintf(buffer, 24, "%" G_GUINT64_FORMAT, key->subject.number);
        return buffer;
    }
    if (!key->subject.text)
        return "(unknown)";
    return schema_of(seen)->subject == TRACE_METHOD ? key->subject.callee->name : key->subject.text;
}

static uintptr_t identity_of(const struct seen *seen) {
    bool by_name = schema_of(seen)->uses_name;
    return is_other(seen) ? UINTPTR_MAX
           : by_name      ? (uintptr_t)seen->cell->key.name
                          : (uintptr_t)seen->cell->key.subject.number;
}

static int by_identity(gconstpointer left, gconstpointer right) {
    const struct seen *a = left;
    const struct seen *b = right;
    return a->kind != b->kind ? COMPARE(schema_of(a)->rank, schema_of(b)->rank)
                              : COMPARE(identity_of(a), identity_of(b));
}

static int by_count(gconstpointer left, gconstpointer right) {
    const struct seen *a = left;
    const struct seen *b = right;
    char buffers[2][24];
    if (a->kind != b->kind)
        return by_identity(a, b);
    return a->count != b->count ? COMPARE(b->count, a->count)
                                : strcmp(seen_name(a, buffers[0]), seen_name(b, buffers[1]));
}

static GArray *combine(GArray *array) {
    g_array_sort(array, by_identity);
    struct seen *all = (struct seen *)(void *)array->data;
    uint64_t totals[TRACE_CELL_KINDS] = {0};
    guint kept = 0;
    for (guint i = 0; i < array->len; i++) {
        totals[all[i].kind] = saturating_add(totals[all[i].kind], all[i].count);
        if (kept > 0 && by_identity(&all[kept - 1], &all[i]) == 0) {
            all[kept - 1].count = saturating_add(all[kept - 1].count, all[i].count);
            all[kept - 1].outer = saturating_add(all[kept - 1].outer, all[i].outer);
        } else {
            all[kept++] = all[i];
        }
    }
    for (guint i = 0; i < kept; i++)
        all[i].kind_total = totals[all[i].kind];
    g_array_sort(g_array_set_size(array, kept), by_count);
    return array;
}

GArray *site_feedback(const struct site *site, const char *tuple) {
    GArray *array = g_array_new(FALSE, FALSE, sizeof(struct seen));
    for (const struct cell *cell = site->cells; cell; cell = cell->next) {
        enum trace_cell_kind kind = cell->key.kind;
        if (!cell_feeds(cell, TRACE_TOPIC_TYPES) || cell->tally.value == 0 ||
            (tuple && !text_matches(tuple, cell->key.tuple ? cell->key.tuple : "(no tuple)")))
            continue;
        struct seen seen = {.cell = cell, .kind = kind, .count = cell->tally.value};
        if (kind == TRACE_CELL_SEEN_OUTER)
            seen = (struct seen){.cell = cell, .kind = TRACE_CELL_SEEN_CALLEE, .outer = seen.count};
        g_array_append_val(array, seen);
    }
    return combine(array);
}

GArray *site_exits(const struct site *site) {
    GArray *array = g_array_new(FALSE, FALSE, sizeof(struct seen));
    for (const struct cell *cell = site->cells; cell; cell = cell->next) {
        struct seen seen = {.cell = cell, .kind = TRACE_CELL_EXIT, .count = cell->tally.value};
        if (cell_feeds(cell, TRACE_TOPIC_EXITS) && seen.count > 0)
            g_array_append_val(array, seen);
    }
    return combine(array);
}

uint64_t site_exit_count(const struct site *site) {
    uint64_t count = 0;
    for (const struct cell *cell = site->cells; cell; cell = cell->next)
        if (cell_feeds(cell, TRACE_TOPIC_EXITS))
            count = saturating_add(count, cell->tally.value);
    return count;
}

static guint size_of_first_kind(const GArray *array) {
    const struct seen *all = (const struct seen *)(const void *)array->data;
    guint size = 0;
    while (size < array->len && all[size].kind == all[0].kind)
        size++;
    return size;
}

bool feedback_is_megamorphic(const GArray *feedback) {
    guint size = size_of_first_kind(feedback);
    for (guint i = 0; i < size; i++)
        if (i == MOST_POLYMORPHIC || is_other(&g_array_index(feedback, struct seen, i)))
            return true;
    return false;
}

const char *feedback_shape(const GArray *feedback) {
    if (feedback_is_megamorphic(feedback))
        return "megamorphic";
    guint size = size_of_first_kind(feedback);
    return size == 0 ? NULL : size == 1 ? "monomorphic" : "polymorphic";
}

void seen_describe(GString *out, const GArray *array) {
    guint size = size_of_first_kind(array);
    for (guint i = 0; i < MIN(size, MOST_DESCRIBED); i++) {
        const struct seen *seen = &g_array_index(array, struct seen, i);
        char buffer[24];
        g_string_append_printf(out, "%s%s%s", i > 0 ? ", " : "",
                               seen->kind == TRACE_CELL_SEEN_DISPATCH ? "dispatch " : "",
                               seen_name(seen, buffer));
        double share = 100.0 * (double)seen->count / (double)MAX(seen->kind_total, 1);
        if (size > 1)
            g_string_append_printf(out, share < 1 ? " <1%%" : " %.0f%%", MIN(share, 99));
    }
    if (size > MOST_DESCRIBED)
        g_string_append_printf(out, " and %u more", size - MOST_DESCRIBED);
}

const struct cell *inlining_figure(const struct model *model, const struct cell *decisions,
                                   enum trace_cell_kind kind) {
    struct cell_key key = decisions->key;
    key.kind = kind;
    return model_find_cell(model, &key);
}

/* The runs of a call site if they were counted, or else the frequency that the compiler saw. */
static uint64_t inlining_heat(const struct model *model, const struct cell *decisions) {
    const struct cell *runs = inlining_figure(model, decisions, TRACE_CELL_INLINE_RUNS);
    const struct cell *frequency = inlining_figure(model, decisions, TRACE_CELL_INLINE_FREQUENCY);
    if (runs || decisions->tally.value == 0)
        return runs ? runs->tally.value : 0;
    return frequency ? (uint64_t)MAX((int64_t)frequency->tally.value, 0) : 0;
}

const struct cell *inlining_outcome(const struct model *model, const struct site *site,
                                    uint64_t *heat) {
    const struct cell *outcome = NULL;
    *heat = 0;
    for (const struct cell *cell = site->cells; cell; cell = cell->next) {
        if (cell->key.kind != TRACE_CELL_INLINE_DECISIONS)
            continue;
        uint64_t own = inlining_heat(model, cell);
        if (!outcome || (!outcome->key.context && (cell->key.context || own > *heat)))
            outcome = cell;
        *heat = MAX(*heat, own);
    }
    return outcome;
}

void site_describe_inlining(GString *out, const struct site *site) {
    guint count = 0;
    for (const struct cell *cell = site->cells; cell; cell = cell->next) {
        const struct cell_key *key = &cell->key;
        if (key->kind != TRACE_CELL_INLINE_DECISIONS || cell->tally.value == 0 ||
            count++ >= MOST_DESCRIBED)
            continue;
        g_string_append_printf(out, "%s%s %s", count > 1 ? "; " : "",
                               key->context ? "inlined" : "not",
                               key->subject.callee ? key->subject.callee->name : "(unknown)");
        if (!key->context && *key->name)
            g_string_append_printf(out, ": %s", key->name);
    }
    if (count > MOST_DESCRIBED)
        g_string_append_printf(out, " and %u more", count - MOST_DESCRIBED);
}

const char *method_name(const struct method *method) {
    return method ? method->name : "(no method)";
}

static void describe_position(GString *out, const struct model *model, const struct method *method,
                              uint32_t line, uint32_t column) {
    if (method && line > 0) {
        const char *slash = strrchr(method->unit, '/');
        g_string_append_printf(out, column > 0 ? "%s:%u:%u in " : "%s:%u in ",
                               slash ? slash + 1 : method->unit, line, column);
    }
    g_string_append(out, model_label(model, method_name(method)));
}

void method_describe(GString *out, const struct model *model, const struct method *method) {
    describe_position(out, model, method, method->line, 0);
}

void line_describe(GString *out, const struct model *model, const struct site *site) {
    describe_position(out, model, site->method, site->line, site->column);
}

void site_describe(GString *out, const struct model *model, const struct site *site) {
    line_describe(out, model, site);
    if (*site->bytecode)
        g_string_append_printf(out, ", %s", site->bytecode);
    if (site->bc_index != NO_BC_INDEX)
        g_string_append_printf(out, " at %" G_GUINT64_FORMAT, site->bc_index);
}
