/* A hash table whose keys are addresses or other 64-bit numbers. */
#ifndef VIEWER_IMPORT_NUMBER_TABLE_H
#define VIEWER_IMPORT_NUMBER_TABLE_H

#include <glib.h>
#include <stdint.h>

static inline gpointer number_key(uint64_t number) {
    return GSIZE_TO_POINTER(number); /* NOLINT(performance-no-int-to-ptr): GLib's integer keys */
}

/* GLib's own hash of a pointer ignores its high half. */
static inline guint number_hash(gconstpointer key) {
    return (guint)(GPOINTER_TO_SIZE(key) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static inline GHashTable *number_table_new(GDestroyNotify free_value) {
    return g_hash_table_new_full(number_hash, NULL, NULL, free_value);
}

#endif
