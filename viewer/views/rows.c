#include "viewer/views/rows.h"

#include "viewer/model/account.h"
#include "viewer/views/time_facts.h"

void row_link(struct row *row, enum subject kind, const void *subject) {
    bool is_hidden =
        subject && (kind == SUBJECT_METHOD
                        ? ((const struct method *)subject)->is_hidden
                        : kind == SUBJECT_SITE && ((const struct site *)subject)->is_hidden);
    row->subject = is_hidden ? NULL : subject;
    row->subject_kind = row->subject ? kind : SUBJECT_NONE;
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

void row_set_method(struct row *row, const struct model *model, const struct method *method) {
    row->values[METHOD_NAME] = value_text(method_name(method));
    row->values[METHOD_SAMPLED] = value_boolean(model->contents & HAS_SAMPLED_HITS);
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

struct value value_of_weight(const struct model *model, struct lens lens, uint64_t weight) {
    enum trace_unit unit = lens_unit(model, lens);
    return unit == TRACE_UNIT_COUNT ? NO_VALUE : value_of(type_of_unit(unit), weight);
}

static void note_cpu_samples(struct table *table, const struct model *model) {
    GString *note = g_string_new(NULL);
    uint64_t lost = model_sum(model, TRACE_CELL_LOST_SAMPLES);
    uint64_t count = model_sum(model, TRACE_CELL_SAMPLES);
    g_string_printf(note, "%s from %s sample%s",
                    model->contents & HAS_SAMPLED_TIME ? "Times are" : "Shares are",
                    words_for_count(count, true).text, count == 1 ? "" : "s");
    if (lost > 0)
        g_string_append_printf(note, "; %s more were lost", words_for_count(lost, true).text);
    else if (lost_weight(model, CPU_LENS) > 0)
        g_string_append_printf(note, "; another %s has no samples",
                               words_for_time(lost_weight(model, CPU_LENS)).text);
    g_string_append_c(note, '.');
    if (!(model->contents & HAS_SAMPLED_TIME))
        g_string_append(note,
                        model->cells[TRACE_CELL_TIME]->len > 0
                            ? " Only some of these traces say how long their samples stand for, so "
                              "all are counted alike."
                            : " This VM drops samples without saying so, so they are not times.");
    if (!(model->contents & HAS_SAMPLED_TIME) && account_of(model).has_cpu)
        g_string_append_printf(note, " The process took %s of CPU time.",
                               words_for_time(model_sum(model, TRACE_CELL_CPU_TIME)).text);
    table_note(table, arena_take(&table->arena, note));
}

void table_note_samples(struct table *table, const struct model *model, struct lens lens) {
    const struct measure *measure = &measures[lens.measure];
    bool has_it = model->contents & measure->needs &&
                  (lens.measure == MEASURE_CPU || lens_unit(model, lens) != TRACE_UNIT_COUNT);
    if (!lens_has_data(model, lens))
        return;
    if (!has_it)
        table_note(table, "No waits were sampled with these times, so this is CPU time alone.");
    if (lens.measure == MEASURE_CPU || !has_it)
        note_cpu_samples(table, model);
    else
        table_note(table,
                   arena_printf(&table->arena, "Figures are %s, from samples%s.", measure->noun,
                                measure->unit == TRACE_UNIT_NANOSECONDS
                                    ? ", summed over threads and tasks"
                                    : ""));
    if (lens.skips_idle && account_of(model).idle > 0)
        table_note(table,
                   arena_printf(&table->arena,
                                "Idle waits, of threads with no work to do, are left out: %s.",
                                words_for_time(account_of(model).idle).text));
    if (lens.folds_libraries)
        table_note(table, "Libraries and C functions are folded into their callers.");
    if (measure->unit == TRACE_UNIT_NANOSECONDS && !table->lead)
        table->lead = describe_coverage(&table->arena, model);
}

void table_note_sampled_hits(struct table *table, const struct model *model) {
    if (model->contents & HAS_SAMPLED_HITS)
        table_note(
            table,
            "Hits are samples: they were counted only part of the time, and are not scaled up.");
}

void row_set_frame(struct row *row, const struct method *method) {
    row->values[METHOD_NAME] = value_text(method->name);
    row->values[METHOD_UNIT] = method->is_hidden ? NO_VALUE : value_text(method->unit);
    row->values[METHOD_LINE] = value_line(method->line);
    row->serial = method->index;
    row_link(row, SUBJECT_METHOD, method);
}

struct value value_of_unit(const struct method *method, const struct view_options *options) {
    const char *slash = options->is_for_people ? strrchr(method->unit, '/') : NULL;
    return method->is_hidden ? NO_VALUE : value_text(slash && slash[1] ? slash + 1 : method->unit);
}
