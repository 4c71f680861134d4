/* The compiler's inlining decisions. */
#include "recorder/src/cells.h"
#include "recorder/src/definitions.h"
#include "recorder/src/gauges.h"
#include "recorder/src/session.h"

/* Takes the lock if there is a decision to record, and fills in what all its cells share. */
static bool enter_with(const jitstat_inlining *decision, struct trace_cell *cell) {
    if (!decision || decision->site.index == 0 || !session_enter())
        return false;
    const struct trace_event *site = definitions_site(decision->site);
    if (site)
        *cell = (struct trace_cell){.name = trace_text_of(decision->reason),
                                    .owner = site->ref,
                                    .context = decision->inlined,
                                    .subject = decision->callee.index};
    else
        session_leave();
    return site != NULL;
}

static jitstat_gauge figure(struct trace_cell cell, enum trace_cell_kind kind, int64_t value) {
    cell.kind = kind;
    return (jitstat_gauge){value >= 0 ? gauges_add(cell) : NULL};
}

void jitstat_count_inlining(const jitstat_inlining *decision) {
    struct trace_cell cell;
    if (!enter_with(decision, &cell))
        return;
    jitstat_gauge size = figure(cell, TRACE_CELL_INLINE_SIZE, decision->size);
    jitstat_gauge frequency = figure(cell, TRACE_CELL_INLINE_FREQUENCY, decision->frequency);
    jitstat_gauge locals = figure(cell, TRACE_CELL_INLINE_LOCALS, decision->locals);
    cell.kind = TRACE_CELL_INLINE_DECISIONS;
    cells_add(definitions_add_cell(cell), 1);
    session_leave();
    jitstat_set_gauge(size, decision->size);
    jitstat_set_gauge(frequency, decision->frequency);
    jitstat_set_gauge(locals, decision->locals);
}

jitstat_counter jitstat_define_inlining_runs(const jitstat_inlining *decision) {
    struct trace_cell cell;
    jitstat_counter runs = {0};
    if (enter_with(decision, &cell)) {
        cell.kind = TRACE_CELL_INLINE_RUNS;
        runs.index = definitions_add_cell(cell);
        session_leave();
    }
    return runs;
}
