#include "viewer/views/rows.h"

enum { FLUSHES_UNTIL_STALE = 10 };

void row_link(struct row *row, enum subject kind, const void *subject) {
    row->subject = subject;
    row->subject_kind = subject ? kind : SUBJECT_NONE;
}

static uint32_t last_move(const struct cell *cells, uint32_t moved_at) {
    for (const struct cell *cell = cells; cell; cell = cell->next)
        moved_at = MAX(moved_at, (uint32_t)cell->tally.moved_at);
    return moved_at;
}

static bool is_stale(const struct model *model, const struct method *method) {
    uint32_t moved_at = last_move(method->cells, 0);
    for (const struct site *site = method->sites; site; site = site->next)
        moved_at =
            last_move(site->cells,
                      MAX(moved_at, (uint32_t)MAX(site->hits[0].moved_at, site->hits[1].moved_at)));
    return moved_at + FLUSHES_UNTIL_STALE <= model->flushes;
}

const char *method_name(const struct method *method) {
    return method ? method->name : "(no method)";
}

void row_set_method(struct row *row, const struct model *model, const struct method *method) {
    row->values[METHOD_NAME] = value_text(method_name(method));
    row->values[METHOD_SAMPLED] = value_boolean(false);
    row_link(row, SUBJECT_METHOD, method);
    if (method) {
        row->values[METHOD_UNIT] = value_text(method->unit);
        row->values[METHOD_LINE] = value_line(method->line);
        row->values[METHOD_STALE] = value_boolean(is_stale(model, method));
    }
}

void row_set_site(struct row *row, const struct site *site) {
    row->values[SITE_INDEX] = value_bc_index(site);
    row->values[SITE_BYTECODE] = value_unless_empty(site->bytecode);
    row->values[SITE_LINE] = value_line(site->line);
    row_link(row, SUBJECT_SITE, site);
}

struct row *method_row(struct table *table, const struct model *model,
                       const struct method *method) {
    struct row *row = table_group(table, table->root, method, 0);
    if (row->values[METHOD_NAME].type == VALUE_NULL)
        row_set_method(row, model, method);
    return row;
}

void row_note_samples(struct table *table, struct row *method, const struct cell *cell) {
    if (cell->key.flags & TRACE_SAMPLED) {
        method->values[METHOD_SAMPLED] = value_boolean(true);
        table_note(table, "Calls and types are the VM's samples, not executions.");
    }
}

void row_add_hits(struct row *row, unsigned first, uint64_t fast, uint64_t slow) {
    row_add(row, first + HIT_COUNT, value_count(saturating_add(fast, slow)));
    row_add(row, first + HIT_FAST, value_count(fast));
    row_add(row, first + HIT_SLOW, value_count(slow));
    row->values[first + HIT_TYPERATE] = value_typerate(row->values[first + HIT_FAST].magnitude,
                                                       row->values[first + HIT_SLOW].magnitude);
}

struct value value_bc_index(const struct site *site) {
    return site->bc_index == NO_BC_INDEX ? NO_VALUE : value_count(site->bc_index);
}

struct value value_line(uint32_t line) {
    return line > 0 ? value_count(line) : NO_VALUE;
}

struct value value_unless_empty(const char *text) {
    return text && *text ? value_text(text) : NO_VALUE;
}

enum value_type type_of_unit(enum trace_unit unit) {
    return unit == TRACE_UNIT_NANOSECONDS ? VALUE_TIME
           : unit == TRACE_UNIT_BYTES     ? VALUE_BYTES
                                          : VALUE_COUNT;
}

const char *unit_name(enum value_type type) {
    return type == VALUE_TIME ? "nanoseconds" : type == VALUE_BYTES ? "bytes" : "count";
}

void site_describe(GString *out, const struct site *site) {
    if (site->method && site->line > 0) {
        const char *slash = strrchr(site->method->unit, '/');
        g_string_append_printf(out, "%s:%u in ", slash ? slash + 1 : site->method->unit,
                               site->line);
    }
    g_string_append(out, method_name(site->method));
    if (*site->bytecode)
        g_string_append_printf(out, ", %s", site->bytecode);
    if (site->bc_index != NO_BC_INDEX)
        g_string_append_printf(out, " at %" G_GUINT64_FORMAT, site->bc_index);
}
