#include "viewer/vms/v8/profile.h"

#include <math.h>

#include "viewer/base/order.h"
#include "viewer/vms/v8/causes.h"
#include "viewer/vms/v8/code.h"
#include "viewer/vms/v8/fields.h"
#include "viewer/vms/v8/natives.h"

#define MOST_MICROSECONDS 2e15

struct node {
    json_object *json;
    struct node *parent;
    bool is_resolved;
    unsigned depth;
    struct function *function; /* NULL unless it has source */
    struct frame frame;
    uint32_t tier;
    bool is_idle;
    uint64_t turns; /* samples that have been given a line */
};

struct tick {
    double time; /* microseconds from the profile's start */
    uint64_t node;
    uint32_t line;
};

struct profile {
    GHashTable *nodes; /* by id */
    GPtrArray *in_order;
    GArray *ticks;
    double start;
    double end;
    double clock;
    const char *problem;

    struct output *output;
    struct scripts *scripts;
};

struct profile *profile_new(void) {
    struct profile *profile = g_new(struct profile, 1);
    *profile = (struct profile){number_table_new(NULL), g_ptr_array_new_with_free_func(g_free),
                                g_array_new(false, false, sizeof(struct tick))};
    return profile;
}

void profile_free(struct profile *profile) {
    g_hash_table_unref(profile->nodes);
    g_ptr_array_unref(profile->in_order);
    g_array_unref(profile->ticks);
    g_free(profile);
}

static double microseconds(json_object *number) {
    double value = json_object_get_double(number);
    return isnan(value) ? 0 : CLAMP(value, -MOST_MICROSECONDS, MOST_MICROSECONDS);
}

static uint32_t small_number(json_object *number) {
    return (uint32_t)CLAMP(json_object_get_int(number), 0, INT32_MAX - 1);
}

static struct node *node_with(const struct profile *profile, json_object *id) {
    return id ? g_hash_table_lookup(profile->nodes, number_key(json_object_get_uint64(id))) : NULL;
}

void profile_add(struct profile *profile, json_object *tree, json_object *timing) {
    json_object *nodes = member(tree, "nodes");
    json_object *samples = member(tree, "samples");
    json_object *deltas = member(timing, "timeDeltas");
    for (size_t i = 0; i < length_of(nodes); i++) {
        struct node *node = g_new0(struct node, 1);
        node->json = item(nodes, i);
        g_ptr_array_add(profile->in_order, node);
        g_hash_table_insert(profile->nodes,
                            number_key(json_object_get_uint64(member(node->json, "id"))), node);
        if (!member(node->json, "id") || !member(node->json, "callFrame"))
            profile->problem = "a node has no id or no callFrame";
    }
    if (length_of(samples) != length_of(deltas))
        profile->problem = "its samples and timeDeltas differ in number";
    for (size_t i = 0; i < length_of(samples); i++) {
        struct tick tick = {profile->clock += microseconds(item(deltas, i)),
                            json_object_get_uint64(item(samples, i)),
                            small_number(item(member(timing, "lines"), i))};
        g_array_append_val(profile->ticks, tick);
    }
    if (member(timing, "startTime"))
        profile->start = microseconds(member(timing, "startTime"));
    if (member(timing, "endTime"))
        profile->end = microseconds(member(timing, "endTime"));
}

/* A node lists its children, or names its parent. */
static void link_nodes(struct profile *profile) {
    for (guint i = 0; i < profile->in_order->len; i++) {
        struct node *node = profile->in_order->pdata[i];
        json_object *children = member(node->json, "children");
        if (member(node->json, "parent"))
            node->parent = node_with(profile, member(node->json, "parent"));
        for (size_t j = 0; j < length_of(children); j++) {
            struct node *child = node_with(profile, item(children, j));
            if (child)
                child->parent = node;
            else
                profile->problem = "a node has a child that is not there";
        }
    }
}

/* The profile has a builtin's short name, such as NumberFormat. */
static char *native_name(const char *name) {
    if (g_str_has_prefix(name, "RegExp: "))
        return name_of_regexp(name + strlen("RegExp: "));
    return is_intl_class(name) ? g_strconcat("new Intl.", name, NULL)
                               : g_strdup(*name ? name : "(anonymous)");
}

static void resolve_function(struct profile *profile, struct node *node, json_object *call) {
    g_autoptr(GString) url = g_string_new(text_in(call, "url"));
    g_string_replace(g_string_truncate(url, TRACE_MAX_NAME / 4), "\\", "\\\\", 0);
    struct trace_text escaped = {url->str, url->len};
    node->function = function_called(
        profile->scripts, (struct call_frame){scripts_read_file(profile->scripts, escaped), escaped,
                                              trace_text_of(text_in(call, "functionName")),
                                              small_number(member(call, "lineNumber")),
                                              small_number(member(call, "columnNumber"))});
    node->frame.site = function_site(profile->scripts, node->function, NO_POSITION)->event.ref;
}

static void resolve(struct profile *profile, struct node *node) {
    struct output *output = profile->output;
    json_object *call = member(node->json, "callFrame");
    const char *name = text_in(call, "functionName");
    node->is_resolved = true;
    node->depth = node->parent ? node->parent->depth + 1 : 0;
    if (node->parent)
        node->frame.callers = node->depth < TRACE_MAX_DEPTH / 2
                                  ? frame_stack(output, node->parent->frame)
                                  : node->parent->frame.callers;
    if (*text_in(call, "url") || (json_object_get_int(member(call, "scriptId")) > 0 &&
                                  json_object_get_int(member(call, "lineNumber")) >= 0)) {
        resolve_function(profile, node, call);
    } else if (strcmp(name, "(idle)") == 0) {
        node->is_idle = true;
        node->tier = output_wait_tier(output, TRACE_TIER_IO);
        node->frame.site = output_native_site(output, trace_text_of(IDLE_LOOP));
    } else if (strcmp(name, "(root)") != 0) {
        g_autofree char *native = native_name(name);
        node->tier = strcmp(name, "(garbage collector)") == 0
                         ? output_tier(output, "GC", TRACE_TIER_GC)
                         : output_tier(output, "native", TRACE_TIER_NATIVE);
        node->frame.site = output_native_site(output, trace_text_of(native));
    }
}

/* Callers first, and without recursion, since a tree may be deep. */
static void resolve_path(struct profile *profile, struct node *node) {
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (; node && !node->is_resolved && path->len <= profile->in_order->len; node = node->parent)
        g_ptr_array_add(path, node);
    if (path->len > profile->in_order->len)
        profile->problem = "its tree of calls has a circle";
    for (guint i = path->len; i-- > 0 && !profile->problem;)
        resolve(profile, path->pdata[i]);
}

/* A node says how many of its samples were on each line, but not which. They are dealt out by a
 * stride that visits every one of those ticks once, so that each line is spread over the run. */
static uint32_t deal_line(struct node *node) {
    json_object *lines = member(node->json, "positionTicks");
    uint64_t total = 0;
    for (size_t i = 0; i < length_of(lines); i++)
        total += small_number(member(item(lines, i), "ticks"));
    uint64_t turn = total > 0 ? node->turns++ * UINT64_C(2654435761) % total : 0;
    for (size_t i = 0; i < length_of(lines); i++) {
        uint64_t ticks = small_number(member(item(lines, i), "ticks"));
        if (turn < ticks)
            return small_number(member(item(lines, i), "line"));
        turn -= ticks;
    }
    return 0;
}

static uint64_t nanoseconds(double microseconds) {
    return (uint64_t)llround(CLAMP(microseconds, 0, MOST_MICROSECONDS) * 1000);
}

static void write_tick(struct profile *profile, struct tick tick, double until, uint32_t labels) {
    struct node *node = g_hash_table_lookup(profile->nodes, number_key(tick.node));
    if (!node)
        profile->problem = "a sample is of a node that is not there";
    else if (!node->is_resolved)
        resolve_path(profile, node);
    if (!node || profile->problem)
        return;
    struct trace_cell stack = {.flags = node->depth >= TRACE_MAX_DEPTH / 2 ? TRACE_OTHER : 0,
                               .owner = node->frame.site,
                               .context = node->tier,
                               .subject = node->frame.callers,
                               .labels = labels};
    uint32_t line = tick.line || !node->function ? tick.line : deal_line(node);
    if (node->function && line > 0)
        stack.owner = function_line_site(profile->scripts, node->function, line)->event.ref;
    uint64_t time = nanoseconds(tick.time);
    if (node->is_idle)
        output_measure(profile->output, time, TRACE_CELL_WAITING, stack, nanoseconds(until) - time);
    else
        output_sample(profile->output, time, stack, nanoseconds(until) - time);
}

static int by_time(const void *left, const void *right) {
    return COMPARE(((const struct tick *)left)->time, ((const struct tick *)right)->time);
}

/* Samples may be listed out of order. Each lasts until the next, as DevTools has it. */
const char *profile_write(struct profile *profile, struct output *output, uint64_t pid,
                          const char *thread, uint64_t *samples) {
    static const char meaning[] = "Time is a CPU profile's samples. They go by the wall clock, so "
                                  "a call that blocks counts as "
                                  "running. There is no tier, and no line in a caller.";
    link_nodes(profile);
    g_array_sort(profile->ticks, by_time);
    const struct tick *ticks = (const void *)profile->ticks->data;
    guint count = profile->ticks->len;
    double end = MAX(profile->end - profile->start, count > 0 ? ticks[count - 1].time : 0);
    profile->output = output;
    profile->scripts = scripts_new(output);
    define_standing_causes(output);
    uint32_t labels = output_labels(output, thread, NULL);
    for (guint i = 0; i < count && !profile->problem; i++)
        write_tick(profile, ticks[i], i + 1 < count ? ticks[i + 1].time : end, labels);
    struct trace_header header = {.pid = pid, .start_unix_ns = nanoseconds(profile->start)};
    output_end_process(output,
                       &(struct process){header, "JavaScript", meaning, nanoseconds(end), true});
    scripts_free(profile->scripts);
    *samples += count;
    return profile->problem;
}
