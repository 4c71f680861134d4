#include "recorder/vms/luajit/exits.h"

#include <stdlib.h>

#include "recorder/vms/common/map.h"

/* By default a side trace starts at the tenth exit. One that has not by now may never do so. */
enum { MOST_WAITING = 256 };

/* LuaJIT gives no reason for an exit, so these say what the count is. */
static const char placed[] = "counted until a side trace attaches";
static const char unplaced[] = "no side trace; placed at the trace's start";

struct exit {
    jitstat_site start;
    jitstat_exit exit; /* zeroed until it has a place */
    uint32_t waiting;
};

static struct map exits;

static uint64_t key_of(int trace, int number) {
    return (uint64_t)trace << 32 | (uint32_t)number;
}

static void record_waiting(struct exit *exit) {
    if (exit->waiting == 0)
        return;
    jitstat_exit handle =
        exit->exit.index ? exit->exit : jitstat_define_exit(exit->start, unplaced);
    for (; exit->waiting > 0; exit->waiting--)
        jitstat_count_exit(handle);
}

void exits_count(int trace, int number, jitstat_site start) {
    struct exit *exit = map_get(&exits, key_of(trace, number)).pointer;
    if (!exit && !(exit = map_add(&exits, key_of(trace, number), sizeof *exit)))
        return;
    exit->start = start;
    if (++exit->waiting == MOST_WAITING || exit->exit.index)
        record_waiting(exit);
}

void exits_place(int trace, int number, jitstat_site site) {
    struct exit *exit = map_get(&exits, key_of(trace, number)).pointer;
    if (!exit || exit->exit.index)
        return;
    exit->exit = jitstat_define_exit(site, placed);
    record_waiting(exit);
}

void exits_settle(void) {
    for (struct map_slot *slot = NULL; (slot = map_next(&exits, slot));)
        record_waiting(slot->value.pointer);
}

void exits_disown(void) {
    for (struct map_slot *slot = NULL; (slot = map_next(&exits, slot));)
        ((struct exit *)slot->value.pointer)->waiting = 0;
}

void exits_forget(void) {
    exits_settle();
    map_clear(&exits, free);
}
