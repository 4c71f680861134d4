/* The recorder's one way to hash, and to draw random numbers. */
#ifndef RECORDER_MIX_H
#define RECORDER_MIX_H

#include <stdint.h>

#define MIX_ODD UINT64_C(0x9e3779b97f4a7c15)

/* Folds a word into a hash. */
static inline uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * MIX_ODD;
    return hash ^ hash >> 32;
}

/* A number below `bound`. The seed may start at any value, and the same one repeats the draws. */
static inline uint32_t random_below(uint64_t *seed, uint32_t bound) {
    uint64_t bits = mix(mix(++*seed, MIX_ODD), MIX_ODD);
    return (uint32_t)((bits >> 32) * bound >> 32);
}

#endif
