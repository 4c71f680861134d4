#include "recorder/src/run/roster.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "recorder/src/base/descriptors.h"
#include "recorder/src/base/process.h"

enum { MOST_THREADS = 32 * 1024, THREAD_IDS = 4 * 1024 * 1024 /* the kernel's limit */ };

/* Only the pages that are touched take memory. */
static struct table {
    struct member members[MOST_THREADS];
    _Atomic uint16_t number_of[THREAD_IDS]; /* 1 + the thread's index in `members`, or 0 */
} * table;
static size_t used;
static size_t first_free; /* no entry below it is free */
static uint32_t listings;
static struct descriptor thread_list = {.number = -1};

bool roster_prepare(void) {
    return table || (table = state_map(sizeof *table));
}

struct member *roster_begin(void) {
    return table ? table->members : NULL;
}

struct member *roster_end(void) {
    return table ? table->members + used : NULL;
}

struct member *roster_find(pid_t thread) {
    size_t number = table && thread > 0 && thread < THREAD_IDS ? table->number_of[thread] : 0;
    return number ? &table->members[number - 1] : NULL;
}

struct member *roster_add(pid_t thread) {
    struct member *member = roster_find(thread);
    if (member)
        return member;
    while (first_free < used && table->members[first_free].id != 0)
        first_free++;
    if (first_free == MOST_THREADS || thread <= 0 || thread >= THREAD_IDS)
        return NULL;
    member = memset(&table->members[first_free], 0, sizeof *member);
    member->timer = NO_TIMER;
    member->id = thread;
    used += first_free == used;
    table->number_of[thread] = (uint16_t)(first_free + 1);
    return member;
}

void roster_remove(struct member *member) {
    table->number_of[member->id] = 0;
    member->id = 0;
    first_free = lesser(first_free, (size_t)(member - table->members));
}

static void note_listed(const struct dirent64 *entry, void (*added)(struct member *)) {
    pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
    bool is_new = !roster_find(thread);
    struct member *member = roster_add(thread);
    if (member)
        member->listed_in = listings;
    if (member && is_new)
        added(member);
}

/* A listing can miss a live thread while another exits, so the kernel is asked about each absentee.
 */
void roster_update(void (*added)(struct member *), void (*removed)(struct member *)) {
    static _Alignas(struct dirent64) char entries[4096];
    listings++;
    if (descriptor_is_ours(&thread_list) ||
        descriptor_open(&thread_list, "/proc/self/task", O_RDONLY | O_DIRECTORY)) {
        lseek(thread_list.number, 0, SEEK_SET);
        for (ssize_t size; (size = getdents64(thread_list.number, entries, sizeof entries)) > 0;)
            for (ssize_t at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen)
                note_listed((struct dirent64 *)(entries + at), added);
    }
    FOR_EACH_MEMBER(member) {
        if (member->listed_in != listings && !process_has_thread(member->id)) {
            removed(member);
            roster_remove(member);
        }
    }
}

void roster_clear(void) {
    FOR_EACH_MEMBER(member) {
        roster_remove(member);
    }
    used = first_free = 0;
    descriptor_close(&thread_list);
}
