/* The events of a trace. docs/format.md specifies their encoding and their meaning. */
#ifndef FORMAT_EVENT_H
#define FORMAT_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "format/cell_kinds.h"

#define TRACE_FORMAT_NAME "jitstat"
#define TRACE_INDEX_NAME "jitstat index"
/* The name of the lost time that the kernel charged to a command beyond its recorded processes. */
#define TRACE_UNTRACED_NAME "processes with no trace, start-up and exit"

enum {
    TRACE_MAJOR_VERSION = 1,
    TRACE_MINOR_VERSION = 2,
    TRACE_MAX_NAME = 64 * 1024,
    TRACE_MAX_DEPTH = 4096,
    TRACE_MAX_LIST = 4096,
    TRACE_MAX_EVENT_BYTES = 4 * 1024 * 1024,
    TRACE_MAX_REFS = 32 * 1024 * 1024,
    TRACE_MAX_THREADS = 1024 * 1024,
    TRACE_MAX_AGE = 10,
};

/* 146 years. Two times can be added without overflow. */
#define TRACE_MAX_TIME (UINT64_C(1) << 62)

/* Each kind that defines something numbers its refs from 1. See trace_defines. */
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
    TRACE_TIER,
    TRACE_CAUSE,
    TRACE_SOURCE,
    TRACE_CODE,
    TRACE_REQUIREMENT,
    TRACE_TOTALS,
    TRACE_INDEX,
    TRACE_LABELS,
    TRACE_NOTICE,
    TRACE_KINDS
};

/* A balance takes signed changes, and its value at any moment is the sum of all those so far. */
enum trace_combine { TRACE_SUM, TRACE_LAST, TRACE_MAX, TRACE_BALANCE };
enum trace_unit { TRACE_UNIT_COUNT, TRACE_UNIT_BYTES, TRACE_UNIT_NANOSECONDS };
enum trace_cell_flag { TRACE_SAMPLED = 1, TRACE_OTHER = 2 };
enum trace_type_flag { TRACE_TYPE_OBJECT = 1, TRACE_TYPE_READ_WRITE = 2 };

enum trace_header_flag { TRACE_ACCOUNT = 1 }; /* it is no process, but tells of a whole run */
enum trace_source_flag { TRACE_LIBRARY = 1, TRACE_STANDARD = 2 };
enum trace_code_change { TRACE_COMPILED, TRACE_INVALIDATED, TRACE_ABORTED, TRACE_CODE_CHANGES };

/* What a thread was doing: one of five kinds of running, or one of eight kinds of wait. */
enum trace_tier_kind {
    TRACE_TIER_INTERPRETED,
    TRACE_TIER_COMPILED,
    TRACE_TIER_NATIVE,
    TRACE_TIER_GC,
    TRACE_TIER_COMPILER,
    TRACE_TIER_SLEEP,
    TRACE_TIER_IO,
    TRACE_TIER_LOCK,
    TRACE_TIER_GIL,
    TRACE_TIER_AWAIT,
    TRACE_TIER_CHILD,
    TRACE_TIER_CORE,
    TRACE_TIER_OTHER_WAIT,
    TRACE_TIER_KINDS,
    TRACE_FIRST_WAIT = TRACE_TIER_SLEEP
};

/* The name of a kind of wait, which is also the name of its tier. */
static inline const char *trace_wait_name(enum trace_tier_kind kind) {
    static const char *const names[] = {"sleep", "io",    "lock", "gil",
                                        "await", "child", "core", "other"};
    return kind >= TRACE_FIRST_WAIT && kind < TRACE_TIER_KINDS ? names[kind - TRACE_FIRST_WAIT]
                                                               : NULL;
}

/* The kind of finding that a cause gives. */
enum trace_cause_kind {
    TRACE_CAUSE_JIT,
    TRACE_CAUSE_GROWTH,
    TRACE_CAUSE_REPEAT,
    TRACE_CAUSE_CALL,
    TRACE_CAUSE_WAIT,
    TRACE_CAUSE_ALLOCATION,
    TRACE_CAUSE_GC,
    TRACE_CAUSE_KINDS
};

/* Which sampled time a cause can be blamed for. With none of these, it is the site's own. */
enum trace_reach {
    TRACE_REACH_CALLEES = 1,    /* and that of what the site calls */
    TRACE_REACH_LINE = 2,       /* of the site's whole line */
    TRACE_REACH_METHOD = 4,     /* of the site's whole method */
    TRACE_REACH_UNCOMPILED = 8, /* only what was spent outside compiled code */
    TRACE_REACH_HOOKS = 16,     /* and the own time of what it calls directly, with their C calls */
    TRACE_REACH_NOT_NATIVE = 32, /* but none that was spent in a native tier */
    TRACE_REACH_COUNTED = 64,    /* none: the cost lies elsewhere, so go by the count */
    TRACE_REACH_AT_MOST = 128,   /* the time is what is at stake, and no estimate of the gain */
    TRACE_REACH_IDLE = 256,      /* waits there are for want of work, so the cause is no finding */
    TRACE_REACH_NOT_WAITS = 512, /* but no wait, even if the cause is of a kind that saves waits */
};

enum trace_role {
    TRACE_ROLE_PLAIN,
    TRACE_ROLE_YIELDING,
    TRACE_ROLE_SUSPENSION,
    TRACE_ROLE_GC_CYCLE,
    TRACE_ROLE_GC_SLICE,
    TRACE_ROLE_GC_NURSERY,
    TRACE_ROLES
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

struct trace_numbers {
    const uint64_t *items;
    size_t size;
};

struct trace_optional {
    uint64_t value;
    bool known;
};

/* The value of a TRACE_LAST or TRACE_BALANCE cell is a signed number in two's complement. */
struct trace_count {
    uint32_t cell;
    bool negative; /* as it was read */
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
    struct trace_optional count; /* of spans that one step stands for, if it is a sum of several */
    uint64_t longest;
    uint64_t span;
    uint64_t parent; /* of a span that does not nest: the one that it was opened in, or 0 */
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
    uint32_t flags;
};

struct trace_method {
    struct trace_text unit;
    struct trace_optional id;
    struct trace_text name;
    uint32_t line;
    struct trace_text label; /* the name as people read it, where that differs */
};

/* With a bcIndex, a site is the same whatever its line and column. Without one, they tell it. */
struct trace_site {
    uint32_t method;
    uint32_t line;
    struct trace_optional bc_index;
    struct trace_text bytecode;
    uint32_t fast_cell; /* the slow cell is the next; 0 where the VM counts no hits */
    uint32_t column;
    struct trace_text operand;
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
    struct trace_text group; /* of a miss: those of one cause and group are one finding */
    uint64_t ns_per_hit;     /* of a miss, where it differs from its cause's */
    uint32_t labels;         /* of a sample, or 0 */
};

/* Where a sample was taken. */
struct trace_labels {
    struct trace_text thread;  /* its name; empty if that is not known */
    struct trace_texts phases; /* those that were running, outermost first */
};

/* Something that the reader should know of how the trace was recorded, as a sentence. */
struct trace_notice {
    struct trace_text text;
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
    uint32_t flags; /* TRACE_SAMPLED: hits were counted only part of the time */
};

/* A flush or, in a totals event, what cells have come to over all flushes so far. */
struct trace_counts {
    uint64_t time;
    uint32_t age; /* of totals: flushes since these cells last moved, up to TRACE_MAX_AGE */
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
    uint64_t end; /* the time of the last step, even where the steps were passed over */
};

struct trace_mark {
    uint64_t time;
    struct trace_text name;
};

struct trace_end {
    uint64_t time;
};

struct trace_tier {
    struct trace_text name;
    uint32_t kind;
};

struct trace_cause {
    struct trace_text name;
    struct trace_text advice; /* empty if the program cannot cure it */
    uint64_t ns_per_hit;
    struct trace_text explanation;
    uint32_t saving; /* percent of the time in its reach that the cure saves; 0 means all */
    uint32_t reach;
    uint32_t kind;
    struct trace_text callee;      /* patterns, parted by |, for the methods that it applies to */
    struct trace_text callee_unit; /* the same for their units; empty for any */
};

/* Each event for a unit adds to what is known of it. */
struct trace_source {
    struct trace_text unit;
    uint32_t flags;
    uint32_t part;                /* of `text`, from 0: a long text takes several events */
    struct trace_optional digest; /* see trace_digest */
    struct trace_text path;       /* where to read it, if not at `unit` */
    struct trace_text text;
};

struct trace_code {
    uint64_t time;
    uint32_t change;
    uint32_t method;
    uint32_t tier; /* that it was compiled to or, if known, that was thrown away or tried */
    uint32_t site; /* the culprit, or 0 */
    struct trace_text reason;
    uint64_t bytes;
};

/* A reader that does not know events of this kind must refuse the trace. */
struct trace_requirement {
    uint64_t kind;
    struct trace_text name;
};

/* Follows a set of totals, and says what else a reader needs if it is to start there. Offsets count
 * from the start of the process's header. */
struct trace_index {
    struct trace_text name; /* TRACE_INDEX_NAME, which a reader searches for */
    uint64_t offset;
    uint64_t start_unix_ns; /* as in the header */
    uint64_t time;          /* of the last flush */
    uint64_t flushes;
    uint64_t totals_offset;
    uint64_t earlier_offset; /* of the last index that has any ranges, or 0 */
    struct trace_numbers
        ranges; /* start and end: they hold all but the batches since the last index */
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
        struct trace_tier tier;
        struct trace_cause cause;
        struct trace_source source;
        struct trace_code code;
        struct trace_requirement requirement;
        struct trace_index index;
        struct trace_labels labels;
        struct trace_notice notice;
    };
};

static inline bool trace_defines(enum trace_kind kind) {
    return (kind >= TRACE_METHOD && kind <= TRACE_THREAD) || kind == TRACE_TIER ||
           kind == TRACE_CAUSE || kind == TRACE_LABELS;
}

/* A source file's digest is the 64-bit FNV-1a hash of its bytes. Feed them in as many pieces as
 * you like, starting from TRACE_EMPTY_DIGEST. */
#define TRACE_EMPTY_DIGEST UINT64_C(0xcbf29ce484222325)
static inline uint64_t trace_digest(uint64_t digest, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    return digest;
}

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
