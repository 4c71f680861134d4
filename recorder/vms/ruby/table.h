/* A map from words to records. Ruby's own st_table will not do, since it may start a collection. */
#ifndef RUBY_TABLE_H
#define RUBY_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct table_slot {
    uintptr_t key;
    void *value;
};

/* A zeroed table is empty. */
struct table {
    struct table_slot *slots;
    size_t capacity;
    size_t size;
};

/* The value of a key other than 0, or NULL. */
void *table_find(const struct table *table, uintptr_t key);

/* Gives a new key a zeroed value of this size, which the table owns. NULL if memory has run out. */
void *table_add(struct table *table, uintptr_t key, size_t size);

void table_clear(struct table *table);

#endif
