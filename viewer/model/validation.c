#include "viewer/model/validation.h"

#include <unistd.h>

#include "format/reader.h"
#include "format/schema.h"
#include "viewer/base/error.h"
#include "viewer/base/hash.h"

/* What is known of the process that is being read. */
struct checker {
    GByteArray *may_be_negative; /* by cell */
    GPtrArray *open_phases;      /* by thread: a GArray of refs, or NULL before its first batch */
    GHashTable *span_ids;
    uint64_t last_flush;
    bool has_flush;
};

static void free_phases(gpointer phases) {
    if (phases)
        g_array_unref(phases);
}

static void start_process(struct checker *checker) {
    g_byte_array_set_size(checker->may_be_negative, 1);
    g_ptr_array_set_size(checker->open_phases, 0);
    g_hash_table_remove_all(checker->span_ids);
    checker->has_flush = false;
}

/* Each of these gives the rule that is broken, or NULL. */

static const char *check_cell(struct checker *checker, const struct trace_cell *cell) {
    bool is_known = cell->kind < TRACE_CELL_KINDS;
    g_byte_array_append(
        checker->may_be_negative,
        &(guint8){!is_known || cell->combine == TRACE_LAST || cell->combine == TRACE_BALANCE}, 1);
    if (!is_known)
        return NULL;
    const struct trace_cell_schema *schema = &trace_cell_schemas[cell->kind];
    if ((!schema->uses_name && cell->name.size > 0) || (!schema->owner && cell->owner) ||
        (!schema->uses_context && cell->context) || (!schema->uses_subject && cell->subject))
        return "an operand that a cell's kind does not use must be \"\" or 0";
    return NULL;
}

static const char *check_counts(struct checker *checker, const struct trace_counts *counts) {
    checker->last_flush =
        checker->has_flush ? MAX(checker->last_flush, counts->time) : counts->time;
    checker->has_flush = true;
    for (size_t i = 0; i < counts->size; i++)
        if (counts->items[i].negative && !checker->may_be_negative->data[counts->items[i].cell])
            return "only the value of a cell that combines by \"last\" or \"balance\" may be "
                   "negative";
    return NULL;
}

static void end_outer(GArray *open, uint32_t phase) {
    for (guint depth = open->len; depth > 0; depth--) {
        if (g_array_index(open, uint32_t, depth - 1) == phase) {
            g_array_set_size(open, depth - 1);
            return;
        }
    }
}

static const char *check_step(struct checker *checker, GArray *open,
                              const struct trace_step *step) {
    switch (step->kind) {
    case TRACE_STEP_BEGIN:
        return g_array_append_val(open, step->phase)->len > TRACE_MAX_DEPTH
                   ? "spans nest at most 4,096 deep"
                   : NULL;
    case TRACE_STEP_END_INNERMOST:
        if (open->len == 0)
            return "a step that ends the innermost span needs an open span";
        g_array_set_size(open, open->len - 1);
        return NULL;
    case TRACE_STEP_END_OUTER:
        end_outer(open, step->detail->phase);
        return NULL;
    case TRACE_STEP_THREAD_EXIT:
        g_array_set_size(open, 0);
        return NULL;
    case TRACE_STEP_OPEN:
        if (step->detail->span == 0 ||
            !g_hash_table_add(checker->span_ids, g_memdup2(&step->detail->span, sizeof(uint64_t))))
            return "the id of a span that does not nest is not 0, and is never reused";
        return NULL;
    default:
        return NULL;
    }
}

static const char *check_spans(struct checker *checker, const struct trace_spans *spans) {
    g_ptr_array_set_size(checker->open_phases,
                         (gint)MAX(checker->open_phases->len, spans->thread + 1));
    GArray *open = checker->open_phases->pdata[spans->thread];
    if (!open) {
        checker->open_phases->pdata[spans->thread] = open =
            g_array_new(FALSE, FALSE, sizeof(uint32_t));
        for (size_t i = 0; i < spans->depth; i++)
            g_array_append_val(open, spans->stack[i].phase);
    }
    bool agrees = open->len == spans->depth;
    for (size_t i = 0; agrees && i < spans->depth; i++)
        agrees = g_array_index(open, uint32_t, i) == spans->stack[i].phase;
    const char *rule =
        agrees ? NULL : "a spans event starts with the spans that its thread has open";
    for (size_t i = 0; !rule && i < spans->size; i++)
        rule = check_step(checker, open, &spans->steps[i]);
    return rule;
}

static const char *check_event(struct checker *checker, const struct trace_event *event) {
    switch (event->kind) {
    case TRACE_HEADER:
        start_process(checker);
        return NULL;
    case TRACE_SITE:
        g_byte_array_append(checker->may_be_negative, (guint8[]){false, false},
                            event->site.fast_cell ? 2 : 0);
        return NULL;
    case TRACE_CELL:
        return check_cell(checker, &event->cell);
    case TRACE_CAUSE:
        return event->cause.saving > 100 ? "a cause's saving is a percentage, so at most 100"
                                         : NULL;
    case TRACE_COUNTS:
        return check_counts(checker, &event->counts);
    case TRACE_SPANS:
        return check_spans(checker, &event->spans);
    case TRACE_MARK:
        return checker->has_flush && checker->last_flush >= event->mark.time
                   ? "a flush that comes before a mark has an earlier time than the mark"
                   : NULL;
    default:
        return NULL;
    }
}

static bool breaks(const struct source *source, uint64_t offset, const char *part, const char *rule,
                   GError **error) {
    return FAIL(error, "%s: at byte %" G_GUINT64_FORMAT ": %s%s%s", source->name, offset,
                part ? part : "", part ? ": " : "", rule);
}

static bool read_all(const struct source *source, struct trace_reader *reader,
                     struct checker *checker, struct validation *result, GError **error) {
    enum trace_status status = TRACE_OK;
    bool has_ended = true;
    for (struct trace_event event; (status = trace_read(reader, &event)) == TRACE_OK;
         result->events++) {
        const char *rule = check_event(checker, &event);
        if (rule)
            return breaks(source, trace_reader_event_offset(reader),
                          trace_event_schemas[event.kind].name, rule, error);
        result->processes += event.kind == TRACE_HEADER && !(event.header.flags & TRACE_ACCOUNT);
        result->incomplete += event.kind == TRACE_HEADER && !has_ended;
        has_ended = event.kind == TRACE_END;
    }
    result->incomplete += !has_ended;
    result->skipped = trace_reader_take_skipped(reader);
    if (status == TRACE_NO_MORE && result->events > 0)
        return true;
    const char *rule = status == TRACE_CUT ? "the file ends inside an event"
                       : status == TRACE_NO_MORE || status == TRACE_FOREIGN
                           ? "the first event must be a header: [\"jitstat\", major, minor, ...]"
                           : trace_reader_problem(reader);
    return breaks(source, trace_reader_offset(reader),
                  status == TRACE_DAMAGED ? trace_reader_field(reader) : NULL, rule, error);
}

bool validate_source(const struct source *source, struct validation *result, GError **error) {
    *result = (struct validation){0};
    int file = source_open(source, error);
    if (file < 0)
        return false;
    struct trace_reader *reader = trace_reader_new(file);
    g_autoptr(GByteArray) may_be_negative = g_byte_array_new();
    g_autoptr(GPtrArray) open_phases = g_ptr_array_new_with_free_func(free_phases);
    g_autoptr(GHashTable) span_ids = g_hash_table_new_full(hash_id, g_int64_equal, g_free, NULL);
    if (reader)
        trace_reader_be_strict(reader);
    bool is_valid =
        reader ? read_all(source, reader, &(struct checker){may_be_negative, open_phases, span_ids},
                          result, error)
               : FAIL(error, "%s: out of memory", source->name);
    trace_reader_free(reader);
    close(file);
    return is_valid;
}
