/* Flight Recorder's events about compiled code.
 *
 * It has no event for a megamorphic call, so one is recognised in two ways. C1 says "no static
 * binding" of each virtual call, and C2 then says something of it unless it has too many receivers
 * to choose from. Or samples show compiled code calling three or more methods from one site. */
#include "viewer/base/text.h"
#include "viewer/import/causes.h"
#include "viewer/vms/hotspot/jfr_stacks.h"

enum { C2_LEVEL = 4 };

struct compilation {
    uint32_t method;
    uint64_t level;
    uint64_t end;
    bool is_invalid;
    bool succeeded;
};

struct jfr_code {
    struct jfr_run *run;
    GHashTable *compilations; /* by the JVM's id */
    GHashTable *failures;     /* by the JVM's id, to a message */
    GHashTable *seen_by_c2;   /* refs of methods */
};

struct jfr_code *jfr_code_new(struct jfr_run *run) {
    struct jfr_code *code = g_new(struct jfr_code, 1);
    *code = (struct jfr_code){run, number_table_new(g_free), number_table_new(g_free),
                              number_table_new(NULL)};
    return code;
}

static uint32_t method_in(struct jfr_code *code, struct jfr_value event, const char *field) {
    return jfr_method(code->run->stacks, jfr_field(event, field))->event.ref;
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
        method_in(code, event, "method"), (uint64_t)jfr_number(event, "compileLevel"),
        jfr_end(code->run, event),
        .succeeded = jfr_number(event, "succeded") || jfr_number(event, "succeeded")};
    g_hash_table_insert(code->compilations, id, g_memdup2(&compilation, sizeof compilation));
    struct trace_code change = {.time = compilation.end,
                                .method = compilation.method,
                                .tier = java_tier_of_level(code->run->tiers, compilation.level)};
    if (compilation.succeeded) {
        change.bytes = (uint32_t)jfr_number(event, "codeSize");
    } else {
        const char *message = g_hash_table_lookup(code->failures, id);
        change.change = TRACE_ABORTED;
        change.site = output_site(output, compilation.method, (struct trace_optional){0});
        change.reason = trace_text_of(message ? message : "failed");
    }
    output_code(output, change);
    const char *unit = output_event(output, TRACE_METHOD, compilation.method)->method.unit.data;
    if (compilation.level == C2_LEVEL && unit && !fits_any("java.*|jdk.*|sun.*", unit))
        code->run->program_compiled = MIN(code->run->program_compiled, jfr_start(code->run, event));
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
    uint32_t callee = method_in(code, event, "callee");
    const struct trace_entry *site = jfr_site(code->run->stacks, method_in(code, event, "caller"),
                                              jfr_number(event, "bci"), 0, NULL);
    struct trace_cell cell = {TRACE_CELL_INLINE_DECISIONS, .name = trace_text_of(message),
                              .owner = site->event.ref,
                              .context = jfr_number(event, "succeeded") != 0, .subject = callee};
    output_add(code->run->output, jfr_start(code->run, event), &cell, 1);
    if (strcmp(message, "no static binding") == 0) {
        jfr_call_site(code->run->stacks, site)->declared = callee;
    } else if (g_str_has_prefix(thread, "C2")) {
        jfr_call_site(code->run->stacks, site)->was_decided_by_c2 = true;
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
    const struct java_stack *stack = jfr_stack(code->run->stacks, event);
    uint64_t time = jfr_start(code->run, event);
    uint32_t site = jfr_site(code->run->stacks, method_in(code, event, "method"),
                             jfr_number(event, "bci"), jfr_number(event, "lineNumber"), bytecode)
                        ->event.ref;
    struct trace_cell cell = {TRACE_CELL_EXIT, .name = trace_text_of(reason), .owner = site,
                              .subject = stack->cell.subject};
    output_add(output, time, &cell, 1);
    code->run->totals->deoptimisations++;
    struct compilation *compilation = compilation_of(code, event);
    if (!java_action_invalidates(action) || (compilation && compilation->is_invalid))
        return;
    if (compilation)
        compilation->is_invalid = true;
    explain_trap(output, reason);
    output_code(
        output,
        (struct trace_code){
            .time = time,
            .change = TRACE_INVALIDATED,
            .method = compilation ? compilation->method : stack->compiled_method,
            .tier = compilation ? java_tier_of_level(code->run->tiers, compilation->level) : 0,
            .site = site,
            .reason = cell.name});
}

void jfr_code_read(struct jfr_code *code, const struct jfr_chunk *chunk) {
    jfr_each_event(chunk, "jdk.CompilationFailure", read_failure, code);
    jfr_each_event(chunk, "jdk.Compilation", read_compilation, code);
    jfr_each_event(chunk, "jdk.CompilerInlining", read_inlining, code);
    jfr_each_event(chunk, "jdk.Deoptimization", read_deoptimisation, code);
    g_hash_table_remove_all(code->failures);
}

static void blame_if_megamorphic(struct jfr_code *code, const struct call_site *call) {
    bool has_many = call->callees[MANY_RECEIVERS - 1];
    bool was_left =
        call->declared && !call->was_decided_by_c2 &&
        g_hash_table_contains(code->seen_by_c2, number_key(call->site->event.site.method));
    if (call->samples == 0 || !(was_left || (has_many && !call->was_decided_by_c2)))
        return;
    g_autoptr(GString) detail = g_string_new("C2 left this call virtual");
    for (int i = 0; i < MANY_RECEIVERS && call->callees[i]; i++)
        g_string_append_printf(detail, "%s%s", i == 0 ? "; samples show it reach " : ", ",
                               call->callees[i]->event.method.label.data);
    blame_megamorphic_call(code->run->output, call->time, call->site->event.ref, detail->str,
                           call->samples);
}

void jfr_code_finish(struct jfr_code *code) {
    struct output *output = code->run->output;
    for (uint32_t site = 1; site <= output->catalog.refs[TRACE_SITE]; site++) {
        const struct call_site *call = jfr_known_call_site(code->run->stacks, site);
        if (call)
            blame_if_megamorphic(code, call);
    }
    g_hash_table_unref(code->compilations);
    g_hash_table_unref(code->failures);
    g_hash_table_unref(code->seen_by_c2);
    g_free(code);
}
