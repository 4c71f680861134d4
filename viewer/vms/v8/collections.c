#include "viewer/vms/v8/collections.h"

#include <errno.h>

#include "viewer/vms/v8/fields.h"
#include "viewer/vms/v8/json_fields.h"

enum { MOST_EVENT_BYTES = 16 * 1024, MOST_THREADS = 4096, MOST_NESTED = 32 };

enum record_kind { BEGIN_MINOR, BEGIN_MAJOR, PHASE, END };

/* In microseconds. */
struct record {
    uint64_t pid;
    uint64_t thread;
    uint64_t time;
    uint64_t duration;
    uint64_t heap_bytes;
    uint64_t kind;
    char text[80]; /* a pause's reason, or a phase's name */
};

struct collections {
    struct output *output;
    FILE *records;
    GArray *unwritten; /* of struct thread_clock */
    json_tokener *tokener;
    GArray *spare; /* of struct record, from the companion: a beginning and an end for each pause */

    /* The file is {"traceEvents":[{...},{...}]}. Each inner object is cut out and parsed alone. */
    GString *event;
    uint64_t depth;
    bool in_string;
    bool after_backslash;
};

struct collections *collections_new(struct output *output) {
    struct collections *collections = g_new(struct collections, 1);
    *collections =
        (struct collections){.output = output,
                             .records = tmpfile(),
                             .unwritten = g_array_new(false, false, sizeof(struct thread_clock)),
                             .tokener = json_tokener_new(),
                             .spare = g_array_new(false, false, sizeof(struct record)),
                             .event = g_string_new(NULL)};
    if (!collections->records && output->error == 0)
        output->error = errno;
    return collections;
}

void collections_free(struct collections *collections) {
    g_clear_pointer(&collections->records, fclose);
    g_array_unref(collections->unwritten);
    g_array_unref(collections->spare);
    json_tokener_free(collections->tokener);
    g_string_free(collections->event, true);
    g_free(collections);
}

static uint64_t number_in(json_object *object, const char *name) {
    return MIN(json_object_get_uint64(member(object, name)), TRACE_MAX_TIME / 4000);
}

static guint find_thread(const GArray *clocks, uint64_t pid, uint64_t thread) {
    guint i = 0;
    while (i < clocks->len && (g_array_index(clocks, struct thread_clock, i).pid != pid ||
                               g_array_index(clocks, struct thread_clock, i).thread != thread))
        i++;
    return i;
}

static void keep(struct collections *collections, json_object *event) {
    json_object *arguments = member(event, "args");
    const char *name = text_in(event, "name");
    const char *type = text_in(event, "ph");
    bool is_pause = strcmp(name, "MinorGC") == 0 || strcmp(name, "MajorGC") == 0;
    struct record record = {number_in(event, "pid"), number_in(event, "tid"),
                            number_in(event, "ts"), .duration = number_in(event, "dur")};
    GArray *threads = collections->unwritten;
    bool is_new = find_thread(threads, record.pid, record.thread) == threads->len;
    if (is_pause && *type == 'B' && (!is_new || threads->len < MOST_THREADS)) {
        record.kind = name[1] == 'i' ? BEGIN_MINOR : BEGIN_MAJOR;
        record.heap_bytes = number_in(arguments, "usedHeapSizeBefore");
        g_strlcpy(record.text, text_in(arguments, "type"), sizeof record.text);
        struct thread_clock clock = {record.pid, record.thread, record.time};
        if (is_new)
            g_array_append_val(threads, clock);
    } else if (is_pause && *type == 'E') {
        record.kind = END;
        record.heap_bytes = number_in(arguments, "usedHeapSizeAfter");
    } else if (!is_new && *type == 'X' && g_str_has_prefix(name, "V8.GC_")) {
        record.kind = PHASE;
        g_strlcpy(record.text, name + strlen("V8.GC_"), sizeof record.text);
    } else {
        return;
    }
    if (collections->output->error == 0 &&
        fwrite(&record, sizeof record, 1, collections->records) != 1)
        collections->output->error = errno;
}

static void read_event(struct collections *collections) {
    struct trace_text text = {collections->event->str, collections->event->len};
    if (text.size > MOST_EVENT_BYTES || !(contains(text, "orGC\"") || contains(text, "\"V8.GC_")))
        return;
    json_tokener_reset(collections->tokener);
    json_object *event = json_tokener_parse_ex(collections->tokener, text.data, (int)text.size);
    if (event)
        keep(collections, event);
    collections->output->skipped += !event;
    json_object_put(event);
}

static void append(GString *event, const char *from, const char *to) {
    if (event->len <= MOST_EVENT_BYTES)
        g_string_append_len(event, from, to - from);
}

void collections_read(struct collections *collections, const char *bytes, size_t size) {
    const char *start = bytes;
    for (const char *at = bytes; at < bytes + size; at++) {
        if (collections->in_string) {
            collections->in_string = collections->after_backslash || *at != '"';
            collections->after_backslash = !collections->after_backslash && *at == '\\';
        } else if (*at == '"') {
            collections->in_string = true;
        } else if (*at == '{' && ++collections->depth == 2) {
            g_string_truncate(collections->event, 0);
            start = at;
        } else if (*at == '}' && collections->depth > 0 && --collections->depth == 1) {
            append(collections->event, start, at + 1);
            read_event(collections);
        }
    }
    if (collections->depth > 1)
        append(collections->event, start, bytes + size);
}

void collections_end_file(struct collections *collections) {
    collections->output->skipped += collections->depth > 1;
    collections->depth = 0;
    collections->in_string = collections->after_backslash = false;
}

bool collections_read_pause(struct collections *collections, struct trace_text fields) {
    enum { START, STOP, IS_MAJOR, BEFORE, AFTER, FIELDS };
    uint64_t field[FIELDS];
    if (!take_numbers(&fields, field, FIELDS) || field[STOP] > TRACE_MAX_TIME / 4 ||
        field[START] > field[STOP])
        return false;
    struct record pause[] = {{.time = field[START] / 1000,
                              .heap_bytes = field[BEFORE],
                              .kind = field[IS_MAJOR] ? BEGIN_MAJOR : BEGIN_MINOR,
                              .text = "(not reported)"},
                             {.time = field[STOP] / 1000, .heap_bytes = field[AFTER], .kind = END}};
    g_array_append_vals(collections->spare, pause, 2);
    return true;
}

/* The spans that are open on a thread: a pause, and the phases in it. Times never go back. */
struct pauses {
    struct output *output;
    uint64_t clock;
    uint64_t count;
    uint64_t cycle; /* the open one's id, or 0 */
    int depth;
    struct {
        uint32_t phase;
        uint64_t end;
    } open[MOST_NESTED];
    struct trace_lane lane;
};

static void end_innermost(struct pauses *pauses, uint64_t time) {
    pauses->clock = MAX(pauses->clock, time);
    trace_write_end(&pauses->output->writer, &pauses->lane, pauses->clock,
                    pauses->open[--pauses->depth].phase);
}

static void begin(struct pauses *pauses, const char *name, enum trace_role role, uint64_t end) {
    uint32_t phase = output_phase(pauses->output, trace_text_of(name), role);
    pauses->open[pauses->depth].phase = phase;
    pauses->open[pauses->depth++].end = end;
    trace_write_begin(&pauses->output->writer, &pauses->lane, pauses->clock, phase);
}

static void end_pause(struct pauses *pauses, uint64_t time, uint64_t heap_bytes) {
    struct output *output = pauses->output;
    while (pauses->depth > 1)
        end_innermost(pauses, MIN(time, pauses->open[pauses->depth - 1].end));
    if (pauses->depth == 0)
        return;
    if (heap_bytes > 0)
        output_set_number(output, &pauses->lane, pauses->clock, pauses->cycle, "heap_after_bytes",
                          heap_bytes);
    end_innermost(pauses, time);
    if (pauses->cycle)
        trace_write_step(&output->writer, &pauses->lane, pauses->clock, TRACE_STEP_CLOSE,
                         &(struct trace_detail){.span = pauses->cycle});
    pauses->cycle = 0;
}

/* A major collection is a cycle of one slice. Its incremental marking is not a pause to V8. */
static void begin_pause(struct pauses *pauses, const struct record *record, uint64_t time) {
    struct output *output = pauses->output;
    struct trace_lane *lane = &pauses->lane;
    struct trace_text reason = trace_text_of(record->text);
    end_pause(pauses, pauses->clock, 0);
    time = pauses->clock = MAX(pauses->clock, time);
    output_start_section(output, time - time % FLUSH_NS);
    pauses->count++;
    if (record->kind == BEGIN_MAJOR) {
        pauses->cycle = pauses->count;
        uint32_t phase = output_phase(output, trace_text_of("gc cycle"), TRACE_ROLE_GC_CYCLE);
        trace_write_step(&output->writer, lane, time, TRACE_STEP_OPEN,
                         &(struct trace_detail){.phase = phase, .span = pauses->cycle});
        output_set_text(output, lane, time, pauses->cycle, "kind", trace_text_of("major"));
        output_set_text(output, lane, time, pauses->cycle, "reason", reason);
        begin(pauses, "gc slice", TRACE_ROLE_GC_SLICE, UINT64_MAX);
        output_set_number(output, lane, time, 0, "cycle", pauses->cycle);
    } else {
        begin(pauses, "minor gc", TRACE_ROLE_GC_NURSERY, UINT64_MAX);
    }
    output_set_text(output, lane, time, 0, "reason", reason);
    output_set_number(output, lane, time, pauses->cycle, "heap_bytes", record->heap_bytes);
}

static void begin_phase(struct pauses *pauses, const struct record *record, uint64_t time) {
    while (pauses->depth > 1 && pauses->open[pauses->depth - 1].end <= time)
        end_innermost(pauses, pauses->open[pauses->depth - 1].end);
    if (pauses->depth == 0 || pauses->depth == MOST_NESTED)
        return;
    pauses->clock = MAX(pauses->clock, time);
    begin(pauses, record->text, TRACE_ROLE_PLAIN,
          MIN(time + record->duration * 1000, pauses->open[pauses->depth - 1].end));
}

static void write_record(struct pauses *pauses, const struct record *record, uint64_t origin) {
    uint64_t time = (record->time - origin) * 1000;
    if (record->kind == PHASE)
        begin_phase(pauses, record, time);
    else if (record->kind == END)
        end_pause(pauses, time, record->heap_bytes);
    else
        begin_pause(pauses, record, time);
}

static void write_spare(struct pauses *pauses, const GArray *spare, uint64_t origin) {
    for (guint i = 0; i < spare->len; i += 2) {
        const struct record *pause = &g_array_index(spare, struct record, i);
        /* The companion's pause lies around V8's own, so its middle is what tells. */
        if (pause->time < origin ||
            ((pause[0].time + pause[1].time) / 2 - origin) * 1000 <= pauses->clock)
            continue;
        write_record(pauses, &pause[0], origin);
        write_record(pauses, &pause[1], origin);
    }
}

uint64_t collections_write(struct collections *collections, struct thread_clock clock,
                           uint64_t *end) {
    struct output *output = collections->output;
    g_autoptr(GArray) spare = collections->spare;
    collections->spare = g_array_new(false, false, sizeof(struct record));
    guint index = find_thread(collections->unwritten, clock.pid, clock.thread);
    bool has_events = index < collections->unwritten->len;
    if (has_events)
        g_array_remove_index(collections->unwritten, index);
    if (output->error != 0 || (!has_events && spare->len == 0))
        return 0;
    struct pauses *pauses = g_new0(struct pauses, 1);
    struct trace_thread thread = {clock.thread,
                                  trace_text_of(clock.thread == clock.pid ? "main" : "worker")};
    pauses->output = output;
    pauses->lane.thread =
        output_define(output, &(struct trace_event){.kind = TRACE_THREAD, .thread = thread});
    if (fseek(collections->records, 0, SEEK_SET) != 0)
        output->error = errno;
    for (struct record record; fread(&record, sizeof record, 1, collections->records) == 1;)
        if (record.pid == clock.pid && record.thread == clock.thread && record.time >= clock.origin)
            write_record(pauses, &record, clock.origin);
    end_pause(pauses, pauses->clock, 0);
    write_spare(pauses, spare, clock.origin);
    trace_writer_end_batch(&output->writer);
    uint64_t count = pauses->count;
    *end = MAX(*end, pauses->clock);
    g_free(pauses);
    return count;
}

bool collections_find_unwritten(const struct collections *collections, struct thread_clock *clock) {
    if (collections->unwritten->len > 0)
        *clock = g_array_index(collections->unwritten, struct thread_clock, 0);
    return collections->unwritten->len > 0;
}
