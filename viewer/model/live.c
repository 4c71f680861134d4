#include "viewer/model/live.h"

#include "viewer/base/order.h"

static struct point point_at(const GArray *points, guint index) {
    return index < points->len ? g_array_index(points, struct point, index)
                               : (struct point){UINT64_MAX};
}

GArray *live_levels(const struct model *model, const struct balance *balance) {
    g_autoptr(GArray) rises = history_points(model->history, &balance->rises);
    g_autoptr(GArray) falls = history_points(model->history, &balance->falls);
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(struct point));
    uint64_t level = (uint64_t)balance->value - balance->rises.value + balance->falls.value;
    guint rise = 0;
    guint fall = 0;
    for (uint64_t time = 0; time != UINT64_MAX;) {
        g_array_append_vals(levels, &(struct point){time, (uint64_t)MAX((int64_t)level, 0)}, 1);
        time = MIN(point_at(rises, rise).time, point_at(falls, fall).time);
        while (rise < rises->len && point_at(rises, rise).time == time)
            level += point_at(rises, rise++).value;
        while (fall < falls->len && point_at(falls, fall).time == time)
            level -= point_at(falls, fall++).value;
    }
    return levels;
}

guint live_index_at(const GArray *levels, uint64_t time) {
    FIND_FIRST(after, levels->len, point_at(levels, after).time <= time);
    return MAX(after, 1) - 1;
}

uint64_t live_level_at(const GArray *levels, uint64_t time) {
    return point_at(levels, live_index_at(levels, time)).value;
}

struct point live_peak(const GArray *levels) {
    struct point peak = point_at(levels, 0);
    for (guint i = 1; i < levels->len; i++)
        peak = point_at(levels, i).value > peak.value ? point_at(levels, i) : peak;
    return peak;
}
