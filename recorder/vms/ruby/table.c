#include "recorder/vms/ruby/table.h"

#include <stdbool.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 64 };

static struct table_slot *slot_of(const struct table *table, uintptr_t key) {
    size_t mask = table->capacity - 1;
    size_t at = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & mask;
    while (table->slots[at].key != key && table->slots[at].key != 0)
        at = (at + 1) & mask;
    return &table->slots[at];
}

void *table_find(const struct table *table, uintptr_t key) {
    return table->slots ? slot_of(table, key)->value : NULL;
}

static bool make_room(struct table *table) {
    if (2 * table->size < table->capacity)
        return true;
    struct table old = *table;
    size_t capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    struct table_slot *slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return false;
    *table = (struct table){slots, capacity, old.size};
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key != 0)
            *slot_of(table, old.slots[i].key) = old.slots[i];
    free(old.slots);
    return true;
}

void *table_add(struct table *table, uintptr_t key, size_t size) {
    void *value = make_room(table) ? calloc(1, size) : NULL;
    if (value) {
        *slot_of(table, key) = (struct table_slot){key, value};
        table->size++;
    }
    return value;
}

void table_clear(struct table *table) {
    for (size_t i = 0; i < table->capacity; i++)
        free(table->slots[i].value);
    free(table->slots);
    *table = (struct table){0};
}
