/* A hash table from 64-bit keys to words that are not 0. A zeroed map is an empty one. */
#ifndef CPYTHON_MAP_H
#define CPYTHON_MAP_H

#include "internals.h"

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
    return (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 38) & map->mask;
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

bool map_put_pointer(struct map *map, uint64_t key, void *pointer);
bool map_put_number(struct map *map, uint64_t key, uintptr_t number);
void map_remove(struct map *map, uint64_t key);

/* Empties the map. `release`, unless NULL, is given each pointer. */
void map_clear(struct map *map, void (*release)(void *));

/* Folds bytes into a key that stands for them. Start from 0. */
uint64_t map_digest(uint64_t digest, const void *bytes, size_t size);

#endif
