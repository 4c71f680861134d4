#include "viewer/compact/intervals.h"

#include "format/event.h"

uint64_t interval_end(const struct intervals *intervals, uint64_t time) {
    const GArray *marks = intervals->marks;
    time += intervals->process_start;
    guint low = 0;
    for (guint high = marks->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(marks, uint64_t, middle) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    uint64_t end = saturating_add(time - time % intervals->every, intervals->every);
    return MIN(end, low < marks->len ? g_array_index(marks, uint64_t, low) : end) -
           intervals->process_start;
}
