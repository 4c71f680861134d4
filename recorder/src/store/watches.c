#include "recorder/src/store/watches.h"

#include "recorder/src/base/mix.h"
#include "recorder/src/store/cells.h"

enum { SHARED_PAGE = 512 };

/* Links are an index plus 1. A watch that was taken back is idle, on `nothing`, until reused. */
struct watch {
    const void *variable;
    uint64_t seen;
    uint32_t cell;
    uint32_t next; /* in its bucket, or among the idle */
    bool is_32_bit;
};

static const uint64_t nothing;
static struct watch *watches;
static size_t capacity;
static size_t count;
static uint32_t first_idle;

/* By the variable's address, since a VM may watch one for each of its sites. */
static uint32_t *buckets;
static size_t bucket_count;

/* By cell: the count that was made for compiled code, if any. It stays with the index when code is
 * retired, so it is reused as the index is. */
static uint64_t **addresses;
static size_t address_capacity;

/* The VM increments its variables as it likes; an aligned load of one is never torn. */
__attribute__((no_sanitize("thread"))) static uint64_t load(const struct watch *watch) {
    return watch->is_32_bit ? *(const volatile uint32_t *)watch->variable
                            : *(const volatile uint64_t *)watch->variable;
}

static void harvest(struct watch *watch) {
    uint64_t now = load(watch);
    uint64_t before = watch->seen;
    if (now == before)
        return;
    watch->seen = now;
    CRASH_FENCE();
    if (watch->is_32_bit)
        cells_add(watch->cell, (uint32_t)(now - before));
    else
        cells_add(watch->cell, now > before ? now - before : now);
}

void watches_harvest(void) {
    for (size_t i = 0; i < count; i++)
        harvest(&watches[i]);
}

void watches_harvest_cell(uint32_t index) {
    for (size_t i = 0; i < count; i++)
        if (watches[i].cell == index)
            harvest(&watches[i]);
}

void watches_rebase(void) {
    for (size_t i = 0; i < count; i++)
        watches[i].seen = load(&watches[i]);
}

bool watches_have_moved(void) {
    for (size_t i = 0; i < count; i++)
        if (watches[i].seen != load(&watches[i]))
            return true;
    return false;
}

static uint32_t *bucket_of(const void *variable) {
    return &buckets[mix(0, (uintptr_t)variable) & (bucket_count - 1)];
}

static void put_in_bucket(size_t index) {
    uint32_t *bucket = bucket_of(watches[index].variable);
    watches[index].next = *bucket;
    *bucket = (uint32_t)index + 1;
}

/* Only called with no idle watch, so every watch belongs in a bucket. */
static bool make_room(void) {
    if (count < bucket_count)
        return true;
    if (!STATE_GROW(watches, capacity, count + 1) || !STATE_GROW(buckets, bucket_count, capacity))
        return false;
    memset(buckets, 0, bucket_count * sizeof *buckets);
    for (size_t i = 0; i < count; i++)
        put_in_bucket(i);
    return true;
}

static bool add(struct watch watch) {
    if (first_idle == 0 && !make_room())
        return false;
    size_t index = first_idle ? first_idle - 1 : count;
    first_idle = watches[index].next;
    watches[index] = watch;
    put_in_bucket(index);
    CRASH_FENCE();
    count += index == count;
    return true;
}

void watches_add(uint32_t cell, const void *variable, bool is_32_bit) {
    uint32_t link = buckets ? *bucket_of(variable) : 0;
    while (link && (watches[link - 1].variable != variable || watches[link - 1].cell != cell))
        link = watches[link - 1].next;
    if (link == 0)
        add((struct watch){.variable = variable, .cell = cell, .is_32_bit = is_32_bit});
}

void watches_remove(const void *variable) {
    for (uint32_t *link = buckets ? bucket_of(variable) : NULL; link && *link != 0;) {
        uint32_t found = *link;
        struct watch *watch = &watches[found - 1];
        if (watch->variable != variable) {
            link = &watch->next;
            continue;
        }
        harvest(watch);
        *link = watch->next;
        *watch = (struct watch){.variable = &nothing, .next = first_idle};
        first_idle = found;
    }
}

static uint64_t *new_shared_count(uint32_t cell) {
    static uint64_t *page;
    static size_t left;
    if (left == 0) {
        page = state_allocate(SHARED_PAGE * sizeof *page);
        left = page ? SHARED_PAGE : 0;
    }
    return page && add((struct watch){.variable = &page[--left], .cell = cell}) ? &page[left]
                                                                                : NULL;
}

uint64_t *watches_address(uint32_t cell) {
    if (!cells_definition(cell) || !STATE_GROW(addresses, address_capacity, cell + (size_t)1))
        return NULL;
    if (!addresses[cell])
        addresses[cell] = new_shared_count(cell);
    return addresses[cell];
}
