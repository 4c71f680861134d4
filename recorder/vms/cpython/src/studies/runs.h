/* What is noted of one run of a study's code, from its start to its end. */
#ifndef CPYTHON_STUDIES_RUNS_H
#define CPYTHON_STUDIES_RUNS_H

#include "studies/study.h"

enum { MOST_ARGUMENTS = 12 };

struct run {
    const vm_frame *frame; /* only compared */
    uint64_t since;        /* on the program's clock, which stands still during probes */
    uint64_t nanoseconds;
    bool is_paused; /* a generator that has yielded */
    bool has_lengths;
    bool may_repeat;
    uint32_t argument_count;
    const PyObject *arguments[MOST_ARGUMENTS]; /* only compared */
    uint64_t digests[MOST_ARGUMENTS];
    uint64_t key;
    uint64_t yielded;
    struct lengths lengths;
};

/* False if this run cannot be judged. */
bool run_begin(struct run *run, struct study *study, const vm_frame *frame);

void run_yield(struct run *run, PyObject *value);

/* `result` is what a function returns. An operation's is on the frame's stack. */
void run_end(struct run *run, struct study *study, const vm_frame *frame, PyObject *result);

#endif
