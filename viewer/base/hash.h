/* Helpers for GLib's hash tables, whose own hashes of numbers ignore the high 32 bits. */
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

static inline gpointer number_key(uint64_t number) {
    return GSIZE_TO_POINTER(number); /* NOLINT(performance-no-int-to-ptr): GLib's integer keys */
}

static inline guint hash_number_key(gconstpointer key) {
    return hash_id(&(uint64_t){GPOINTER_TO_SIZE(key)});
}

/* A table whose keys are addresses or other 64-bit numbers, as number_key gives them. */
static inline GHashTable *number_table_new(GDestroyNotify free_value) {
    return g_hash_table_new_full(hash_number_key, NULL, NULL, free_value);
}

struct hash_entry {
    GHashTableIter iterator;
    gpointer key, value;
};

static inline struct hash_entry hash_entries(GHashTable *table) {
    struct hash_entry entry = {0};
    g_hash_table_iter_init(&entry.iterator, table);
    return entry;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its first argument */
#define FOR_EACH_ENTRY(name, table)                                                                \
    for (struct hash_entry name = hash_entries(table);                                             \
         g_hash_table_iter_next(&name.iterator, &name.key, &name.value);)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
