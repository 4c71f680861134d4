/* Decides whether a run is worse than its baselines. docs/ci.md gives the reasoning. */
#ifndef VIEWER_COMPARE_GATE_H
#define VIEWER_COMPARE_GATE_H

#include "viewer/model/samples.h"

#define GATE_NEEDS NEED_HISTORY

enum gate_figure { GATE_CPU, GATE_NATIVE, GATE_WAITING, GATE_ALLOCATED, GATE_PEAK, GATE_FIGURES };

/* A figure fails above the greatest baseline's by the tolerance and the room for noise. The room is
 * the sum of the three amounts below, over the number of baselines: each further one shows some of
 * the spread itself, and so less needs to be assumed. */
struct gate_rule {
    const char *name; /* for --ignore */
    const char *noun;
    enum measure_id measure; /* whose samples say where it went */
    double noise;            /* a part of the figure, */
    double noise_of_cpu;     /* a part of the CPU time, */
    double least_noise;      /* and nanoseconds or bytes */
    bool is_part_of_time;    /* so it fails only if the run as a whole takes longer */
};

extern const struct gate_rule gate_rules[GATE_FIGURES];

/* "cpu_time, ...". The caller frees it. */
char *gate_figure_names(void);

/* What the gate needs of one run. */
struct gate_run {
    bool has[GATE_FIGURES];
    uint64_t figures[GATE_FIGURES];
    bool has_work; /* exact hits */
    uint64_t hits;
    uint64_t slow;
    double cause_cost; /* in nanoseconds */
};

struct gate_run gate_run_of(const struct model *model);

struct gate_reading {
    bool is_compared; /* every run has the figure */
    uint64_t least;   /* of the baselines */
    uint64_t greatest;
    uint64_t limit;
    bool fails;
};

struct gate_verdict {
    struct gate_reading readings[GATE_FIGURES];
    bool has_work;
    double work_growth; /* in percent, over the baseline that it is least over */
    bool is_faster;     /* beyond doubt */
    bool does_more_work;
};

/* `tolerance` is a percentage. */
struct gate_verdict gate_judge(struct gate_run run, const struct gate_run *baselines, size_t count,
                               double tolerance);

#endif
