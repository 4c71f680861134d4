#include "recorder/src/watches.h"

#include "jitstat.h"
#include "recorder/src/cells.h"
#include "recorder/src/session.h"

enum { SHARED_PAGE = 512 };

struct watch {
    const void *variable;
    uint64_t seen;
    uint32_t cell;
    bool is_32_bit;
};

static struct watch *watches;
static size_t capacity;
static size_t count;

/* By cell: the count that was made for compiled code, if any. */
static uint64_t **addresses;
static size_t address_capacity;

/* The VM increments its variables as it likes; an aligned load of one is never torn. */
__attribute__((no_sanitize("thread"))) static uint64_t load(const struct watch *watch) {
    return watch->is_32_bit ? *(const volatile uint32_t *)watch->variable
                            : *(const volatile uint64_t *)watch->variable;
}

static void harvest(struct watch *watch) {
    uint64_t now = load(watch);
    if (now == watch->seen)
        return;
    if (watch->is_32_bit)
        cells_add(watch->cell, (uint32_t)(now - watch->seen));
    else
        cells_add(watch->cell, now > watch->seen ? now - watch->seen : now);
    watch->seen = now;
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

static bool add(struct watch watch) {
    struct watch *grown = session_grow(watches, &capacity, count + 1, sizeof *watches);
    if (grown) {
        watches = grown;
        watches[count++] = watch;
    }
    return grown != NULL;
}

static void watch_once(struct watch watch) {
    if (watch.cell == 0 || !watch.variable || !session_enter())
        return;
    size_t i = 0;
    while (i < count && (watches[i].variable != watch.variable || watches[i].cell != watch.cell))
        i++;
    if (i == count)
        add(watch);
    session_leave();
}

void jitstat_watch64(jitstat_counter counter, const uint64_t *variable) {
    watch_once((struct watch){.variable = variable, .cell = counter.index});
}

void jitstat_watch32(jitstat_counter counter, const uint32_t *variable) {
    watch_once((struct watch){.variable = variable, .cell = counter.index, .is_32_bit = true});
}

void jitstat_unwatch(const void *variable) {
    if (!session_enter())
        return;
    for (size_t i = count; i > 0; i--) {
        if (watches[i - 1].variable == variable) {
            harvest(&watches[i - 1]);
            watches[i - 1] = watches[--count];
        }
    }
    session_leave();
}

static uint64_t *new_shared_count(uint32_t cell) {
    static uint64_t *page;
    static size_t left;
    if (left == 0) {
        page = session_allocate(SHARED_PAGE * sizeof *page);
        left = page ? SHARED_PAGE : 0;
    }
    return page && add((struct watch){.variable = &page[--left], .cell = cell}) ? &page[left]
                                                                                : NULL;
}

static uint64_t *address_of(uint32_t cell) {
    static uint64_t sink;
    if (cell < cell_index(1) || !session_enter())
        return &sink;
    uint64_t **grown =
        session_grow(addresses, &address_capacity, cell + (size_t)1, sizeof *addresses);
    if (grown) {
        addresses = grown;
        if (!addresses[cell])
            addresses[cell] = new_shared_count(cell);
    }
    uint64_t *address = grown && addresses[cell] ? addresses[cell] : &sink;
    session_leave();
    return address;
}

uint64_t *jitstat_counter_address(jitstat_counter counter) {
    return address_of(counter.index);
}

uint64_t *jitstat_fast_address(jitstat_site site) {
    return address_of(site.index);
}

uint64_t *jitstat_slow_address(jitstat_site site) {
    return address_of(site.index + 1);
}
