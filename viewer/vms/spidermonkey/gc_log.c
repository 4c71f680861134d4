/* SpiderMonkey's MOZ_GCTIMER log: places each cycle in a process and on a lane. */
#include "viewer/vms/spidermonkey/gc_log.h"

#include <inttypes.h>

#include "viewer/import/output.h"
#include "viewer/import/pattern.h"
#include "viewer/vms/spidermonkey/cycle.h"

/* Starts are rounded to 1 ms, so one runtime's cycles can seem to overlap by a little more. */
enum { ROUNDING_NS = 1500 * 1000, MAX_LANES = 64 };

/* How long a thread may be kept waiting between the end of its cycle and the printing of it. */
enum { PRINT_DELAY_NS = 250 * 1000 * 1000 };

static const char meaning[] = "Major garbage collections, from MOZ_GCTIMER. A cycle's start is "
                              "known to 1 ms, and its slices to 1 us. There is no fast or slow "
                              "count.";

/* The process that cycles are being added to. */
struct run {
    uint64_t busy_until[MAX_LANES];
    uint32_t lanes;
    uint64_t shutdowns;
    uint64_t end;
    bool shut_down; /* by the latest cycle */
    bool cut_short;
};

struct spidermonkey {
    struct output *output;
    struct run run;
    struct trace_lane lane; /* no slice stays open between cycles, so all lanes share this */
    struct gc_cycle cycle;
    struct trace_optional start; /* of the cycle being read */
    uint64_t cycles;
    uint64_t slices;
    uint64_t cycles_before_log;
};

static void end_run(struct spidermonkey *import) {
    const struct run *run = &import->run;
    if (run->lanes > 0)
        output_end_process(import->output,
                           &(struct process){.vm = "SpiderMonkey",
                                             .meaning = meaning,
                                             .end = run->end,
                                             .complete = run->shut_down && !run->cut_short});
    import->run = (struct run){0};
}

static uint32_t first_free_lane(const struct run *run, uint64_t start) {
    uint32_t lane = 0;
    while (lane < run->lanes && run->busy_until[lane] > start + ROUNDING_NS)
        lane++;
    return lane;
}

/* The log names no process or thread. A cycle is printed when it ends, so one that ends well before
 * the last is from a run that appended to the file, and one that only overlaps is from a worker. */
static uint32_t choose_lane(struct spidermonkey *import, uint64_t start, uint64_t length) {
    struct run *run = &import->run;
    bool all_stopped = run->shut_down && run->shutdowns >= run->lanes;
    if (time_after(start, length) + (all_stopped ? ROUNDING_NS : PRINT_DELAY_NS) < run->end ||
        first_free_lane(run, start) == MAX_LANES)
        end_run(import);
    uint32_t lane = first_free_lane(run, start);
    if (lane == run->lanes) {
        g_autofree char *name =
            lane == 0 ? g_strdup("runtime") : g_strdup_printf("runtime %" PRIu32, lane + 1);
        struct trace_event thread = {.kind = TRACE_THREAD, .thread.name = trace_text_of(name)};
        output_define_in(import->output, &import->output->catalog, &thread);
        run->lanes++;
    }
    trace_writer_end_batch(&import->output->writer);
    import->lane.thread = lane + 1;
    return lane;
}

static void write_step(struct spidermonkey *import, uint64_t time, enum trace_step_kind kind,
                       struct trace_detail detail) {
    trace_write_step(&import->output->writer, &import->lane, time, kind, &detail);
}

static void write_fact(struct spidermonkey *import, uint64_t time, uint64_t span,
                       const struct gc_fact *fact) {
    if (!fact->key) {
        uint32_t phase = output_phase(import->output, fact->text, TRACE_ROLE_PLAIN);
        write_step(import, time, TRACE_STEP_LASTED,
                   (struct trace_detail){phase, fact->level, .nanoseconds = fact->number});
    } else if (fact->text.data) {
        output_set_text(import->output, &import->lane, time, span, fact->key, fact->text);
    } else {
        output_set_number(import->output, &import->lane, time, span, fact->key, fact->number);
    }
}

static void write_slices(struct spidermonkey *import, uint64_t cycle_start, uint64_t cycle_id) {
    const struct gc_cycle *cycle = &import->cycle;
    struct output *output = import->output;
    uint32_t phase = output_phase(output, trace_text_of("gc slice"), TRACE_ROLE_GC_SLICE);
    for (guint i = 0; i < cycle->slices->len; i++) {
        const struct gc_slice *slice = &g_array_index(cycle->slices, struct gc_slice, i);
        guint end = i + 1 < cycle->slices->len ? slice[1].first_fact : cycle->whole_facts;
        uint64_t start = time_after(cycle_start, slice->offset);
        trace_write_begin(&output->writer, &import->lane, start, phase);
        output_set_number(output, &import->lane, start, 0, "cycle", cycle_id);
        for (guint fact = slice->first_fact; fact < end; fact++)
            write_fact(import, start, 0, &g_array_index(cycle->slice_facts, struct gc_fact, fact));
        trace_write_end(&output->writer, &import->lane, time_after(start, slice->pause), phase);
    }
    import->slices += cycle->slices->len;
}

/* A cycle that seems to overlap the one before moves as a whole, which keeps its slices exact. */
static void write_cycle(struct spidermonkey *import) {
    const struct gc_cycle *cycle = &import->cycle;
    uint64_t length = gc_cycle_length(cycle);
    uint32_t lane = choose_lane(import, import->start.value, length);
    uint64_t start = MAX(import->start.value, import->run.busy_until[lane]);
    uint64_t end = time_after(start, length);
    uint64_t id = ++import->cycles;
    uint32_t phase = output_phase(import->output, trace_text_of("gc cycle"), TRACE_ROLE_GC_CYCLE);
    write_step(import, start, TRACE_STEP_OPEN, (struct trace_detail){.phase = phase, .span = id});
    for (guint i = 0; i < cycle->facts->len; i++)
        write_fact(import, start, id, &g_array_index(cycle->facts, struct gc_fact, i));
    if (cycle->part != GC_TOTALS)
        output_set_text(import->output, &import->lane, start, id, "cut_short",
                        trace_text_of("yes"));
    write_slices(import, start, id);
    write_step(import, end, TRACE_STEP_CLOSE, (struct trace_detail){.span = id});
    import->run.busy_until[lane] = end;
    import->run.end = MAX(import->run.end, end);
    import->run.shut_down = cycle->shuts_down;
    import->run.shutdowns += cycle->shuts_down;
}

static void end_cycle(struct spidermonkey *import) {
    if (!import->start.known)
        return;
    if (import->cycle.slices->len > 0)
        write_cycle(import);
    import->run.cut_short |= import->cycle.part != GC_TOTALS;
    import->start.known = false;
    gc_cycle_reset(&import->cycle);
}

static bool read_line(void *state, struct trace_text line) {
    struct spidermonkey *import = state;
    uint64_t microseconds = 0;
    if (import->start.known && gc_cycle_read(&import->cycle, line))
        return true;
    /* On a shared stream, the program's unfinished line may come first. */
    if (!match(line, "%*GC(T+%fs) =%*", &microseconds) || microseconds > TRACE_MAX_TIME / 1000)
        return false;
    end_cycle(import);
    import->start = trace_known(microseconds * 1000);
    return true;
}

static bool end_log(void *state) {
    struct spidermonkey *import = state;
    end_cycle(import);
    end_run(import);
    bool found = import->cycles > import->cycles_before_log;
    import->cycles_before_log = import->cycles;
    return found;
}

static void *start(struct output *output) {
    struct spidermonkey *import = g_new0(struct spidermonkey, 1);
    import->output = output;
    gc_cycle_init(&import->cycle);
    return import;
}

static char *finish(void *state) {
    g_autofree struct spidermonkey *import = state;
    gc_cycle_destroy(&import->cycle);
    return g_strdup_printf("%" PRIu64 " cycle%s and %" PRIu64 " slice%s", import->cycles,
                           plural(import->cycles), import->slices, plural(import->slices));
}

const struct importer spidermonkey_importer = {
    .name = "spidermonkey",
    .refusal = "no SpiderMonkey GC cycle is in it; record a log with MOZ_GCTIMER=FILE",
    .piece = "line",
    .start = start,
    .read_line = read_line,
    .end_log = end_log,
    .finish = finish};
