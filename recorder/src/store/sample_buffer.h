/* Where samples wait between a signal handler and the flush. Samples with the same stack and tier
 * share one record, so only distinct stacks can fill it. */
#ifndef RECORDER_SAMPLE_BUFFER_H
#define RECORDER_SAMPLE_BUFFER_H

#include "jitstat.h"

enum { MOST_SAMPLE_DEPTH = 512 };

struct sample {
    const jitstat_site *stack;
    size_t depth; /* at most MOST_SAMPLE_DEPTH */
    bool is_cut;
    uint32_t tier;
    const char *places; /* see places.h */
    size_t places_size;
    uint64_t nanoseconds;
    uint64_t count;
};

/* Until this has succeeded, the buffer has no room. */
bool sample_buffer_prepare(void);

/* Safe in a signal handler, and needs no lock. False if there is no room. */
bool sample_buffer_add(const struct sample *sample);

bool sample_buffer_is_empty(void);

/* Hands over each record, and makes room. One that a thread is still filling may hide later ones
 * until the next call, unless `is_patient`. It does not allocate. */
void sample_buffer_take(void (*take)(const struct sample *), bool is_patient);

/* In a forked child, where the threads that were filling it do not exist. */
void sample_buffer_forget(void);

#endif
