#include "recorder/src/store/own_time.h"

#include "recorder/src/base/budget.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/definitions.h"

void own_time_add(const char *work, uint64_t nanoseconds) {
    struct trace_cell cell = {.kind = TRACE_CELL_RECORDER_TIME,
                              .unit = TRACE_UNIT_NANOSECONDS,
                              .name = trace_text_of(work)};
    cells_add(definitions_add_cell(cell), nanoseconds);
}

void own_time_collect(uint64_t least) {
    static const char *const names[OWN_WORKS] = {[WORK_SAMPLES] = "samples",
                                                 [WORK_WAITS] = "waits",
                                                 [WORK_ALLOCATIONS] = "allocations",
                                                 [WORK_PROBES] = "probes",
                                                 [WORK_FLUSHES] = "flushes"};
    for (enum own_work work = 0; work < OWN_WORKS; work++)
        if (budget_filed(work) >= least)
            own_time_add(names[work], budget_take_filed(work));
}
