#include "viewer/model/code.h"

static struct code *code_of(struct model *model, struct method *method) {
    if (!method->code) {
        method->code = arena_allocate(&model->arena, sizeof *method->code);
        method->code->events = g_array_new(FALSE, FALSE, sizeof(struct code_event));
        g_ptr_array_add(model->codes, method->code);
    }
    return method->code;
}

/* A method stays where it is when it is also compiled for a lower tier, or when the code of another
 * tier is thrown away, as after a promotion. */
static const struct tier *tier_after(const struct tier *before, const struct code_event *event) {
    if (event->change == TRACE_COMPILED)
        return before && (!event->tier || event->tier->index < before->index) ? before
                                                                              : event->tier;
    bool loses_code = event->change == TRACE_INVALIDATED && event->tier == before;
    return loses_code ? NULL : before;
}

static void keep(GArray *events, const struct code_event *event) {
    guint position = events->len;
    while (position > 0 &&
           g_array_index(events, struct code_event, position - 1).time > event->time)
        position--;
    g_array_insert_vals(events, position, event, 1);
    if (events->len > 2 * CODE_EVENTS_AT_EACH_END)
        g_array_remove_index(events, CODE_EVENTS_AT_EACH_END);
}

void code_add(struct model *model, const struct process *process, struct method *method,
              struct code_event event) {
    model->contents |= HAS_CODE;
    if (method->is_hidden || event.time >= process->window.to)
        return;
    struct code *code = code_of(model, method);
    if (code->process != process) {
        code->process = process;
        code->falls = 0;
        code->tier = NULL;
    }
    event.method = method;
    if (event.change == TRACE_INVALIDATED && !event.tier)
        event.tier = code->tier;
    event.before = code->tier;
    code->tier = event.after = tier_after(code->tier, &event);
    if (event.time < process->window.from) {
        code->first_tier = code->tier;
        return;
    }
    keep(code->events, &event);
    code->falls +=
        event.change == TRACE_INVALIDATED && !event.after && (event.before || !event.tier);
    code->most_falls = MAX(code->most_falls, code->falls);
}

void code_clear(gpointer data) {
    g_array_unref(((struct code *)data)->events);
}

const char *code_tier_name(const struct model *model, const struct tier *tier) {
    for (guint i = 0; !tier && i < model->tiers->len; i++)
        if (((const struct tier *)model->tiers->pdata[i])->kind == TRACE_TIER_INTERPRETED)
            tier = model->tiers->pdata[i];
    return tier ? tier->name : "not compiled";
}

static void add_cells(uint64_t *sums, const struct cell *cells) {
    for (const struct cell *cell = cells; cell; cell = cell->next)
        sums[cell->key.kind] = saturating_add(sums[cell->key.kind], cell->tally.value);
}

struct code_totals code_totals_of(const struct method *method) {
    uint64_t sums[TRACE_CELL_KINDS] = {0};
    add_cells(sums, method->cells);
    for (const struct site *site = method->sites; site; site = site->next)
        add_cells(sums, site->cells);
    return (struct code_totals){sums[TRACE_CELL_COMPILES], sums[TRACE_CELL_INVALIDATIONS],
                                sums[TRACE_CELL_ABORTS], sums[TRACE_CELL_CODE_BYTES]};
}

const char *code_change_name(enum trace_code_change change) {
    static const char *const names[TRACE_CODE_CHANGES] = {"compiled", "invalidated", "aborted"};
    return names[change];
}
