/* Each thread's bytes lie end to end on a line, with marks on it at random gaps. A block that holds
 * a mark is sampled, and weighs the gap before that mark. So the weights add up to the bytes, and a
 * block's expected weight is its size. A block longer than the mean gap always counts, as its size.
 *
 * The gap widens while samples cost too much or too many are alive, and narrows again after. */
#include <errno.h>

#include "recorder/src/base/budget.h"
#include "recorder/src/base/clock.h"
#include "recorder/src/base/mix.h"
#include "recorder/src/run/desks.h"
#include "recorder/src/store/blocks.h"
#include "recorder/src/store/samples.h"

enum {
    LEAST_GAP = 4 * 1024,
    WIDEST_GAP = 64 * 1024 * 1024,
    /* A sample costs about twice as much again to collect, so this keeps both to about 4%. */
    REST_FACTOR = 75,
    /* Whatever samples cost, none stands for more than this part of the bytes so far. So a short
     * run has enough to show a leak, and each doubling of the bytes costs only 700 of them. */
    FEWEST_SAMPLES = 1000,
};

static THREAD_LOCAL struct {
    int64_t to_mark;
    uint32_t gap; /* before the next mark; 0 until the thread's first allocation */
    uint32_t mean_gap;
    uint64_t sampled_at; /* on the thread's CPU clock */
} line;

static _Atomic uint32_t latest_mean_gap = LEAST_GAP; /* where a new thread starts */
static _Atomic uint64_t draws;
static _Atomic uint64_t bytes_so_far;

static uint32_t draw_below(uint32_t bound) {
    uint64_t seed = draws++;
    if (seed == 0)
        draws = seed = clock_read(CLOCK_MONOTONIC);
    return random_below(&seed, bound);
}

static uint64_t weigh(size_t size) {
    if (line.gap == 0) {
        line.gap = line.mean_gap = latest_mean_gap;
        line.to_mark = draw_below(line.gap);
    }
    if (size >= line.mean_gap)
        return size;
    uint64_t weight = 0;
    for (line.to_mark -= (int64_t)size; line.to_mark < 0; line.to_mark += line.gap) {
        weight += line.gap;
        line.gap = line.mean_gap / 2 + draw_below(line.mean_gap);
    }
    return weight;
}

static void adapt_gap(uint64_t weight, uint64_t cost) {
    uint64_t now = clock_read(CLOCK_THREAD_CPUTIME_ID);
    bool is_costly = less(now, line.sampled_at) < REST_FACTOR * cost;
    bool is_fine = line.mean_gap < (bytes_so_far += weight) / FEWEST_SAMPLES;
    uint32_t step = line.mean_gap / 64;
    line.sampled_at = now;
    line.mean_gap = (uint32_t)((is_costly && is_fine) || blocks_are_many()
                                   ? lesser(line.mean_gap + step, WIDEST_GAP)
                                   : greater(line.mean_gap - step, LEAST_GAP));
    latest_mean_gap = line.mean_gap;
}

static void take_sample(const void *address, uint64_t weight, jitstat_sampler *describe,
                        void *context) {
    struct desk *desk = desks_prepare() ? desk_take(context) : NULL;
    struct sample sample = {.measure = JITSTAT_ALLOCATED};
    jitstat_sample_result result = JITSTAT_SAMPLE_LOST;
    if (desk) {
        desk->sample.phase_count = labels_own_phases(desk->phases);
        result = describe ? describe(&desk->sample) : JITSTAT_SAMPLE_LOST;
        desk->sample.depth = result == JITSTAT_SAMPLE_TAKEN ? desk->sample.depth : 0;
        sample = desk_sample(desk, JITSTAT_ALLOCATED);
    }
    if (result != JITSTAT_SAMPLE_DROPPED && result != JITSTAT_SAMPLE_OWN) {
        sample.amount = weight;
        sample.block = address ? blocks_add(address) : 0;
        labels_read_system_name();
        if (!sample.labels.thread)
            sample.labels.thread = labels_own_name();
        samples_add(&sample);
    }
    if (desk)
        desk_leave(desk);
}

/* What profiling itself allocates is not the program's. */
__attribute__((noinline)) static void consider(const void *address, size_t size,
                                               jitstat_sampler *describe, void *context) {
    if (!state_is_recording() || budget_is_in_own_work() || state_is_inside())
        return;
    uint64_t weight = weigh(size);
    if (weight == 0)
        return;
    int error = errno;
    budget_begin();
    take_sample(address, weight, describe, context);
    uint64_t cost = budget_end();
    budget_file(WORK_ALLOCATIONS, cost);
    adapt_gap(weight, cost);
    errno = error;
}

void jitstat_allocated(void *address, size_t size, jitstat_sampler *describe, void *context) {
    if (__builtin_expect(size < (uint64_t)line.to_mark && size < line.mean_gap, 1))
        line.to_mark -= (int64_t)size;
    else
        consider(address, size, describe, context);
}

void jitstat_freed(const void *address) {
    if (address)
        blocks_free(address);
}
