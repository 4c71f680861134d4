#include "viewer/import/gathered.h"

#include "viewer/base/order.h"

enum { FEWEST_HELD = 16 * 1024, FIRST_EVENTS = 16, MOST_EVENTS = 64 };

struct gathered {
    GArray *amounts;
    guint most_amounts;
    GPtrArray *histories; /* by the ref of a method: NULL, or an array of struct trace_code */
    GStringChunk *reasons;
};

static void free_history(gpointer history) {
    if (history)
        g_array_unref(history);
}

struct gathered *gathered_new(void) {
    struct gathered *gathered = g_new(struct gathered, 1);
    *gathered =
        (struct gathered){g_array_new(false, false, sizeof(struct amount)), FEWEST_HELD,
                          g_ptr_array_new_with_free_func(free_history), g_string_chunk_new(1024)};
    return gathered;
}

void gathered_free(struct gathered *gathered) {
    g_array_unref(gathered->amounts);
    g_ptr_array_unref(gathered->histories);
    g_string_chunk_free(gathered->reasons);
    g_free(gathered);
}

static int by_flush_and_cell(const void *left, const void *right) {
    const struct amount *a = left;
    const struct amount *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->cell, b->cell);
}

static void merge(GArray *array) {
    g_array_sort(array, by_flush_and_cell);
    struct amount *amounts = (struct amount *)(void *)array->data;
    guint size = 0;
    for (guint i = 0; i < array->len; i++) {
        if (size > 0 && by_flush_and_cell(&amounts[size - 1], &amounts[i]) == 0)
            amounts[size - 1].value = saturating_add(amounts[size - 1].value, amounts[i].value);
        else
            amounts[size++] = amounts[i];
    }
    g_array_set_size(array, size);
}

bool gathered_add(struct gathered *gathered, struct amount amount) {
    return g_array_append_val(gathered->amounts, amount)->len >= gathered->most_amounts;
}

GArray *gathered_take_amounts(struct gathered *gathered, bool keep_latest_flush) {
    GArray *taken = gathered->amounts;
    merge(taken);
    const struct amount *amounts = (const struct amount *)(const void *)taken->data;
    guint size = taken->len;
    while (keep_latest_flush && size > 0 && amounts[size - 1].time == amounts[taken->len - 1].time)
        size--;
    gathered->amounts = g_array_new(false, false, sizeof(struct amount));
    if (size < taken->len)
        g_array_append_vals(gathered->amounts, amounts + size, taken->len - size);
    gathered->most_amounts = MAX(FEWEST_HELD, 2 * gathered->amounts->len);
    return g_array_set_size(taken, size);
}

void gathered_add_event(struct gathered *gathered, struct trace_code code) {
    g_autofree char *reason = g_strndup(code.reason.data, code.reason.size);
    code.reason =
        trace_text_of(reason ? g_string_chunk_insert_const(gathered->reasons, reason) : "");
    if (code.method >= gathered->histories->len)
        g_ptr_array_set_size(gathered->histories, (gint)code.method + 1);
    gpointer *history = &gathered->histories->pdata[code.method];
    if (!*history)
        *history = g_array_new(false, false, sizeof code);
    GArray *events = *history;
    guint index = events->len;
    while (index > 0 && g_array_index(events, struct trace_code, index - 1).time > code.time)
        index--;
    if (g_array_insert_val(events, index, code)->len > MOST_EVENTS)
        g_array_remove_index(events, FIRST_EVENTS);
}

static int by_time(const void *left, const void *right) {
    return COMPARE(((const struct trace_code *)left)->time,
                   ((const struct trace_code *)right)->time);
}

GArray *gathered_take_events(struct gathered *gathered) {
    GPtrArray *histories = gathered->histories;
    GArray *events = g_array_new(false, false, sizeof(struct trace_code));
    for (guint i = 0; i < histories->len; i++) {
        const GArray *history = histories->pdata[i];
        if (history)
            g_array_append_vals(events, history->data, history->len);
    }
    g_array_sort(events, by_time);
    g_ptr_array_set_size(histories, 0);
    return events;
}
