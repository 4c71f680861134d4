/* The one way that adapters turn words and bytes into keys. */
#ifndef ADAPTER_MIX_H
#define ADAPTER_MIX_H

#include <stddef.h>
#include <stdint.h>

/* Folds a word into a key that stands for all the words so far. Start from 0. */
static inline uint64_t mix(uint64_t key, uint64_t word) {
    return ((key << 32 | key >> 32) ^ word) * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

/* The same for bytes. Their number counts too, so "ab", "c" differs from "a", "bc". */
static inline uint64_t mix_bytes(uint64_t key, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        key = mix(key, ((const unsigned char *)bytes)[i]);
    return mix(key, size);
}

#endif
