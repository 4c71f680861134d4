#include "viewer/compact/intervals.h"

#include "format/event.h"
#include "viewer/base/order.h"

uint64_t interval_end(const struct intervals *intervals, uint64_t time) {
    const GArray *marks = intervals->marks;
    time += intervals->process_start;
    FIND_FIRST(after, marks->len, g_array_index(marks, uint64_t, after) <= time);
    uint64_t end = saturating_add(time - time % intervals->every, intervals->every);
    return MIN(end, after < marks->len ? g_array_index(marks, uint64_t, after) : end) -
           intervals->process_start;
}
