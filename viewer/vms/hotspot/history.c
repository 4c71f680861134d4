#include "viewer/vms/hotspot/history.h"

#include "viewer/base/hash.h"
#include "viewer/import/xml.h"
#include "viewer/vms/hotspot/causes.h"

struct nmethod {
    uint32_t method;
    uint32_t tier;
    uint32_t trap_site;
    char *trap_reason;
};

struct java_history {
    struct output *output;
    struct java_names *names;
    struct java_tiers tiers;
    GHashTable *nmethods; /* those in use, by the id of their compilation */
};

static void free_nmethod(gpointer nmethod) {
    g_free(((struct nmethod *)nmethod)->trap_reason);
    g_free(nmethod);
}

struct java_history *java_history_new(struct output *output, struct java_names *names) {
    struct java_history *history = g_new(struct java_history, 1);
    *history = (struct java_history){output, names, java_define_tiers(output),
                                     number_table_new(free_nmethod)};
    return history;
}

void java_history_free(struct java_history *history) {
    g_hash_table_unref(history->nmethods);
    g_free(history);
}

static uint32_t method_in(struct java_history *history, const char **attributes) {
    const struct trace_event *method =
        java_method_named(history->names, xml_text(attributes, "method", ""));
    return method ? method->ref : 0;
}

/* Code with no compiler is the wrapper of a native method. */
void java_compiled(struct java_history *history, uint64_t time, const char **attributes) {
    const char *compiler = xml_text(attributes, "compiler", "");
    if (!*compiler)
        return;
    struct trace_optional level = xml_number(attributes, "level");
    struct nmethod nmethod = {
        .method = method_in(history, attributes),
        .tier = java_tier_of_level(
            history->tiers, level.known ? level.value : g_ascii_strcasecmp(compiler, "c1") == 0)};
    g_hash_table_insert(history->nmethods, number_key(xml_number(attributes, "compile_id").value),
                        g_memdup2(&nmethod, sizeof nmethod));
    output_code(history->output,
                (struct trace_code){.time = time,
                                    .change = TRACE_COMPILED,
                                    .method = nmethod.method,
                                    .tier = nmethod.tier,
                                    .bytes = xml_number(attributes, "size").value});
}

void java_trapped(struct java_history *history, uint64_t compilation, uint32_t site,
                  const char *reason) {
    struct nmethod *nmethod = g_hash_table_lookup(history->nmethods, number_key(compilation));
    if (!nmethod)
        return;
    nmethod->trap_site = site;
    g_free(nmethod->trap_reason);
    nmethod->trap_reason = g_strdup(reason);
}

/* Most of C1's code is only replaced by better code, which is no invalidation. JDK 25 says so. An
 * older one gives no reason, and its C1 code is taken to be replaced unless it trapped. */
void java_made_not_entrant(struct java_history *history, uint64_t time, const char **attributes) {
    gpointer id = number_key(xml_number(attributes, "compile_id").value);
    const struct nmethod *nmethod = g_hash_table_lookup(history->nmethods, id);
    const char *stated = xml_text(attributes, "reason", NULL);
    if (!nmethod)
        return;
    bool was_replaced =
        stated ? strcmp(stated, "not used") == 0 || g_str_has_prefix(stated, "OSR invalidation")
               : nmethod->tier != history->tiers.c2 && !nmethod->trap_reason;
    const char *reason = nmethod->trap_reason ? nmethod->trap_reason
                         : stated             ? stated
                                              : "no reason given";
    if (!was_replaced)
        output_code(history->output, (struct trace_code){.time = time,
                                                         .change = TRACE_INVALIDATED,
                                                         .method = nmethod->method,
                                                         .tier = nmethod->tier,
                                                         .site = nmethod->trap_site,
                                                         .reason = trace_text_of(reason)});
    g_hash_table_remove(history->nmethods, id);
}

void java_aborted(struct java_history *history, uint64_t time, uint32_t method, uint64_t level,
                  const char *reason) {
    struct output *output = history->output;
    output_code(output,
                (struct trace_code){.time = time,
                                    .change = TRACE_ABORTED,
                                    .method = method,
                                    .tier = java_tier_of_level(history->tiers, level),
                                    .site = output_site(output, method, (struct trace_optional){0}),
                                    .reason = trace_text_of(reason)});
}
