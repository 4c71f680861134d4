/* The program was ready to run, but the machine gave it no core: others had them all, or its cgroup
 * had used up its quota. */
#include "viewer/findings/finding.h"
#include "viewer/model/account.h"

enum { LEAST_THROTTLED_PERCENT = 20, LEAST_NANOSECONDS = 100 * 1000 * 1000 };

static uint64_t throttled_time(const struct model *model) {
    FOR_EACH_CELL (cell, model, TRACE_CELL_COUNTER)
        if (strcmp(cell->key.name, "cgroup/throttled") == 0 &&
            cell->key.unit == TRACE_UNIT_NANOSECONDS)
            return cell->tally.value;
    return 0;
}

void find_lack_of_cores(struct finder *finder) {
    struct account account = account_of(finder->model);
    uint64_t throttled = throttled_time(finder->model);
    bool is_throttled =
        throttled >= LEAST_NANOSECONDS &&
        100 * (double)throttled >= LEAST_THROTTLED_PERCENT * (double)account.elapsed;
    if (!is_throttled && !account_lacks_cores(&account))
        return;
    struct finding *finding =
        is_throttled
            ? general_finding_new(finder, TRACE_CAUSE_WAIT, "throttled by its cgroup",
                                  "Raise the container's CPU limit, or run fewer threads in it.")
            : general_finding_new(finder, TRACE_CAUSE_WAIT, "waiting for a core",
                                  "Run it where it has cores to itself, or start no more threads "
                                  "and processes than there are cores.");
    prepend_sentence(finding->evidence,
                     is_throttled
                         ? "The program is throttled: its cgroup used up its quota, and "
                           "was stopped for %s in a run of %s. The machine is the cause."
                         : "The program waits for a core: its threads were ready to run, "
                           "but had none, for %s in a run of %s. The machine is the cause.",
                     words_for_time(is_throttled ? throttled : account.for_a_core).text,
                     words_for_time(account.elapsed).text);
    finding->where = "the machine";
    finding->standing = STANDING_OF_THE_MACHINE;
    finding->is_certain = true;
}
