/* The lengths of many spans, in bounded memory: the longest exactly, percentiles within 1%. */
#ifndef VIEWER_MODEL_DURATIONS_H
#define VIEWER_MODEL_DURATIONS_H

#include <stdint.h>

/* Zero it to start. */
struct durations {
    uint64_t count;
    uint64_t shortest;
    uint64_t longest;
    uint32_t first_bucket;
    uint32_t bucket_count;
    uint64_t *buckets; /* NULL while the shortest and the longest are all there is */
};

void durations_add(struct durations *durations, uint64_t nanoseconds);
void durations_merge(struct durations *into, const struct durations *from);

/* The shortest length that at least `percent` of the spans do not exceed. There must be one. */
uint64_t durations_percentile(const struct durations *durations, unsigned percent);

void durations_clear(struct durations *durations);

#endif
