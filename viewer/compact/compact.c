#include "viewer/compact/compact.h"

#include "viewer/base/error.h"
#include "viewer/base/order.h"
#include "viewer/compact/flushes.h"
#include "viewer/compact/spans.h"
#include "viewer/model/route.h"

/* Spans are summed only where they would otherwise be much of the result. */
enum { PART_THAT_SPANS_MAY_KEEP = 50, SPAN_BYTES_ALWAYS_KEPT = 64 * 1024 };

/* What the first of the two passes over the trace learns. */
struct survey {
    uint64_t origin; /* the earliest start, or 0 */
    GArray *marks;   /* of struct surveyed_mark */
    uint64_t span_bytes;
    uint64_t size; /* of the whole events: the file may be growing */
};

struct surveyed_mark {
    uint64_t process_start; /* Unix time, or 0 */
    uint64_t time;
};

static uint64_t start_since(uint64_t origin, uint64_t start) {
    return start > origin ? start - origin : 0;
}

static bool survey_trace(const struct source *source, struct route *route, struct survey *survey,
                         GError **error) {
    struct trace_reader *reader = route_reader(route);
    enum trace_status status = TRACE_OK;
    uint64_t start = 0;
    bool is_too_new = false;
    trace_reader_skip_steps(reader);
    for (struct trace_event event; (status = route_read(route, &event)) == TRACE_OK;) {
        if (event.kind == TRACE_HEADER) {
            start = event.header.start_unix_ns;
            is_too_new |= event.header.minor > TRACE_MINOR_VERSION;
            survey->origin = start != 0 && (survey->origin == 0 || start < survey->origin)
                                 ? start
                                 : survey->origin;
        } else if (event.kind == TRACE_MARK) {
            g_array_append_vals(survey->marks, &(struct surveyed_mark){start, event.mark.time}, 1);
        } else if (event.kind == TRACE_SPANS) {
            survey->span_bytes += trace_reader_offset(reader) - trace_reader_event_offset(reader);
        }
    }
    survey->size = trace_reader_offset(reader);
    if (status != TRACE_NO_MORE && status != TRACE_CUT)
        return FAIL(error,
                    "%s: at byte %" G_GUINT64_FORMAT ": %s; compacting would lose what follows",
                    source->name, survey->size, trace_reader_problem(reader));
    if (is_too_new || trace_reader_take_skipped(reader) > 0)
        return FAIL(error,
                    "%s: it holds things that only a newer jitview understands, and compacting "
                    "would lose them",
                    source->name);
    return survey->size > 0 || FAIL(error, "%s: it holds no event", source->name);
}

static int by_time(gconstpointer left, gconstpointer right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static GArray *mark_times(const struct survey *survey) {
    GArray *times = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < survey->marks->len; i++) {
        const struct surveyed_mark *mark = &g_array_index(survey->marks, struct surveyed_mark, i);
        g_array_append_vals(
            times, &(uint64_t){start_since(survey->origin, mark->process_start) + mark->time}, 1);
    }
    g_array_sort(times, by_time);
    return times;
}

struct copier {
    struct trace_writer writer;
    struct trace_ledger ledger;
    struct intervals intervals;
    struct joined_flushes flushes;
    struct copied_spans spans;
};

static bool write_bytes(void *out, const char *bytes, size_t size) {
    return fwrite(bytes, 1, size, out) == size;
}

static void write_what_is_held(struct copier *copier) {
    spans_write(&copier->spans);
    flushes_write(&copier->flushes);
}

static bool copy_event(struct copier *copier, struct trace_event *event, uint64_t origin) {
    if (event->kind == TRACE_SPANS)
        return spans_add(&copier->spans, &event->spans);
    if (event->kind == TRACE_COUNTS) {
        flushes_add(&copier->flushes, &event->counts);
        return true;
    }
    if (event->kind == TRACE_HEADER || event->kind == TRACE_END)
        write_what_is_held(copier);
    else if (event->kind == TRACE_MARK)
        flushes_write(&copier->flushes);
    if (event->kind == TRACE_HEADER) {
        copier->intervals.process_start = start_since(origin, event->header.start_unix_ns);
        /* A process keeps its version, on which the meaning of its figures depends. Totals and
         * indexes need 1.1. */
        event->header.minor = MAX(event->header.minor, 1);
    }
    flushes_define(&copier->flushes, event);
    spans_define(&copier->spans, event);
    trace_write(&copier->writer, event);
    return true;
}

static bool copy_trace(const struct source *source, struct route *route,
                       const struct survey *survey, FILE *out, struct compaction *compaction,
                       GError **error) {
    struct copier *copier = g_new0(struct copier, 1);
    g_autoptr(GArray) marks = mark_times(survey);
    trace_writer_init(&copier->writer, write_bytes, out);
    copier->writer.ledger = &copier->ledger;
    copier->intervals = (struct intervals){compaction->every, marks};
    flushes_init(&copier->flushes, &copier->writer, &copier->intervals);
    spans_init(&copier->spans, &copier->writer, &copier->intervals,
               survey->span_bytes >
                   MAX(survey->size / PART_THAT_SPANS_MAY_KEEP, SPAN_BYTES_ALWAYS_KEPT));
    bool has_ended = true;
    for (struct trace_event event;
         !*error && trace_reader_offset(route_reader(route)) < survey->size;) {
        enum trace_status status = route_read(route, &event);
        if (status == TRACE_NO_MORE || status == TRACE_CUT)
            break;
        if (status != TRACE_OK)
            (void)FAIL(error, "%s: the file changed while it was read", source->name);
        else if (!copy_event(copier, &event, survey->origin))
            (void)FAIL(error, "%s: past the limit of %d nested phases", source->name,
                       TRACE_MAX_DEPTH);
        has_ended = status == TRACE_OK && event.kind == TRACE_END;
    }
    write_what_is_held(copier);
    trace_writer_flush(&copier->writer);
    *compaction =
        (struct compaction){compaction->every, copier->flushes.taken, copier->flushes.written,
                            copier->spans.summed, !has_ended || survey->size < source_size(source)};
    flushes_clear(&copier->flushes);
    spans_clear(&copier->spans);
    trace_ledger_clear(&copier->ledger);
    g_free(copier);
    return !*error;
}

bool compact_trace(struct source *source, FILE *out, struct compaction *compaction,
                   GError **error) {
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct surveyed_mark));
    struct survey survey = {.marks = marks};
    struct route *route = route_new(source, error);
    bool is_sound = route && survey_trace(source, route, &survey, error);
    g_clear_pointer(&route, route_free);
    route = is_sound ? route_new(source, error) : NULL;
    bool is_done = route && copy_trace(source, route, &survey, out, compaction, error);
    g_clear_pointer(&route, route_free);
    return is_done;
}
