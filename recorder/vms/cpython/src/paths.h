/* The sites that a frame passed between two places, worked out once and then kept. */
#ifndef CPYTHON_PATHS_H
#define CPYTHON_PATHS_H

#include "hits.h"
#include "receivers.h"

/* How far a frame has been counted: up to a code unit, or up to and including it. */
typedef uint32_t position;

/* An exception is in flight, so nothing runs until a handler is announced. */
#define NOWHERE UINT32_MAX

static inline position before_unit(uint32_t unit) {
    return 2 * unit;
}

static inline position after_unit(uint32_t unit) {
    return 2 * unit + 1;
}

struct path {
    uint32_t site_count;
    uint32_t jumps;             /* how often it ended in a jump event */
    struct site *end;           /* NULL unless it ends at a site */
    struct receiver *receivers; /* with types: one for each site */
    struct site *sites[];
};

void paths_start(bool with_types);

struct path *path_make(struct method *method, position from, uint32_t unit);

static inline uint64_t path_key(position from, uint32_t unit) {
    return (uint64_t)from << 32 | unit;
}

/* The path that ends with the instruction at `unit`. Valid until the method's next one. */
static inline struct path *path_to(struct method *method, position from, uint32_t unit) {
    struct path *path = map_get(&method->paths, path_key(from, unit)).pointer;
    return __builtin_expect(path != NULL, 1) ? path : path_make(method, from, unit);
}

#endif
