/* Flight Recorder's events about running and compiled code.
 *
 * It has no event for a megamorphic call, so one is recognised in two ways. C1 says "no static
 * binding" of each virtual call, and C2 then says something of it unless it has too many receivers
 * to choose from. Or samples show compiled code calling three or more methods from one site. */
#include "viewer/vms/hotspot/causes.h"
#include "viewer/vms/hotspot/jfr_run.h"
#include "viewer/vms/hotspot/names.h"

enum { FEWEST_RECEIVERS = 3, C2_LEVEL = 4 };

struct compilation {
    uint32_t method;
    uint64_t level;
    uint64_t end;
    bool is_invalid;
    bool succeeded;
};

struct call_site {
    const struct trace_entry *site;
    uint64_t time;
    uint64_t samples;
    uint32_t declared; /* the method that C1 could not bind, or 0 */
    bool was_decided_by_c2;
    const struct trace_entry *callees[FEWEST_RECEIVERS];
};

/* A stack trace as the trace has it. */
struct sampled_stack {
    struct trace_cell place;
    uint32_t compiled_method; /* that the innermost frame was inlined into, or its own */
    struct call_site *innermost;
};

struct jfr_code {
    struct jfr_run *run;
    struct java_tiers tiers;
    GHashTable *compilations; /* by the JVM's id */
    GHashTable *call_sites;   /* by the ref of a site */
    GHashTable *seen_by_c2;   /* refs of methods */

    /* These are by places in the chunk, and last as long as it does. */
    GHashTable *methods;
    GHashTable *stacks;
    GHashTable *failures; /* by the JVM's id, to a message */
};

struct jfr_code *jfr_code_new(struct jfr_run *run) {
    struct jfr_code *code = g_new(struct jfr_code, 1);
    *code = (struct jfr_code){run,
                              java_define_tiers(run->output),
                              number_table_new(g_free),
                              number_table_new(g_free),
                              number_table_new(NULL),
                              number_table_new(NULL),
                              number_table_new(g_free),
                              number_table_new(g_free)};
    return code;
}

/* `method` may also be the callee of an inlining, which names its class by a text. */
static const struct trace_entry *method_of(struct jfr_code *code, struct jfr_value method) {
    struct trace_entry *entry = g_hash_table_lookup(code->methods, method.at);
    if (entry)
        return entry;
    struct jfr_value type = jfr_field(method, "type");
    g_autofree char *holder =
        jfr_field(type, "name").type ? jfr_text(type, "name") : jfr_text(method, "type");
    g_autofree char *name = jfr_text(method, "name");
    g_autofree char *descriptor = jfr_text(method, "descriptor");
    entry = java_define_method(code->run->output, trace_text_of(*holder ? holder : "?"),
                               trace_text_of(*name ? name : "?"), trace_text_of(descriptor));
    g_hash_table_insert(code->methods, (gpointer)method.at, entry);
    return entry;
}

static const struct trace_entry *site_of(struct jfr_code *code, uint32_t method, int64_t bci,
                                         int64_t line, const char *bytecode) {
    struct output *output = code->run->output;
    struct trace_site site = {.method = method, .bc_index = {(uint64_t)MAX(bci, 0), bci >= 0}};
    uint32_t known_line = (uint32_t)CLAMP(line, 0, INT32_MAX);
    if (bci >= 0)
        output_name_site(output, method, (uint64_t)bci, trace_text_of(bytecode), known_line);
    else
        site.line = known_line;
    return output_define_in(output, &output->catalog,
                            &(struct trace_event){.kind = TRACE_SITE, .site = site});
}

static struct call_site *call_site_of(struct jfr_code *code, const struct trace_entry *site) {
    struct call_site *call = g_hash_table_lookup(code->call_sites, number_key(site->event.ref));
    if (!call) {
        call = g_new0(struct call_site, 1);
        call->site = site;
        g_hash_table_insert(code->call_sites, number_key(site->event.ref), call);
    }
    return call;
}

static void note_callee(struct call_site *call, const struct trace_entry *callee) {
    int i = 0;
    while (i < FEWEST_RECEIVERS && call->callees[i] && call->callees[i] != callee)
        i++;
    if (i < FEWEST_RECEIVERS)
        call->callees[i] = callee;
}

static uint32_t tier_of_frame(const struct jfr_code *code, const char *type) {
    if (strcmp(type, "Interpreted") == 0)
        return code->tiers.interpreter;
    return strcmp(type, "Native") == 0 ? code->tiers.native : code->tiers.compiled;
}

static void read_frames(struct jfr_code *code, struct jfr_value trace,
                        struct sampled_stack *stack) {
    g_autoptr(GArray) callers = g_array_new(false, false, sizeof(uint32_t));
    const struct trace_entry *callee = NULL; /* of the frame before, unless that was inlined */
    for (struct jfr_value frame = jfr_field(trace, "frames"); frame.type; frame = jfr_next(frame)) {
        g_autofree char *type = jfr_text(frame, "type");
        const struct trace_entry *method = method_of(code, jfr_field(frame, "method"));
        const struct trace_entry *site =
            site_of(code, method->event.ref, jfr_number(frame, "bytecodeIndex"),
                    jfr_number(frame, "lineNumber"), NULL);
        if (!stack->innermost) {
            stack->innermost = call_site_of(code, site);
            stack->place.owner = site->event.ref;
            stack->place.context = tier_of_frame(code, type);
        } else if (g_array_append_val(callers, site->event.ref)->len == TRACE_MAX_DEPTH - 1) {
            stack->place.flags |= TRACE_OTHER;
            break;
        }
        if (callee && tier_of_frame(code, type) == code->tiers.compiled)
            note_callee(call_site_of(code, site), callee);
        callee = strcmp(type, "Inlined") == 0 ? NULL : method;
        if (callee && !stack->compiled_method)
            stack->compiled_method = method->event.ref;
    }
    for (guint i = callers->len; i-- > 0;)
        stack->place.subject = output_stack(code->run->output, g_array_index(callers, uint32_t, i),
                                            (uint32_t)stack->place.subject);
}

static const struct sampled_stack *stack_of(struct jfr_code *code, struct jfr_value event) {
    struct jfr_value trace = jfr_field(event, "stackTrace");
    struct sampled_stack *stack = g_hash_table_lookup(code->stacks, trace.at);
    if (stack)
        return stack;
    stack = g_new0(struct sampled_stack, 1);
    stack->place.flags = jfr_number(trace, "truncated") ? TRACE_OTHER : 0;
    read_frames(code, trace, stack);
    g_hash_table_insert(code->stacks, (gpointer)trace.at, stack);
    return stack;
}

static void read_sample(void *context, struct jfr_value event) {
    struct jfr_code *code = context;
    const struct sampled_stack *stack = stack_of(code, event);
    uint64_t time = jfr_start(code->run, event);
    output_sample(code->run->output, time, stack->place, 0);
    if (stack->innermost && stack->innermost->samples++ == 0)
        stack->innermost->time = time;
    code->run->totals->samples++;
}

/* A thread in native code is sampled whether it runs or waits, so this is not CPU time. */
static void read_native_sample(void *context, struct jfr_value event) {
    struct jfr_code *code = context;
    struct trace_cell cell = {TRACE_CELL_COUNTER, .name = trace_text_of("native samples")};
    output_add(code->run->output, jfr_start(code->run, event), &cell, 1);
}

static void read_lost_samples(void *context, struct jfr_value event) {
    struct jfr_code *code = context;
    output_add(code->run->output, jfr_start(code->run, event),
               &(struct trace_cell){.kind = TRACE_CELL_LOST_SAMPLES},
               (uint32_t)jfr_number(event, "lostSamples"));
}

static void read_failure(void *context, struct jfr_value event) {
    g_hash_table_insert(((struct jfr_code *)context)->failures,
                        number_key((uint64_t)jfr_number(event, "compileId")),
                        jfr_text(event, "failureMessage"));
}

static void read_compilation(void *context, struct jfr_value event) {
    struct jfr_code *code = context;
    struct output *output = code->run->output;
    gpointer id = number_key((uint64_t)jfr_number(event, "compileId"));
    struct compilation compilation = {
        method_of(code, jfr_field(event, "method"))->event.ref,
        (uint64_t)jfr_number(event, "compileLevel"), jfr_end(code->run, event),
        .succeeded = jfr_number(event, "succeded") || jfr_number(event, "succeeded")};
    g_hash_table_insert(code->compilations, id, g_memdup2(&compilation, sizeof compilation));
    struct trace_code change = {.time = compilation.end,
                                .method = compilation.method,
                                .tier = java_tier_of_level(code->tiers, compilation.level)};
    if (compilation.succeeded) {
        change.bytes = (uint32_t)jfr_number(event, "codeSize");
    } else {
        const char *message = g_hash_table_lookup(code->failures, id);
        change.change = TRACE_ABORTED;
        change.site = output_site(output, compilation.method, (struct trace_optional){0});
        change.reason = trace_text_of(message ? message : "failed");
    }
    output_code(output, change);
    if (compilation.succeeded && compilation.level == C2_LEVEL)
        g_hash_table_add(code->seen_by_c2, number_key(compilation.method));
    code->run->totals->compilations++;
}

static struct compilation *compilation_of(struct jfr_code *code, struct jfr_value event) {
    return g_hash_table_lookup(code->compilations,
                               number_key((uint64_t)jfr_number(event, "compileId")));
}

static void read_inlining(void *context, struct jfr_value event) {
    struct jfr_code *code = context;
    g_autofree char *message = jfr_text(event, "message");
    g_autofree char *thread = jfr_text(jfr_field(event, "eventThread"), "osName");
    uint32_t callee = method_of(code, jfr_field(event, "callee"))->event.ref;
    const struct trace_entry *site =
        site_of(code, method_of(code, jfr_field(event, "caller"))->event.ref,
                jfr_number(event, "bci"), 0, NULL);
    struct trace_cell cell = {TRACE_CELL_INLINE_DECISIONS, .name = trace_text_of(message),
                              .owner = site->event.ref,
                              .context = jfr_number(event, "succeeded") != 0, .subject = callee};
    output_add(code->run->output, jfr_start(code->run, event), &cell, 1);
    if (strcmp(message, "no static binding") == 0) {
        call_site_of(code, site)->declared = callee;
    } else if (g_str_has_prefix(thread, "C2")) {
        call_site_of(code, site)->was_decided_by_c2 = true;
        if (cell.context)
            g_hash_table_add(code->seen_by_c2, number_key(callee));
    }
}

static void read_deoptimisation(void *context, struct jfr_value event) {
    struct jfr_code *code = context;
    struct output *output = code->run->output;
    g_autofree char *reason = jfr_text(event, "reason");
    g_autofree char *action = jfr_text(event, "action");
    g_autofree char *bytecode = jfr_text(event, "instruction");
    const struct sampled_stack *stack = stack_of(code, event);
    uint64_t time = jfr_start(code->run, event);
    uint32_t site = site_of(code, method_of(code, jfr_field(event, "method"))->event.ref,
                            jfr_number(event, "bci"), jfr_number(event, "lineNumber"), bytecode)
                        ->event.ref;
    struct trace_cell cell = {TRACE_CELL_EXIT, .name = trace_text_of(reason), .owner = site,
                              .subject = stack->place.subject};
    output_add(output, time, &cell, 1);
    code->run->totals->deoptimisations++;
    struct compilation *compilation = compilation_of(code, event);
    if (!java_action_invalidates(action) || (compilation && compilation->is_invalid))
        return;
    if (compilation)
        compilation->is_invalid = true;
    explain_trap(output, reason);
    output_code(output,
                (struct trace_code){
                    .time = time,
                    .change = TRACE_INVALIDATED,
                    .method = compilation ? compilation->method : stack->compiled_method,
                    .tier = compilation ? java_tier_of_level(code->tiers, compilation->level) : 0,
                    .site = site,
                    .reason = cell.name});
}

void jfr_code_read(struct jfr_code *code, const struct jfr_chunk *chunk) {
    jfr_each_event(chunk, "jdk.CompilationFailure", read_failure, code);
    jfr_each_event(chunk, "jdk.Compilation", read_compilation, code);
    jfr_each_event(chunk, "jdk.CompilerInlining", read_inlining, code);
    jfr_each_event(chunk, "jdk.Deoptimization", read_deoptimisation, code);
    jfr_each_event(chunk, "jdk.NativeMethodSample", read_native_sample, code);
    /* JDK 25 has a second sampler. The two would count the same time twice. */
    if (jfr_each_event(chunk, "jdk.ExecutionSample", read_sample, code) == 0) {
        jfr_each_event(chunk, "jdk.CPUTimeSample", read_sample, code);
        jfr_each_event(chunk, "jdk.CPUTimeSamplesLost", read_lost_samples, code);
    }
    g_hash_table_remove_all(code->methods);
    g_hash_table_remove_all(code->stacks);
    g_hash_table_remove_all(code->failures);
}

static void blame_if_megamorphic(struct jfr_code *code, const struct call_site *call) {
    bool has_many = call->callees[FEWEST_RECEIVERS - 1];
    bool was_left =
        call->declared && !call->was_decided_by_c2 &&
        g_hash_table_contains(code->seen_by_c2, number_key(call->site->event.site.method));
    if (call->samples == 0 || !(was_left || (has_many && !call->was_decided_by_c2)))
        return;
    g_autoptr(GString) detail = g_string_new("C2 left this call virtual");
    for (int i = 0; i < FEWEST_RECEIVERS && call->callees[i]; i++)
        g_string_append_printf(detail, "%s%s", i == 0 ? "; samples show it reach " : ", ",
                               call->callees[i]->event.method.label.data);
    blame_megamorphic_call(code->run->output, call->time, call->site->event.ref, detail->str,
                           call->samples);
}

void jfr_code_finish(struct jfr_code *code) {
    struct output *output = code->run->output;
    for (uint32_t site = 1; site <= output->catalog.refs[TRACE_SITE]; site++) {
        const struct call_site *call = g_hash_table_lookup(code->call_sites, number_key(site));
        if (call)
            blame_if_megamorphic(code, call);
    }
    java_describe_sources(output);
    GHashTable *tables[] = {code->compilations, code->call_sites, code->seen_by_c2,
                            code->methods,      code->stacks,     code->failures};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_free(code);
}
