/* The lengths of many spans, in bounded memory: the longest exactly, percentiles within 1%. */
#ifndef VIEWER_MODEL_DURATIONS_H
#define VIEWER_MODEL_DURATIONS_H

#include <stdbool.h>
#include <stdint.h>

/* Zero it to start. */
struct durations {
    uint64_t count;
    uint64_t shortest;
    uint64_t longest;
    uint32_t first_bucket;
    uint32_t bucket_count;
    bool has_unmeasured; /* further spans, of which only the longest is known */
    uint64_t longest_unmeasured;
    uint64_t *buckets; /* NULL while the shortest and the longest are all there is */
};

/* With 64 buckets to a doubling, a bucket's middle is within 0.8% of all that it holds. */
enum { DURATION_STEP_BITS = 6, DURATION_STEPS = 1 << DURATION_STEP_BITS };

static inline uint32_t durations_bucket_of(uint64_t length) {
    uint32_t shift = (uint32_t)(63 - __builtin_clzll(length | DURATION_STEPS)) - DURATION_STEP_BITS;
    return shift * DURATION_STEPS + (uint32_t)(length >> shift);
}

void durations_add_slowly(struct durations *durations, uint64_t nanoseconds);

static inline void durations_add(struct durations *durations, uint64_t nanoseconds) {
    if (durations->buckets && nanoseconds >= durations->shortest &&
        nanoseconds <= durations->longest) {
        durations->buckets[durations_bucket_of(nanoseconds) - durations->first_bucket]++;
        durations->count++;
    } else {
        durations_add_slowly(durations, nanoseconds);
    }
}

/* Adds spans whose single lengths are not known. After that there are no percentiles. */
void durations_add_unmeasured(struct durations *durations, uint64_t count, uint64_t longest);
void durations_merge(struct durations *into, const struct durations *from);

/* The shortest length that at least `percent` of the spans do not exceed. There must be one. */
uint64_t durations_percentile(const struct durations *durations, unsigned percent);

void durations_clear(struct durations *durations);

#endif
