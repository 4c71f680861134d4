#include "format/totals.h"

enum { LEAST_SPACING = 256 * 1024, SPACING_FOR_A_CELL = 16 * 6 };

static uint32_t age_of(const struct trace_ledger *ledger, const struct ledger_cell *cell) {
    uint32_t age = ledger->flushes - cell->flush;
    return age < TRACE_MAX_AGE ? age : TRACE_MAX_AGE;
}

static void write_cell(struct trace_writer *writer, uint32_t ref, uint32_t age) {
    const struct trace_ledger *ledger = writer->ledger;
    const struct ledger_cell *cell = (const struct ledger_cell *)ledger->cells.items + ref;
    if (cell->combine != TRACE_LAST) {
        bool is_negative = cell->combine == TRACE_BALANCE && (int64_t)cell->value < 0;
        trace_write_total(writer, ledger->time, age,
                          (struct trace_count){ref, is_negative, cell->value});
        return;
    }
    const struct ledger_reading *reading =
        (const struct ledger_reading *)ledger->readings.items + cell->value;
    const int64_t values[] = {reading->lowest, reading->highest, reading->latest};
    for (size_t i = 0; i < 3; i++)
        if (i == 2 || values[i] != reading->latest)
            trace_write_total(writer, reading->time, age,
                              (struct trace_count){ref, values[i] < 0, (uint64_t)values[i]});
}

/* The oldest come first, so that a reader can take each age as one flush. */
static void write_cells(struct trace_writer *writer) {
    const struct trace_ledger *ledger = writer->ledger;
    const struct ledger_cell *cells = ledger->cells.items;
    unsigned ages = 0;
    for (uint32_t ref = 1; ref <= ledger->cell_count; ref++)
        ages |= cells[ref].flush > 0 ? 1U << age_of(ledger, &cells[ref]) : 0;
    for (uint32_t age = TRACE_MAX_AGE + 1; age-- > 0;)
        for (uint32_t ref = 1; ages >> age & 1 && ref <= ledger->cell_count; ref++)
            if (cells[ref].flush > 0 && age_of(ledger, &cells[ref]) == age)
                write_cell(writer, ref, age);
}

void trace_write_totals_if_due(struct trace_writer *writer) {
    struct trace_ledger *ledger = writer->ledger;
    uint64_t grown = trace_writer_position(writer) - ledger->index_position;
    if (ledger->is_closed || grown < LEAST_SPACING ||
        grown / SPACING_FOR_A_CELL < ledger->moved_count)
        return;
    struct trace_index index = {.name = trace_text_of(TRACE_INDEX_NAME),
                                .start_unix_ns = ledger->start_unix_ns,
                                .time = ledger->time,
                                .flushes = ledger->flushes,
                                .totals_offset =
                                    trace_writer_position(writer) - ledger->header_position,
                                .earlier_offset = ledger->earlier_offset,
                                .ranges = {ledger->ranges, 2 * ledger->range_count}};
    write_cells(writer);
    ledger->index_position = trace_writer_position(writer);
    index.offset = ledger->index_position - ledger->header_position;
    trace_write(writer, &(struct trace_event){.kind = TRACE_INDEX, .index = index});
    ledger->earlier_offset = ledger->range_count > 0 ? index.offset : ledger->earlier_offset;
    ledger->range_count = 0;
}
