/* long_trace KIND COUNT: writes a trace with this many of something to standard output, as the
 * recorder would over a long run. */
#include <stdio.h>
#include <stdlib.h>

#include "format/totals.h"

enum { MS = 1000 * 1000, MOVING_SITES = 2000, STACK_METHODS = 1000, CALLEES = 4 };

static struct trace_writer writer;
static struct trace_ledger ledger;
static struct trace_lane lane = {.thread = 1};
static uint32_t refs[TRACE_KINDS];

static bool to_output(void *context, const char *bytes, size_t size) {
    (void)context;
    return fwrite(bytes, 1, size, stdout) == size;
}

static uint32_t define(struct trace_event event) {
    event.ref = ++refs[event.kind];
    trace_write(&writer, &event);
    return event.ref;
}

static uint32_t define_phase(const char *name, enum trace_role role) {
    return define((struct trace_event){.kind = TRACE_PHASE, .phase = {trace_text_of(name), role}});
}

static void define_thread(void) {
    char name[32];
    snprintf(name, sizeof name, "worker %u", refs[TRACE_THREAD]);
    trace_writer_end_batch(&writer);
    lane.thread = define((struct trace_event){.kind = TRACE_THREAD,
                                              .thread = {refs[TRACE_THREAD], trace_text_of(name)}});
}

static void define_sites(uint32_t count, uint32_t in_a_method) {
    for (uint32_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "method_%u", i / in_a_method);
        if (i % in_a_method == 0)
            define((struct trace_event){
                .kind = TRACE_METHOD,
                .method = {trace_text_of("app.x"), {0}, trace_text_of(name), i + 1}});
        define((struct trace_event){.kind = TRACE_SITE,
                                    .site = {refs[TRACE_METHOD], i + 1, trace_known(i),
                                             trace_text_of("LOAD"), refs[TRACE_CELL] + 1}});
        refs[TRACE_CELL] += 2;
    }
}

/* Each returns the time at which it ends. Ten flushes a second, with a mark in the middle. */
static uint64_t flushes(uint64_t count) {
    uint32_t phase = define_phase("request", TRACE_ROLE_PLAIN);
    define_thread();
    define_sites(MOVING_SITES, 20);
    for (uint64_t flush = 1; flush <= count; flush++) {
        uint64_t time = flush * 100 * MS;
        trace_write_begin(&writer, &lane, time - 9 * MS, phase);
        trace_write_end(&writer, &lane, time - MS, phase);
        for (uint32_t cell = 1; cell <= 2 * MOVING_SITES; cell++)
            trace_write_count(&writer, time, cell, cell % 2 ? 100 + (cell + flush) % 50 : 1);
        trace_write_totals_if_due(&writer);
        if (flush == count / 2 || flush == count / 2 + 10)
            trace_write(&writer,
                        &(struct trace_event){
                            .kind = TRACE_MARK,
                            .mark = {time + 1, trace_text_of(flush == count / 2 ? "from" : "to")}});
    }
    return count * 100 * MS + 1;
}

static void step(uint64_t time, enum trace_step_kind kind, struct trace_detail detail) {
    trace_write_step(&writer, &lane, time, kind, &detail);
}

/* Thirty a second. */
static uint64_t collections(uint64_t count) {
    uint32_t cycle = define_phase("gc cycle", TRACE_ROLE_GC_CYCLE);
    uint32_t slice = define_phase("gc slice", TRACE_ROLE_GC_SLICE);
    define_thread();
    for (uint64_t id = 1; id <= count; id++) {
        uint64_t time = id * 100 * MS / 3;
        step(time, TRACE_STEP_OPEN, (struct trace_detail){.span = id, .phase = cycle});
        step(time, TRACE_STEP_SET_TEXT,
             (struct trace_detail){
                 .span = id, .key = trace_text_of("reason"), .text = trace_text_of("allocation")});
        trace_write_begin(&writer, &lane, time, slice);
        step(time, TRACE_STEP_SET_NUMBER,
             (struct trace_detail){.key = trace_text_of("cycle"), .number = (int64_t)id});
        trace_write_end(&writer, &lane, time += MS + id % 999 * 1000, slice);
        step(time, TRACE_STEP_CLOSE, (struct trace_detail){.span = id});
    }
    return (count + 1) * 100 * MS / 3;
}

static uint64_t threads(uint64_t count) {
    uint32_t phase = define_phase("request", TRACE_ROLE_PLAIN);
    for (uint64_t i = 0; i < count; i++) {
        define_thread();
        trace_write_begin(&writer, &lane, i * MS, phase);
        trace_write_end(&writer, &lane, i * MS + i % 997 * 3000, phase);
        step(i * MS + 3 * MS, TRACE_STEP_THREAD_EXIT, (struct trace_detail){0});
    }
    return (count + 3) * MS;
}

/* Eight are open at any time. */
static uint64_t unnested(uint64_t count) {
    uint32_t phase = define_phase("await", TRACE_ROLE_PLAIN);
    define_thread();
    for (uint64_t id = 1; id <= count + 8; id++) {
        if (id > 8)
            step(id * MS, TRACE_STEP_CLOSE, (struct trace_detail){.span = id - 8});
        if (id <= count)
            step(id * MS, TRACE_STEP_OPEN, (struct trace_detail){.span = id, .phase = phase});
    }
    return (count + 8) * MS;
}

/* A tree in which each frame calls a few others, with a sample at every frame. */
static uint64_t stacks(uint64_t count) {
    define_sites(STACK_METHODS, 1);
    for (uint32_t i = 1; i <= count; i++) {
        uint32_t site = i * 7 % STACK_METHODS + 1;
        uint32_t callers = (i + CALLEES - 2) / CALLEES;
        define((struct trace_event){.kind = TRACE_STACK, .stack = {site, callers}});
        define((struct trace_event){.kind = TRACE_CELL,
                                    .cell = {TRACE_CELL_TIME, TRACE_SAMPLED, TRACE_SUM,
                                             TRACE_UNIT_NANOSECONDS, .owner = site,
                                             .subject = callers}});
    }
    for (uint32_t i = 1; i <= count; i++)
        trace_write_count(&writer, MS, 2 * STACK_METHODS + i, MS + i % 1000 * 1000);
    return MS;
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        uint64_t (*write)(uint64_t count);
    } kinds[] = {{"flushes", flushes},
                 {"collections", collections},
                 {"threads", threads},
                 {"unnested", unnested},
                 {"stacks", stacks}};
    trace_writer_init(&writer, to_output, NULL);
    writer.ledger = &ledger;
    trace_write(&writer, &(struct trace_event){.kind = TRACE_HEADER});
    for (size_t i = 0; count == 3 && i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(arguments[1], kinds[i].name) != 0)
            continue;
        uint64_t end = kinds[i].write(strtoull(arguments[2], NULL, 10));
        trace_write(&writer, &(struct trace_event){.kind = TRACE_END, .end = {end}});
        return !trace_writer_flush(&writer);
    }
    return 2;
}
