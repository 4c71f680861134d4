#include "viewer/model/history.h"

#include <math.h>

#include "viewer/base/order.h"

enum { FIRST_SHIFT = 14, LEAST_LIMIT = 3 * 1024 * 1024 };

/* A tally's entries form a chain, newest first. Entry 0 ends every chain. */
struct entry {
    uint32_t earlier;
    uint32_t moment; /* time >> shift */
    uint64_t value;
};

struct history {
    GArray *entries;
    uint32_t spare; /* a chain of the entries that merging has freed */
    size_t used;
    GPtrArray *tallies;
    struct tally flushes; /* has an entry at each moment that anything has one */
    unsigned shift;
    size_t limit;
    uint64_t latest;
};

struct history *history_new(void) {
    struct history *history = g_new(struct history, 1);
    *history = (struct history){
        .entries = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct entry)), 1),
        .tallies = g_ptr_array_new(),
        .shift = FIRST_SHIFT,
        .limit = LEAST_LIMIT};
    return history;
}

void history_free(struct history *history) {
    if (!history)
        return;
    g_array_unref(history->entries);
    g_ptr_array_unref(history->tallies);
    g_free(history);
}

static struct entry *entry_at(GArray *entries, uint32_t index) {
    return &g_array_index(entries, struct entry, index);
}

/* One moment holds one entry or, for a last cell, two: its highest reading and its latest. */
static void append(struct history *history, struct tally *tally, uint32_t moment, uint64_t value) {
    GArray *entries = history->entries;
    struct entry *newest = entry_at(entries, tally->history);
    struct entry *before = entry_at(entries, newest->earlier);
    bool same_moment = tally->history != 0 && newest->moment == moment;
    if (same_moment && tally->combine == TRACE_SUM) {
        newest->value = saturating_add(newest->value, value);
    } else if (same_moment && newest->earlier != 0 && before->moment == moment) {
        before->value = (uint64_t)MAX((int64_t)before->value, (int64_t)newest->value);
        newest->value = value;
    } else {
        uint32_t index =
            history->spare ? history->spare : g_array_set_size(entries, entries->len + 1)->len - 1;
        history->spare = entry_at(entries, index)->earlier;
        *entry_at(entries, index) = (struct entry){tally->history, moment, value};
        tally->history = index;
        history->used++;
    }
}

static int by_time(gconstpointer left, gconstpointer right) {
    return COMPARE(((const struct point *)left)->time, ((const struct point *)right)->time);
}

static void gather(const struct history *history, const struct tally *tally, GArray *points) {
    guint count = 0;
    for (uint32_t at = tally->history; at != 0; at = entry_at(history->entries, at)->earlier)
        count++;
    g_array_set_size(points, count);
    bool sorted = true;
    for (uint32_t at = tally->history; at != 0; at = entry_at(history->entries, at)->earlier) {
        const struct entry *entry = entry_at(history->entries, at);
        g_array_index(points, struct point, --count) =
            (struct point){(uint64_t)entry->moment << history->shift, entry->value};
        sorted &= entry_at(history->entries, entry->earlier)->moment <= entry->moment;
    }
    if (!sorted) /* merged processes are replayed one after another */
        g_array_sort(points, by_time);
}

GArray *history_points(const struct history *history, const struct tally *tally) {
    GArray *points = g_array_new(FALSE, FALSE, sizeof(struct point));
    gather(history, tally, points);
    return points;
}

static void release(struct history *history, struct tally *tally) {
    for (; tally->history != 0; history->used--) {
        uint32_t index = tally->history;
        tally->history = entry_at(history->entries, index)->earlier;
        entry_at(history->entries, index)->earlier = history->spare;
        history->spare = index;
    }
}

/* Makes moments long enough for an average tally's share of half the limit to cover the run. */
static void coarsen(struct history *history) {
    uint64_t moments = MAX(LEAST_LIMIT / 2 / MAX(history->tallies->len, 1), 1);
    unsigned shift = MIN(history->shift + 1, 63);
    while (shift < 63 && history->latest >> shift > moments)
        shift++;

    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(struct point));
    for (guint i = 0; i < history->tallies->len; i++) {
        struct tally *tally = history->tallies->pdata[i];
        gather(history, tally, points);
        release(history, tally);
        for (guint j = 0; j < points->len; j++) {
            struct point point = g_array_index(points, struct point, j);
            append(history, tally, (uint32_t)(point.time >> shift), point.value);
        }
    }

    history->shift = shift;
    history->limit = MAX(LEAST_LIMIT, history->used + history->used / 2);
}

static void add(struct history *history, struct tally *tally, uint64_t time, uint64_t value) {
    if (tally->history == 0)
        g_ptr_array_add(history->tallies, tally);
    append(history, tally, (uint32_t)(time >> history->shift), value);
}

void history_add(struct history *history, struct tally *tally, uint64_t time, uint64_t value) {
    history->latest = MAX(history->latest, time);
    if (history->used >= history->limit || time >> history->shift > UINT32_MAX)
        coarsen(history);
    add(history, &history->flushes, time, 0);
    add(history, tally, time, value);
}

static void add_to_column(double *column, double value) {
    *column = isnan(*column) ? value : *column + value;
}

static void plot_readings(const GArray *points, struct window window, double width, double *columns,
                          int count) {
    double standing = NAN;
    guint next = 0;
    for (int column = -1; column < count; column++) {
        double highest = standing;
        for (; next < points->len; next++) {
            struct point point = g_array_index(points, struct point, next);
            if ((double)point.time >= (double)window.from + width * (column + 1))
                break;
            standing = (double)(int64_t)point.value;
            highest = fmax(highest, standing);
        }
        if (column >= 0 && !isnan(highest))
            add_to_column(&columns[column], highest);
    }
}

static void plot_amounts(const GArray *points, const GArray *flushes, struct window window,
                         double width, double *columns, int count) {
    guint flush = 0;
    double since = 0;
    for (guint i = 0; i < points->len; i++) {
        struct point point = g_array_index(points, struct point, i);
        for (;
             flush < flushes->len && g_array_index(flushes, struct point, flush).time < point.time;
             flush++)
            since = (double)g_array_index(flushes, struct point, flush).time;
        double left = (since - (double)window.from) / width;
        double right = MAX(((double)point.time - (double)window.from) / width, left + 1e-3);
        for (int column = (int)CLAMP(left, 0, count); column < count && column < right; column++)
            add_to_column(&columns[column], (double)point.value *
                                                (fmin(right, column + 1) - fmax(left, column)) /
                                                (right - left));
    }
}

void history_plot(const struct history *history, const struct tally *tally, struct window window,
                  double *columns, int count) {
    if (tally->history == 0 || count <= 0)
        return;
    g_autoptr(GArray) points = history_points(history, tally);
    double width = (double)MAX(window.to - window.from, 1) / count;
    if (tally->combine != TRACE_SUM) {
        plot_readings(points, window, width, columns, count);
    } else {
        g_autoptr(GArray) flushes = history_points(history, &history->flushes);
        plot_amounts(points, flushes, window, width, columns, count);
    }
}
