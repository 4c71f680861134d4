/* Hashes of numbers and addresses. GLib's g_int64_hash ignores the high 32 bits. */
#ifndef VIEWER_BASE_HASH_H
#define VIEWER_BASE_HASH_H

#include <glib.h>
#include <stdint.h>

/* Adds a word to a hash that starts at 0. The high bits of the result are the best mixed. */
static inline uint64_t hash_add(uint64_t hash, uint64_t word) {
    return ((hash >> 32 ^ hash) + word) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline guint hash_words(uint64_t first, uint64_t second, uint64_t third) {
    return (guint)(hash_add(hash_add(hash_add(0, first), second), third) >> 32);
}

/* For a GHashTable whose keys start with a uint64_t. */
static inline guint hash_id(gconstpointer id) {
    return (guint)(hash_add(0, *(const uint64_t *)id) >> 32);
}

#endif
