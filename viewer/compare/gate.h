/* Decides whether a run is slower than its baselines. docs/ci.md gives the reasoning. */
#ifndef VIEWER_COMPARE_GATE_H
#define VIEWER_COMPARE_GATE_H

#include "viewer/model/model.h"

/* What the gate needs of one run. */
struct gate_run {
    bool has_cpu;
    bool has_work; /* exact hits */
    uint64_t cpu;
    uint64_t hits;
    uint64_t slow;
    double cause_cost; /* in nanoseconds */
};

struct gate_run gate_run_of(const struct model *model);

struct gate_verdict {
    bool has_cpu;
    bool has_work;
    uint64_t fastest; /* of the baselines */
    uint64_t slowest;
    uint64_t cpu_limit;
    double work_growth; /* in percent, over the baseline that it is least over */
    bool is_faster;     /* beyond doubt */
    bool does_more_work;
    bool takes_more_cpu;
};

/* `tolerance` is a percentage. */
struct gate_verdict gate_judge(struct gate_run run, const struct gate_run *baselines, size_t count,
                               double tolerance);

#endif
