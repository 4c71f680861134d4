#include "viewer/vms/hotspot/inlining.h"

#include "viewer/import/xml.h"

enum { RECEIVERS = 2 };

struct position {
    uint32_t method;
    struct trace_optional bci;
};

struct call {
    struct java_method callee;
    struct trace_optional count;
    bool by_c1;
};

/* A decision waits for the next element, which may say better what it was about. */
struct decision {
    bool waiting;
    bool inlined;
    bool located;
    bool site_follows;
    struct position position;
    struct call call;
};

/* A call site's profile is cumulative, and each compilation prints it again: the fullest is kept.
 */
struct profile {
    uint32_t site;
    uint64_t time;
    uint64_t count;
    uint32_t types[RECEIVERS];
    uint64_t counts[RECEIVERS];
};

struct inlining {
    struct output *output;
    struct java_names *names;
    GArray *profiles;
    GHashTable *profile_of_site; /* to its index plus one */

    uint64_t time;
    uint32_t compiled_method;
    GArray *parsed; /* positions, outermost first */
    struct call call;
    struct decision decision;
    GString *reason;
};

struct inlining *inlining_new(struct output *output, struct java_names *names) {
    struct inlining *inlining = g_new(struct inlining, 1);
    *inlining = (struct inlining){.output = output,
                                  .names = names,
                                  .profiles = g_array_new(false, true, sizeof(struct profile)),
                                  .profile_of_site = g_hash_table_new(NULL, NULL),
                                  .parsed = g_array_new(false, false, sizeof(struct position)),
                                  .reason = g_string_new(NULL)};
    return inlining;
}

void inlining_free(struct inlining *inlining) {
    g_array_unref(inlining->profiles);
    g_hash_table_unref(inlining->profile_of_site);
    g_array_unref(inlining->parsed);
    g_string_free(inlining->reason, true);
    g_free(inlining);
}

static struct position *innermost(const struct inlining *inlining) {
    GArray *parsed = inlining->parsed;
    return parsed->len > 0 ? &g_array_index(parsed, struct position, parsed->len - 1) : NULL;
}

static void write_reading(struct inlining *inlining, struct trace_cell cell,
                          enum trace_cell_kind kind, struct trace_optional value) {
    cell.kind = kind;
    if (value.known)
        trace_write_reading(&inlining->output->writer, inlining->time,
                            output_cell(inlining->output, &cell)->event.ref, (int64_t)value.value);
}

static void write_decision(struct inlining *inlining) {
    struct decision *decision = &inlining->decision;
    struct output *output = inlining->output;
    if (!decision->waiting)
        return;
    decision->waiting = false;
    struct trace_cell cell = {
        TRACE_CELL_INLINE_DECISIONS, .name = trace_text_of(inlining->reason->str),
        .owner = output_site(output, decision->position.method, decision->position.bci),
        .context = decision->inlined, .subject = decision->call.callee.ref};
    trace_write_count(&output->writer, inlining->time, output_cell(output, &cell)->event.ref, 1);
    write_reading(inlining, cell, TRACE_CELL_INLINE_SIZE, decision->call.callee.bytes);
    write_reading(inlining, cell, TRACE_CELL_INLINE_FREQUENCY, decision->call.count);
}

/* C2 takes some decisions after parsing. Until it says where, they go to the compiled method. */
static void read_decision(struct inlining *inlining, bool inlined, const char **attributes) {
    const struct position *position = innermost(inlining);
    bool located = position && position->method != 0;
    write_decision(inlining);
    inlining->decision = (struct decision){
        true,
        inlined,
        located,
        false,
        located ? *position : (struct position){.method = inlining->compiled_method},
        inlining->call};
    g_string_assign(inlining->reason, xml_text(attributes, "reason", ""));
}

static struct profile *profile_at(struct inlining *inlining, uint32_t site) {
    void *key = GUINT_TO_POINTER(site); /* NOLINT(performance-no-int-to-ptr) */
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(inlining->profile_of_site, key));
    if (place == 0) {
        place = g_array_set_size(inlining->profiles, inlining->profiles->len + 1)->len;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        g_hash_table_insert(inlining->profile_of_site, key, GUINT_TO_POINTER(place));
    }
    return &g_array_index(inlining->profiles, struct profile, place - 1);
}

static void read_receivers(struct inlining *inlining, const char **attributes) {
    const struct position *position = innermost(inlining);
    if (!position || position->method == 0 || !position->bci.known ||
        !xml_text(attributes, "receiver", NULL))
        return;
    uint32_t first = java_type_of(inlining->names, attributes, "receiver", 0);
    struct profile profile = {
        .site = output_site(inlining->output, position->method, position->bci),
        .time = inlining->time,
        .count = inlining->call.count.value,
        .types = {first, java_type_of(inlining->names, attributes, "receiver2", first)},
        .counts = {xml_number(attributes, "receiver_count").value,
                   xml_number(attributes, "receiver2_count").value}};
    struct profile *kept = profile_at(inlining, profile.site);
    if (profile.count >= kept->count)
        *kept = profile;
}

static void read_call(struct inlining *inlining, const char **attributes) {
    write_decision(inlining);
    inlining->call =
        (struct call){java_method_of(inlining->names, attributes, "method"),
                      xml_number(attributes, "count"), xml_text(attributes, "instr", NULL) != NULL};
    read_receivers(inlining, attributes);
}

static void read_bytecode(struct inlining *inlining, const char **attributes) {
    struct position *position = innermost(inlining);
    struct trace_optional code = xml_number(attributes, "code");
    write_decision(inlining);
    inlining->call = (struct call){0};
    if (!position)
        return;
    position->bci = xml_number(attributes, "bci");
    if (position->bci.known && code.known)
        output_name_site(inlining->output, position->method, position->bci.value,
                         java_bytecode(inlining->names, code.value), 0);
}

/* C1's <call> has the declared method. The one that it binds and inlines is the one it parses. */
static void begin_parse(struct inlining *inlining, const char **attributes) {
    struct java_method method = java_method_of(inlining->names, attributes, "method");
    struct decision *decision = &inlining->decision;
    if (decision->inlined && decision->call.by_c1)
        decision->call.callee = method;
    write_decision(inlining);
    struct position position = {.method = method.ref};
    if (inlining->parsed->len < TRACE_MAX_DEPTH)
        g_array_append_val(inlining->parsed, position);
}

/* A late decision to inline is followed by <late_inline>, whose first <jvms> is the call site. */
static void read_late_inline(struct inlining *inlining, const char **attributes) {
    struct decision *decision = &inlining->decision;
    uint32_t callee = java_method_of(inlining->names, attributes, "method").ref;
    decision->site_follows =
        !decision->located && decision->inlined && decision->call.callee.ref == callee;
}

static void read_late_site(struct inlining *inlining, const char **attributes) {
    uint32_t caller = java_method_of(inlining->names, attributes, "method").ref;
    if (inlining->decision.site_follows && caller != 0)
        inlining->decision.position = (struct position){caller, xml_number(attributes, "bci")};
    write_decision(inlining);
}

bool inlining_start_element(struct inlining *inlining, const char *element,
                            const char **attributes) {
    bool inlined = strcmp(element, "inline_success") == 0;
    if (inlined || strcmp(element, "inline_fail") == 0) {
        read_decision(inlining, inlined, attributes);
        return true;
    }
    if (strcmp(element, "bc") == 0)
        read_bytecode(inlining, attributes);
    else if (strcmp(element, "call") == 0)
        read_call(inlining, attributes);
    else if (strcmp(element, "method") == 0)
        java_identify_method(inlining->names, attributes);
    else if (strcmp(element, "klass") == 0 || strcmp(element, "type") == 0)
        java_identify_class(inlining->names, attributes);
    else if (strcmp(element, "parse") == 0)
        begin_parse(inlining, attributes);
    else if (strcmp(element, "late_inline") == 0)
        read_late_inline(inlining, attributes);
    else if (strcmp(element, "jvms") == 0)
        read_late_site(inlining, attributes);
    return false;
}

void inlining_end_element(struct inlining *inlining, const char *element) {
    if (strcmp(element, "parse") != 0 || inlining->parsed->len == 0)
        return;
    write_decision(inlining);
    g_array_set_size(inlining->parsed, inlining->parsed->len - 1);
}

void inlining_begin_task(struct inlining *inlining, uint32_t method, uint64_t time) {
    inlining->compiled_method = method;
    inlining->time = time;
    inlining->call = (struct call){0};
    g_array_set_size(inlining->parsed, 0);
    java_forget_ids(inlining->names);
}

void inlining_end_task(struct inlining *inlining) {
    write_decision(inlining);
}

static void write_receiver(struct output *output, const struct profile *profile, uint32_t type,
                           uint64_t count) {
    struct trace_cell cell = {TRACE_CELL_SEEN_TYPE, TRACE_SAMPLED | (type == 0 ? TRACE_OTHER : 0),
                              .owner = profile->site, .subject = type};
    if (count > 0)
        trace_write_count(&output->writer, profile->time, output_cell(output, &cell)->event.ref,
                          count);
}

void inlining_end_process(struct inlining *inlining) {
    for (guint i = 0; i < inlining->profiles->len; i++) {
        const struct profile *profile = &g_array_index(inlining->profiles, struct profile, i);
        uint64_t others = profile->count;
        output_start_section(inlining->output, profile->time);
        for (size_t receiver = 0; receiver < RECEIVERS && profile->types[receiver]; receiver++) {
            write_receiver(inlining->output, profile, profile->types[receiver],
                           profile->counts[receiver]);
            others -= MIN(others, profile->counts[receiver]);
        }
        write_receiver(inlining->output, profile, 0, others);
    }
    g_array_set_size(inlining->profiles, 0);
    g_hash_table_remove_all(inlining->profile_of_site);
}
