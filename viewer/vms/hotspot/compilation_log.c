/* HotSpot's LogCompilation: the running program's events first, then each compiler thread's log. */
#include "viewer/vms/hotspot/compilation_log.h"

#include <inttypes.h>

#include "viewer/import/pattern.h"
#include "viewer/import/xml.h"
#include "viewer/vms/hotspot/causes.h"
#include "viewer/vms/hotspot/history.h"
#include "viewer/vms/hotspot/inlining.h"
#include "viewer/vms/hotspot/names.h"

static const char meaning[] = "Exits are uncommon traps that were taken. Receiver counts are the "
                              "profile that a compiler saw, not executions. There is no fast or "
                              "slow count.";

struct run {
    bool begun;
    bool done;
    uint64_t pid;
    uint64_t start_unix_ns;
    uint64_t end;
    uint64_t clock;             /* the latest stamp in this part of the log */
    struct trace_entry *thread; /* its note is the time of its last span */
    uint32_t task_phase;        /* 0 outside a compilation */
    uint64_t task_flush;
    uint32_t task_method;
    uint64_t task_level;
    bool in_trap;
    struct trace_optional trapped; /* the compilation that this trap throws away */
    struct java_history *history;
    bool in_text;
    GString *text; /* where the element's text is kept, if it is */
};

struct hotspot {
    struct output *output;
    struct xml *xml;
    struct java_names *names;
    struct inlining *inlining;
    struct run run;
    struct trace_lane lane;
    GString *release;
    GString *command;
    GString *failure; /* of the compilation being read */
    GString *trap_reason;
    GArray *trap_sites; /* innermost first */
    bool found_in_log;
    uint64_t compilations;
    uint64_t decisions;
    uint64_t traps;
};

static uint64_t read_stamp(struct run *run, const char **attributes) {
    uint64_t microseconds = 0;
    if (match(trace_text_of(xml_text(attributes, "stamp", "")), "%f", &microseconds) &&
        microseconds <= TRACE_MAX_TIME / 1000)
        run->clock = MAX(run->clock, microseconds * 1000);
    run->end = MAX(run->end, run->clock);
    return run->clock;
}

static uint64_t start_flush(struct hotspot *import) {
    uint64_t time = import->run.clock - import->run.clock % FLUSH_NS;
    output_start_section(import->output, time);
    return time;
}

static void set_text(struct hotspot *import, const char *key, const char *text) {
    if (text)
        output_set_text(import->output, &import->lane, import->run.clock, 0, key,
                        trace_text_of(text));
}

static void set_number(struct hotspot *import, const char *key, struct trace_optional number) {
    if (number.known)
        output_set_number(import->output, &import->lane, import->run.clock, 0, key, number.value);
}

static void end_task(struct hotspot *import) {
    struct run *run = &import->run;
    if (run->task_phase == 0)
        return;
    inlining_end_task(import->inlining);
    trace_write_end(&import->output->writer, &import->lane, run->clock, run->task_phase);
    run->thread->note.number = run->clock;
    run->task_phase = 0;
}

static void enter_thread(struct hotspot *import, const char **attributes) {
    struct output *output = import->output;
    struct trace_event event = {
        .kind = TRACE_THREAD,
        .thread = {xml_number(attributes, "thread").value,
                   trace_text_of(xml_text(attributes, "name", "compiler"))}};
    end_task(import);
    trace_writer_end_batch(&output->writer);
    import->run.thread = output_define_in(output, &output->catalog, &event);
    import->run.clock = import->run.thread->note.number;
    import->lane.thread = import->run.thread->event.ref;
}

static void begin_task(struct hotspot *import, const char **attributes) {
    struct run *run = &import->run;
    end_task(import);
    if (!run->thread)
        enter_thread(import, attributes);
    const struct trace_event *method =
        java_method_named(import->names, xml_text(attributes, "method", ""));
    read_stamp(run, attributes);
    run->task_flush = start_flush(import);
    run->task_phase = output_phase(import->output, trace_text_of("compile"), TRACE_ROLE_PLAIN);
    trace_write_begin(&import->output->writer, &import->lane, run->clock, run->task_phase);
    set_text(import, "method", method ? method->method.name.data : NULL);
    set_number(import, "compile_id", xml_number(attributes, "compile_id"));
    set_number(import, "tier", xml_number(attributes, "level"));
    set_number(import, "osr_bci", xml_number(attributes, "osr_bci"));
    set_number(import, "bytecode_bytes", xml_number(attributes, "bytes"));
    run->task_method = method ? method->ref : 0;
    run->task_level = xml_number(attributes, "level").value;
    g_string_assign(import->failure, "failed");
    inlining_begin_task(import->inlining, run->task_method, run->task_flush);
    import->compilations++;
}

static void read_in_task(struct hotspot *import, const char *element, const char **attributes) {
    if (strcmp(element, "task_done") == 0) {
        read_stamp(&import->run, attributes);
        set_number(import, "success", xml_number(attributes, "success"));
        set_number(import, "code_bytes", xml_number(attributes, "nmsize"));
        if (strcmp(xml_text(attributes, "success", ""), "0") == 0)
            java_aborted(import->run.history, import->run.clock, import->run.task_method,
                         import->run.task_level, import->failure->str);
    } else if (strcmp(element, "failure") == 0) {
        set_text(import, "failure", xml_text(attributes, "reason", NULL));
        g_string_assign(import->failure, xml_text(attributes, "reason", "failed"));
    } else if (strcmp(element, "intrinsic") == 0) {
        output_count(import->output, import->run.task_flush, "c2 intrinsics",
                     xml_text(attributes, "id", "?"), TRACE_UNIT_COUNT, 1);
    } else {
        import->decisions += inlining_start_element(import->inlining, element, attributes);
    }
}

static void begin_trap(struct hotspot *import, const char **attributes) {
    import->run.in_trap = true;
    import->run.trapped = xml_number(attributes, "compile_id");
    import->run.trapped.known &= java_action_invalidates(xml_text(attributes, "action", ""));
    g_string_assign(import->trap_reason, xml_text(attributes, "reason", ""));
    g_array_set_size(import->trap_sites, 0);
}

static void add_trap_frame(struct hotspot *import, const char **attributes) {
    const struct trace_event *method =
        java_method_named(import->names, xml_text(attributes, "method", ""));
    if (import->trap_sites->len == TRACE_MAX_DEPTH)
        return;
    uint32_t site =
        output_site(import->output, method ? method->ref : 0, xml_number(attributes, "bci"));
    g_array_append_val(import->trap_sites, site);
}

static void end_trap(struct hotspot *import) {
    struct output *output = import->output;
    const uint32_t *sites = (const uint32_t *)import->trap_sites->data;
    guint depth = import->trap_sites->len;
    uint32_t callers = 0;
    for (guint i = depth; i > 1; i--)
        callers = output_stack(output, sites[i - 1], callers);
    struct trace_cell cell = {
        TRACE_CELL_EXIT, .name = trace_text_of(import->trap_reason->str),
        .owner = depth > 0 ? sites[0] : output_site(output, 0, (struct trace_optional){0}),
        .subject = callers};
    trace_write_count(&output->writer, start_flush(import), output_cell(output, &cell)->event.ref,
                      1);
    if (import->run.trapped.known)
        java_trapped(import->run.history, import->run.trapped.value, (uint32_t)cell.owner,
                     import->trap_reason->str);
    import->run.in_trap = false;
    import->traps++;
}

static void count_by_compiler(struct hotspot *import, const char **attributes, const char *group,
                              enum trace_unit unit, uint64_t amount) {
    const char *compiler = xml_text(attributes, "compiler", "");
    output_count(import->output, start_flush(import), group, *compiler ? compiler : "native", unit,
                 amount);
}

static void read_event(struct hotspot *import, const char *element, const char **attributes) {
    read_stamp(&import->run, attributes);
    /* A trap with no thread is one that a compiler planted, not one that was taken. */
    if (strcmp(element, "uncommon_trap") == 0 && xml_text(attributes, "thread", NULL)) {
        begin_trap(import, attributes);
    } else if (strcmp(element, "jvms") == 0 && import->run.in_trap) {
        add_trap_frame(import, attributes);
    } else if (strcmp(element, "nmethod") == 0) {
        java_compiled(import->run.history, import->run.clock, attributes);
        count_by_compiler(import, attributes, "nmethods", TRACE_UNIT_COUNT, 1);
        count_by_compiler(import, attributes, "nmethod size", TRACE_UNIT_BYTES,
                          xml_number(attributes, "size").value);
    } else if (strcmp(element, "make_not_entrant") == 0 && !xml_text(attributes, "zombie", NULL)) {
        java_made_not_entrant(import->run.history, import->run.clock, attributes);
        count_by_compiler(import, attributes, "made not entrant", TRACE_UNIT_COUNT, 1);
    } else if (strcmp(element, "deoptimized") == 0) {
        count_by_compiler(import, attributes, "frames invalidated", TRACE_UNIT_COUNT, 1);
    } else if (strcmp(element, "hotspot_log_done") == 0) {
        import->run.done = true;
    }
}

static void end_run(struct hotspot *import) {
    struct run *run = &import->run;
    if (!run->begun)
        return;
    end_task(import);
    inlining_end_process(import->inlining);
    java_history_free(run->history);
    java_describe_sources(import->output);
    g_autofree char *vm = g_strchomp(g_strconcat("HotSpot ", import->release->str, NULL));
    struct trace_text command[] = {trace_text_of("java"), trace_text_of(import->command->str)};
    struct trace_header header = {.pid = run->pid,
                                  .start_unix_ns = run->start_unix_ns,
                                  .command = {command, import->command->len > 0 ? 2 : 0}};
    output_end_process(import->output, &(struct process){header, vm, meaning, run->end, run->done});
    *run = (struct run){0};
    g_string_truncate(import->release, 0);
    g_string_truncate(import->command, 0);
}

static void begin_run(struct hotspot *import, const char **attributes) {
    uint64_t milliseconds = xml_number(attributes, "time_ms").value;
    end_run(import);
    import->run.begun = true;
    import->run.history = java_history_new(import->output, import->names);
    import->run.pid = xml_number(attributes, "process").value;
    if (milliseconds <= TRACE_MAX_TIME / 1000000)
        import->run.start_unix_ns = milliseconds * 1000000;
    import->found_in_log = true;
}

/* Text belongs only in the elements that describe the VM, or sum up its run. */
static bool holds_text(const char *element) {
    return strcmp(element, "vm_version") == 0 || strcmp(element, "vm_arguments") == 0 ||
           strcmp(element, "statistics") == 0;
}

static void start_element(void *state, const char *element, const char **attributes) {
    struct hotspot *import = state;
    struct run *run = &import->run;
    if (strcmp(element, "hotspot_log") == 0) {
        begin_run(import, attributes);
    } else if (strcmp(element, "start_compile_thread") == 0) {
        /* A JVM that is killed leaves each compiler thread's log as a file that starts so. */
        if (!run->begun)
            begin_run(import, attributes);
        enter_thread(import, attributes);
    } else if (!run->begun) {
        return;
    } else if (strcmp(element, "task") == 0) {
        begin_task(import, attributes);
    } else if (run->task_phase != 0) {
        read_in_task(import, element, attributes);
    } else {
        run->in_text |= holds_text(element);
        run->text = strcmp(element, "release") == 0   ? import->release
                    : strcmp(element, "command") == 0 ? import->command
                                                      : NULL;
        read_event(import, element, attributes);
    }
}

static void end_element(void *state, const char *element) {
    struct hotspot *import = state;
    struct run *run = &import->run;
    run->text = NULL;
    if (run->task_phase == 0) {
        run->in_text &= !holds_text(element);
        if (run->in_trap && strcmp(element, "uncommon_trap") == 0)
            end_trap(import);
    } else if (strcmp(element, "task") == 0 || strcmp(element, "compilation_log") == 0) {
        end_task(import);
    } else {
        inlining_end_element(import->inlining, element);
    }
}

static bool read_text(void *state, struct trace_text text) {
    struct run *run = &((struct hotspot *)state)->run;
    if (run->text && run->text->len + text.size < TRACE_MAX_NAME / 2)
        g_string_append_len(run->text, text.data, (gssize)text.size);
    return run->in_text;
}

/* Half of a log's lines are one tag that a trace has no use for. Expat need not see those. */
static bool is_passed_over(struct trace_text line) {
    static const char *const patterns[] = {"<phase %*>",
                                           "<phase_done %*>",
                                           "</phase>",
                                           "<dependency %*/>",
                                           "<parse_done %*/>",
                                           "<writer %*/>",
                                           "<branch %*/>",
                                           "<code_cache %*/>",
                                           "<task_queued %*/>",
                                           "<uncommon_trap bci=%*/>",
                                           "<predicted_call %*/>"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (line.size > 1 && line.data[1] == patterns[i][1] && match(line, patterns[i]))
            return !memchr(line.data + 1, '<', line.size - 1);
    return false;
}

static bool read_line(void *state, struct trace_text line) {
    return is_passed_over(line) || xml_read_line(((struct hotspot *)state)->xml, line);
}

static bool end_log(void *state) {
    struct hotspot *import = state;
    bool found = import->found_in_log;
    end_run(import);
    xml_restart(import->xml);
    import->found_in_log = false;
    return found;
}

static void *start(struct output *output) {
    static const struct xml_handlers handlers = {start_element, end_element, read_text};
    struct hotspot *import = g_new0(struct hotspot, 1);
    import->output = output;
    import->xml = xml_new(&handlers, import);
    import->names = java_names_new(output);
    import->inlining = inlining_new(output, import->names);
    import->release = g_string_new(NULL);
    import->command = g_string_new(NULL);
    import->failure = g_string_new(NULL);
    import->trap_reason = g_string_new(NULL);
    import->trap_sites = g_array_new(false, false, sizeof(uint32_t));
    return import;
}

static char *finish(void *state) {
    g_autofree struct hotspot *import = state;
    xml_free(import->xml);
    inlining_free(import->inlining);
    java_names_free(import->names);
    g_string_free(import->release, true);
    g_string_free(import->command, true);
    g_string_free(import->failure, true);
    g_string_free(import->trap_reason, true);
    g_array_unref(import->trap_sites);
    return g_strdup_printf("%" PRIu64 " compilation%s, %" PRIu64 " inlining decision%s and %" PRIu64
                           " deoptimisation%s",
                           import->compilations, plural(import->compilations), import->decisions,
                           plural(import->decisions), import->traps, plural(import->traps));
}

const struct importer hotspot_importer = {
    .name = "hotspot",
    .refusal =
        "it is not a HotSpot compilation log; record one with -XX:+UnlockDiagnosticVMOptions "
        "-XX:+LogCompilation -XX:LogFile=FILE",
    .piece = "line",
    .start = start,
    .read_line = read_line,
    .end_log = end_log,
    .finish = finish};
