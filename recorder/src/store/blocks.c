/* Every free is looked up here, so a small filter answers for nearly all addresses.
 *
 * A block's entry is claimed when it is sampled, and learns its cell when the flush has defined its
 * stack. A free puts the entry on a list, and the flush then settles and releases it. The address
 * leaves its slot at once, since an allocator may hand it out thousands of times before that flush.
 */
#include "recorder/src/store/blocks.h"

#include <sys/mman.h>

#include "recorder/src/base/bell.h"
#include "recorder/src/base/mix.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/notices.h"

enum { ENTRY_BITS = 17, ENTRIES = 1 << ENTRY_BITS, PROBES = 32, MANY = ENTRIES / 4 };
enum { FILTER_BITS = 18, FILTER_SIZE = 1 << FILTER_BITS };

static struct table {
    _Atomic uint8_t filter[FILTER_SIZE];  /* how many entries each byte stands for */
    _Atomic uintptr_t addresses[ENTRIES]; /* by hash; 0 in an empty slot */
    uint32_t blocks[ENTRIES];             /* the block at each of those addresses */
    struct entry {
        uint64_t bytes;
        uint32_t cell;
        uint32_t next_freed;
        atomic_bool is_claimed;
        atomic_bool is_placed;
    } entries[ENTRIES];
} * _Atomic table;

static _Atomic uint32_t first_freed; /* a block's number, which is 1 + its index */
static atomic_int count;
static atomic_bool has_overflowed;

/* Neighbours share a line of the cache, since an allocator hands out the same few pages in turn. */
static _Atomic uint8_t *filter_of(struct table *known, const void *address) {
    enum { BLOCK_BITS = 6, REGION_BITS = 14 };
    uintptr_t region = ((uintptr_t)address >> REGION_BITS) * MIX_ODD >> (64 - FILTER_BITS);
    return &known->filter[(region + ((uintptr_t)address >> BLOCK_BITS)) % FILTER_SIZE];
}

static size_t slot_of(const void *address, size_t probe) {
    return (((uintptr_t)address * MIX_ODD >> (64 - ENTRY_BITS)) + probe) % ENTRIES;
}

static uint32_t claim_entry(void) {
    static _Atomic uint32_t cursor;
    while (count < ENTRIES - MANY) {
        uint32_t index = cursor++ % ENTRIES;
        if (!atomic_exchange(&table->entries[index].is_claimed, true)) {
            if (++count == MANY)
                bell_ring();
            return index + 1;
        }
    }
    return 0;
}

static void release_entry(uint32_t block) {
    table->entries[block - 1].is_claimed = false;
    count--;
}

uint32_t blocks_add(const void *address) {
    bool has_table = state_map_once((void *_Atomic *)&table, sizeof(struct table));
    uint32_t block = has_table ? claim_entry() : 0;
    for (size_t probe = 0; block != 0 && probe < PROBES; probe++) {
        size_t slot = slot_of(address, probe);
        if (atomic_compare_exchange_strong(&table->addresses[slot], &(uintptr_t){0},
                                           (uintptr_t)address)) {
            table->blocks[slot] = block;
            ++*filter_of(table, address);
            return block;
        }
    }
    if (block != 0)
        release_entry(block);
    has_overflowed = true;
    return 0;
}

bool blocks_are_many(void) {
    return count > MANY;
}

static void list_as_freed(uint32_t block) {
    uint32_t *next = &table->entries[block - 1].next_freed;
    *next = first_freed;
    while (!atomic_compare_exchange_weak(&first_freed, next, block)) {
    }
}

void blocks_free(const void *address) {
    struct table *known = atomic_load_explicit(&table, memory_order_acquire);
    if (!known || atomic_load_explicit(filter_of(known, address), memory_order_relaxed) == 0)
        return;
    for (size_t probe = 0; probe < PROBES; probe++) {
        size_t slot = slot_of(address, probe);
        if (known->addresses[slot] == (uintptr_t)address) {
            list_as_freed(known->blocks[slot]);
            --*filter_of(known, address);
            known->addresses[slot] = 0;
            return;
        }
    }
}

void blocks_place(uint32_t block, uint32_t cell, uint64_t bytes) {
    struct entry *entry = &table->entries[block - 1];
    entry->cell = cell;
    entry->bytes = bytes;
    entry->is_placed = true;
}

/* A block can be freed while its sample is still in the buffer. It then stays on the list. */
void blocks_settle(void) {
    for (uint32_t block = atomic_exchange(&first_freed, 0), next = 0; block != 0; block = next) {
        struct entry *entry = &table->entries[block - 1];
        next = entry->next_freed;
        if (!atomic_exchange(&entry->is_placed, false)) {
            list_as_freed(block);
            continue;
        }
        cells_add(entry->cell, -entry->bytes);
        release_entry(block);
    }
    if (atomic_exchange(&has_overflowed, false))
        notices_add("Too many sampled blocks were alive at once, so some do not count as live.");
}

void blocks_restart(void) {
    if (table)
        madvise(table, sizeof(struct table), MADV_DONTNEED);
    first_freed = 0;
    count = 0;
}
