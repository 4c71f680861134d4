/* The compiler's inlining decisions. */
#include "recorder/src/api/sized.h"
#include "recorder/src/run/session.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/gauges.h"

/* Takes the lock if there is a decision to record, and fills in what all its cells share. */
static bool enter_with(const jitstat_inlining *decision, struct trace_cell *cell) {
    if (decision->site.index == 0 || !session_enter())
        return false;
    const struct definition *site = definitions_get(TRACE_SITE, decision->site.index);
    if (site)
        *cell = (struct trace_cell){
            .name = trace_text_of(decision->reason),
            .owner = site->id,
            .context = decision->inlined,
            .subject = id_of(definitions_get(TRACE_METHOD, decision->callee.index))};
    else
        session_leave();
    return site != NULL;
}

static void set_figure(struct trace_cell cell, enum trace_cell_kind kind, int64_t value) {
    cell.kind = kind;
    struct gauge *gauge = value >= 0 ? gauges_add(cell) : NULL;
    if (gauge) {
        gauge->value = value;
        gauge_widen(gauge, value);
    }
}

void jitstat_count_inlining_v1(const jitstat_inlining *decision, size_t size) {
    const jitstat_inlining *whole = SIZED(jitstat_inlining, decision, size);
    struct trace_cell cell;
    if (!enter_with(whole, &cell))
        return;
    set_figure(cell, TRACE_CELL_INLINE_SIZE, whole->size);
    set_figure(cell, TRACE_CELL_INLINE_FREQUENCY, whole->frequency);
    set_figure(cell, TRACE_CELL_INLINE_LOCALS, whole->locals);
    cell.kind = TRACE_CELL_INLINE_DECISIONS;
    cells_add(definitions_add_cell(cell), 1);
    session_leave();
}

jitstat_counter jitstat_define_inlining_runs_v1(const jitstat_inlining *decision, size_t size) {
    struct trace_cell cell;
    jitstat_counter runs = {0};
    if (enter_with(SIZED(jitstat_inlining, decision, size), &cell)) {
        cell.kind = TRACE_CELL_INLINE_RUNS;
        runs.index = definitions_add_cell(cell);
        session_leave();
    }
    return runs;
}
