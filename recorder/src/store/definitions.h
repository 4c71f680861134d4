/* Everything that the host has defined, in order, so that each thing follows those it refers to.
 *
 * A definition has two numbers. Its id is its handle: it lasts through forks and later traces, and
 * is used again once the code has been retired. Its ref is its number in the current trace, given
 * when it is written. Kept events refer to each other by id. Methods, sites, stacks and cells can
 * be retired or held back, so their two numbers differ. For the other kinds they are equal. */
#ifndef RECORDER_DEFINITIONS_H
#define RECORDER_DEFINITIONS_H

#include "format/event.h"

/* Never moves. Its texts are terminated copies. */
struct definition {
    struct definition *next;
    struct definition *next_in_bucket;
    union { /* for whoever defined it; zero at first */
        void *pointer;
        uint64_t number;
    } note;
    uint32_t hash;
    uint32_t id;         /* of a site or a cell, the index of its first cell */
    uint32_t held_until; /* of a method: the second of clock_age before which it is not written */
    uint32_t stand_in;   /* see retirement.c */
    bool is_private;     /* the recorder's own business, never written */
    bool is_retired;
    bool is_pinned;           /* of a method: live bytes refer to it, so it is never retired */
    struct trace_event event; /* its ref is 0 until it is written */
};

/* Finds it or adds a copy. NULL on failure, or if it refers to something that is gone. */
struct definition *definitions_add(const struct trace_event *event);
struct definition *definitions_find(const struct trace_event *event);
struct definition *definitions_add_private(const struct trace_event *event);
struct definition *definitions_find_private(const struct trace_event *event);

/* NULL if no thing of that kind has this id. */
struct definition *definitions_get(enum trace_kind kind, uint32_t id);

static inline uint32_t id_of(const struct definition *definition) {
    return definition ? definition->id : 0;
}

/* These give a cell's index, or 0. */
uint32_t definitions_add_cell(struct trace_cell cell);
uint32_t definitions_find_cell(struct trace_cell cell);

/* Adds `cell` while `group` has fewer than `limit` members, and after that gives 0. `group` is any
 * value that its members share, and is never written to the trace. */
uint32_t definitions_add_member(struct trace_cell cell, struct trace_cell group, uint64_t limit);

/* How many there are now. */
size_t definitions_count(enum trace_kind kind);
size_t definitions_count_cells(enum trace_cell_kind kind);

struct definition *definitions_first(void);
#define FOR_EACH_DEFINITION(each)                                                                  \
    for (struct definition * (each) = definitions_first(); (each); (each) = (each)->next)

/* Calls `release` for each one that is retired, and frees it. Returns how many are left. */
size_t definitions_remove_retired(void (*release)(struct definition *));

/* The methods, sites and stacks that an event refers to. */
enum { MOST_LINKS = 3 };
struct links {
    size_t count;
    struct link {
        struct definition *target; /* NULL if it is gone */
        uint8_t offset;
        bool is_wide;
    } items[MOST_LINKS];
};
struct links links_of(const struct trace_event *event);
void link_set(struct trace_event *event, struct link link, uint32_t number);

#endif
