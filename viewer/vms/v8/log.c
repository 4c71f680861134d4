/* Cuts the log into lines, and hands each to the part that knows its kind. A line can hold a whole
 * script, so this importer reads bytes. */
#include "viewer/vms/v8/log.h"

#include <inttypes.h>

#include "viewer/vms/v8/caches.h"
#include "viewer/vms/v8/causes.h"
#include "viewer/vms/v8/collections.h"
#include "viewer/vms/v8/companion/records.h"
#include "viewer/vms/v8/heap.h"
#include "viewer/vms/v8/history.h"
#include "viewer/vms/v8/samples.h"
#include "viewer/vms/v8/shapes.h"
#include "viewer/vms/v8/stalls.h"
#include "viewer/vms/v8/ticks.h"

enum { MOST_LINE_BYTES = 512 * 1024 * 1024, MOST_NAME_BYTES = 4096 };

static const char meaning[] =
    "Time is samples of the JavaScript threads. Exits are deoptimisations. Shapes are counted by "
    "the "
    "misses of inline caches, not by executions. There is no fast or slow count.";

/* What preload.js and the first lines say of the isolate's run. */
struct run {
    char *version;
    char *command;
    struct thread_clock clock; /* its pid is 0 if the log has no preload */
    uint64_t unix_offset;      /* microseconds from that clock to Unix time */
    uint64_t cpu_time;
    bool has_ended;
};

struct v8 {
    struct isolate isolate; /* its scripts are NULL between two runs */
    struct run run;
    struct totals totals;
    struct collections *collections;
    enum { FILE_UNKNOWN, FILE_LOG, FILE_JSON } file;
    GString *line;     /* one that is not all in a part of the file */
    GString *creation; /* a code-creation line whose name goes on in the next */
    GString *record;   /* of the companion's, with its mark, while its end has not been read */
    bool found_in_log;
};

static void begin_run(struct v8 *import) {
    static const struct {
        const char *name;
        enum trace_tier_kind kind;
    } tiers[TIERS] = {{"interpreter", TRACE_TIER_INTERPRETED},
                      {"baseline", TRACE_TIER_COMPILED},
                      {"Maglev", TRACE_TIER_COMPILED},
                      {"TurboFan", TRACE_TIER_COMPILED},
                      {"builtins", TRACE_TIER_NATIVE},
                      {"regexp", TRACE_TIER_NATIVE},
                      {"runtime", TRACE_TIER_NATIVE},
                      {"external", TRACE_TIER_NATIVE},
                      {"GC", TRACE_TIER_GC},
                      {"compiler", TRACE_TIER_COMPILER}};
    struct isolate *isolate = &import->isolate;
    struct scripts *scripts = scripts_new(isolate->output);
    *isolate = (struct isolate){isolate->output, &import->totals,
                                scripts,         code_map_new(scripts),
                                ticks_new(),     shapes_new(),
                                caches_new(),    samples_new(),
                                stalls_new(),    g_array_new(false, false, sizeof(struct frame)),
                                .thread = "main"};
    for (int i = 0; i < TIERS; i++)
        isolate->tiers[i] = output_tier(isolate->output, tiers[i].name, tiers[i].kind);
    define_standing_causes(isolate->output);
}

/* V8 logs no end after process.exit. Without the preload, only a broken line shows a cut. */
static void end_run(struct v8 *import, bool ends_with_whole_line) {
    struct isolate *isolate = &import->isolate;
    struct run *run = &import->run;
    if (!isolate->scripts)
        return;
    settle_newest_code(isolate);
    write_remaining_ticks(isolate);
    write_remaining_samples(isolate);
    write_stalls(isolate);
    write_caches(isolate);
    import->totals.collections += collections_write(import->collections, run->clock, &isolate->end);
    if (!isolate->has_usage)
        output_add_time(isolate->output, isolate->end, TRACE_CELL_CPU_TIME, NULL, run->cpu_time);
    g_autofree char *vm = g_strchomp(g_strconcat("V8 ", run->version, NULL));
    struct trace_text command[] = {trace_text_of(run->command), trace_text_of("(a worker)")};
    struct trace_header header = {
        .pid = run->clock.pid,
        .start_unix_ns = MIN(run->clock.origin + run->unix_offset, TRACE_MAX_TIME / 1000) * 1000,
        .command = {command, !run->command                         ? 0
                             : run->clock.thread == run->clock.pid ? 1
                                                                   : 2}};
    bool complete = run->has_ended || (run->clock.pid == 0 && ends_with_whole_line);
    output_end_process(isolate->output,
                       &(struct process){header, vm, meaning, isolate->end, complete});
    g_array_unref(isolate->heap_path);
    stalls_free(isolate->stalls);
    samples_free(isolate->samples);
    caches_free(isolate->caches);
    shapes_free(isolate->shapes);
    ticks_free(isolate->ticks);
    code_map_free(isolate->code);
    scripts_free(g_steal_pointer(&isolate->scripts));
    g_free(run->version);
    g_free(run->command);
    *run = (struct run){0};
}

static bool read_notice(struct isolate *isolate, struct trace_text text) {
    g_autofree char *sentence = unescaped(text);
    output_notice(isolate->output, sentence);
    return true;
}

/* The preload read its clock just before V8 logged the script, at `newest_time`. */
static void read_preload(struct v8 *import, struct trace_text subject, struct trace_text text) {
    struct run *run = &import->run;
    struct thread_clock clock = {0};
    uint64_t number = 0;
    uint64_t logged = import->isolate.newest_time / 1000;
    if (text_is(subject, "jitstat:start") &&
        match(text, "/*%u %u %u %u*/", &clock.pid, &clock.thread, &run->unix_offset, &number)) {
        clock.origin = MAX(run->clock.origin, number - MIN(number, logged));
        run->clock = clock;
        import->isolate.origin = MIN(clock.origin, TRACE_MAX_TIME / 1000) * 1000;
    } else if (text_is(subject, "jitstat:worker") && match(text, "/*%u*/", &number)) {
        g_snprintf(import->isolate.thread, sizeof import->isolate.thread, "worker %" PRIu64,
                   number);
    } else if (text_is(subject, "jitstat:notice") && match(text, "/*%s*/", &text)) {
        read_notice(&import->isolate, text);
    } else if (text_is(subject, "jitstat:command") && !run->command &&
               match(text, "/*%s*/", &text)) {
        run->command = unescaped(text);
    } else if (text_is(subject, "jitstat:end") && match(text, "/*%u*/", &number)) {
        run->cpu_time = MIN(number, TRACE_MAX_TIME / 1000) * 1000;
        run->has_ended = true;
    }
}

static bool read_script(struct v8 *import, struct trace_text fields) {
    uint64_t id = 0;
    if (!take_decimal(&fields, &id))
        return false;
    struct trace_text name = take_field(&fields);
    struct trace_text text = take_field(&fields);
    if (starts_with(name, "jitstat:"))
        read_preload(import, name, text);
    scripts_add(import->isolate.scripts, id, name, text);
    return true;
}

static bool read_profiler(struct v8 *import, struct trace_text fields) {
    struct trace_text event = take_field(&fields);
    uint64_t microseconds = 0;
    import->run.has_ended |= text_is(event, "end");
    if (text_is(event, "begin") && take_decimal(&fields, &microseconds) && microseconds > 0)
        ticks_set_interval(import->isolate.ticks, MIN(microseconds, 1000 * 1000) * 1000);
    return true;
}

static bool read_library(struct isolate *isolate, struct trace_text fields) {
    struct trace_text path = take_field(&fields);
    uint64_t start = 0;
    uint64_t end = 0;
    if (!take_address(&fields, &start) || !take_address(&fields, &end) || end <= start)
        return false;
    if (contains(path, "/libc.") || contains(path, "/libc-") || contains(path, "/libpthread") ||
        contains(path, "/ld-musl"))
        code_map_add(isolate->code, (struct code){start, end - start, .kind = CODE_C_LIBRARY});
    return true;
}

static bool read_code_move(struct isolate *isolate, struct trace_text fields) {
    uint64_t from = 0;
    uint64_t to = 0;
    bool is_whole = take_address(&fields, &from) && take_address(&fields, &to);
    if (is_whole)
        code_map_move(isolate->code, from, to);
    return is_whole;
}

static bool read_function_move(struct isolate *isolate, struct trace_text fields) {
    uint64_t from = 0;
    uint64_t to = 0;
    bool is_whole = take_address(&fields, &from) && take_address(&fields, &to);
    if (is_whole)
        function_move(isolate->scripts, from, to);
    return is_whole;
}

/* The commonest first. A line with no reader is V8's own, but of no use to a trace. */
static const struct kind {
    const char *name;
    bool (*read)(struct isolate *isolate, struct trace_text fields);
} kinds[] = {
    {"tick", read_tick},
    {"map", read_map},
    {"map-create", read_map_create},
    {"map-details", read_map_details},
    {"code-creation", read_code_creation},
    {"code-source-info", read_code_source_info},
    {"code-move", read_code_move},
    {"sfi-move", read_function_move},
    {"map-move", read_map_move},
    {"code-deopt", read_code_deopt},
    {"shared-library", read_library},
    {"new", NULL},
    {"delete", NULL},
    {"code-delete", NULL},
    {"code-disable-optimization", NULL},
    {"shared-library-end", NULL},
    {"heap-capacity", NULL},
    {"heap-available", NULL},
    {"v8-platform", NULL},
};

static const struct kind *kind_named(struct trace_text name) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (text_is(name, kinds[i].name))
            return &kinds[i];
    return NULL;
}

static bool is_cache(struct trace_text name) {
    return name.size > 2 && text_is(text_after(name, name.size - 2), "IC");
}

static bool read_record(struct v8 *import, struct trace_text line) {
    struct trace_text name = take_field(&line);
    uint64_t major = 0;
    uint64_t minor = 0;
    if (text_is(name, "v8-version") && match(line, "%u,%u,%*", &major, &minor)) {
        end_run(import, true);
        begin_run(import);
        import->run.version = g_strdup_printf("%" PRIu64 ".%" PRIu64, major, minor);
        import->found_in_log = true;
        return true;
    }
    if (!import->isolate.scripts)
        return false;
    if (is_cache(name))
        return read_cache(&import->isolate, name, line);
    const struct kind *kind = kind_named(name);
    if (kind)
        return !kind->read || kind->read(&import->isolate, line);
    if (text_is(name, "script-source"))
        return read_script(import, line);
    return text_is(name, "profiler") && read_profiler(import, line);
}

static bool read_companions(struct v8 *import, struct trace_text fields) {
    static const struct kind records[] = {{"sample", read_sample}, {"wait", read_wait},
                                          {"usage", read_usage},   {"stall", read_stall},
                                          {"heap", read_heap},     {"module", read_module},
                                          {"notice", read_notice}};
    struct trace_text name = take_field(&fields);
    if (!import->isolate.scripts)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++)
        if (text_is(name, records[i].name))
            return records[i].read(&import->isolate, fields);
    import->run.has_ended |= text_is(name, "end");
    return text_is(name, "end") ||
           (text_is(name, "gc") && collections_read_pause(import->collections, fields));
}

static bool starts_record(struct trace_text line) {
    struct trace_text name = take_field(&line);
    return line.size > 0 && (is_cache(name) || kind_named(name) || text_is(name, "script-source"));
}

static bool is_unfinished(struct trace_text line) {
    return text_is(take_field(&line), "code-creation") && line.size < MOST_NAME_BYTES &&
           code_creation_is_unfinished(line);
}

static void read_held_creation(struct v8 *import) {
    GString *held = import->creation;
    if (held->len > 0)
        import->isolate.output->skipped +=
            !read_record(import, (struct trace_text){held->str, held->len});
    g_string_truncate(held, 0);
}

static void read_line(struct v8 *import, struct trace_text line) {
    GString *held = import->creation;
    if (starts_with(line, "\xef\xbb\xbf"))
        line = text_after(line, 3);
    while (line.size > 0 && g_ascii_isspace(line.data[line.size - 1]))
        line.size--;
    if (line.size == 0)
        return;
    if (held->len > 0 && !starts_record(line)) {
        g_string_append_len(g_string_append_c(held, '\n'), line.data, (gssize)line.size);
        if (!is_unfinished((struct trace_text){held->str, held->len}))
            read_held_creation(import);
        return;
    }
    read_held_creation(import);
    if (starts_with(line, "code-creation,") && is_unfinished(line))
        g_string_append_len(held, line.data, (gssize)line.size);
    else
        import->isolate.output->skipped += !read_record(import, line);
}

/* V8 escapes every CR, so one in the log is a line end that an editor made. */
static const char *find_line_end(const char *bytes, size_t size, bool has_carriage_return) {
    if (!has_carriage_return)
        return memchr(bytes, '\n', size);
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == '\n' || bytes[i] == '\r')
            return bytes + i;
    return NULL;
}

static void read_log_bytes(struct v8 *import, struct trace_text rest) {
    GString *line = import->line;
    bool has_carriage_return = memchr(rest.data, '\r', rest.size);
    while (rest.size > 0) {
        const char *end = find_line_end(rest.data, rest.size, has_carriage_return);
        struct trace_text part = {rest.data, end ? (size_t)(end - rest.data) : rest.size};
        rest = text_after(rest, part.size + (end != NULL));
        if (end && line->len == 0) {
            read_line(import, part);
            continue;
        }
        if (line->len <= MOST_LINE_BYTES)
            g_string_append_len(line, part.data, (gssize)part.size);
        if (end && line->len <= MOST_LINE_BYTES)
            read_line(import, (struct trace_text){line->str, line->len});
        else if (end)
            import->isolate.output->skipped++;
        if (end)
            g_string_truncate(line, 0);
    }
}

/* The companion's records may lie within V8's lines, so they are cut out first. */
static void part_records(struct v8 *import, struct trace_text rest) {
    GString *record = import->record;
    while (rest.size > 0) {
        const char *end = record->len > 0 ? find_line_end(rest.data, rest.size, true)
                                          : memchr(rest.data, RECORD_MARK, rest.size);
        struct trace_text part = {rest.data, end ? (size_t)(end - rest.data) : rest.size};
        rest = text_after(rest, part.size + (end != NULL));
        if (record->len == 0) {
            read_log_bytes(import, part);
            g_string_append_len(record, end ? end : "", end != NULL);
            continue;
        }
        if (record->len <= TRACE_MAX_NAME)
            g_string_append_len(record, part.data, (gssize)part.size);
        if (!end)
            break;
        import->isolate.output->skipped +=
            !read_companions(import, (struct trace_text){record->str + 1, record->len - 1});
        g_string_truncate(record, 0);
        rest = text_after(rest, *end == '\r' && starts_with(rest, "\n"));
    }
}

static void read_bytes(void *state, const char *bytes, size_t size) {
    struct v8 *import = state;
    struct trace_text start = {bytes, MIN(size, 64)};
    if (import->file == FILE_UNKNOWN)
        import->file = contains(start, "\"traceEvents\"") ? FILE_JSON : FILE_LOG;
    if (import->file == FILE_JSON)
        collections_read(import->collections, bytes, size);
    else
        part_records(import, (struct trace_text){bytes, size});
}

/* A last line with no line end may have lost a part of a number, so only the true end is read. */
static bool end_log(void *state) {
    struct v8 *import = state;
    struct trace_text rest = {import->line->str, import->line->len};
    bool found = import->file == FILE_JSON || import->found_in_log;
    if (import->file == FILE_JSON)
        collections_end_file(import->collections);
    read_held_creation(import);
    if (text_is(rest, "profiler,end") || import->run.has_ended)
        read_line(import, rest);
    else
        import->isolate.output->skipped += rest.size > 0;
    read_held_creation(import);
    end_run(import, rest.size == 0);
    g_string_truncate(import->line, 0);
    g_string_truncate(import->record, 0);
    import->file = FILE_UNKNOWN;
    import->found_in_log = false;
    return found;
}

static void *start(struct output *output) {
    struct v8 *import = g_new0(struct v8, 1);
    import->isolate.output = output;
    import->collections = collections_new(output);
    import->line = g_string_new(NULL);
    import->creation = g_string_new(NULL);
    import->record = g_string_new(NULL);
    return import;
}

/* Pauses that no log has placed on its clock become a process of their own. So does a file with no
 * pause in it, if there is nothing else, since a trace needs a process. */
static void write_lone_collections(struct v8 *import) {
    struct output *output = import->isolate.output;
    for (struct thread_clock clock = {0};
         collections_find_unwritten(import->collections, &clock) || output->processes == 0;) {
        struct process process = {
            .header.pid = clock.pid, .vm = "V8", .meaning = meaning, .complete = true};
        import->totals.collections += collections_write(import->collections, clock, &process.end);
        output_end_process(output, &process);
    }
}

static char *finish(void *state) {
    g_autofree struct v8 *import = state;
    write_lone_collections(import);
    struct totals totals = import->totals;
    collections_free(import->collections);
    g_string_free(import->line, true);
    g_string_free(import->creation, true);
    g_string_free(import->record, true);
    return g_strdup_printf("%" PRIu64 " tick%s, %" PRIu64 " compilation%s, %" PRIu64
                           " deoptimisation%s and %" PRIu64 " collection%s",
                           totals.ticks, plural(totals.ticks), totals.compilations,
                           plural(totals.compilations), totals.deoptimisations,
                           plural(totals.deoptimisations), totals.collections,
                           plural(totals.collections));
}

const struct importer v8_importer = {
    .name = "v8",
    .refusal = "it is not a V8 log; record one with node --prof --log-deopt --log-ic --log-maps",
    .piece = "line",
    .early = ".json",
    .start = start,
    .read_bytes = read_bytes,
    .end_log = end_log,
    .finish = finish};
