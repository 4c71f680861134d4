#include "recorder/vms/common/map.h"

#include "recorder/vms/common/memory.h"

#include <stdlib.h>

enum { FIRST_SIZE = 8 };

static size_t size_of(const struct map *map) {
    return map->slots ? map->mask + (size_t)1 : 0;
}

static bool grow(struct map *map) {
    size_t size = map->slots ? 2 * size_of(map) : FIRST_SIZE;
    struct map larger = {allocate(size * sizeof *map->slots), (uint32_t)(size - 1), map->count};
    if (!larger.slots)
        return false;
    for (size_t at = 0; at < size_of(map); at++)
        if (map->slots[at].value.number != 0)
            *map_probe(&larger, map->slots[at].key) = map->slots[at];
    free(map->slots);
    *map = larger;
    return true;
}

static bool put(struct map *map, uint64_t key, union map_value value) {
    if ((!map->slots || 2 * (size_t)map->count >= map->mask) && !grow(map))
        return false;
    struct map_slot *slot = map_probe(map, key);
    map->count += slot->value.number == 0;
    *slot = (struct map_slot){key, value};
    return true;
}

bool map_put_pointer(struct map *map, uint64_t key, void *pointer) {
    return pointer && put(map, key, (union map_value){.pointer = pointer});
}

bool map_put_number(struct map *map, uint64_t key, uintptr_t number) {
    return number != 0 && put(map, key, (union map_value){.number = number});
}

void *map_add(struct map *map, uint64_t key, size_t size) {
    void *record = allocate(size);
    if (map_put_pointer(map, key, record))
        return record;
    free(record);
    return NULL;
}

/* The entries after the gap are placed again, since a search for them would stop at it. */
void map_remove(struct map *map, uint64_t key) {
    if (map_get(map, key).number == 0)
        return;
    uint32_t at = (uint32_t)(map_probe(map, key) - map->slots);
    map->slots[at] = (struct map_slot){0};
    map->count--;
    for (at = (at + 1) & map->mask; map->slots[at].value.number != 0; at = (at + 1) & map->mask) {
        struct map_slot moved = map->slots[at];
        map->slots[at] = (struct map_slot){0};
        *map_probe(map, moved.key) = moved;
    }
}

void map_clear(struct map *map, void (*release)(void *)) {
    for (size_t at = 0; release && at < size_of(map); at++)
        if (map->slots[at].value.pointer)
            release(map->slots[at].value.pointer);
    free(map->slots);
    *map = (struct map){0};
}

struct map_slot *map_next(const struct map *map, const struct map_slot *slot) {
    for (size_t at = slot ? (size_t)(slot - map->slots) + 1 : 0; at < size_of(map); at++)
        if (map->slots[at].value.number != 0)
            return &map->slots[at];
    return NULL;
}
