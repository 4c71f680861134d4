#include "viewer/model/route.h"

#include <unistd.h>

#include "format/indexes.h"
#include "viewer/base/error.h"
#include "viewer/base/order.h"

/* A range of the file that a leap reads. */
struct leg {
    uint64_t from;
    uint64_t to;
};

/* Where one process's header and last index are in the file. */
struct indexed {
    uint64_t header_at;
    uint64_t last_at;
};

struct route {
    struct trace_reader *reader;
    struct trace_prober prober;
    uint64_t size;
    GArray *processes; /* of struct indexed, from the file's end; NULL until the first leap */
    GArray *legs; /* still to read, the next one last; legs[0] holds the totals and the index */
    struct trace_index target;
};

struct route *route_new(const struct source *source, GError **error) {
    int file = source_open(source, error);
    if (file < 0)
        return NULL;
    struct route *route = g_new(struct route, 1);
    *route = (struct route){trace_reader_new(file),
                            {file},
                            source_size(source),
                            NULL,
                            g_array_new(FALSE, FALSE, sizeof(struct leg))};
    if (route->reader)
        return route;
    route_free(route);
    (void)FAIL(error, "%s: out of memory", source->name);
    return NULL;
}

void route_free(struct route *route) {
    trace_reader_free(route->reader);
    trace_reader_free(route->prober.reader);
    close(route->prober.descriptor);
    g_clear_pointer(&route->processes, g_array_unref);
    g_array_unref(route->legs);
    g_free(route);
}

struct trace_reader *route_reader(const struct route *route) {
    return route->reader;
}

bool route_is_leaping(const struct route *route) {
    return route->legs->len > 0;
}

static void find_next_leg(struct route *route) {
    GArray *legs = route->legs;
    while (legs->len > 1 &&
           g_array_index(legs, struct leg, legs->len - 1).to <= trace_reader_offset(route->reader))
        g_array_set_size(legs, legs->len - 1);
    uint64_t from = g_array_index(legs, struct leg, legs->len - 1).from;
    if (from > trace_reader_offset(route->reader))
        trace_reader_jump(route->reader, from);
}

enum trace_status route_read(struct route *route, struct trace_event *event) {
    for (;;) {
        if (route_is_leaping(route))
            find_next_leg(route);
        enum trace_status status = trace_read(route->reader, event);
        if (status != TRACE_OK)
            return status;
        bool is_summary = event->kind == TRACE_TOTALS || event->kind == TRACE_INDEX;
        bool is_batch = event->kind == TRACE_COUNTS || event->kind == TRACE_SPANS;
        if (route->legs->len == 1 && event->kind == TRACE_INDEX) {
            g_array_set_size(route->legs, 0);
            return status;
        }
        if (route->legs->len == 1 ? !is_summary
                                  : route_is_leaping(route) && event->kind == TRACE_HEADER)
            return TRACE_DAMAGED;
        if (route->legs->len == 1 || !(is_summary || (is_batch && route_is_leaping(route))))
            return status;
    }
}

/* Walks the file backwards: a process's last index gives the offset of its header, which is where
 * the process before it ends. */
static void find_processes(struct route *route) {
    route->processes = g_array_new(FALSE, FALSE, sizeof(struct indexed));
    route->prober.reader = trace_reader_new(route->prober.descriptor);
    struct trace_found found = {.header_at = route->size};
    while (route->prober.reader && trace_last_index(route->prober, 0, found.header_at, &found))
        g_array_append_vals(route->processes, &(struct indexed){found.header_at, found.at}, 1);
}

bool route_has_index(struct route *route) {
    if (!route->processes)
        find_processes(route);
    return route->processes->len > 0;
}

static int later_first(gconstpointer left, gconstpointer right) {
    return COMPARE(((const struct indexed *)right)->header_at,
                   ((const struct indexed *)left)->header_at);
}

/* Where the process's last index is, or 0 if it has none ahead. */
static uint64_t last_index_of(struct route *route, uint64_t header_at) {
    guint position = 0;
    if (!route_has_index(route) ||
        !g_array_binary_search(route->processes, &(struct indexed){header_at}, later_first,
                               &position))
        return 0;
    uint64_t last = g_array_index(route->processes, struct indexed, position).last_at;
    return last > trace_reader_offset(route->reader) ? last : 0;
}

static const struct trace_index *plan_leap(struct route *route, uint64_t header_at,
                                           struct trace_found found) {
    uint64_t here = trace_reader_offset(route->reader);
    if (found.header_at != header_at || header_at + found.index.totals_offset < here)
        return NULL;
    route->target = found.index;
    g_array_append_vals(route->legs, &(struct leg){header_at + found.index.totals_offset, found.at},
                        1);
    for (;;) {
        const uint64_t *ranges = found.index.ranges.items;
        for (size_t i = found.index.ranges.size / 2; i-- > 0;)
            g_array_append_vals(
                route->legs,
                &(struct leg){header_at + ranges[2 * i], header_at + ranges[2 * i + 1]}, 1);
        if (found.index.earlier_offset == 0 || header_at + found.index.earlier_offset < here)
            return &route->target;
        if (!trace_index_at(route->prober, header_at + found.index.earlier_offset, &found) ||
            found.header_at != header_at)
            break;
    }
    g_array_set_size(route->legs, 0);
    return NULL;
}

const struct trace_index *route_leap(struct route *route, uint64_t header_at, uint64_t time) {
    uint64_t last = last_index_of(route, header_at);
    struct trace_found found;
    return last > 0 && trace_index_before(route->prober, trace_reader_offset(route->reader), last,
                                          time, &found)
               ? plan_leap(route, header_at, found)
               : NULL;
}

const struct trace_index *route_hop(struct route *route, uint64_t header_at, unsigned step,
                                    unsigned steps) {
    uint64_t last = last_index_of(route, header_at);
    uint64_t here = trace_reader_offset(route->reader);
    struct trace_found found;
    if (last == 0 || !trace_index_at(route->prober, last, &found))
        return NULL;
    /* Only this step's part is searched, and none of it that lies after the last index but one. */
    uint64_t part = (last - header_at) / steps;
    uint64_t end = last + 1 - part * (steps - step);
    uint64_t from = step > 1 ? MAX(here, end - part) : here;
    uint64_t to = MIN(end, header_at + found.index.earlier_offset + 1);
    return step == steps || trace_last_index(route->prober, from, to, &found)
               ? plan_leap(route, header_at, found)
               : NULL;
}
