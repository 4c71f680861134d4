/* A hash table from 64-bit keys to words that are not 0. A zeroed map is an empty one.
 * It takes no lock, and never calls into a VM. */
#ifndef ADAPTER_MAP_H
#define ADAPTER_MAP_H

#include "recorder/vms/common/mix.h"

#include <stdbool.h>

union map_value {
    void *pointer;
    uintptr_t number;
};

struct map_slot {
    uint64_t key;
    union map_value value;
};

struct map {
    struct map_slot *slots;
    uint32_t mask;
    uint32_t count;
};

static inline uint32_t map_home(const struct map *map, uint64_t key) {
    return (uint32_t)(mix(0, key) >> 32) & map->mask;
}

static inline struct map_slot *map_probe(const struct map *map, uint64_t key) {
    uint32_t at = map_home(map, key);
    while (map->slots[at].key != key && map->slots[at].value.number != 0)
        at = (at + 1) & map->mask;
    return &map->slots[at];
}

/* Gives 0 for a key that is not there. */
static inline union map_value map_get(const struct map *map, uint64_t key) {
    return map->slots ? map_probe(map, key)->value : (union map_value){0};
}

/* These return false if memory has run out. */
bool map_put_pointer(struct map *map, uint64_t key, void *pointer);
bool map_put_number(struct map *map, uint64_t key, uintptr_t number);

/* Gives a new key a zeroed record of this size, or NULL. Release it with map_clear(map, free). */
void *map_add(struct map *map, uint64_t key, size_t size);

void map_remove(struct map *map, uint64_t key);

/* Empties the map. `release`, unless NULL, is given each pointer. */
void map_clear(struct map *map, void (*release)(void *));

/* The entry after `slot`, or the first for NULL, in no order. The map must not change meanwhile. */
struct map_slot *map_next(const struct map *map, const struct map_slot *slot);

#endif
