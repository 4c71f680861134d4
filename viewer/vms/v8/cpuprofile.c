#include "viewer/vms/v8/cpuprofile.h"

#include <inttypes.h>

#include "viewer/vms/v8/fields.h"
#include "viewer/vms/v8/profile.h"

enum { MOST_BYTES = 256 * 1024 * 1024, MOST_NESTED = 256 };

struct cpuprofile {
    struct output *output;
    GString *text;
    uint64_t samples;
};

/* A profile within a trace of DevTools. */
struct traced {
    struct profile *profile;
    uint64_t pid;
    char *thread; /* "PID TID" */
};

static void free_traced(gpointer data) {
    struct traced *traced = data;
    profile_free(traced->profile);
    g_free(traced->thread);
    g_free(traced);
}

static bool write_profile(struct cpuprofile *import, struct profile *profile, uint64_t pid,
                          const char *thread) {
    const char *problem = profile_write(profile, import->output, pid, thread, &import->samples);
    if (problem)
        output_refuse(import->output, "the profile is damaged: %s", problem);
    return !problem;
}

/* An event named Profile starts one on its thread, and those named ProfileChunk with its id add to
 * it. */
static bool read_trace(struct cpuprofile *import, json_object *events) {
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func(free_traced);
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_object_array_length(events); i++) {
        json_object *event = item(events, i);
        json_object *data = member(member(event, "args"), "data");
        const char *name = text_in(event, "name");
        g_autofree char *thread =
            g_strjoin(" ", text_in(event, "pid"), text_in(event, "tid"), NULL);
        g_autofree char *id = g_strjoin(" ", text_in(event, "pid"), text_in(event, "id"), NULL);
        if (strcmp(name, "thread_name") == 0)
            g_hash_table_insert(names, g_steal_pointer(&thread),
                                (gpointer)text_in(member(event, "args"), "name"));
        bool is_whole = strcmp(name, "CpuProfile") == 0;
        if (!is_whole && strcmp(name, "Profile") != 0 && strcmp(name, "ProfileChunk") != 0)
            continue;
        struct traced *traced = g_hash_table_lookup(by_id, id);
        if (!traced || is_whole) {
            traced = g_new(struct traced, 1);
            *traced = (struct traced){profile_new(), json_object_get_uint64(member(event, "pid")),
                                      g_steal_pointer(&thread)};
            g_ptr_array_add(profiles, traced);
            g_hash_table_insert(by_id, g_steal_pointer(&id), traced);
        }
        json_object *tree = member(data, "cpuProfile");
        profile_add(traced->profile, tree, is_whole ? tree : data);
    }
    if (profiles->len == 0)
        output_refuse(import->output, "this trace has no samples of JavaScript; record it in the "
                                      "Performance panel of DevTools, with those left on");
    for (guint i = 0; i < profiles->len; i++) {
        const struct traced *traced = profiles->pdata[i];
        const char *name = g_hash_table_lookup(names, traced->thread);
        if (!write_profile(import, traced->profile, traced->pid, name ? name : "main"))
            return false;
    }
    return profiles->len > 0;
}

/* Node names its files CPU.DATE.TIME.PID.THREAD.NUMBER.cpuprofile, and its main thread is 0. */
static bool read_profile(struct cpuprofile *import, json_object *json) {
    g_autofree char *file = g_path_get_basename(import->output->log_path);
    uint64_t pid = 0;
    uint64_t worker = 0;
    if (!match(trace_text_of(file), "CPU.%*.%*.%u.%u.%*.cpuprofile%*", &pid, &worker))
        pid = worker = 0;
    g_autofree char *thread =
        worker ? g_strdup_printf("worker %" PRIu64, worker) : g_strdup("main");
    struct profile *profile = profile_new();
    profile_add(profile, json, json);
    bool is_sound = write_profile(import, profile, pid, thread);
    profile_free(profile);
    return is_sound;
}

/* The inspector's answer wraps a profile in "result" and "profile". */
static bool read_json(struct cpuprofile *import, json_object *json) {
    json = member(json, "result") ? member(json, "result") : json;
    json = member(json, "profile") ? member(json, "profile") : json;
    json = member(json, "traceEvents") ? member(json, "traceEvents") : json;
    if (json_object_is_type(json, json_type_array))
        return read_trace(import, json);
    return json_object_is_type(member(json, "nodes"), json_type_array) &&
           json_object_is_type(member(json, "samples"), json_type_array) &&
           member(json, "timeDeltas") && read_profile(import, json);
}

/* Editors on Windows add a byte order mark, or save as UTF-16. */
static struct trace_text as_utf8(GString *text) {
    if (g_str_has_prefix(text->str, "\xff\xfe") || g_str_has_prefix(text->str, "\xfe\xff")) {
        g_autofree char *converted =
            g_convert(text->str, (gssize)(text->len & ~1U), "UTF-8", "UTF-16", NULL, NULL, NULL);
        g_string_assign(text, converted ? converted : "");
    }
    struct trace_text whole = {text->str, text->len};
    return starts_with(whole, "\xef\xbb\xbf") ? text_after(whole, 3) : whole;
}

static json_object *parse(struct output *output, struct trace_text text) {
    const char *first = text.data + strspn(text.data, " \t\r\n");
    if (*first != '{' && *first != '[')
        return NULL;
    json_tokener *tokener = json_tokener_new_ex(MOST_NESTED);
    json_object *json = json_tokener_parse_ex(tokener, text.data, (int)text.size);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (error == json_tokener_continue)
        output_refuse(output, "it is cut short: its JSON does not end");
    else if (!json || text.data[end + strspn(text.data + end, " \t\r\n\x1a")] != '\0')
        output_refuse(output, "its JSON is damaged at byte %zu: %s", end,
                      json ? "more follows its end" : json_tokener_error_desc(error));
    else
        return json;
    json_object_put(json);
    return NULL;
}

static void read_bytes(void *state, const char *bytes, size_t size) {
    struct cpuprofile *import = state;
    g_string_append_len(import->text, bytes, (gssize)size);
    if (import->text->len > MOST_BYTES)
        output_refuse(import->output, "it is larger than the %d MiB that can be imported",
                      MOST_BYTES >> 20);
}

static bool end_log(void *state) {
    struct cpuprofile *import = state;
    json_object *json =
        import->output->refusal ? NULL : parse(import->output, as_utf8(import->text));
    g_string_truncate(import->text, 0);
    bool found = json && read_json(import, json);
    json_object_put(json);
    return found;
}

static void *start(struct output *output) {
    struct cpuprofile *import = g_new(struct cpuprofile, 1);
    *import = (struct cpuprofile){output, g_string_new(NULL)};
    return import;
}

static char *finish(void *state) {
    g_autofree struct cpuprofile *import = state;
    g_string_free(import->text, true);
    return g_strdup_printf("%" PRIu64 " sample%s", import->samples, plural(import->samples));
}

const struct importer cpuprofile_importer = {
    .name = "cpuprofile",
    .refusal =
        "it is not a CPU profile, which is JSON with nodes, samples and timeDeltas; record one "
        "with node --cpu-prof",
    .piece = "part",
    .start = start,
    .read_bytes = read_bytes,
    .end_log = end_log,
    .finish = finish};
