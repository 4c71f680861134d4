/* Where samples wait between a signal handler and the flush. Samples that differ only in their
 * amount share one record, so only distinct ones can fill it. */
#ifndef RECORDER_SAMPLE_BUFFER_H
#define RECORDER_SAMPLE_BUFFER_H

#include "recorder/src/store/labels.h"

enum { MOST_SAMPLE_DEPTH = 512 };

struct sample {
    jitstat_measure measure;
    uint32_t tier; /* or, for a wait, its jitstat_wait */
    const jitstat_site *stack;
    size_t depth; /* at most MOST_SAMPLE_DEPTH */
    bool is_cut;
    const char *packed; /* see packed_sites.h */
    size_t packed_size;
    struct labels labels;
    const char *detail;
    uint32_t block; /* of an allocation that may be freed; see blocks.h */
    uint64_t amount;
    uint64_t count;
};

/* Both are safe in a signal handler, and need no lock. They are false if there is no room. */
bool sample_buffer_prepare(void);
bool sample_buffer_add(const struct sample *sample);

bool sample_buffer_is_empty(void);

/* Hands over each record, and makes room. One that a thread is still filling may hide later ones
 * until the next call, unless `is_patient`. It does not allocate. */
void sample_buffer_take(void (*take)(const struct sample *), bool is_patient);

/* In a forked child, where the threads that were filling it do not exist. */
void sample_buffer_forget(void);

#endif
