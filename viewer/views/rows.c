#include "viewer/views/rows.h"

void row_link(struct row *row, enum subject kind, const void *subject) {
    row->subject = subject;
    row->subject_kind = subject ? kind : SUBJECT_NONE;
}

static bool has_moved_lately(const struct model *model, const struct tally *tally) {
    return model->is_recent->data[tally->moved_at];
}

static bool any_moved_lately(const struct model *model, const struct cell *cells) {
    while (cells && !has_moved_lately(model, &cells->tally))
        cells = cells->next;
    return cells;
}

static bool is_stale(const struct model *model, const struct method *method) {
    for (const struct site *site = method->sites; site; site = site->next)
        if (has_moved_lately(model, &site->hits[TALLY_FAST]) ||
            has_moved_lately(model, &site->hits[TALLY_SLOW]) ||
            any_moved_lately(model, site->cells))
            return false;
    return !any_moved_lately(model, method->cells) && !model->is_recent->data[0];
}

const char *method_name(const struct method *method) {
    return method ? method->name : "(no method)";
}

void row_set_method(struct row *row, const struct model *model, const struct method *method) {
    row->values[METHOD_NAME] = value_text(method_name(method));
    row->values[METHOD_SAMPLED] = value_boolean(false);
    row_link(row, SUBJECT_METHOD, method);
    if (method) {
        row->serial = method->index;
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
