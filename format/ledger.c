#include "format/ledger.h"

#include <errno.h>
#include <sys/mman.h>

enum { FIRST_BYTES = 64 * 1024, MOST_FLUSHES = (1 << 30) - 1 };

/* New items are zero. */
static bool make_room(struct ledger_array *array, size_t bytes) {
    if (bytes <= array->bytes)
        return true;
    size_t grown = array->bytes ? 2 * array->bytes : FIRST_BYTES;
    int saved_errno = errno;
    void *items = array->items ? mremap(array->items, array->bytes, grown, MREMAP_MAYMOVE)
                               : mmap(NULL, grown, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    if (items != MAP_FAILED)
        *array = (struct ledger_array){items, grown};
    return items != MAP_FAILED;
}

void trace_ledger_clear(struct trace_ledger *ledger) {
    if (ledger->cells.items)
        munmap(ledger->cells.items, ledger->cells.bytes);
    if (ledger->readings.items)
        munmap(ledger->readings.items, ledger->readings.bytes);
    memset(ledger, 0, offsetof(struct trace_ledger, ranges));
}

static bool add_cell(struct trace_ledger *ledger, uint32_t combine) {
    if (!make_room(&ledger->cells, (ledger->cell_count + (size_t)2) * sizeof(struct ledger_cell)))
        return false;
    struct ledger_cell *cell = (struct ledger_cell *)ledger->cells.items + ++ledger->cell_count;
    /* A sum needs no store, so a cell that never moves touches no page. */
    if (combine != TRACE_SUM)
        *cell =
            (struct ledger_cell){combine == TRACE_LAST ? ledger->reading_count++ : 0, 0, combine};
    return make_room(&ledger->readings, ledger->reading_count * sizeof(struct ledger_reading));
}

/* Once the list is full its last range grows, and a reader passes over the batches inside it. */
static void add_range(struct trace_ledger *ledger, uint64_t start, uint64_t end) {
    uint64_t *next = &ledger->ranges[2 * ledger->range_count];
    if (ledger->range_count == 0 ||
        (next[-1] != start && ledger->range_count < LEDGER_MOST_RANGES)) {
        next[0] = start;
        next[1] = end;
        ledger->range_count++;
    } else {
        next[-1] = end;
    }
}

void ledger_note_event(struct trace_ledger *ledger, const struct trace_event *event, uint64_t start,
                       uint64_t end) {
    if (event->kind == TRACE_HEADER) {
        trace_ledger_clear(ledger);
        ledger->header_position = ledger->index_position = start;
        ledger->start_unix_ns = event->header.start_unix_ns;
    }
    if (ledger->is_closed || event->kind == TRACE_HEADER || event->kind == TRACE_INDEX)
        return;
    add_range(ledger, start - ledger->header_position, end - ledger->header_position);
    if (event->kind == TRACE_CELL)
        ledger->is_closed = !add_cell(ledger, event->cell.combine);
    for (int i = 0; event->kind == TRACE_SITE && event->site.fast_cell != 0 && i < 2; i++)
        ledger->is_closed |= !add_cell(ledger, TRACE_SUM);
}

void ledger_note_flush(struct trace_ledger *ledger, uint64_t time) {
    ledger->is_closed |= time < ledger->time || ledger->flushes == MOST_FLUSHES;
    ledger->flushes += !ledger->is_closed && (ledger->flushes == 0 || time > ledger->time);
    ledger->time = time;
}

static void note_reading(struct ledger_reading *reading, bool is_first, uint64_t time,
                         int64_t value) {
    *reading = (struct ledger_reading){
        time, is_first || value < reading->lowest ? value : reading->lowest,
        is_first || value > reading->highest ? value : reading->highest, value};
}

void ledger_note_count(struct trace_ledger *ledger, uint32_t ref, uint64_t value) {
    ledger->is_closed |= ref > ledger->cell_count;
    if (ledger->is_closed)
        return;
    struct ledger_cell *cell = (struct ledger_cell *)ledger->cells.items + ref;
    if (cell->combine == TRACE_SUM)
        cell->value = saturating_add(cell->value, value);
    else if (cell->combine == TRACE_LAST)
        note_reading((struct ledger_reading *)ledger->readings.items + cell->value,
                     cell->flush == 0, ledger->time, (int64_t)value);
    else if (cell->combine == TRACE_BALANCE)
        cell->value += value;
    else if (value > cell->value)
        cell->value = value;
    ledger->moved_count += cell->flush == 0;
    cell->flush = ledger->flushes;
}
