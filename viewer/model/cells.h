/* What was counted: methods, sites and cells, merged over all processes.
 *
 * A site is one bytecode of a method. A cell is one number that the VM keeps, such as the exits of
 * a site for one reason; format/cell_kinds.h lists the kinds. A "last" cell is a gauge: each
 * reading replaces the one before. Texts are valid UTF-8, and one that is "interned" is stored
 * once, so equal texts have equal pointers. */
#ifndef VIEWER_MODEL_CELLS_H
#define VIEWER_MODEL_CELLS_H

#include "format/schema.h"

/* What a finding or a row is about, and so where the dashboard can go from it. */
enum subject {
    SUBJECT_NONE,
    SUBJECT_METHOD,
    SUBJECT_SITE,
    SUBJECT_CELL,
    SUBJECT_PHASE,
    SUBJECT_SPAN,
    SUBJECT_MARK,
    SUBJECT_CODE_EVENT,
    SUBJECT_THREAD, /* its name */
};

#define NO_BC_INDEX UINT64_MAX

enum { MOST_FLUSHES = (1 << 28) - 1 };

enum tally_role { TALLY_FAST, TALLY_SLOW, TALLY_OF_CELL };

/* The running figure of a cell, or of a site's fast or slow hits, within the model's window. */
struct tally {
    uint64_t value;
    uint32_t history;
    unsigned moved_at : 28; /* the last flush that changed it, counting from 1 */
    unsigned combine : 2;
    unsigned role : 2;
};

struct method {
    const char *unit; /* interned */
    const char *name; /* interned */
    uint64_t id;
    uint32_t line;
    uint32_t index; /* in order of definition */
    bool has_id;
    bool is_hidden;  /* by --only or --hide; then it is in no list, and nothing is counted in it */
    bool is_indexed; /* it was defined more than once, so its sites may be too */
    bool was_profiled;           /* a process that defines it has samples */
    const struct tier *top_tier; /* the last compiled tier of a process that defines it, or NULL */
    const struct unit *source;   /* see units.h; NULL for a stand-in */
    struct code *code;           /* see code.h; NULL if nothing happened to it */
    struct site *sites;          /* in no order */
    struct cell *cells;
};

struct site {
    struct tally hits[2];  /* by TALLY_FAST and TALLY_SLOW */
    struct method *method; /* NULL for hits by opcode alone */
    const char *bytecode;  /* interned */
    const char *operand;   /* interned */
    uint64_t bc_index;
    uint32_t line;
    unsigned column : 30;
    bool counts_hits : 1;
    bool is_hidden : 1;
    struct site *next;
    struct cell *cells;
};

struct stack {
    const struct site *site;
    const struct stack *caller;
    uint32_t index; /* in order of definition, so after its caller's */
};

struct tier {
    struct tally time;
    struct tally samples;
    const char *name;
    uint32_t kind;     /* TRACE_TIER_KINDS for a kind of a later version */
    uint32_t index;    /* in order of definition, in which compiled tiers rise */
    bool is_outranked; /* some process defines a compiled tier after it */
};

struct cause {
    const char *name; /* interned */
    const char *advice;
    const char *explanation;
    uint64_t ns_per_hit;
    uint32_t saving; /* from 1 to 100 */
    uint32_t reach;
    enum trace_cause_kind kind;
    const char *callee; /* patterns parted by |, or NULL */
    const char *callee_unit;
};

/* Where a sample was taken. Equal labels are one object. */
struct labels {
    const char *thread;   /* interned, or NULL */
    const char *phases[]; /* interned, outermost first; ends with NULL */
};

/* A flag of the viewer's own: the sample was taken in hidden code that this site called. */
enum { CELL_INHERITED = 1 << 8 };

/* What identifies a cell. Texts are interned, and there is no padding, so keys compare as bytes. */
struct cell_key {
    uint32_t kind;
    uint16_t flags;
    uint16_t unit;
    const char *name;
    struct site *site;
    struct method *method;
    union {
        const char *group;           /* of a miss */
        const struct labels *labels; /* of a sample, or NULL */
    };
    union { /* the context; the kind's row in cell_kinds.h says which */
        const char *tuple;
        struct tier *tier;
        const struct cause *cause;
        uint64_t context;
    };
    union {
        const char *text; /* a type or a tuple */
        const struct method *callee;
        const struct stack *stack;
        const struct site *site;
        uint64_t number;
    } subject;
};

/* Rises and falls have a history each, so that those of merged processes add up. */
struct balance {
    int64_t value;
    struct tally rises;
    struct tally falls;
};

struct cell {
    struct tally tally;
    struct cell_key key;
    bool has_value; /* for last and max cells, which have none until they are read */
    bool has_range;
    bool has_no_sited_exits; /* a counter that some process has which gives exits no sites */
    bool is_idle;            /* a wait for want of work; see idle.c */
    int64_t lowest;
    int64_t highest;
    union {
        uint64_t read_at;        /* for a last cell: when it was read */
        uint64_t ns_per_hit;     /* for a miss: what one slow hit costs */
        struct balance *balance; /* for live bytes; the tally has it too, unless it is negative */
    };
    struct cell *next; /* of the same site or method */
};

struct ratio {
    const char *name;
    const char *part;
    const char **whole; /* ends with NULL */
};

static inline const struct trace_cell_schema *cell_schema(const struct cell *cell) {
    return &trace_cell_schemas[cell->key.kind];
}

static inline bool cell_feeds(const struct cell *cell, enum trace_topic topic) {
    return cell_schema(cell)->topic == topic;
}

static inline uint64_t site_fast(const struct site *site) {
    return site->hits[TALLY_FAST].value;
}

static inline uint64_t site_slow(const struct site *site) {
    return site->hits[TALLY_SLOW].value;
}

static inline uint64_t site_hits(const struct site *site) {
    return saturating_add(site_fast(site), site_slow(site));
}

#endif
