/* The companion's samples of CPU time and of waits. Each reader takes the fields of a record after
 * the first, and is false if they are not understood. companion/records.h lists them. */
#ifndef VIEWER_VMS_V8_SAMPLES_H
#define VIEWER_VMS_V8_SAMPLES_H

#include "viewer/vms/v8/isolate.h"

#define STALL_PHASE "event loop stall"

struct sample {
    uint64_t time;
    uint64_t nanoseconds; /* for CPU time, by the kernel's ticks until it is written */
    uint64_t cpu;         /* that the thread has used since the sample before */
    struct frame frame;
    uint32_t tier;
    const char *recorder_work; /* what it did for us, or NULL if it is the program's */
    bool is_wait;
    bool is_cut;
    bool is_in_stall;
};

struct samples *samples_new(void);
void samples_free(struct samples *samples);

bool read_sample(struct isolate *isolate, struct trace_text fields);
bool read_wait(struct isolate *isolate, struct trace_text fields);
bool read_usage(struct isolate *isolate, struct trace_text fields);
bool read_module(struct isolate *isolate, struct trace_text fields);

/* The latest samples, which are not yet in the trace: an array of struct sample. */
GArray *samples_held(const struct samples *samples);

/* At the end of the log. */
void write_remaining_samples(struct isolate *isolate);

#endif
