#include "viewer/model/intake.h"

#include "viewer/model/code.h"

enum { MOST_NOTICES = 100 };

void intake_init(struct intake *intake, struct definitions *definitions, bool reads_spans) {
    intake->definitions = definitions;
    intake->reads_spans = reads_spans;
    counting_init(&intake->counting, definitions);
    loose_init(&intake->spans, definitions->model, definitions->process);
    threads_init(&intake->threads, &intake->spans);
}

void intake_clear(struct intake *intake) {
    counting_clear(&intake->counting);
    threads_clear(&intake->threads);
    loose_clear(&intake->spans);
}

static void take_mark(struct model *model, const struct process *process,
                      const struct trace_mark *event) {
    struct mark mark = {model_intern(model, event->name), process->start + event->time, process};
    g_array_append_val(model->marks, mark);
    model->contents |= HAS_MARKS;
}

static void take_notice(struct model *model, const char *text) {
    if (*text && model->notices->len < MOST_NOTICES &&
        !g_ptr_array_find(model->notices, text, NULL))
        g_ptr_array_add(model->notices, (gpointer)text);
}

static void take_description(struct model *model, const struct trace_description *description) {
    model->vm = model_intern(model, description->vm);
    model->meaning = model_intern(model, description->meaning);
    model->contents |= description->flags & TRACE_SAMPLED ? HAS_SAMPLED_HITS : 0;
}

static void take_code(struct definitions *definitions, const struct trace_code *code) {
    code_add(definitions->model, definitions->process,
             definitions_look_up(definitions, TRACE_METHOD, code->method),
             (struct code_event){.time = definitions->process->start + code->time,
                                 .change = code->change,
                                 .tier = definitions_look_up(definitions, TRACE_TIER, code->tier),
                                 .site = definitions_look_up(definitions, TRACE_SITE, code->site),
                                 .reason = model_intern(definitions->model, code->reason),
                                 .bytes = code->bytes});
}

/* Where spans are not read, the phases that are defined say which views would have data. */
static unsigned contents_of(enum trace_role role) {
    return role == TRACE_ROLE_GC_CYCLE ? HAS_CYCLES
                                       : HAS_PHASES | HAS_SPANS |
                                             (role == TRACE_ROLE_GC_SLICE ? HAS_CYCLES | HAS_PAUSES
                                              : role == TRACE_ROLE_GC_NURSERY ? HAS_PAUSES
                                                                              : 0);
}

static bool take_spans(struct intake *intake, const struct trace_event *event, uint64_t offset) {
    if (event->kind == TRACE_SPANS)
        return threads_replay(&intake->threads, &event->spans, offset);
    threads_define(&intake->threads, event->ref, &event->thread);
    return true;
}

/* Takes the events that carry figures, which a replay for processes and marks alone skips. */
static bool take_measurement(struct intake *intake, const struct trace_event *event,
                             uint64_t offset) {
    struct definitions *definitions = intake->definitions;
    struct model *model = definitions->model;
    if (event->kind == TRACE_PHASE && !intake->reads_spans)
        model->contents |= contents_of(event->phase.role);
    if (event->kind == TRACE_SPANS || event->kind == TRACE_THREAD)
        return !intake->reads_spans || take_spans(intake, event, offset);
    if (trace_defines(event->kind))
        definitions_add(definitions, event);
    else if (event->kind == TRACE_COUNTS)
        counts_replay(&intake->counting, &event->counts);
    else if (event->kind == TRACE_TOTALS)
        counts_replay_totals(&intake->counting, &event->counts);
    else if (event->kind == TRACE_INDEX)
        counts_end_totals(&intake->counting);
    else if (event->kind == TRACE_CODE)
        take_code(definitions, &event->code);
    else if (event->kind == TRACE_SOURCE)
        unit_add_source(model, unit_define(model, &definitions->rules, event->source.unit),
                        &event->source);
    return true;
}

static uint64_t time_of(const struct trace_event *event) {
    switch (event->kind) {
    case TRACE_COUNTS:
        return event->counts.time;
    case TRACE_SPANS:
        return event->spans.end;
    case TRACE_MARK:
        return event->mark.time;
    case TRACE_END:
        return event->end.time;
    case TRACE_CODE:
        return event->code.time;
    case TRACE_INDEX:
        return event->index.time;
    default:
        return 0;
    }
}

bool intake_event(struct intake *intake, const struct trace_event *event, uint64_t offset) {
    struct model *model = intake->definitions->model;
    struct process *process = intake->definitions->process;
    process->complete = event->kind == TRACE_END;
    if (process->is_account &&
        (event->kind == TRACE_MARK || event->kind == TRACE_SPANS || event->kind == TRACE_CODE))
        return true;
    if (event->kind == TRACE_MARK)
        take_mark(model, process, &event->mark);
    else if (event->kind == TRACE_DESCRIPTION)
        take_description(model, &event->description);
    else if (event->kind == TRACE_NOTICE)
        take_notice(model, model_intern(model, event->notice.text));
    else if (event->kind == TRACE_LABELS && model_needs(model, NEED_ONLY_OUTLINE))
        labels_define(model, &event->labels);
    else if (!model_needs(model, NEED_ONLY_OUTLINE) && !take_measurement(intake, event, offset))
        return false;
    process->end = MAX(process->end, process->start + time_of(event));
    if (process->complete)
        intake_settle(intake, true);
    return true;
}

void intake_settle(struct intake *intake, bool finished) {
    definitions_settle(intake->definitions, finished);
    threads_settle(&intake->threads, finished);
    loose_settle(&intake->spans, finished);
}
