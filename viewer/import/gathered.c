#include "viewer/import/gathered.h"

#include "viewer/base/order.h"

enum { FEWEST_HELD = 16 * 1024, FIRST_EVENTS = 16, MOST_EVENTS = 64 };

struct amount {
    uint64_t time; /* of its flush */
    uint64_t value;
    uint32_t cell;
};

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

static void write_amount(struct output *output, struct amount amount, uint64_t end) {
    uint64_t time = MIN(amount.time, end);
    output_start_section(output, time);
    trace_write_count(&output->writer, time, amount.cell, amount.value);
}

/* The latest flush is held back, since the process may end before its time. */
static void make_room(struct output *output) {
    GArray *amounts = output->gathered->amounts;
    uint64_t section = output_section(output);
    merge(amounts);
    uint64_t latest = g_array_index(amounts, struct amount, amounts->len - 1).time;
    guint done = 0;
    for (; g_array_index(amounts, struct amount, done).time < latest; done++)
        write_amount(output, g_array_index(amounts, struct amount, done), latest);
    g_array_remove_range(amounts, 0, done);
    output->gathered->most_amounts = MAX(FEWEST_HELD, 2 * amounts->len);
    output_start_section(output, section);
}

void output_add(struct output *output, uint64_t time, const struct trace_cell *cell,
                uint64_t amount) {
    struct amount added = {time_after(time - time % FLUSH_NS, FLUSH_NS), amount,
                           output_cell(output, cell)->event.ref};
    if (g_array_append_val(output->gathered->amounts, added)->len >= output->gathered->most_amounts)
        make_room(output);
}

void output_sample(struct output *output, uint64_t time, struct trace_cell place,
                   uint64_t nanoseconds) {
    place.kind = TRACE_CELL_SAMPLES;
    place.flags |= TRACE_SAMPLED;
    output_add(output, time, &place, 1);
    place.kind = TRACE_CELL_TIME;
    place.unit = TRACE_UNIT_NANOSECONDS;
    if (nanoseconds > 0)
        output_add(output, time, &place, nanoseconds);
}

static void keep_event(struct gathered *gathered, struct trace_code code) {
    g_autofree char *reason = g_strndup(code.reason.data, code.reason.size);
    code.reason =
        trace_text_of(reason ? g_string_chunk_insert_const(gathered->reasons, reason) : "");
    if (code.method >= gathered->histories->len)
        g_ptr_array_set_size(gathered->histories, (gint)code.method + 1);
    gpointer *history = &gathered->histories->pdata[code.method];
    if (!*history)
        *history = g_array_new(false, false, sizeof code);
    GArray *events = *history;
    guint place = events->len;
    while (place > 0 && g_array_index(events, struct trace_code, place - 1).time > code.time)
        place--;
    if (g_array_insert_val(events, place, code)->len > MOST_EVENTS)
        g_array_remove_index(events, FIRST_EVENTS);
}

void output_code(struct output *output, struct trace_code code) {
    struct trace_cell cell = {.owner = code.method};
    if (code.method == 0)
        return;
    keep_event(output->gathered, code);
    if (code.change == TRACE_COMPILED) {
        cell.context = code.tier;
        cell.kind = TRACE_CELL_COMPILES;
        output_add(output, code.time, &cell, 1);
        cell.kind = TRACE_CELL_CODE_BYTES;
        cell.unit = TRACE_UNIT_BYTES;
        output_add(output, code.time, &cell, code.bytes);
    } else if (code.change == TRACE_INVALIDATED) {
        cell.kind = TRACE_CELL_INVALIDATIONS;
        cell.name = code.reason;
        cell.subject = code.site;
        output_add(output, code.time, &cell, 1);
    } else {
        cell = (struct trace_cell){TRACE_CELL_ABORTS, .name = code.reason, .owner = code.site};
        output_add(output, code.time, &cell, 1);
    }
}

static int by_time(const void *left, const void *right) {
    return COMPARE(((const struct trace_code *)left)->time,
                   ((const struct trace_code *)right)->time);
}

static void write_histories(struct output *output) {
    GPtrArray *histories = output->gathered->histories;
    g_autoptr(GArray) events = g_array_new(false, false, sizeof(struct trace_code));
    for (guint i = 0; i < histories->len; i++) {
        const GArray *history = histories->pdata[i];
        if (history)
            g_array_append_vals(events, history->data, history->len);
    }
    g_array_sort(events, by_time);
    for (guint i = 0; i < events->len; i++) {
        struct trace_code code = g_array_index(events, struct trace_code, i);
        output_start_section(output, code.time - code.time % FLUSH_NS);
        trace_write(&output->writer, &(struct trace_event){.kind = TRACE_CODE, .code = code});
    }
    g_ptr_array_set_size(histories, 0);
}

void gathered_write(struct output *output, uint64_t end) {
    GArray *amounts = output->gathered->amounts;
    merge(amounts);
    for (guint i = 0; i < amounts->len; i++)
        write_amount(output, g_array_index(amounts, struct amount, i), end);
    g_array_set_size(amounts, 0);
    write_histories(output);
}
