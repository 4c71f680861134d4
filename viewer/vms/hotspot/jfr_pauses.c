/* A collection is a cycle, and each of its pauses a slice with phases in it. The JVM reports them
 * all when the collection ends, and a concurrent one outlasts others. So they are held, and then
 * written in order of time. */
#include "viewer/base/order.h"
#include "viewer/vms/hotspot/jfr_run.h"

/* In order of depth. */
static const char *const event_types[] = {"jdk.GarbageCollection",  "jdk.GCPhasePause",
                                          "jdk.GCPhasePauseLevel1", "jdk.GCPhasePauseLevel2",
                                          "jdk.GCPhasePauseLevel3", "jdk.GCPhasePauseLevel4"};
enum { CYCLE, PAUSE, LEVELS = G_N_ELEMENTS(event_types), PARALLEL = LEVELS, MOST_OPEN_CYCLES = 16 };

struct interval {
    uint64_t start;
    uint64_t end;
    uint64_t collection; /* the JVM's id */
    const char *name;
    const char *cause;
    int level;
    uint32_t phase;
    uint64_t work; /* of a PARALLEL one: the time of all its workers */
};

struct jfr_pauses {
    struct jfr_run *run;
    GArray *intervals;
    GStringChunk *texts;
    int level;         /* of the events being read */
    GHashTable *tasks; /* by collection and name, to the index of a PARALLEL interval */

    /* While they are written. */
    uint64_t clock;
    GHashTable *cycles; /* by the JVM's id, to the interval */
    const struct interval *open_cycles[MOST_OPEN_CYCLES];
    int cycle_count;
    struct interval nested[LEVELS];
    int depth;
    struct trace_lane lane;
};

struct jfr_pauses *jfr_pauses_new(struct jfr_run *run) {
    struct jfr_pauses *pauses = g_new0(struct jfr_pauses, 1);
    pauses->run = run;
    pauses->intervals = g_array_new(false, false, sizeof(struct interval));
    pauses->texts = g_string_chunk_new(1024);
    pauses->cycles = number_table_new(NULL);
    return pauses;
}

static void read_interval(void *context, struct jfr_value event) {
    struct jfr_pauses *pauses = context;
    g_autofree char *name = jfr_text(event, "name");
    g_autofree char *cause = jfr_text(event, "cause");
    struct interval interval = {jfr_start(pauses->run, event),
                                jfr_end(pauses->run, event),
                                (uint64_t)jfr_number(event, "gcId"),
                                g_string_chunk_insert_const(pauses->texts, name),
                                g_string_chunk_insert_const(pauses->texts, cause),
                                .level = pauses->level};
    g_array_append_val(pauses->intervals, interval);
    pauses->run->totals->collections += pauses->level == CYCLE;
}

/* G1 gives most phases only as what each worker did. */
static void read_task(void *context, struct jfr_value event) {
    struct jfr_pauses *pauses = context;
    g_autofree char *name = jfr_text(event, "name");
    char *key = g_strdup_printf("%" G_GINT64_FORMAT " %s", jfr_number(event, "gcId"), name);
    gpointer index = NULL;
    if (!g_hash_table_lookup_extended(pauses->tasks, key, NULL, &index)) {
        index = number_key(pauses->intervals->len);
        read_interval(pauses, event);
    }
    g_hash_table_insert(pauses->tasks, key, index);
    struct interval *task =
        &g_array_index(pauses->intervals, struct interval, GPOINTER_TO_SIZE(index));
    task->work =
        time_after(task->work, jfr_nanoseconds(pauses->run, jfr_number(event, "duration")));
}

void jfr_pauses_read(struct jfr_pauses *pauses, const struct jfr_chunk *chunk) {
    for (pauses->level = 0; pauses->level < LEVELS; pauses->level++)
        jfr_each_event(chunk, event_types[pauses->level], read_interval, pauses);
    pauses->tasks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    jfr_each_event(chunk, "jdk.GCPhaseParallel", read_task, pauses);
    g_hash_table_unref(pauses->tasks);
}

static uint64_t id_of(const struct jfr_pauses *pauses, const struct interval *cycle) {
    return (uint64_t)(cycle - &g_array_index(pauses->intervals, struct interval, 0)) + 1;
}

/* Ends the nested spans that are over by `time`, and those at `level` and deeper in any case. */
static void end_nested(struct jfr_pauses *pauses, uint64_t time, int level) {
    for (; pauses->depth > 0; pauses->depth--) {
        const struct interval *inner = &pauses->nested[pauses->depth - 1];
        if (inner->level < level && inner->end > time)
            break;
        pauses->clock = MAX(pauses->clock, MIN(inner->end, time));
        trace_write_end(&pauses->run->output->writer, &pauses->lane, pauses->clock, inner->phase);
    }
}

/* Closes those that are over by `time`, earliest first, and always leaves room for one more. */
static void close_cycles(struct jfr_pauses *pauses, uint64_t time) {
    while (pauses->cycle_count > 0) {
        int first = 0;
        for (int i = 1; i < pauses->cycle_count; i++)
            first = pauses->open_cycles[i]->end < pauses->open_cycles[first]->end ? i : first;
        const struct interval *cycle = pauses->open_cycles[first];
        if (cycle->end > time && pauses->cycle_count < MOST_OPEN_CYCLES)
            return;
        end_nested(pauses, MIN(cycle->end, time), LEVELS);
        pauses->clock = MAX(pauses->clock, MIN(cycle->end, time));
        trace_write_step(&pauses->run->output->writer, &pauses->lane, pauses->clock,
                         TRACE_STEP_CLOSE, &(struct trace_detail){.span = id_of(pauses, cycle)});
        pauses->open_cycles[first] = pauses->open_cycles[--pauses->cycle_count];
    }
}

static void open_cycle(struct jfr_pauses *pauses, const struct interval *cycle) {
    struct output *output = pauses->run->output;
    struct trace_detail detail = {
        .phase = output_phase(output, trace_text_of("gc cycle"), TRACE_ROLE_GC_CYCLE),
        .span = id_of(pauses, cycle)};
    trace_write_step(&output->writer, &pauses->lane, pauses->clock, TRACE_STEP_OPEN, &detail);
    output_set_text(output, &pauses->lane, pauses->clock, detail.span, "kind",
                    trace_text_of(cycle->name));
    output_set_text(output, &pauses->lane, pauses->clock, detail.span, "reason",
                    trace_text_of(cycle->cause));
    pauses->open_cycles[pauses->cycle_count++] = cycle;
    g_hash_table_insert(pauses->cycles, number_key(cycle->collection), (gpointer)cycle);
}

/* A pause that lacks its collection, as at the end of a recording, is a slice of no cycle. */
static void begin_nested(struct jfr_pauses *pauses, struct interval interval) {
    struct output *output = pauses->run->output;
    bool is_pause = interval.level == PAUSE;
    if (!is_pause && pauses->depth == 0)
        return;
    if (!is_pause)
        interval.end = MIN(interval.end, pauses->nested[pauses->depth - 1].end);
    interval.phase = output_phase(output, trace_text_of(is_pause ? "gc slice" : interval.name),
                                  is_pause ? TRACE_ROLE_GC_SLICE : TRACE_ROLE_PLAIN);
    pauses->nested[pauses->depth++] = interval;
    trace_write_begin(&output->writer, &pauses->lane, pauses->clock, interval.phase);
    const struct interval *cycle =
        g_hash_table_lookup(pauses->cycles, number_key(interval.collection));
    if (is_pause && cycle)
        output_set_number(output, &pauses->lane, pauses->clock, 0, "cycle", id_of(pauses, cycle));
    if (is_pause)
        output_set_text(output, &pauses->lane, pauses->clock, 0, "reason",
                        trace_text_of(cycle && strcmp(interval.name, "GC Pause") == 0
                                          ? cycle->cause
                                          : interval.name));
}

static void write_task(struct jfr_pauses *pauses, const struct interval *task) {
    struct output *output = pauses->run->output;
    if (pauses->depth == 0)
        return;
    struct trace_detail detail = {
        .phase = output_phase(output, trace_text_of(task->name), TRACE_ROLE_PLAIN),
        .nanoseconds = task->work};
    trace_write_step(&output->writer, &pauses->lane, pauses->clock, TRACE_STEP_PARALLEL, &detail);
}

static int by_start(const void *left, const void *right) {
    const struct interval *a = left;
    const struct interval *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->level, b->level);
}

void jfr_pauses_finish(struct jfr_pauses *pauses) {
    struct output *output = pauses->run->output;
    struct trace_event thread = {.kind = TRACE_THREAD, .thread.name = trace_text_of("collector")};
    if (pauses->intervals->len > 0)
        pauses->lane.thread = output_define(output, &thread);
    g_array_sort(pauses->intervals, by_start);
    for (guint i = 0; i < pauses->intervals->len; i++) {
        const struct interval *interval = &g_array_index(pauses->intervals, struct interval, i);
        close_cycles(pauses, interval->start);
        end_nested(pauses, interval->start, interval->level == CYCLE ? LEVELS : interval->level);
        pauses->clock = MAX(pauses->clock, interval->start);
        output_start_section(output, pauses->clock - pauses->clock % FLUSH_NS);
        if (interval->level == CYCLE)
            open_cycle(pauses, interval);
        else if (interval->level == PARALLEL)
            write_task(pauses, interval);
        else
            begin_nested(pauses, *interval);
    }
    close_cycles(pauses, TRACE_MAX_TIME);
    end_nested(pauses, TRACE_MAX_TIME, PAUSE);
    trace_writer_end_batch(&output->writer);
    g_array_unref(pauses->intervals);
    g_string_chunk_free(pauses->texts);
    g_hash_table_unref(pauses->cycles);
    g_free(pauses);
}
