/* Cuts a file into chunks, and gathers the chunks of one JVM into a process. */
#include "viewer/vms/hotspot/jfr.h"

#include <inttypes.h>

#include "viewer/import/pattern.h"
#include "viewer/vms/hotspot/clocks.h"
#include "viewer/vms/hotspot/jfr_stacks.h"
#include "viewer/vms/hotspot/jfr_weights.h"
#include "viewer/vms/hotspot/names.h"

enum { MOST_CHUNK_BYTES = 1024 * 1024 * 1024, LONGEST_BACKLOG_NS = 1000 * 1000 * 1000 };

static const char meaning[] =
    "Time is Flight Recorder's samples of Java code, some of which the JVM drops. Exits are "
    "deoptimisations. There is no fast or slow count.";

struct jvm {
    uint64_t pid;
    char *version;
    char *command;
};

struct jfr {
    struct jfr_run run;
    struct jfr_totals totals;
    struct jvm jvm;
    struct jfr_code *code; /* NULL between two runs */
    struct jfr_pauses *pauses;
    struct jfr_samples *samples;
    GArray *readings; /* of struct clock_reading, for the next run, or NULL */
    bool is_cut_short;

    struct jfr_types *types;
    GByteArray *bytes; /* of the chunk that is arriving */
    bool is_lost;      /* the rest of this file cannot be read */
    bool found_in_log;
};

uint64_t jfr_nanoseconds(const struct jfr_run *run, int64_t ticks) {
    long double nanoseconds = (long double)ticks * 1e9L / (long double)run->header.ticks_per_second;
    return ticks > 0 ? (uint64_t)MIN(nanoseconds + 0.5L, (long double)TRACE_MAX_TIME) : 0;
}

/* An event may have begun before its chunk. */
uint64_t jfr_start(struct jfr_run *run, struct jfr_value event) {
    uint64_t chunk = run->header.start_unix_ns - run->start_unix_ns;
    uint64_t ticks = (uint64_t)jfr_number(event, "startTime") - run->header.start_ticks;
    uint64_t before = jfr_nanoseconds(run, (int64_t)(0 - ticks));
    uint64_t time = time_after(chunk - MIN(chunk, before), jfr_nanoseconds(run, (int64_t)ticks));
    run->end = MAX(run->end, time);
    return time;
}

uint64_t jfr_end(struct jfr_run *run, struct jfr_value event) {
    uint64_t time =
        time_after(jfr_start(run, event), jfr_nanoseconds(run, jfr_number(event, "duration")));
    run->end = MAX(run->end, time);
    return time;
}

static void clear_jvm(struct jvm *jvm) {
    g_free(jvm->version);
    g_free(jvm->command);
    *jvm = (struct jvm){0};
}

static void end_run(struct jfr *import) {
    if (!import->code)
        return;
    jfr_samples_finish(g_steal_pointer(&import->samples));
    g_clear_pointer(&import->run.weights, jfr_weights_finish);
    jfr_code_finish(g_steal_pointer(&import->code));
    jfr_pauses_finish(g_steal_pointer(&import->pauses));
    jfr_stacks_free(import->run.stacks);
    java_describe_sources(import->run.output);
    struct jvm *jvm = &import->jvm;
    struct trace_text release = trace_text_of("");
    match(trace_text_of(jvm->version), "%* VM (%s)%*", &release);
    g_autofree char *vm =
        g_strchomp(g_strdup_printf("HotSpot %.*s", (int)release.size, release.data));
    struct trace_text command[] = {trace_text_of("java"), trace_text_of(jvm->command)};
    struct trace_header header = {.pid = jvm->pid,
                                  .start_unix_ns = import->run.start_unix_ns,
                                  .command = {command, command[1].size > 0 ? 2 : 0}};
    output_end_process(import->run.output, &(struct process){header, vm, meaning, import->run.end,
                                                             !import->is_cut_short});
    clear_jvm(jvm);
}

static void read_jvm(void *context, struct jfr_value event) {
    struct jvm *jvm = context;
    clear_jvm(jvm);
    jvm->pid = (uint64_t)jfr_number(event, "pid");
    jvm->version = jfr_text(event, "jvmVersion");
    jvm->command = jfr_text(event, "javaArguments");
}

static void begin_run(struct jfr *import, struct jfr_header header) {
    struct jfr_run *run = &import->run;
    *run = (struct jfr_run){run->output,
                            &import->totals,
                            .start_unix_ns = header.start_unix_ns,
                            .tiers = java_define_tiers(run->output),
                            .wants_allocations = true,
                            .program_compiled = LONGEST_BACKLOG_NS};
    run->stacks = jfr_stacks_new(run->output, run->tiers);
    if (import->readings) {
        run->wants_allocations = g_array_index(import->readings, struct clock_reading, 0).thread;
        run->weights = jfr_weights_new(run, g_steal_pointer(&import->readings));
    }
    java_define_standing_causes(run->output);
    import->samples = jfr_samples_new(run);
    import->code = jfr_code_new(run);
    import->pauses = jfr_pauses_new(run);
    import->is_cut_short = false;
}

/* Files may be joined, so a chunk that is another JVM's, or is not later, starts another run. */
static void choose_run(struct jfr *import, const struct jfr_chunk *chunk,
                       struct jfr_header header) {
    struct jvm jvm = {0};
    bool says_whose = jfr_each_event(chunk, "jdk.JVMInformation", read_jvm, &jvm) > 0;
    if (header.start_unix_ns <= import->run.header.start_unix_ns ||
        (says_whose && import->jvm.version && jvm.pid != import->jvm.pid))
        end_run(import);
    if (!import->code)
        begin_run(import, header);
    if (says_whose) {
        clear_jvm(&import->jvm);
        import->jvm = jvm;
    }
    import->run.header = header;
}

static void read_chunk(struct jfr *import, struct jfr_header header) {
    struct jfr_run *run = &import->run;
    struct jfr_chunk *chunk =
        jfr_chunk_new(import->bytes->data, import->bytes->len, &import->types);
    if (!chunk) {
        run->output->skipped++;
        return;
    }
    choose_run(import, chunk, header);
    bool is_whole = import->bytes->len == header.size;
    if (is_whole)
        run->end =
            MAX(run->end, time_after(header.start_unix_ns - run->start_unix_ns, header.duration));
    if (!run->weights)
        jfr_load_read(run, chunk);
    jfr_samples_read(import->samples, chunk, header.start_unix_ns == run->start_unix_ns);
    jfr_waits_read(run, chunk);
    jfr_code_read(import->code, chunk);
    jfr_pauses_read(import->pauses, chunk);
    jfr_stacks_end_chunk(run->stacks);
    if (run->weights)
        jfr_weights_settle(run->weights, run->end);
    run->output->skipped += jfr_chunk_damage(chunk);
    import->is_cut_short |= !is_whole || !header.is_finished || jfr_chunk_damage(chunk) > 0;
    import->found_in_log = true;
    jfr_chunk_free(chunk);
}

/* A chunk that was never finished may be longer than it says, and takes the rest of the file. */
static bool take_header(const struct jfr *import, struct jfr_header *header) {
    if (import->bytes->len < JFR_HEADER_BYTES || !jfr_header_read(import->bytes->data, header) ||
        header->major != 2 || header->ticks_per_second == 0 ||
        header->start_unix_ns > TRACE_MAX_TIME)
        return false;
    if (!header->is_finished || header->size <= JFR_HEADER_BYTES || header->size > MOST_CHUNK_BYTES)
        header->size = MOST_CHUNK_BYTES;
    return true;
}

static bool is_reading_clocks(const struct jfr *import) {
    return g_str_has_suffix(import->run.output->log_path, CLOCKS_SUFFIX);
}

static bool end_clocks(struct jfr *import) {
    guint count = import->bytes->len / sizeof(struct clock_reading);
    bool is_ours =
        count > 0 && memcmp(import->bytes->data, CLOCKS_MAGIC, strlen(CLOCKS_MAGIC)) == 0;
    g_clear_pointer(&import->readings, g_array_unref);
    if (is_ours)
        import->readings = g_array_append_vals(
            g_array_new(false, false, sizeof(struct clock_reading)), import->bytes->data, count);
    g_byte_array_set_size(import->bytes, 0);
    return is_ours;
}

static void read_bytes(void *state, const char *bytes, size_t size) {
    struct jfr *import = state;
    if (is_reading_clocks(import)) {
        if (import->bytes->len < MOST_CHUNK_BYTES)
            g_byte_array_append(import->bytes, (const guint8 *)bytes, (guint)size);
        return;
    }
    while (size > 0 && !import->is_lost) {
        struct jfr_header header;
        size_t wanted = take_header(import, &header) ? header.size : JFR_HEADER_BYTES;
        size_t part = MIN(size, wanted - import->bytes->len);
        g_byte_array_append(import->bytes, (const guint8 *)bytes, (guint)part);
        bytes += part;
        size -= part;
        import->is_lost = import->bytes->len >= JFR_HEADER_BYTES && !take_header(import, &header);
        if (wanted > JFR_HEADER_BYTES && import->bytes->len == wanted) {
            read_chunk(import, header);
            g_byte_array_set_size(import->bytes, 0);
        }
    }
}

static bool end_log(void *state) {
    struct jfr *import = state;
    struct jfr_header header;
    if (is_reading_clocks(import))
        return end_clocks(import);
    if (take_header(import, &header)) {
        read_chunk(import, header);
    } else if (import->bytes->len > 0) {
        import->run.output->skipped++;
        import->is_cut_short = true;
    }
    bool found = import->found_in_log;
    g_byte_array_set_size(import->bytes, 0);
    import->is_lost = import->found_in_log = false;
    return found;
}

static void *start(struct output *output) {
    struct jfr *import = g_new0(struct jfr, 1);
    import->run.output = output;
    import->bytes = g_byte_array_new();
    return import;
}

static char *finish(void *state) {
    g_autofree struct jfr *import = state;
    struct jfr_totals totals = import->totals;
    end_run(import);
    g_clear_pointer(&import->types, jfr_types_free);
    g_clear_pointer(&import->readings, g_array_unref);
    g_byte_array_unref(import->bytes);
    return g_strdup_printf(
        "%" PRIu64 " sample%s, %" PRIu64 " wait%s, %" PRIu64 " compilation%s, %" PRIu64
        " deoptimisation%s and %" PRIu64 " collection%s",
        totals.samples, plural(totals.samples), totals.waits, plural(totals.waits),
        totals.compilations, plural(totals.compilations), totals.deoptimisations,
        plural(totals.deoptimisations), totals.collections, plural(totals.collections));
}

const struct importer jfr_importer = {
    .name = "jfr",
    .refusal = "it is not a Flight Recorder file of format 2, or is cut off or damaged before the "
               "part that describes its events; record one with -XX:StartFlightRecording",
    .piece = "damaged record",
    .early = CLOCKS_SUFFIX,
    .start = start,
    .read_bytes = read_bytes,
    .end_log = end_log,
    .finish = finish};
