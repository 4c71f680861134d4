#include "viewer/model/durations.h"

#include <glib.h>

static uint64_t middle_of(uint32_t bucket) {
    uint32_t shift = bucket < 2 * DURATION_STEPS ? 0 : bucket / DURATION_STEPS - 1;
    return ((uint64_t)(bucket - shift * DURATION_STEPS) << shift) + (UINT64_C(1) << shift >> 1);
}

static void widen(struct durations *durations, uint32_t bucket) {
    uint32_t first = bucket / DURATION_STEPS * DURATION_STEPS;
    uint32_t end = first + DURATION_STEPS;
    if (durations->buckets) {
        first = MIN(first, durations->first_bucket);
        end = MAX(end, durations->first_bucket + durations->bucket_count);
    }
    uint64_t *buckets = g_new0(uint64_t, end - first);
    if (durations->buckets)
        memcpy(buckets + (durations->first_bucket - first), durations->buckets,
               durations->bucket_count * sizeof *buckets);
    g_free(durations->buckets);
    durations->buckets = buckets;
    durations->first_bucket = first;
    durations->bucket_count = end - first;
}

static inline void add_to_bucket(struct durations *durations, uint32_t bucket, uint64_t count) {
    if (!durations->buckets || bucket - durations->first_bucket >= durations->bucket_count)
        widen(durations, bucket);
    durations->buckets[bucket - durations->first_bucket] += count;
}

static void start_buckets(struct durations *durations) {
    if (durations->count > 0)
        add_to_bucket(durations, durations_bucket_of(durations->shortest), 1);
    if (durations->count > 1)
        add_to_bucket(durations, durations_bucket_of(durations->longest), 1);
}

static inline void note_extremes(struct durations *durations, uint64_t shortest, uint64_t longest) {
    durations->shortest = durations->count > 0 ? MIN(durations->shortest, shortest) : shortest;
    durations->longest = MAX(durations->longest, longest);
}

void durations_add_slowly(struct durations *durations, uint64_t nanoseconds) {
    if (!durations->buckets && durations->count == 2)
        start_buckets(durations);
    if (durations->buckets)
        add_to_bucket(durations, durations_bucket_of(nanoseconds), 1);
    note_extremes(durations, nanoseconds, nanoseconds);
    durations->count++;
}

void durations_add_unmeasured(struct durations *durations, uint64_t count, uint64_t longest) {
    durations->has_unmeasured |= count > 0;
    durations->longest_unmeasured = MAX(durations->longest_unmeasured, longest);
}

void durations_merge(struct durations *into, const struct durations *from) {
    durations_add_unmeasured(into, from->has_unmeasured, from->longest_unmeasured);
    if (!from->buckets) {
        for (uint64_t i = 0; i < from->count; i++)
            durations_add(into, i == 0 ? from->shortest : from->longest);
        return;
    }
    if (!into->buckets)
        start_buckets(into);
    for (uint32_t i = 0; i < from->bucket_count; i++)
        add_to_bucket(into, from->first_bucket + i, from->buckets[i]);
    note_extremes(into, from->shortest, from->longest);
    into->count += from->count;
}

uint64_t durations_percentile(const struct durations *durations, unsigned percent) {
    uint64_t rank = (durations->count * percent + 99) / 100;
    if (rank >= durations->count)
        return durations->longest;
    if (rank <= 1)
        return durations->shortest;
    uint32_t bucket = 0;
    for (uint64_t seen = durations->buckets[0]; seen < rank; seen += durations->buckets[bucket])
        bucket++;
    return CLAMP(middle_of(durations->first_bucket + bucket), durations->shortest,
                 durations->longest);
}

void durations_clear(struct durations *durations) {
    g_free(durations->buckets);
    *durations = (struct durations){0};
}
