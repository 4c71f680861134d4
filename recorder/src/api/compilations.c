/* A method's history: compiled, invalidated and aborted. */
#include "recorder/src/run/session.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/definitions.h"
#include "recorder/src/store/history.h"

/* Of reason and culprit for a method, and of reason for a site. */
enum { MOST_REASONS = 256 };

static void count_event(struct trace_code code, uint32_t cell) {
    cells_add(cell, 1);
    if (cell != 0)
        history_add(code);
}

static uint32_t add_reason(struct trace_cell cell) {
    struct trace_cell other = {.kind = cell.kind, .flags = TRACE_OTHER, .owner = cell.owner};
    uint32_t index = definitions_add_member(cell, other, MOST_REASONS);
    return index ? index : definitions_add_cell(other);
}

static void count_compilation(struct trace_code code, jitstat_tier tier) {
    code.change = TRACE_COMPILED;
    code.tier = id_of(definitions_get(TRACE_TIER, tier.index));
    struct trace_cell cell = {
        .kind = TRACE_CELL_COMPILES, .owner = code.method, .context = code.tier};
    count_event(code, definitions_add_cell(cell));
    cell.kind = TRACE_CELL_CODE_BYTES;
    cell.unit = TRACE_UNIT_BYTES;
    if (code.bytes > 0)
        cells_add(definitions_add_cell(cell), code.bytes);
}

static uint32_t method_of(jitstat_site site) {
    const struct definition *definition = definitions_get(TRACE_SITE, site.index);
    return definition ? definition->event.site.method : 0;
}

void jitstat_compiled(jitstat_method method, jitstat_tier tier, uint64_t code_bytes) {
    if (method.index != 0 && session_enter_to_record()) {
        count_compilation((struct trace_code){.method = method.index, .bytes = code_bytes}, tier);
        session_leave();
    }
}

void jitstat_compiled_at(jitstat_site start, jitstat_tier tier, uint64_t code_bytes,
                         const char *reason) {
    if (start.index == 0 || !session_enter_to_record())
        return;
    struct trace_code code = {.method = method_of(start),
                              .site = start.index,
                              .reason = trace_text_of(reason),
                              .bytes = code_bytes};
    if (code.method != 0)
        count_compilation(code, tier);
    session_leave();
}

void jitstat_invalidated(jitstat_method method, jitstat_site culprit, const char *reason) {
    if (method.index == 0 || !session_enter_to_record())
        return;
    uint32_t site = id_of(definitions_get(TRACE_SITE, culprit.index));
    count_event((struct trace_code){.change = TRACE_INVALIDATED,
                                    .reason = trace_text_of(reason),
                                    .method = method.index,
                                    .site = site},
                add_reason((struct trace_cell){.kind = TRACE_CELL_INVALIDATIONS,
                                               .name = trace_text_of(reason),
                                               .owner = method.index,
                                               .subject = site}));
    session_leave();
}

void jitstat_aborted(jitstat_site site, const char *reason) {
    if (site.index == 0 || !session_enter_to_record())
        return;
    uint32_t method = method_of(site);
    if (method != 0)
        count_event((struct trace_code){.change = TRACE_ABORTED,
                                        .reason = trace_text_of(reason),
                                        .method = method,
                                        .site = site.index},
                    add_reason((struct trace_cell){.kind = TRACE_CELL_ABORTS,
                                                   .name = trace_text_of(reason),
                                                   .owner = site.index}));
    session_leave();
}
