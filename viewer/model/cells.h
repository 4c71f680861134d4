/* What was counted: methods, sites and cells, merged over all processes. Texts are valid UTF-8. */
#ifndef VIEWER_MODEL_CELLS_H
#define VIEWER_MODEL_CELLS_H

#include "format/event.h"

#define NO_BC_INDEX UINT64_MAX

enum { MOST_FLUSHES = (1 << 28) - 1 };

enum tally_role { TALLY_FAST, TALLY_SLOW, TALLY_OF_CELL };

/* The number that a cell ref leads to. It covers the model's window. */
struct tally {
    uint64_t value;
    uint32_t history;
    unsigned moved_at : 28; /* the last flush that changed it, from 1 */
    unsigned combine : 2;
    unsigned role : 2;
};

struct method {
    const char *unit; /* interned */
    const char *name;
    uint64_t id;
    uint32_t line;
    uint32_t index; /* in order of definition */
    bool has_id;
    struct site *sites; /* in no order */
    struct cell *cells;
};

struct site {
    struct tally hits[2];  /* by TALLY_FAST and TALLY_SLOW */
    struct method *method; /* NULL for hits by opcode alone */
    const char *bytecode;  /* interned */
    uint64_t bc_index;
    uint32_t line;
    bool counts_hits;
    struct site *next;
    struct cell *cells;
};

struct stack {
    const struct site *site;
    const struct stack *caller;
};

/* What identifies a cell. Texts are interned, and there is no padding, so keys compare as bytes. */
struct cell_key {
    uint32_t kind;
    uint16_t flags;
    uint16_t unit;
    const char *name;
    struct site *site;
    struct method *method;
    const char *tuple; /* the context, or NULL */
    uint64_t context;  /* the context, where it is a number */
    union {
        const char *text; /* a type or a tuple */
        const struct method *callee;
        const struct stack *stack;
        uint64_t number;
    } subject;
};

struct cell {
    struct tally tally;
    struct cell_key key;
    bool has_value; /* for last and max cells, which have none until they are read */
    int64_t lowest;
    int64_t highest;
    uint64_t read_at;
    bool has_range;
    struct cell *next; /* of the same site or method */
};

struct ratio {
    const char *name;
    const char *part;
    const char **whole; /* ends with NULL */
};

static inline uint64_t site_fast(const struct site *site) {
    return site->hits[TALLY_FAST].value;
}

static inline uint64_t site_slow(const struct site *site) {
    return site->hits[TALLY_SLOW].value;
}

#endif
