/* The one table of cell kinds. The enum, the reader's checks, the model and the views all follow
 * from it, so a kind cannot exist without saying what it is. docs/format.md has their meanings. */
#ifndef FORMAT_CELL_KINDS_H
#define FORMAT_CELL_KINDS_H

/* What a kind feeds. A view has data when the trace has a cell of one of its topics. */
enum trace_topic {
    TRACE_TOPIC_COUNTERS,
    TRACE_TOPIC_TYPED_OPS,
    TRACE_TOPIC_GAUGES,
    TRACE_TOPIC_HISTOGRAMS,
    TRACE_TOPIC_EXITS,
    TRACE_TOPIC_CALLS,
    TRACE_TOPIC_TYPES,
    TRACE_TOPIC_INLINING,
    TRACE_TOPIC_CPU,
    TRACE_TOPIC_TIME,
    TRACE_TOPIC_LOSSES,
    TRACE_TOPIC_CAUSES,
    TRACE_TOPIC_CODE,
    TRACE_TOPIC_WAITS,
    TRACE_TOPIC_ALLOCATED,
    TRACE_TOPIC_LIVE,
    TRACE_TOPIC_PEAK,
    TRACE_TOPIC_SIZES,
    TRACE_TOPICS
};

/* A row's place is its number in the trace, so new rows go at the end.
 *
 * `name` says whether the cell uses its name. Each other operand is NONE, a plain NUMBER, or the
 * kind of definition that it refers to. Only an owner must not be 0, unless it is ANY_SITE.
 * A kind that lists things that a site saw has a noun for them, and a rank: 1 says most about it.
 */
/* clang-format off */
#define TRACE_CELL_KIND_TABLE(X)                                                                   \
  /*  kind              combine name   owner     context subject topic       rank noun */          \
    X(COUNTER,          SUM,    true,  NONE,     NONE,   NONE,   COUNTERS,   0,   NULL)            \
    X(COUNTER_SITES,    LAST,   true,  NONE,     NONE,   NONE,   COUNTERS,   0,   NULL)            \
    X(TYPED_OP,         SUM,    true,  NONE,     NONE,   NONE,   TYPED_OPS,  0,   NULL)            \
    X(GAUGE,            LAST,   true,  NONE,     NONE,   NONE,   GAUGES,     0,   NULL)            \
    X(BUCKET,           SUM,    true,  NONE,     NUMBER, NUMBER, HISTOGRAMS, 0,   NULL)            \
    X(EXIT,             SUM,    true,  SITE,     NONE,   STACK,  EXITS,      6,   "exit")          \
    X(EXIT_SKIPPED,     SUM,    true,  SITE,     NONE,   NONE,   EXITS,      6,   "exit")          \
    X(CALLS,            SUM,    true,  METHOD,   TUPLE,  NONE,   CALLS,      0,   NULL)            \
    X(OSR_ENTRIES,      SUM,    true,  METHOD,   TUPLE,  NONE,   CALLS,      0,   NULL)            \
    X(CALL_DEPTH,       MAX,    true,  METHOD,   TUPLE,  NONE,   CALLS,      0,   NULL)            \
    X(SEEN_TYPE,        SUM,    false, SITE,     TUPLE,  TYPE,   TYPES,      1,   "type")          \
    X(SEEN_CALLEE,      SUM,    false, SITE,     TUPLE,  METHOD, TYPES,      2,   "callee")        \
    X(SEEN_OUTER,       SUM,    false, SITE,     TUPLE,  METHOD, TYPES,      2,   "callee")        \
    X(SEEN_ARGUMENTS,   SUM,    false, SITE,     TUPLE,  TUPLE,  TYPES,      5,   "arguments")     \
    X(SEEN_DISPATCH,    SUM,    false, SITE,     TUPLE,  NUMBER, TYPES,      3,   "dispatch")      \
    X(SEEN_VALUE,       SUM,    true,  SITE,     TUPLE,  NONE,   TYPES,      4,   "value")         \
    X(INLINE_DECISIONS, SUM,    true,  SITE,     NUMBER, METHOD, INLINING,   0,   NULL)            \
    X(INLINE_RUNS,      SUM,    true,  SITE,     NUMBER, METHOD, INLINING,   0,   NULL)            \
    X(INLINE_SIZE,      LAST,   true,  SITE,     NUMBER, METHOD, INLINING,   0,   NULL)            \
    X(INLINE_FREQUENCY, LAST,   true,  SITE,     NUMBER, METHOD, INLINING,   0,   NULL)            \
    X(INLINE_LOCALS,    LAST,   true,  SITE,     NUMBER, METHOD, INLINING,   0,   NULL)            \
    X(CPU_TIME,         SUM,    false, NONE,     NONE,   NONE,   CPU,        0,   NULL)            \
    X(TIME,             SUM,    false, ANY_SITE, TIER,   STACK,  TIME,       0,   NULL)            \
    X(SAMPLES,          SUM,    false, ANY_SITE, TIER,   STACK,  TIME,       0,   NULL)            \
    X(LOST_TIME,        SUM,    true,  NONE,     NONE,   NONE,   LOSSES,     0,   NULL)            \
    X(LOST_SAMPLES,     SUM,    false, NONE,     NONE,   NONE,   LOSSES,     0,   NULL)            \
    X(MISS,             SUM,    true,  SITE,     CAUSE,  SITE,   CAUSES,     0,   NULL)            \
    X(COMPILES,         SUM,    false, METHOD,   TIER,   NONE,   CODE,       0,   NULL)            \
    X(CODE_BYTES,       SUM,    false, METHOD,   TIER,   NONE,   CODE,       0,   NULL)            \
    X(INVALIDATIONS,    SUM,    true,  METHOD,   NONE,   SITE,   CODE,       0,   NULL)            \
    X(ABORTS,           SUM,    true,  SITE,     NONE,   NONE,   CODE,       0,   NULL)            \
    X(WAITING,          SUM,    true,  ANY_SITE, TIER,   STACK,  WAITS,      0,   NULL)            \
    X(ALLOCATED,        SUM,    true,  ANY_SITE, TIER,   STACK,  ALLOCATED,  0,   NULL)            \
    X(LIVE,             BALANCE, true, ANY_SITE, TIER,   STACK,  LIVE,       0,   NULL)            \
    X(RECORDER_TIME,    SUM,    true,  NONE,     NONE,   NONE,   LOSSES,     0,   NULL)            \
    X(TRIALS,           SUM,    true,  SITE,     CAUSE,  SITE,   CAUSES,     0,   NULL)            \
    X(PEAK_MEMORY,      MAX,    false, NONE,     NONE,   NONE,   PEAK,       0,   NULL)            \
    X(ASLEEP,           SUM,    false, NONE,     NONE,   NONE,   PEAK,       0,   NULL)            \
    X(SIZED_TIME,       SUM,    true,  ANY_SITE, NONE,   STACK,  SIZES,      0,   NULL)            \
    X(SIZED_SAMPLES,    SUM,    true,  ANY_SITE, NONE,   STACK,  SIZES,      0,   NULL)            \
    X(SIZED_CALLS,      SUM,    true,  METHOD,   NONE,   NONE,   SIZES,      0,   NULL)
/* clang-format on */

#define TRACE_CELL_ENUMERATOR(kind, ...) TRACE_CELL_##kind,
enum trace_cell_kind { TRACE_CELL_KIND_TABLE(TRACE_CELL_ENUMERATOR) TRACE_CELL_KINDS };

#endif
