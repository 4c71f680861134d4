/* The events of a trace. docs/format.md specifies their encoding and their meaning. */
#ifndef FORMAT_EVENT_H
#define FORMAT_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define TRACE_FORMAT_NAME "jitstat"

enum {
    TRACE_MAJOR_VERSION = 1,
    TRACE_MINOR_VERSION = 0,
    TRACE_MAX_NAME = 64 * 1024,
    TRACE_MAX_DEPTH = 4096,
    TRACE_MAX_LIST = 4096,
    TRACE_MAX_EVENT_BYTES = 4 * 1024 * 1024,
    TRACE_MAX_REFS = 32 * 1024 * 1024,
    TRACE_MAX_THREADS = 1024 * 1024,
};

/* 146 years. Two times can be added without overflow. */
#define TRACE_MAX_TIME (UINT64_C(1) << 62)

/* The kinds from METHOD to THREAD define something, and each numbers its refs from 1. */
enum trace_kind {
    TRACE_HEADER,
    TRACE_METHOD,
    TRACE_SITE,
    TRACE_STACK,
    TRACE_TYPE,
    TRACE_TUPLE,
    TRACE_CELL,
    TRACE_RATIO,
    TRACE_PHASE,
    TRACE_THREAD,
    TRACE_DESCRIPTION,
    TRACE_COUNTS,
    TRACE_SPANS,
    TRACE_MARK,
    TRACE_END,
    TRACE_KINDS
};

enum trace_cell_kind {
    TRACE_CELL_COUNTER,
    TRACE_CELL_COUNTER_SITES,
    TRACE_CELL_TYPED_OP,
    TRACE_CELL_GAUGE,
    TRACE_CELL_BUCKET,
    TRACE_CELL_EXIT,
    TRACE_CELL_EXIT_SKIPPED,
    TRACE_CELL_CALLS,
    TRACE_CELL_OSR_ENTRIES,
    TRACE_CELL_CALL_DEPTH,
    TRACE_CELL_SEEN_TYPE,
    TRACE_CELL_SEEN_CALLEE,
    TRACE_CELL_SEEN_OUTER,
    TRACE_CELL_SEEN_ARGUMENTS,
    TRACE_CELL_SEEN_DISPATCH,
    TRACE_CELL_SEEN_VALUE,
    TRACE_CELL_INLINE_DECISIONS,
    TRACE_CELL_INLINE_RUNS,
    TRACE_CELL_INLINE_SIZE,
    TRACE_CELL_INLINE_FREQUENCY,
    TRACE_CELL_INLINE_LOCALS,
    TRACE_CELL_KINDS
};

enum trace_combine { TRACE_SUM, TRACE_LAST, TRACE_MAX };
enum trace_unit { TRACE_UNIT_COUNT, TRACE_UNIT_BYTES, TRACE_UNIT_NANOSECONDS };
enum trace_cell_flag { TRACE_SAMPLED = 1, TRACE_OTHER = 2 };
enum trace_type_flag { TRACE_TYPE_OBJECT = 1, TRACE_TYPE_READ_WRITE = 2 };

enum trace_role {
    TRACE_ROLE_PLAIN,
    TRACE_ROLE_YIELDING,
    TRACE_ROLE_SUSPENSION,
    TRACE_ROLE_GC_CYCLE,
    TRACE_ROLE_GC_SLICE,
    TRACE_ROLE_GC_NURSERY,
};

/* Not terminated, and not necessarily UTF-8. */
struct trace_text {
    const char *data;
    size_t size;
};

struct trace_texts {
    const struct trace_text *items;
    size_t size;
};

struct trace_refs {
    const uint32_t *items;
    size_t size;
};

struct trace_optional {
    uint64_t value;
    bool known;
};

/* A TRACE_LAST cell's value is a signed number in two's complement. */
struct trace_count {
    uint32_t cell;
    uint64_t value;
};

struct trace_frame {
    uint32_t phase;
    uint64_t start;
};

enum trace_step_kind {
    TRACE_STEP_END_OUTER,
    TRACE_STEP_THREAD_EXIT,
    TRACE_STEP_TOO_DEEP,
    TRACE_STEP_SET_TEXT,
    TRACE_STEP_SET_NUMBER,
    TRACE_STEP_ADD_NUMBER,
    TRACE_STEP_OPEN,
    TRACE_STEP_CLOSE,
    TRACE_STEP_LASTED,
    TRACE_STEP_PARALLEL,
    TRACE_STEP_DETAILED_KINDS,
    /* These two are bare integers in the trace, and have no detail. */
    TRACE_STEP_BEGIN,
    TRACE_STEP_END_INNERMOST,
};

/* The operands of the rarer steps. Each kind uses a few of them. */
struct trace_detail {
    uint32_t phase;
    uint32_t level;
    uint64_t span;
    uint64_t nanoseconds;
    int64_t number;
    struct trace_text key;
    struct trace_text text;
};

struct trace_step {
    uint64_t time;
    uint32_t kind;
    uint32_t phase;
    const struct trace_detail *detail;
};

struct trace_header {
    uint32_t major;
    uint32_t minor;
    uint64_t pid;
    uint64_t start_unix_ns;
    struct trace_texts command;
};

struct trace_method {
    struct trace_text unit;
    struct trace_optional id;
    struct trace_text name;
    uint32_t line;
};

struct trace_site {
    uint32_t method;
    uint32_t line;
    struct trace_optional bc_index;
    struct trace_text bytecode;
    uint32_t fast_cell; /* the slow cell is the next; 0 where the VM counts no hits */
};

struct trace_stack {
    uint32_t site;
    uint32_t caller;
};

struct trace_type {
    struct trace_text name;
    uint32_t flags;
    uint32_t inner;
};

struct trace_tuple {
    struct trace_refs types;
    uint32_t flags; /* TRACE_OTHER: stands for every tuple past a limit */
};

struct trace_cell {
    uint32_t kind;
    uint32_t flags;
    uint32_t combine;
    uint32_t unit;
    struct trace_text name;
    uint64_t owner;
    uint64_t context;
    uint64_t subject;
};

struct trace_ratio {
    struct trace_text name;
    struct trace_text part;
    struct trace_texts whole;
};

struct trace_phase {
    struct trace_text name;
    uint32_t role;
};

struct trace_thread {
    uint64_t id;
    struct trace_text name;
};

struct trace_description {
    struct trace_text vm;
    struct trace_text meaning;
};

struct trace_counts {
    uint64_t time;
    const struct trace_count *items;
    size_t size;
};

struct trace_spans {
    uint32_t thread;
    uint64_t time;
    const struct trace_frame *stack;
    size_t depth;
    const struct trace_step *steps;
    size_t size;
};

struct trace_mark {
    uint64_t time;
    struct trace_text name;
};

struct trace_end {
    uint64_t time;
};

struct trace_event {
    enum trace_kind kind;
    uint32_t ref;
    union {
        struct trace_header header;
        struct trace_method method;
        struct trace_site site;
        struct trace_stack stack;
        struct trace_type type;
        struct trace_tuple tuple;
        struct trace_cell cell;
        struct trace_ratio ratio;
        struct trace_phase phase;
        struct trace_thread thread;
        struct trace_description description;
        struct trace_counts counts;
        struct trace_spans spans;
        struct trace_mark mark;
        struct trace_end end;
    };
};

/* Borrows a C string, cut to the limit on names. NULL is the empty text. */
static inline struct trace_text trace_text_of(const char *string) {
    return string ? (struct trace_text){string, strnlen(string, TRACE_MAX_NAME)}
                  : (struct trace_text){"", 0};
}

static inline struct trace_optional trace_known(uint64_t value) {
    return (struct trace_optional){value, true};
}

/* Counts stop at 2^64-1 rather than wrap. */
static inline uint64_t saturating_add(uint64_t left, uint64_t right) {
    return left + right < left ? UINT64_MAX : left + right;
}

#endif
