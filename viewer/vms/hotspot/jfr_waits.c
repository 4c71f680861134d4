/* Flight Recorder writes an event as each wait ends, if it lasted longer than a threshold. */
#include "viewer/vms/hotspot/jfr_stacks.h"
#include "viewer/vms/hotspot/names.h"

enum { MOST_PIECES = 256 };

static const struct wait_type {
    const char *event;
    enum trace_tier_kind kind;
    const char *object; /* the field with the class that is waited on, if it has one */
    const char *detail;
} wait_types[] = {
    {"jdk.ThreadSleep", TRACE_TIER_SLEEP},
    {"jdk.ThreadPark", TRACE_TIER_LOCK, "parkedClass"},
    {"jdk.JavaMonitorEnter", TRACE_TIER_LOCK, "monitorClass"},
    {"jdk.JavaMonitorWait", TRACE_TIER_LOCK, "monitorClass"},
    {"jdk.SocketRead", TRACE_TIER_IO, .detail = "socket"},
    {"jdk.SocketWrite", TRACE_TIER_IO, .detail = "socket"},
    {"jdk.FileRead", TRACE_TIER_IO, .detail = "file"},
    {"jdk.FileWrite", TRACE_TIER_IO, .detail = "file"},
    {"jdk.FileForce", TRACE_TIER_IO, .detail = "file"},
};

struct reading {
    struct jfr_run *run;
    const struct wait_type *type;
};

/* The threads of a pool are one holder, so that details stay few. */
static char *describe(const struct wait_type *type, struct jfr_value event) {
    if (!type->object)
        return g_strdup(type->detail);
    g_autofree char *spelt = jfr_text(jfr_field(event, type->object), "name");
    g_autofree char *class = java_type_name(spelt);
    g_autofree char *owner = jfr_text(jfr_field(event, "previousOwner"), "javaName");
    g_autofree char *holder = without_numbers(owner);
    return *holder ? g_strdup_printf("a %s, held by %s", class, holder) : g_steal_pointer(&class);
}

static void read_wait(void *context, struct jfr_value event) {
    const struct reading *reading = context;
    struct jfr_run *run = reading->run;
    const struct java_stack *stack = jfr_stack(run->stacks, event);
    struct java_thread thread = jfr_thread(run->stacks, jfr_field(event, "eventThread"));
    if (thread.is_recorders || stack->is_in_recorder)
        return;
    g_autofree char *detail = describe(reading->type, event);
    bool parks_on_nothing = reading->type->object && !*detail && jfr_number(event, "timeout") > 0;
    struct trace_cell cell = stack->cell;
    cell.name = trace_text_of(detail);
    cell.labels = thread.labels;
    cell.context = output_wait_tier(run->output, stack->awaits_process ? TRACE_TIER_CHILD
                                                 : parks_on_nothing    ? TRACE_TIER_SLEEP
                                                                       : reading->type->kind);
    /* A long wait is spread over its time, so that a window gets its part. */
    uint64_t start = jfr_start(run, event);
    uint64_t end = jfr_end(run, event);
    uint64_t step = MAX(FLUSH_NS, (end - start) / MOST_PIECES);
    for (; start < end; start += step)
        output_measure(run->output, start, TRACE_CELL_WAITING, cell, MIN(step, end - start));
    run->totals->waits++;
}

void jfr_waits_read(struct jfr_run *run, const struct jfr_chunk *chunk) {
    for (size_t i = 0; i < G_N_ELEMENTS(wait_types); i++)
        jfr_each_event(chunk, wait_types[i].event, read_wait,
                       &(struct reading){run, &wait_types[i]});
}
