#include "tests/recorder/recording.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "format/reader.h"
#include "format/schema.h"

static const char *const cell_kinds[TRACE_CELL_KINDS] = {
    "counter",  "sites",         "op",       "gauge",     "bucket",       "exit",      "skipped",
    "calls",    "osr",           "depth",    "type",      "callee",       "outer",     "arguments",
    "dispatch", "value",         "decision", "runs",      "size",         "frequency", "locals",
    "cpu",      "time",          "samples",  "lost time", "lost samples", "miss",      "compiles",
    "code",     "invalidations", "aborts",   "waiting",   "allocated",    "live",      "own",
    "trials",   "peak"};

static int file;
static char *path;

/* What the last replay found. Labels are listed by kind and ref. */
static GPtrArray *labels[TRACE_KINDS];
static GStringChunk *strings;
static GArray *cell_values;
static GArray *times;
static GString *defined;
static GString *told;

struct value {
    enum trace_combine combine;
    uint64_t number;
};

static void remove_trace(void) {
    unlink(path);
}

void recording_start(void) {
    file = g_file_open_tmp("jitstat-XXXXXX.mp", &path, NULL);
    cr_assert_geq(file, 0);
    atexit(remove_trace);
    setenv("JITSTAT_TRACE", path, 1);
    unsetenv("JITSTAT_LEVEL");
    unsetenv("JITSTAT_FLUSH_MS");
    for (int kind = 0; kind < TRACE_KINDS; kind++)
        labels[kind] = g_ptr_array_new();
    strings = g_string_chunk_new(4096);
    cell_values = g_array_new(false, true, sizeof(struct value));
    times = g_array_new(false, true, sizeof(uint64_t));
    defined = g_string_new("");
    told = g_string_new("");
}

#define TEXT(text) (int)(text).size, (text).data

static const char *label(enum trace_kind kind, uint64_t ref) {
    return ref ? labels[kind]->pdata[ref - 1] : "?";
}

static void add_label(enum trace_kind kind, GString *text) {
    g_ptr_array_add(labels[kind], g_string_chunk_insert(strings, text->str));
    g_array_set_size(cell_values, labels[TRACE_CELL]->len);
}

static void describe_cell(GString *text, const struct trace_cell *cell) {
    const struct trace_cell_schema *schema = &trace_cell_schemas[cell->kind];
    const uint8_t kinds[] = {schema->owner, schema->context, schema->subject};
    const uint64_t operands[] = {cell->owner, cell->context, cell->subject};
    g_string_append(text, cell_kinds[cell->kind]);
    if (cell->name.size > 0)
        g_string_append_printf(text, " %.*s", TEXT(cell->name));
    if (cell->group.size > 0)
        g_string_append_printf(text, " in %.*s", TEXT(cell->group));
    if (cell->ns_per_hit > 0)
        g_string_append_printf(text, " at %" PRIu64, cell->ns_per_hit);
    for (int i = 0; i < 3; i++) {
        if (operands[i] != 0 && kinds[i])
            g_string_append_printf(text, " %s", label(kinds[i], operands[i]));
        else if (operands[i] != 0)
            g_string_append_printf(text, " %" PRIu64, operands[i]);
    }
    g_string_append(text, (const char *[]){"", " bytes", " ns"}[cell->unit]);
    g_string_append(text,
                    (const char *[]){"", " sampled", " other", " sampled other"}[cell->flags]);
    if (cell->labels && !g_str_equal(label(TRACE_LABELS, cell->labels), "main"))
        g_string_append_printf(text, " on %s", label(TRACE_LABELS, cell->labels));
}

static void describe_site(GString *text, const struct trace_site *site) {
    const char *method = label(TRACE_METHOD, site->method);
    if (site->bc_index.known)
        g_string_printf(text, "%s:%" PRIu64, method, site->bc_index.value);
    else if (site->bytecode.size > 0 || !site->method)
        g_string_printf(text, "%s%.*s", site->method ? method : "", TEXT(site->bytecode));
    else
        g_string_printf(text, "%s@%u", method, site->line);
    if (site->column > 0 || site->operand.size > 0)
        g_string_append_printf(defined, "site %s %u %.*s\n", text->str, site->column,
                               TEXT(site->operand));
    for (int slow = 0; site->fast_cell && slow < 2; slow++) {
        add_label(TRACE_CELL, g_string_prepend(text, slow ? "slow " : "fast "));
        g_string_erase(text, 0, strlen("slow "));
    }
}

static void describe_tuple(GString *text, const struct trace_tuple *tuple) {
    g_string_append(text, tuple->flags ? "(other" : "(");
    for (size_t i = 0; i < tuple->types.size; i++)
        g_string_append_printf(text, "%s%s", i ? "," : "",
                               label(TRACE_TYPE, tuple->types.items[i]));
    g_string_append_c(text, ')');
}

static void describe(GString *text, const struct trace_event *event) {
    switch (event->kind) {
    case TRACE_METHOD:
        g_string_printf(text, "%.*s", TEXT(event->method.name));
        g_string_append_printf(defined, "method %.*s %" PRIu64 " %s %u%s%.*s\n",
                               TEXT(event->method.unit), event->method.id.value, text->str,
                               event->method.line, event->method.label.size ? " as " : "",
                               TEXT(event->method.label));
        break;
    case TRACE_SITE:
        describe_site(text, &event->site);
        break;
    case TRACE_STACK:
        g_string_assign(text, label(TRACE_SITE, event->stack.site));
        if (event->stack.caller)
            g_string_append_printf(text, "<%s", label(TRACE_STACK, event->stack.caller));
        break;
    case TRACE_TYPE:
        g_string_printf(text, "%.*s%s", TEXT(event->type.name),
                        (const char *[]){"", ":U", ":rw", ":U:rw"}[event->type.flags]);
        if (event->type.inner)
            g_string_append_printf(text, "[%s]", label(TRACE_TYPE, event->type.inner));
        break;
    case TRACE_TUPLE:
        describe_tuple(text, &event->tuple);
        break;
    case TRACE_CELL:
        describe_cell(text, &event->cell);
        break;
    case TRACE_RATIO:
        g_string_append_printf(defined, "ratio %.*s: %.*s of", TEXT(event->ratio.name),
                               TEXT(event->ratio.part));
        for (size_t i = 0; i < event->ratio.whole.size; i++)
            g_string_append_printf(defined, " %.*s", TEXT(event->ratio.whole.items[i]));
        g_string_append_c(defined, '\n');
        break;
    case TRACE_PHASE:
        g_string_printf(text, "%.*s", TEXT(event->phase.name));
        g_string_append_printf(defined, "phase %s %u\n", text->str, event->phase.role);
        break;
    case TRACE_TIER:
        g_string_printf(text, "%.*s", TEXT(event->tier.name));
        g_string_append_printf(defined, "tier %s %u\n", text->str, event->tier.kind);
        break;
    case TRACE_CAUSE:
        g_string_printf(text, "%.*s", TEXT(event->cause.name));
        g_string_append_printf(defined, "cause %s: %.*s %.*s %" PRIu64 " %u %u\n", text->str,
                               TEXT(event->cause.explanation), TEXT(event->cause.advice),
                               event->cause.ns_per_hit, event->cause.saving, event->cause.reach);
        if (event->cause.kind != 0)
            g_string_append_printf(defined, "kind %u: %.*s in %.*s\n", event->cause.kind,
                                   TEXT(event->cause.callee), TEXT(event->cause.callee_unit));
        break;
    case TRACE_LABELS:
        g_string_printf(text, "%.*s", TEXT(event->labels.thread));
        for (size_t i = 0; i < event->labels.phases.size; i++)
            g_string_append_printf(text, "/%.*s", TEXT(event->labels.phases.items[i]));
        break;
    default:
        g_string_printf(text, "%.*s", TEXT(event->thread.name));
    }
}

static void define(const struct trace_event *event) {
    GString *text = g_string_new("");
    describe(text, event);
    if (event->ref <= labels[event->kind]->len)
        labels[event->kind]->pdata[event->ref - 1] = g_string_chunk_insert(strings, text->str);
    else
        add_label(event->kind, text);
    if (event->kind == TRACE_CELL)
        g_array_index(cell_values, struct value, event->ref - 1).combine = event->cell.combine;
    g_string_free(text, true);
}

static void take_count(struct trace_count count, const char *followed) {
    struct value *value = &g_array_index(cell_values, struct value, count.cell - 1);
    if (value->combine == TRACE_SUM)
        value->number = saturating_add(value->number, count.value);
    else if (value->combine == TRACE_BALANCE)
        value->number += count.value;
    else if (value->combine == TRACE_LAST || count.value > value->number)
        value->number = count.value;
    if (g_strcmp0(label(TRACE_CELL, count.cell), followed) == 0)
        g_string_append_printf(told, " %" PRId64, (int64_t)count.value);
}

static void tell_detail(uint32_t kind, const struct trace_detail *detail) {
    const char *phase = label(TRACE_PHASE, detail->phase);
    g_string_append_c(told, ' ');
    if (detail->span != 0)
        g_string_append_printf(told, "#%" PRIu64 ":", detail->span);
    if (kind == TRACE_STEP_SET_TEXT)
        g_string_append_printf(told, "%.*s=%.*s", TEXT(detail->key), TEXT(detail->text));
    else if (kind == TRACE_STEP_SET_NUMBER || kind == TRACE_STEP_ADD_NUMBER)
        g_string_append_printf(told, "%.*s%s%" PRId64, TEXT(detail->key),
                               kind == TRACE_STEP_SET_NUMBER ? "=" : "+=", detail->number);
    else if (kind == TRACE_STEP_LASTED || kind == TRACE_STEP_PARALLEL)
        g_string_append_printf(told, "%s(%s,%" PRIu64 ")",
                               kind == TRACE_STEP_LASTED ? "lasted" : "parallel", phase,
                               detail->nanoseconds);
    else if (kind == TRACE_STEP_OPEN && detail->parent != 0)
        g_string_append_printf(told, "open(%s,#%" PRIu64 ")", phase, detail->parent);
    else if (kind == TRACE_STEP_OPEN || kind == TRACE_STEP_END_OUTER)
        g_string_append_printf(told, "%s(%s)", kind == TRACE_STEP_OPEN ? "open" : "unwind", phase);
    else if (kind == TRACE_STEP_CLOSE)
        g_string_append(told, "close");
    else
        g_string_append(told, kind == TRACE_STEP_THREAD_EXIT ? "exit" : "deep");
}

static void tell_steps(const struct trace_spans *spans) {
    for (const struct trace_step *step = spans->steps; step < spans->steps + spans->size; step++) {
        g_array_append_val(times, step->time);
        if (step->kind == TRACE_STEP_BEGIN)
            g_string_append(g_string_append(told, " +"), label(TRACE_PHASE, step->phase));
        else if (step->kind == TRACE_STEP_END_INNERMOST)
            g_string_append(told, " -");
        else
            tell_detail(step->kind, step->detail);
    }
}

static void tell_code(const struct trace_code *code) {
    g_string_append_printf(defined, "%s %s %s %s %.*s %" PRIu64 "\n",
                           (const char *[]){"compiled", "invalidated", "aborted"}[code->change],
                           label(TRACE_METHOD, code->method), label(TRACE_TIER, code->tier),
                           label(TRACE_SITE, code->site), TEXT(code->reason), code->bytes);
}

/* Returns what one cell, or else one thread, did. */
static const char *replay(const char *cell, const char *thread) {
    jitstat_flush();
    for (int kind = 0; kind < TRACE_KINDS; kind++)
        g_ptr_array_set_size(labels[kind], 0);
    g_string_chunk_clear(strings);
    g_array_set_size(cell_values, 0);
    g_array_set_size(times, 0);
    g_string_truncate(defined, 0);
    g_string_truncate(told, 0);
    struct trace_reader *reader = trace_reader_new(file);
    struct trace_event event;
    enum trace_status status = TRACE_OK;
    while ((status = trace_read(reader, &event)) == TRACE_OK) {
        if (trace_defines(event.kind))
            define(&event);
        for (size_t i = 0; event.kind == TRACE_COUNTS && i < event.counts.size; i++)
            take_count(event.counts.items[i], cell);
        if (event.kind == TRACE_MARK && cell)
            g_string_append_printf(told, " |%.*s", TEXT(event.mark.name));
        if (event.kind == TRACE_DESCRIPTION)
            g_string_append_printf(defined, "vm %.*s: %.*s%s\n", TEXT(event.description.vm),
                                   TEXT(event.description.meaning),
                                   event.description.flags ? " sampled" : "");
        if (event.kind == TRACE_NOTICE)
            g_string_append_printf(defined, "notice %.*s\n", TEXT(event.notice.text));
        if (event.kind == TRACE_CODE)
            tell_code(&event.code);
        if (event.kind == TRACE_SPANS &&
            g_strcmp0(label(TRACE_THREAD, event.spans.thread), thread) == 0)
            tell_steps(&event.spans);
    }
    /* The flush thread may be in the middle of a later write. */
    cr_assert_leq(status, TRACE_CUT, "%s", trace_reader_problem(reader));
    trace_reader_free(reader);
    return told->str + (told->len > 0);
}

static unsigned match(const char *glob, uint64_t *sum) {
    replay(NULL, NULL);
    unsigned count = 0;
    for (unsigned i = 0; i < cell_values->len; i++) {
        const char *name = label(TRACE_CELL, i + 1);
        if (g_str_equal(name, "cpu ns") ? g_str_equal(name, glob)
                                        : g_pattern_match_simple(glob, name)) {
            count++;
            *sum += g_array_index(cell_values, struct value, i).number;
        }
    }
    return count;
}

uint64_t total(const char *glob) {
    uint64_t sum = 0;
    cr_assert_gt(match(glob, &sum), 0, "no cell is like \"%s\"", glob);
    return sum;
}

unsigned cells(const char *glob) {
    return match(glob, &(uint64_t){0});
}

const char *history(const char *cell) {
    return replay(cell, NULL);
}

const char *steps(const char *thread) {
    return replay(NULL, thread);
}

uint64_t step_time(size_t nth) {
    return nth < times->len ? g_array_index(times, uint64_t, nth) : UINT64_MAX;
}

const char *definitions(void) {
    replay(NULL, NULL);
    return defined->str;
}

uint64_t trace_bytes(void) {
    jitstat_flush();
    return (uint64_t)lseek(file, 0, SEEK_END);
}

jitstat_method method_named(const char *name) {
    return jitstat_define_method("unit", 1, name, 1);
}

jitstat_site site_of(const char *method, uint32_t bc_index) {
    return jitstat_define_site(method_named(method), bc_index, "OP", 1);
}

void on_threads(int count, void *(*work)(void *), void *argument) {
    pthread_t threads[count];
    for (int i = 0; i < count; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, work, argument), 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}
