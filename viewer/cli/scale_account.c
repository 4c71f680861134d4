#include "viewer/cli/scale_account.h"

#include "viewer/model/samples.h"

/* Two ways of recording may put the start of one function on different lines. */
enum { MOST_LINES_APART = 3 };

struct copier {
    struct account_writer *account;
    const struct model *model;
    GHashTable *methods; /* their refs */
};

static uint32_t copy_method(struct copier *copier, const struct method *method) {
    uint32_t ref = GPOINTER_TO_UINT(g_hash_table_lookup(copier->methods, method));
    if (ref || !method)
        return ref;
    uint32_t flags = (method->source->is_library ? TRACE_LIBRARY : 0) |
                     (method->source->is_standard ? TRACE_STANDARD : 0);
    if (flags)
        account_define(
            copier->account,
            &(struct trace_event){TRACE_SOURCE, .source = {trace_text_of(method->unit), flags}});
    const char *label = model_label(copier->model, method->name);
    struct trace_method copy = {trace_text_of(method->unit),
                                {method->id, method->has_id},
                                trace_text_of(method->name),
                                method->line,
                                trace_text_of(label == method->name ? NULL : label)};
    ref = account_define(copier->account, &(struct trace_event){TRACE_METHOD, .method = copy});
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    g_hash_table_insert(copier->methods, (gpointer)method, GUINT_TO_POINTER(ref));
    return ref;
}

static uint32_t copy_site(struct copier *copier, const struct site *site) {
    if (!site)
        return 0;
    struct trace_site copy = {.method = copy_method(copier, site->method),
                              .line = site->line,
                              .bc_index = {site->bc_index, site->bc_index != NO_BC_INDEX},
                              .bytecode = trace_text_of(site->bytecode),
                              .column = site->column};
    return account_define(copier->account, &(struct trace_event){TRACE_SITE, .site = copy});
}

static void copy_samples(struct copier *copier, const char *size) {
    const struct model *model = copier->model;
    uint32_t *stacks = g_new0(uint32_t, model->stacks->len + 1);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (int kind = TRACE_CELL_TIME; kind <= TRACE_CELL_SAMPLES; kind++) {
        FOR_EACH_CELL (sample, model, kind) {
            if (sample->tally.value == 0)
                continue;
            const struct stack *stack = sample->key.subject.stack;
            for (; stack && !stacks[stack->index]; stack = stack->caller)
                g_ptr_array_add(pending, (gpointer)stack);
            uint32_t ref = stack ? stacks[stack->index] : 0;
            while (pending->len > 0) {
                stack = g_ptr_array_remove_index(pending, pending->len - 1);
                struct trace_stack copy = {copy_site(copier, stack->site), ref};
                stacks[stack->index] = ref = account_define(
                    copier->account, &(struct trace_event){TRACE_STACK, .stack = copy});
            }
            bool is_time = kind == TRACE_CELL_TIME;
            account_count(copier->account, 0,
                          (struct trace_cell){
                              is_time ? TRACE_CELL_SIZED_TIME : TRACE_CELL_SIZED_SAMPLES,
                              TRACE_SAMPLED, .unit = sample->key.unit, .name = trace_text_of(size),
                              .owner = copy_site(copier, sample->key.site), .subject = ref},
                          sample->tally.value);
        }
    }
    g_free(stacks);
    /* A run with no samples has its size too. */
    account_count(
        copier->account, 0,
        (struct trace_cell){TRACE_CELL_SIZED_SAMPLES, TRACE_SAMPLED, .name = trace_text_of(size)},
        0);
}

static uint64_t calls_of(const struct method *method) {
    uint64_t calls = 0;
    for (const struct cell *cell = method->cells; cell; cell = cell->next)
        if (cell->key.kind == TRACE_CELL_CALLS && !(cell->key.flags & TRACE_SAMPLED))
            calls = saturating_add(calls, cell->tally.value);
    return calls;
}

/* The nearest of the same name or, as a name may be inferred in two ways, the only one on the same
 * line. Namesakes on one line cannot be told apart, unless they have ids. */
static const struct method *twin_among(const GPtrArray *methods, const struct method *wanted) {
    const struct method *best = NULL;
    uint64_t least = UINT64_MAX;
    for (guint i = 0; methods && i < methods->len; i++) {
        const struct method *method = methods->pdata[i];
        uint64_t apart = MAX(method->line, wanted->line) - MIN(method->line, wanted->line);
        bool is_namesake = g_str_equal(method->name, wanted->name);
        if (apart > (is_namesake ? MOST_LINES_APART : 0))
            continue;
        uint64_t distance =
            2 * (is_namesake ? apart : MOST_LINES_APART + 1) + (method->id != wanted->id);
        best = distance < least ? method : distance == least ? NULL : best;
        least = MIN(least, distance);
    }
    return best;
}

static void copy_calls(struct copier *copier, const char *size, const struct model *counted) {
    g_autoptr(GHashTable) by_unit =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < counted->methods->len; i++) {
        struct method *method = counted->methods->pdata[i];
        if (!g_hash_table_contains(by_unit, method->unit))
            g_hash_table_insert(by_unit, (gpointer)method->unit, g_ptr_array_new());
        if (calls_of(method) > 0)
            g_ptr_array_add(g_hash_table_lookup(by_unit, method->unit), method);
    }
    const struct model *timed = copier->model;
    for (guint i = 0; i < timed->methods->len; i++) {
        const struct method *method = timed->methods->pdata[i];
        const struct method *twin = twin_among(g_hash_table_lookup(by_unit, method->unit), method);
        if (twin)
            account_count(copier->account, 0,
                          (struct trace_cell){TRACE_CELL_SIZED_CALLS, .name = trace_text_of(size),
                                              .owner = copy_method(copier, method)},
                          calls_of(twin));
    }
}

void scale_account_add_samples(struct account_writer *account, const char *size,
                               const struct model *timed) {
    g_autoptr(GHashTable) methods = g_hash_table_new(NULL, NULL);
    copy_samples(&(struct copier){account, timed, methods}, size);
}

void scale_account_add_calls(struct account_writer *account, const char *size,
                             const struct model *counted, const struct model *largest) {
    g_autoptr(GHashTable) methods = g_hash_table_new(NULL, NULL);
    copy_calls(&(struct copier){account, largest, methods}, size, counted);
}
