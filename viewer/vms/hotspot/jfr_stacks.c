#include "viewer/vms/hotspot/jfr_stacks.h"

#include "viewer/vms/hotspot/names.h"

struct jfr_stacks {
    struct output *output;
    struct java_tiers tiers;
    GHashTable *call_sites; /* by the ref of a site */

    /* These are by addresses in the chunk, and last as long as it does. */
    GHashTable *methods;
    GHashTable *stacks;
    GHashTable *threads;
};

struct jfr_stacks *jfr_stacks_new(struct output *output, struct java_tiers tiers) {
    struct jfr_stacks *stacks = g_new(struct jfr_stacks, 1);
    *stacks = (struct jfr_stacks){output,
                                  tiers,
                                  number_table_new(g_free),
                                  number_table_new(NULL),
                                  number_table_new(g_free),
                                  number_table_new(g_free)};
    return stacks;
}

void jfr_stacks_free(struct jfr_stacks *stacks) {
    g_hash_table_unref(stacks->call_sites);
    g_hash_table_unref(stacks->methods);
    g_hash_table_unref(stacks->stacks);
    g_hash_table_unref(stacks->threads);
    g_free(stacks);
}

void jfr_stacks_end_chunk(struct jfr_stacks *stacks) {
    g_hash_table_remove_all(stacks->methods);
    g_hash_table_remove_all(stacks->stacks);
    g_hash_table_remove_all(stacks->threads);
}

/* async-profiler gives a C function its library for a class, and a descriptor that Java cannot
 * have. */
const struct trace_entry *jfr_method(struct jfr_stacks *stacks, struct jfr_value method) {
    struct trace_entry *entry = g_hash_table_lookup(stacks->methods, method.at);
    if (entry)
        return entry;
    struct jfr_value type = jfr_field(method, "type");
    g_autofree char *holder =
        jfr_field(type, "name").type ? jfr_text(type, "name") : jfr_text(method, "type");
    g_autofree char *name = jfr_text(method, "name");
    g_autofree char *descriptor = jfr_text(method, "descriptor");
    entry = g_str_has_suffix(descriptor, ")L;")
                ? java_define_c_function(stacks->output, holder, *name ? name : "?")
                : java_define_method(stacks->output, trace_text_of(*holder ? holder : "?"),
                                     trace_text_of(*name ? name : "?"), trace_text_of(descriptor));
    g_hash_table_insert(stacks->methods, (gpointer)method.at, entry);
    return entry;
}

const struct trace_entry *jfr_site(struct jfr_stacks *stacks, uint32_t method, int64_t bci,
                                   int64_t line, const char *bytecode) {
    struct output *output = stacks->output;
    struct trace_site site = {.method = method, .bc_index = {(uint64_t)MAX(bci, 0), bci >= 0}};
    uint32_t known_line = (uint32_t)CLAMP(line, 0, INT32_MAX);
    if (bci >= 0)
        output_name_site(output, method, (uint64_t)bci, trace_text_of(bytecode), known_line);
    else
        site.line = known_line;
    return output_define_in(output, &output->catalog,
                            &(struct trace_event){.kind = TRACE_SITE, .site = site});
}

const struct call_site *jfr_known_call_site(const struct jfr_stacks *stacks, uint32_t site) {
    return g_hash_table_lookup(stacks->call_sites, number_key(site));
}

struct call_site *jfr_call_site(struct jfr_stacks *stacks, const struct trace_entry *site) {
    struct call_site *call = g_hash_table_lookup(stacks->call_sites, number_key(site->event.ref));
    if (!call) {
        call = g_new0(struct call_site, 1);
        call->site = site;
        g_hash_table_insert(stacks->call_sites, number_key(site->event.ref), call);
    }
    return call;
}

static void note_callee(struct call_site *call, const struct trace_entry *callee) {
    int i = 0;
    while (i < MANY_RECEIVERS && call->callees[i] && call->callees[i] != callee)
        i++;
    if (i < MANY_RECEIVERS)
        call->callees[i] = callee;
}

static uint32_t tier_of_frame(const struct jfr_stacks *stacks, const char *type) {
    if (strcmp(type, "Interpreted") == 0)
        return stacks->tiers.interpreter;
    return strcmp(type, "Native") == 0 || strcmp(type, "C++") == 0 || strcmp(type, "Kernel") == 0
               ? stacks->tiers.native
               : stacks->tiers.compiled;
}

/* What a stack is doing, as its frames are visited from the innermost outwards. */
enum throwing { NOT_THROWING, IN_CONSTRUCTORS, IN_LIBRARY, AT_USERS_SITE };

static void classify(struct java_stack *stack, enum throwing *throwing,
                     const struct trace_method *method, uint32_t site) {
    const char *unit = method->unit.size > 0 ? method->unit.data : "";
    const char *name = method->name.size > 0 ? method->name.data : "";
    stack->is_in_recorder |= g_str_has_prefix(unit, "jdk.jfr.internal.") && !strstr(unit, "Tracer");
    stack->awaits_process |= g_str_has_prefix(name, "ProcessImpl.waitFor(");
    if (*throwing == NOT_THROWING && g_str_has_prefix(name, "Throwable.<init>"))
        *throwing = IN_CONSTRUCTORS;
    bool is_users = !java_is_library(unit);
    stack->is_in_users_code |= is_users && stack->depth == 0;
    if ((*throwing == IN_CONSTRUCTORS && !strstr(name, ".<init>")) ||
        (*throwing == IN_LIBRARY && is_users)) {
        stack->thrower = site;
        *throwing = is_users ? AT_USERS_SITE : IN_LIBRARY;
    }
}

static void read_frames(struct jfr_stacks *stacks, struct jfr_value trace,
                        struct java_stack *stack) {
    g_autoptr(GArray) callers = g_array_new(false, false, sizeof(uint32_t));
    const struct trace_entry *callee = NULL; /* of the frame before, unless that was inlined */
    enum throwing throwing = NOT_THROWING;
    for (struct jfr_value frame = jfr_field(trace, "frames"); frame.type; frame = jfr_next(frame)) {
        g_autofree char *type = jfr_text(frame, "type");
        const struct trace_entry *method = jfr_method(stacks, jfr_field(frame, "method"));
        const struct trace_entry *site =
            jfr_site(stacks, method->event.ref, jfr_number(frame, "bytecodeIndex"),
                     jfr_number(frame, "lineNumber"), NULL);
        classify(stack, &throwing, &method->event.method, site->event.ref);
        if (stack->depth++ == 0) {
            stack->innermost = jfr_call_site(stacks, site);
            stack->cell.owner = site->event.ref;
            stack->cell.context = tier_of_frame(stacks, type);
        } else if (g_array_append_val(callers, site->event.ref)->len == TRACE_MAX_DEPTH - 1) {
            stack->cell.flags |= TRACE_OTHER;
            break;
        }
        if (callee && tier_of_frame(stacks, type) == stacks->tiers.compiled)
            note_callee(jfr_call_site(stacks, site), callee);
        callee = strcmp(type, "Inlined") == 0 ? NULL : method;
        if (callee && !stack->compiled_method)
            stack->compiled_method = method->event.ref;
    }
    for (guint i = callers->len; i-- > 0;)
        stack->cell.subject = output_stack(stacks->output, g_array_index(callers, uint32_t, i),
                                           (uint32_t)stack->cell.subject);
}

const struct java_stack *jfr_stack(struct jfr_stacks *stacks, struct jfr_value event) {
    struct jfr_value trace = jfr_field(event, "stackTrace");
    struct java_stack *stack = g_hash_table_lookup(stacks->stacks, trace.at);
    if (stack)
        return stack;
    stack = g_new0(struct java_stack, 1);
    stack->cell.flags = jfr_number(trace, "truncated") ? TRACE_OTHER : 0;
    read_frames(stacks, trace, stack);
    g_hash_table_insert(stacks->stacks, (gpointer)trace.at, stack);
    return stack;
}

struct java_thread jfr_thread(struct jfr_stacks *stacks, struct jfr_value value) {
    struct java_thread *thread = g_hash_table_lookup(stacks->threads, value.at);
    if (thread)
        return *thread;
    g_autofree char *java_name = jfr_text(value, "javaName");
    g_autofree char *system_name = jfr_text(value, "osName");
    bool is_virtual = jfr_number(value, "virtual");
    const char *name = *java_name ? java_name : is_virtual ? "(virtual threads)" : system_name;
    thread = g_new(struct java_thread, 1);
    *thread = (struct java_thread){is_virtual ? 0 : (uint64_t)jfr_number(value, "osThreadId"),
                                   *name ? output_labels(stacks->output, name, NULL) : 0,
                                   g_str_has_prefix(name, "JFR ")};
    g_hash_table_insert(stacks->threads, (gpointer)value.at, thread);
    return *thread;
}
