#include "viewer/import/causes.h"

#include "viewer/base/text.h"

uint32_t output_cause(struct output *output, const struct known_cause *known) {
    struct trace_cause cause = {.name = trace_text_of(known->name),
                                .advice = trace_text_of(known->advice),
                                .ns_per_hit = known->ns_per_hit,
                                .explanation = trace_text_of(known->explanation),
                                .saving = known->saving,
                                .reach = known->reach,
                                .kind = known->kind,
                                .callee = trace_text_of(known->callee),
                                .callee_unit = trace_text_of(known->callee_unit)};
    return output_define(output, &(struct trace_event){.kind = TRACE_CAUSE, .cause = cause});
}

void output_causes(struct output *output, const struct known_cause *table) {
    for (; table->name; table++)
        output_cause(output, table);
}

void output_miss(struct output *output, uint64_t time, const struct known_cause *cause,
                 struct miss miss, uint64_t count) {
    char group[24];
    g_snprintf(group, sizeof group, "%" G_GUINT64_FORMAT, miss.group);
    struct trace_cell cell = {TRACE_CELL_MISS,
                              miss.is_sampled ? TRACE_SAMPLED : 0,
                              .name = trace_text_of(miss.detail),
                              .owner = miss.site,
                              .context = output_cause(output, cause),
                              .subject = miss.origin,
                              .group = trace_text_of(group),
                              .ns_per_hit = miss.ns_per_hit};
    if (miss.site)
        output_add(output, time, &cell, count);
}

void output_reason(struct output *output, const struct known_cause *table, const char *reason) {
    while (table->name && !fits_any(table->name, reason))
        table++;
    struct known_cause cause = *table;
    cause.name = reason;
    if (table->name)
        output_cause(output, &cause);
}
