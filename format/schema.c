#include "format/schema.h"

/* clang-format off */
#define AT(member) offsetof(struct trace_event, member)
#define DATA(type, member) {TRACE_FIELD_##type, AT(member), 0, false}
#define KEY(type, member) {TRACE_FIELD_##type, AT(member), 0, true}
#define LINK(type, member, target) {TRACE_FIELD_##type, AT(member), TRACE_##target, true}
#define DETAIL(type, member) {TRACE_FIELD_##type, offsetof(struct trace_detail, member), 0, false}
#define DETAIL_PHASE {TRACE_FIELD_REF, offsetof(struct trace_detail, phase), TRACE_PHASE, false}
#define FIELDS(...) \
    {sizeof((struct trace_field[]){__VA_ARGS__}) / sizeof(struct trace_field), {__VA_ARGS__}}

const struct trace_schema trace_event_schemas[TRACE_KINDS] = {
    [TRACE_HEADER] = FIELDS(DATA(U32, header.major), DATA(U32, header.minor), DATA(U64, header.pid),
                            DATA(TIME, header.start_unix_ns), DATA(TEXTS, header.command)),
    [TRACE_METHOD] = FIELDS(DATA(U32, ref), KEY(TEXT, method.unit), KEY(OPTIONAL, method.id),
                            KEY(TEXT, method.name), KEY(U32, method.line)),
    [TRACE_SITE] = FIELDS(DATA(U32, ref), LINK(REF_OR_ZERO, site.method, METHOD),
                          KEY(OPTIONAL, site.bc_index), KEY(TEXT, site.bytecode),
                          DATA(U32, site.line), DATA(U32, site.fast_cell)),
    [TRACE_STACK] = FIELDS(DATA(U32, ref), LINK(REF, stack.site, SITE),
                           LINK(REF_OR_ZERO, stack.caller, STACK)),
    [TRACE_TYPE] = FIELDS(DATA(U32, ref), KEY(TEXT, type.name), KEY(U32, type.flags),
                          LINK(REF_OR_ZERO, type.inner, TYPE)),
    [TRACE_TUPLE] = FIELDS(DATA(U32, ref), LINK(REFS, tuple.types, TYPE), KEY(U32, tuple.flags)),
    [TRACE_CELL] = FIELDS(DATA(U32, ref), KEY(U32, cell.kind), DATA(U32, cell.combine),
                          DATA(U32, cell.unit), KEY(U32, cell.flags), KEY(TEXT, cell.name),
                          KEY(U64, cell.owner), KEY(U64, cell.context), KEY(U64, cell.subject)),
    [TRACE_RATIO] = FIELDS(DATA(U32, ref), KEY(TEXT, ratio.name), DATA(TEXT, ratio.part),
                           DATA(TEXTS, ratio.whole)),
    [TRACE_PHASE] = FIELDS(DATA(U32, ref), KEY(TEXT, phase.name), KEY(U32, phase.role)),
    [TRACE_THREAD] = FIELDS(DATA(U32, ref), KEY(U64, thread.id), KEY(TEXT, thread.name)),
    [TRACE_DESCRIPTION] = FIELDS(DATA(TEXT, description.vm), DATA(TEXT, description.meaning)),
    [TRACE_COUNTS] = FIELDS(DATA(TIME, counts.time)),
    [TRACE_SPANS] = FIELDS(LINK(REF, spans.thread, THREAD), DATA(TIME, spans.time)),
    [TRACE_MARK] = FIELDS(DATA(TIME, mark.time), DATA(TEXT, mark.name)),
    [TRACE_END] = FIELDS(DATA(TIME, end.time)),
};

const struct trace_schema trace_step_schemas[TRACE_STEP_DETAILED_KINDS] = {
    [TRACE_STEP_END_OUTER] = FIELDS(DETAIL_PHASE),
    [TRACE_STEP_SET_TEXT] = FIELDS(DETAIL(U64, span), DETAIL(TEXT, key), DETAIL(TEXT, text)),
    [TRACE_STEP_SET_NUMBER] = FIELDS(DETAIL(U64, span), DETAIL(TEXT, key), DETAIL(I64, number)),
    [TRACE_STEP_ADD_NUMBER] = FIELDS(DETAIL(U64, span), DETAIL(TEXT, key), DETAIL(I64, number)),
    [TRACE_STEP_OPEN] = FIELDS(DETAIL(U64, span), DETAIL_PHASE),
    [TRACE_STEP_CLOSE] = FIELDS(DETAIL(U64, span)),
    [TRACE_STEP_LASTED] = FIELDS(DETAIL_PHASE, DETAIL(U64, nanoseconds), DETAIL(U32, level)),
    [TRACE_STEP_PARALLEL] = FIELDS(DETAIL_PHASE, DETAIL(U64, nanoseconds)),
};

const struct trace_cell_schema trace_cell_schemas[TRACE_CELL_KINDS] = {
    [TRACE_CELL_COUNTER_SITES]    = {0,            0,           0,            TRACE_LAST},
    [TRACE_CELL_GAUGE]            = {0,            0,           0,            TRACE_LAST},
    [TRACE_CELL_EXIT]             = {TRACE_SITE,   0,           TRACE_STACK,  TRACE_SUM},
    [TRACE_CELL_EXIT_SKIPPED]     = {TRACE_SITE,   0,           0,            TRACE_SUM},
    [TRACE_CELL_CALLS]            = {TRACE_METHOD, TRACE_TUPLE, 0,            TRACE_SUM},
    [TRACE_CELL_OSR_ENTRIES]      = {TRACE_METHOD, TRACE_TUPLE, 0,            TRACE_SUM},
    [TRACE_CELL_CALL_DEPTH]       = {TRACE_METHOD, TRACE_TUPLE, 0,            TRACE_MAX},
    [TRACE_CELL_SEEN_TYPE]        = {TRACE_SITE,   TRACE_TUPLE, TRACE_TYPE,   TRACE_SUM},
    [TRACE_CELL_SEEN_CALLEE]      = {TRACE_SITE,   TRACE_TUPLE, TRACE_METHOD, TRACE_SUM},
    [TRACE_CELL_SEEN_OUTER]       = {TRACE_SITE,   TRACE_TUPLE, TRACE_METHOD, TRACE_SUM},
    [TRACE_CELL_SEEN_ARGUMENTS]   = {TRACE_SITE,   TRACE_TUPLE, TRACE_TUPLE,  TRACE_SUM},
    [TRACE_CELL_SEEN_DISPATCH]    = {TRACE_SITE,   TRACE_TUPLE, 0,            TRACE_SUM},
    [TRACE_CELL_SEEN_VALUE]       = {TRACE_SITE,   TRACE_TUPLE, 0,            TRACE_SUM},
    [TRACE_CELL_INLINE_DECISIONS] = {TRACE_SITE,   0,           TRACE_METHOD, TRACE_SUM},
    [TRACE_CELL_INLINE_RUNS]      = {TRACE_SITE,   0,           TRACE_METHOD, TRACE_SUM},
    [TRACE_CELL_INLINE_SIZE]      = {TRACE_SITE,   0,           TRACE_METHOD, TRACE_LAST},
    [TRACE_CELL_INLINE_FREQUENCY] = {TRACE_SITE,   0,           TRACE_METHOD, TRACE_LAST},
    [TRACE_CELL_INLINE_LOCALS]    = {TRACE_SITE,   0,           TRACE_METHOD, TRACE_LAST},
};
/* clang-format on */
