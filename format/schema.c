#include "format/schema.h"

/* clang-format off */
#define AT(member) offsetof(struct trace_event, member)
#define DATA(type, member) {#member, TRACE_FIELD_##type, AT(member), 0, TRACE_NOT_KEY}
#define KEY(type, member) {#member, TRACE_FIELD_##type, AT(member), 0, TRACE_KEY}
#define PLACE(member) {#member, TRACE_FIELD_U32, AT(member), 0, TRACE_KEY_WITHOUT_INDEX}
#define LINK(type, member, target) {#member, TRACE_FIELD_##type, AT(member), TRACE_##target, TRACE_KEY}
#define DETAIL(type, member) \
    {"step." #member, TRACE_FIELD_##type, offsetof(struct trace_detail, member), 0, TRACE_NOT_KEY}
#define DETAIL_PHASE \
    {"step.phase", TRACE_FIELD_REF, offsetof(struct trace_detail, phase), TRACE_PHASE, TRACE_NOT_KEY}
#define COUNT(...) (sizeof((struct trace_field[]){__VA_ARGS__}) / sizeof(struct trace_field))
#define FIELDS(name, ...) {name, COUNT(__VA_ARGS__), COUNT(__VA_ARGS__), {__VA_ARGS__}}
#define GROWN(name, required, ...) {name, required, COUNT(__VA_ARGS__), {__VA_ARGS__}}

const struct trace_schema trace_event_schemas[TRACE_KINDS] = {
    [TRACE_HEADER] = GROWN("header", 5, DATA(U32, header.major), DATA(U32, header.minor),
        DATA(U64, header.pid), DATA(TIME, header.start_unix_ns), DATA(TEXTS, header.command),
        DATA(U32, header.flags)),
    [TRACE_METHOD] = GROWN("method", 5, DATA(U32, ref), KEY(TEXT, method.unit),
        KEY(OPTIONAL, method.id), KEY(TEXT, method.name), KEY(U32, method.line),
        DATA(TEXT, method.label)),
    [TRACE_SITE] = GROWN("site", 6, DATA(U32, ref), LINK(REF_OR_ZERO, site.method, METHOD),
        KEY(OPTIONAL, site.bc_index), KEY(TEXT, site.bytecode), PLACE(site.line),
        DATA(U32, site.fast_cell), PLACE(site.column), DATA(TEXT, site.operand)),
    [TRACE_STACK] = FIELDS("stack", DATA(U32, ref), LINK(REF, stack.site, SITE),
        LINK(REF_OR_ZERO, stack.caller, STACK)),
    [TRACE_TYPE] = FIELDS("type", DATA(U32, ref), KEY(TEXT, type.name), KEY(U32, type.flags),
        LINK(REF_OR_ZERO, type.inner, TYPE)),
    [TRACE_TUPLE] = FIELDS("tuple", DATA(U32, ref), LINK(REFS, tuple.types, TYPE),
        KEY(U32, tuple.flags)),
    [TRACE_CELL] = GROWN("cell", 9, DATA(U32, ref), KEY(U32, cell.kind), DATA(U32, cell.combine),
        DATA(U32, cell.unit), KEY(U32, cell.flags), KEY(TEXT, cell.name), KEY(U64, cell.owner),
        KEY(U64, cell.context), KEY(U64, cell.subject), KEY(TEXT, cell.group),
        DATA(U64, cell.ns_per_hit), LINK(REF_OR_ZERO, cell.labels, LABELS)),
    [TRACE_RATIO] = FIELDS("ratio", DATA(U32, ref), KEY(TEXT, ratio.name), DATA(TEXT, ratio.part),
        DATA(TEXTS, ratio.whole)),
    [TRACE_PHASE] = FIELDS("phase", DATA(U32, ref), KEY(TEXT, phase.name), KEY(U32, phase.role)),
    [TRACE_THREAD] = FIELDS("thread", DATA(U32, ref), KEY(U64, thread.id), KEY(TEXT, thread.name)),
    [TRACE_DESCRIPTION] = GROWN("description", 2, DATA(TEXT, description.vm),
        DATA(TEXT, description.meaning), DATA(U32, description.flags)),
    [TRACE_COUNTS] = FIELDS("counts", DATA(TIME, counts.time)),
    [TRACE_SPANS] = FIELDS("spans", LINK(REF, spans.thread, THREAD), DATA(TIME, spans.time)),
    [TRACE_MARK] = FIELDS("mark", DATA(TIME, mark.time), DATA(TEXT, mark.name)),
    [TRACE_END] = FIELDS("end", DATA(TIME, end.time)),
    [TRACE_TIER] = FIELDS("tier", DATA(U32, ref), KEY(TEXT, tier.name), KEY(U32, tier.kind)),
    [TRACE_CAUSE] = GROWN("cause", 4, DATA(U32, ref), KEY(TEXT, cause.name),
        DATA(TEXT, cause.advice), DATA(U64, cause.ns_per_hit), DATA(TEXT, cause.explanation),
        DATA(U32, cause.saving), DATA(U32, cause.reach), DATA(U32, cause.kind),
        DATA(TEXT, cause.callee), DATA(TEXT, cause.callee_unit)),
    [TRACE_SOURCE] = GROWN("source", 2, KEY(TEXT, source.unit), KEY(U32, source.flags),
        KEY(OPTIONAL, source.digest), KEY(TEXT, source.path), KEY(TEXT, source.text),
        KEY(U32, source.part)),
    [TRACE_CODE] = GROWN("code", 3, DATA(TIME, code.time), DATA(U32, code.change),
        LINK(REF, code.method, METHOD), LINK(REF_OR_ZERO, code.tier, TIER),
        LINK(REF_OR_ZERO, code.site, SITE), DATA(TEXT, code.reason), DATA(U64, code.bytes)),
    [TRACE_REQUIREMENT] = FIELDS("requirement", KEY(U64, requirement.kind),
        DATA(TEXT, requirement.name)),
    [TRACE_TOTALS] = FIELDS("totals", DATA(TIME, counts.time), DATA(U32, counts.age)),
    [TRACE_INDEX] = FIELDS("index", DATA(TEXT, index.name), DATA(U64, index.offset),
        DATA(U64, index.start_unix_ns), DATA(TIME, index.time), DATA(U64, index.flushes),
        DATA(U64, index.totals_offset), DATA(U64, index.earlier_offset), DATA(NUMBERS, index.ranges)),
    [TRACE_LABELS] = FIELDS("labels", DATA(U32, ref), KEY(TEXT, labels.thread),
        KEY(TEXTS, labels.phases)),
    [TRACE_NOTICE] = FIELDS("notice", KEY(TEXT, notice.text)),
};

#define STEP(...) FIELDS("step", __VA_ARGS__)
const struct trace_schema trace_step_schemas[TRACE_STEP_DETAILED_KINDS] = {
    [TRACE_STEP_END_OUTER] = STEP(DETAIL_PHASE),
    [TRACE_STEP_SET_TEXT] = STEP(DETAIL(U64, span), DETAIL(TEXT, key), DETAIL(TEXT, text)),
    [TRACE_STEP_SET_NUMBER] = STEP(DETAIL(U64, span), DETAIL(TEXT, key), DETAIL(I64, number)),
    [TRACE_STEP_ADD_NUMBER] = STEP(DETAIL(U64, span), DETAIL(TEXT, key), DETAIL(I64, number)),
    [TRACE_STEP_OPEN] = GROWN("step", 2, DETAIL(U64, span), DETAIL_PHASE, DETAIL(U64, parent)),
    [TRACE_STEP_CLOSE] = STEP(DETAIL(U64, span)),
    [TRACE_STEP_LASTED] = GROWN("step", 3, DETAIL_PHASE, DETAIL(U64, nanoseconds), DETAIL(U32, level),
        DETAIL(OPTIONAL, count), DETAIL(U64, longest)),
    [TRACE_STEP_PARALLEL] = STEP(DETAIL_PHASE, DETAIL(U64, nanoseconds)),
};

/* The operands of cell_kinds.h that are not simply kinds of definition. Above the low byte, which
 * is the kind, a bit tells them apart. */
enum { TRACE_NONE = 0, TRACE_NUMBER = 0x100, TRACE_ANY_SITE = 0x100 | TRACE_SITE };

#define ROW(kind, combine, name, owner, context, subject, topic, rank, noun)                       \
    {TRACE_##owner & 0xff, TRACE_##context & 0xff, TRACE_##subject & 0xff, TRACE_##combine,        \
     TRACE_TOPIC_##topic, rank, name, TRACE_##context > 0, TRACE_##subject > 0,                    \
     TRACE_##owner > 0xff, noun},
/* clang-format on */

const struct trace_cell_schema trace_cell_schemas[TRACE_CELL_KINDS] = {TRACE_CELL_KIND_TABLE(ROW)};
