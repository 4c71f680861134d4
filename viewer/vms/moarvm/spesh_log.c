/* MoarVM's MVM_SPESH_LOG and MVM_SPESH_INLINE_LOG: tells their parts apart, and keeps the time. */
#include "viewer/vms/moarvm/spesh_log.h"

#include <inttypes.h>

#include "viewer/import/output.h"
#include "viewer/import/pattern.h"
#include "viewer/vms/moarvm/statistics.h"

static const char meaning[] = "The specializer's statistics: samples taken while a frame warms up, "
                              "not executions. Time is the sum of the durations in the log. There "
                              "is no fast or slow count.";

enum log_kind { SPESH_LOG = 1, INLINE_LOG = 2 };
enum part { BETWEEN, BLOCK, BEFORE_HEADING, BEFORE };

/* The dump of a frame before it is specialized, which names the opcodes at logged offsets. */
struct dump {
    uint32_t method;
    uint64_t line;
    struct trace_optional logged;
    struct trace_optional cached;
};

struct run {
    unsigned logs; /* the kinds that it has */
    enum part part;
    uint64_t time;
    uint64_t flush_time;
    bool stopped; /* the specializer was woken and given no log, which is how it is told to end */
    bool busy;    /* with an update or a specialization, so a whole log does not end here */
    bool cut_short;
    uint64_t planned; /* pieces of work still to come in this update */
    struct dump dump;
};

struct moarvm {
    struct output *output;
    struct run run;
    struct frames frames;
    struct statistics *statistics;
    struct trace_lane lane;
    unsigned kinds_in_log;
    bool found_in_log;
    uint64_t frame_count;
    uint64_t updates;
    uint64_t decisions;
};

static void start_run(struct moarvm *import) {
    import->run = (struct run){0};
    frames_init(&import->frames, import->output);
    import->statistics = statistics_new(&import->frames);
}

static void end_run(struct moarvm *import) {
    const struct run *run = &import->run;
    bool complete = !run->cut_short && !run->busy;
    frames_settle(&import->frames, run->flush_time);
    import->frame_count += import->output->catalog.refs[TRACE_METHOD];
    if (run->logs != 0)
        output_end_process(import->output, &(struct process){.vm = "MoarVM",
                                                             .meaning = meaning,
                                                             .end = run->time,
                                                             .complete = complete});
    statistics_free(import->statistics);
    frames_destroy(&import->frames);
}

static void next_run(struct moarvm *import) {
    end_run(import);
    start_run(import);
    import->kinds_in_log = 0;
}

/* A run has at most one log of each kind, in either order. */
static void enter_log(struct moarvm *import, enum log_kind kind) {
    if (import->run.logs & kind & ~import->kinds_in_log)
        next_run(import);
    import->run.logs |= kind;
    import->kinds_in_log |= kind;
}

static uint64_t nanoseconds_of(uint64_t microseconds) {
    return MIN(microseconds, TRACE_MAX_TIME / 1000) * 1000;
}

static void add_duration(struct moarvm *import, const char *phase, uint64_t microseconds) {
    struct output *output = import->output;
    struct trace_event thread = {.kind = TRACE_THREAD, .thread.name = trace_text_of("specializer")};
    struct trace_detail detail = {output_phase(output, trace_text_of(phase), TRACE_ROLE_PLAIN),
                                  .nanoseconds = nanoseconds_of(microseconds)};
    import->lane.thread = output_define_in(output, &output->catalog, &thread)->event.ref;
    trace_write_step(&output->writer, &import->lane, import->run.time, TRACE_STEP_LASTED, &detail);
    import->run.time = time_after(import->run.time, detail.nanoseconds);
}

static void count(struct moarvm *import, const char *group, const char *name) {
    output_count(import->output, import->run.flush_time, group, name, TRACE_UNIT_COUNT, 1);
}

static void leave_part(struct run *run) {
    run->cut_short |= run->part == BLOCK;
    run->part = BETWEEN;
}

static void wake(struct moarvm *import, uint64_t waited) {
    enter_log(import, SPESH_LOG);
    if (import->run.stopped) {
        next_run(import);
        enter_log(import, SPESH_LOG);
    }
    leave_part(&import->run);
    import->run.time = time_after(import->run.time, nanoseconds_of(waited));
    import->run.stopped = true;
    import->run.busy = false;
    import->found_in_log = true;
}

static void begin_update(struct moarvm *import, uint64_t microseconds) {
    struct run *run = &import->run;
    enter_log(import, SPESH_LOG);
    leave_part(run);
    add_duration(import, "update statistics", microseconds);
    run->flush_time = run->time;
    run->stopped = false;
    run->busy = true;
    run->planned = 1; /* the plan itself */
    trace_write_heartbeat(&import->output->writer, run->flush_time);
    statistics_begin_update(import->statistics);
    import->updates++;
}

/* The total is the optimiser's time and the JIT's, which has a line of its own. */
static bool read_specialization(struct moarvm *import, struct trace_text line) {
    uint64_t own = 0;
    uint64_t total = 0;
    if (match(line, "Specialization took %uus (total %uus)", &own, &total) ||
        match(line, "Specialization took %uus", &own)) {
        add_duration(import, "specialize", own);
        import->run.planned -= import->run.planned > 0;
    } else if (match(line, "JIT was successful and compilation took %uus", &own)) {
        add_duration(import, "jit compile", own);
        count(import, "jit", "compiled");
    } else if (match(line, "JIT was not successful and compilation took %uus", &own)) {
        add_duration(import, "jit compile", own);
        count(import, "jit", "failed");
    } else if (match(line, "%u specialization(s) will be produced (planned in %uus).", &total,
                     &own)) {
        add_duration(import, "plan", own);
        import->run.planned = total;
    } else if (match(line, "skip:%*")) { /* follows each piece of work */
        import->run.busy = import->run.planned > 0;
    } else if (match(line, "Certain specialization of %*")) {
        count(import, "specializations", "certain");
    } else if (match(line, "Observed type specialization of %*")) {
        count(import, "specializations", "observed types");
    } else if (match(line, "Derived type specialization of %*")) {
        count(import, "specializations", "derived types");
    } else {
        return false;
    }
    return true;
}

static bool begin_block(struct moarvm *import, struct trace_text description) {
    enter_log(import, SPESH_LOG);
    leave_part(&import->run);
    struct frame *frame = frames_find(&import->frames, description);
    if (!frame)
        return false;
    statistics_begin_block(import->statistics, frame);
    import->run.part = BLOCK;
    import->run.stopped = false;
    import->found_in_log = true;
    return true;
}

static bool begin_dump(struct moarvm *import, struct trace_text description) {
    struct frame *frame = frames_find(&import->frames, description);
    if (!frame)
        return false;
    frame->specialized = true;
    import->run.dump = (struct dump){.method = frame->method};
    import->run.part = BEFORE;
    return true;
}

static void name_site(struct moarvm *import, struct trace_optional *offset,
                      struct trace_text opcode) {
    const struct dump *dump = &import->run.dump;
    if (offset->known)
        output_name_site(import->output, dump->method, offset->value, opcode,
                         dump->line <= UINT32_MAX ? (uint32_t)dump->line : 0);
    offset->known = false;
}

/* Annotations come before their instruction. */
static void read_dump(struct moarvm *import, struct trace_text line) {
    enum { INSTRUCTION_INDENT = 6 };
    struct dump *dump = &import->run.dump;
    uint64_t number = 0;
    if (take_indent(&line) != INSTRUCTION_INDENT) {
        if (match(line, "line: %u (pc %*", &number))
            dump->line = number;
    } else if (match(line, "[Annotation: Logged (bytecode offset %u)]", &number)) {
        dump->logged = trace_known(number);
    } else if (match(line, "[Annotation: Cached (bytecode offset %u)]", &number)) {
        dump->cached = trace_known(number);
    } else if (match(line, "[Annotation: Line Number: %*]")) {
        const char *colon = memrchr(line.data, ':', line.size);
        struct trace_text suffix = {colon, line.size - (size_t)(colon - line.data)};
        dump->line = match(suffix, ":%u]", &number) ? number : 0;
    } else if (g_ascii_isalpha(line.data[0])) {
        const char *space = memchr(line.data, ' ', line.size);
        struct trace_text opcode = {line.data, space ? (size_t)(space - line.data) : line.size};
        name_site(import, &dump->logged, opcode);
        name_site(import, &dump->cached, opcode);
    }
}

/* Headings of the VM's dumps that hold nothing for a trace. */
static bool is_passed_over(struct trace_text line) {
    static const char *const patterns[] = {"====%*",
                                           "Specialization Plan",
                                           ")",
                                           "Spesh of %*",
                                           "Spesh slots:",
                                           "Facts:",
                                           "Inlining graph",
                                           "Callsite 0x%*",
                                           "Positional flags%*",
                                           "The specialization %*",
                                           "The maximum %*",
                                           "The body %*",
                                           "It was planned %*",
                                           "Which received %*",
                                           "Latest guard %*",
                                           "No argument guard nodes",
                                           "Specialization of %*",
                                           "Materializations:",
                                           "Deopt point materialization %*",
                                           "For unknown reasons."};
    uint64_t guard = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (match(line, patterns[i]))
            return true;
    return match(line, "%u: %*", &guard);
}

static bool read_heading(struct moarvm *import, struct trace_text line) {
    struct run *run = &import->run;
    struct trace_text text;
    uint64_t frames = 0;
    uint64_t microseconds = 0;
    if (match(line, "Latest statistics for %s", &text))
        return begin_block(import, text);
    if (match(line, "Was waiting %uus for logs %*.", &microseconds))
        wake(import, microseconds);
    else if (match(line, "%u frames had their statistics updated in %uus.", &frames, &microseconds))
        begin_update(import, microseconds);
    else if (!(import->kinds_in_log & SPESH_LOG))
        return text_is(line, "Received Logs") || text_is(line, "=============");
    else if (run->part == BLOCK)
        return false;
    else if (text_is(line, "Statistics Updated"))
        run->busy = true;
    else if (text_is(line, "Received Logs"))
        run->busy |= !run->stopped;
    else if (text_is(line, "Before:"))
        run->part = BEFORE_HEADING;
    else if (run->part == BEFORE_HEADING && match(line, "Spesh of %s", &text))
        return begin_dump(import, text);
    else if (match(line, "Frame size: %*") || text_is(line, "After:"))
        run->part = BETWEEN;
    else
        return read_specialization(import, line) || is_passed_over(line);
    return true;
}

static bool read_decision(struct moarvm *import, struct trace_text line) {
    struct decision decision;
    if (!decision_parse(line, &decision))
        return false;
    enter_log(import, INLINE_LOG);
    frames_add_decision(&import->frames, &decision);
    import->decisions++;
    import->found_in_log = true;
    return true;
}

static bool read_line(void *state, struct trace_text line) {
    struct moarvm *import = state;
    struct run *run = &import->run;
    if (run->part == BLOCK && text_is(line, "==========")) {
        statistics_end_block(import->statistics, run->flush_time);
        run->part = BETWEEN;
        return true;
    }
    if (run->part == BLOCK && statistics_read(import->statistics, line))
        return true;
    if (line.data[0] == ' ' && run->part != BLOCK && (import->kinds_in_log & SPESH_LOG)) {
        if (run->part == BEFORE)
            read_dump(import, line);
        return true;
    }
    return read_heading(import, line) || read_decision(import, line);
}

static bool end_log(void *state) {
    struct moarvm *import = state;
    bool found = import->found_in_log;
    leave_part(&import->run);
    import->kinds_in_log = 0;
    import->found_in_log = false;
    return found;
}

static void *start(struct output *output) {
    struct moarvm *import = g_new0(struct moarvm, 1);
    import->output = output;
    start_run(import);
    return import;
}

static char *finish(void *state) {
    g_autofree struct moarvm *import = state;
    end_run(import);
    return g_strdup_printf("%" PRIu64 " frame%s, %" PRIu64 " update%s and %" PRIu64
                           " inlining decision%s",
                           import->frame_count, plural(import->frame_count), import->updates,
                           plural(import->updates), import->decisions, plural(import->decisions));
}

const struct importer moarvm_importer = {
    .name = "moarvm",
    .refusal =
        "no MoarVM statistics or inlining decision is in it; record a log with MVM_SPESH_LOG=FILE",
    .piece = "line",
    .start = start,
    .read_line = read_line,
    .end_log = end_log,
    .finish = finish};
