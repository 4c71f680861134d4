#include "viewer/vms/v8/stalls.h"

#include <inttypes.h>

#include "viewer/base/hash.h"
#include "viewer/base/quantity.h"
#include "viewer/vms/v8/causes.h"
#include "viewer/vms/v8/companion/records.h"
#include "viewer/vms/v8/samples.h"

/* One stall is often a program's start, so a finding needs more, or one that others waited for. */
enum { FEWEST_STALLS = 3, MOST_SHOWN_FRAMES = 12 };

struct culprit {
    uint32_t site;
    uint64_t time; /* of the last stall */
    uint64_t count;
    uint64_t longest;
    uint64_t total; /* without waiting for a core, and without the recorder's work */
    uint64_t events;
};

struct stalls {
    GHashTable *culprits; /* by site */
    uint64_t clock;
    struct trace_lane lane;
};

struct stalls *stalls_new(void) {
    struct stalls *stalls = g_new0(struct stalls, 1);
    stalls->culprits = number_table_new(g_free);
    return stalls;
}

void stalls_free(struct stalls *stalls) {
    g_hash_table_unref(stalls->culprits);
    g_free(stalls);
}

static struct trace_stack stack_at(const struct output *output, uint32_t ref) {
    return output_event(output, TRACE_STACK, ref)->stack;
}

static uint64_t recorder_time_since(const struct isolate *isolate, uint64_t start) {
    const GArray *held = samples_held(isolate->samples);
    uint64_t time = 0;
    for (guint i = held->len; i-- > 0 && g_array_index(held, struct sample, i).time >= start;) {
        const struct sample *sample = &g_array_index(held, struct sample, i);
        time = saturating_add(time, sample->recorder_work ? sample->nanoseconds : 0);
    }
    return time;
}

/* Marks the stall's samples, and returns the deepest stack that over half of their time is in. */
static uint32_t main_stack(struct isolate *isolate, uint64_t start) {
    GArray *held = samples_held(isolate->samples);
    g_autoptr(GHashTable) weights = number_table_new(NULL);
    uint64_t total = 0;
    for (guint i = held->len; i-- > 0 && g_array_index(held, struct sample, i).time >= start;) {
        struct sample *sample = &g_array_index(held, struct sample, i);
        sample->is_in_stall = true;
        total += sample->nanoseconds;
        for (uint32_t ref = frame_stack(isolate->output, sample->frame); ref;
             ref = stack_at(isolate->output, ref).caller) {
            uint64_t weight = GPOINTER_TO_SIZE(g_hash_table_lookup(weights, number_key(ref)));
            g_hash_table_insert(weights, number_key(ref), number_key(weight + sample->nanoseconds));
        }
    }
    /* Those stacks are one chain, and a stack's ref is greater than its caller's. */
    uint32_t deepest = 0;
    FOR_EACH_ENTRY (entry, weights)
        if (GPOINTER_TO_SIZE(entry.value) > total / 2)
            deepest = MAX(deepest, (uint32_t)GPOINTER_TO_SIZE(entry.key));
    return deepest;
}

/* Describes the stack, and returns the site of the user's innermost frame in it, or 0. */
static uint32_t describe(const struct output *output, uint32_t stack, GString *text) {
    uint32_t users = 0;
    for (int depth = 0; stack; stack = stack_at(output, stack).caller, depth++) {
        const struct trace_event *site =
            output_event(output, TRACE_SITE, stack_at(output, stack).site);
        const struct trace_method *method =
            &output_event(output, TRACE_METHOD, site->site.method)->method;
        bool is_users = method->unit.size > 0 && !is_library(method->unit.data);
        users = !users && is_users ? site->ref : users;
        if (depth >= MOST_SHOWN_FRAMES || (!is_users && depth > 0) || method->name.size == 0)
            continue;
        g_string_append_printf(text, "%s%.200s", text->len > 0 ? " < " : "", method->name.data);
        if (is_users)
            g_string_append_printf(text, ":%u", site->site.line);
    }
    return users;
}

static void write_span(struct isolate *isolate, uint64_t start, uint64_t end, const char *stack,
                       uint64_t events) {
    struct output *output = isolate->output;
    struct trace_lane *lane = &isolate->stalls->lane;
    uint32_t phase = output_phase(output, trace_text_of(STALL_PHASE), TRACE_ROLE_PLAIN);
    g_autofree char *name = g_strconcat("event loop of ", isolate->thread, NULL);
    if (!lane->thread)
        lane->thread =
            output_define(output, &(struct trace_event){.kind = TRACE_THREAD,
                                                        .thread = {0, trace_text_of(name)}});
    output_start_section(output, start - start % FLUSH_NS);
    trace_write_begin(&output->writer, lane, start, phase);
    output_set_text(output, lane, start, 0, "stack", trace_text_of(stack));
    output_set_number(output, lane, start, 0, "events_held_up", events);
    trace_write_end(&output->writer, lane, end, phase);
    trace_writer_end_batch(&output->writer);
}

bool read_stall(struct isolate *isolate, struct trace_text fields) {
    enum { START, END, HAD_OTHER_WORK, EVENTS, QUEUED, FIELDS };
    struct stalls *stalls = isolate->stalls;
    uint64_t field[FIELDS];
    if (!take_numbers(&fields, field, FIELDS))
        return false;
    uint64_t start = MAX(isolate_time(isolate, field[START]), stalls->clock);
    uint64_t end = stalls->clock = MAX(isolate_time(isolate, field[END]), start);
    uint64_t not_its_own = saturating_add(field[QUEUED], recorder_time_since(isolate, start));
    uint64_t own = end - start - MIN(end - start, not_its_own);
    if (own < SHORTEST_STALL_NS)
        return true;
    g_autoptr(GString) stack = g_string_new(NULL);
    uint32_t site = describe(isolate->output, main_stack(isolate, start), stack);
    write_span(isolate, start, end, stack->str, field[EVENTS]);
    if (!site || !field[HAD_OTHER_WORK])
        return true;
    struct culprit *culprit = g_hash_table_lookup(stalls->culprits, number_key(site));
    if (!culprit)
        g_hash_table_insert(stalls->culprits, number_key(site),
                            culprit = g_new0(struct culprit, 1));
    *culprit = (struct culprit){site,
                                end,
                                culprit->count + 1,
                                MAX(culprit->longest, end - start),
                                saturating_add(culprit->total, own),
                                saturating_add(culprit->events, field[EVENTS])};
    return true;
}

void write_stalls(struct isolate *isolate) {
    for (uint32_t site = 1; site <= isolate->output->catalog.refs[TRACE_SITE]; site++) {
        const struct culprit *culprit =
            g_hash_table_lookup(isolate->stalls->culprits, number_key(site));
        if (!culprit || (culprit->count < FEWEST_STALLS && culprit->events < FEWEST_STALLS))
            continue;
        g_autoptr(GString) detail = g_string_new("the longest stall took ");
        g_string_append(detail, words_for_time(culprit->longest).text);
        if (culprit->events > 0)
            g_string_append_printf(detail, ", and %" PRIu64 " event%s had to wait in all",
                                   culprit->events, plural(culprit->events));
        blame_stalls(isolate->output, culprit->time, site, detail->str, culprit->count,
                     culprit->total / culprit->count);
    }
}
