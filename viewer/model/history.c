/* Time is cut into equal moments, and each tally has a chain of entries, one for each moment in
 * which it moved. When there are too many entries, moments are made longer and neighbours merge.
 * A moment also remembers the stretch of time that its flushes really covered, so that a chart can
 * spread an amount over just that stretch, however long moments have become. */
#include "viewer/model/history.h"

#include <math.h>

#include "viewer/base/hash.h"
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
    GHashTable *covered; /* struct window by moment */
    unsigned shift;
    size_t limit;
    uint64_t latest;
};

static GHashTable *new_covered(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static gpointer moment_key(uint64_t time, unsigned shift) {
    return GUINT_TO_POINTER(time >> shift); /* NOLINT(performance-no-int-to-ptr) */
}

static void cover(GHashTable *covered, unsigned shift, struct window stretch) {
    struct window *known = g_hash_table_lookup(covered, moment_key(stretch.to, shift));
    if (known)
        *known = (struct window){MIN(known->from, stretch.from), MAX(known->to, stretch.to)};
    else
        g_hash_table_insert(covered, moment_key(stretch.to, shift),
                            g_memdup2(&stretch, sizeof stretch));
}

struct history *history_new(void) {
    struct history *history = g_new(struct history, 1);
    *history = (struct history){
        .entries = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct entry)), 1),
        .tallies = g_ptr_array_new(),
        .covered = new_covered(),
        .shift = FIRST_SHIFT,
        .limit = LEAST_LIMIT};
    return history;
}

void history_free(struct history *history) {
    if (!history)
        return;
    g_array_unref(history->entries);
    g_ptr_array_unref(history->tallies);
    g_hash_table_unref(history->covered);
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

/* Lengthens the moments until the history would be about half full if every tally had an entry for
 * every moment, then merges the entries that now share a moment. */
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

    g_autoptr(GHashTable) finer = g_steal_pointer(&history->covered);
    history->covered = new_covered();
    FOR_EACH_ENTRY (entry, finer)
        cover(history->covered, shift, *(struct window *)entry.value);

    history->shift = shift;
    history->limit = MAX(LEAST_LIMIT, history->used + history->used / 2);
}

static void make_room(struct history *history, uint64_t time) {
    history->latest = MAX(history->latest, time);
    if (history->used >= history->limit || time >> history->shift > UINT32_MAX)
        coarsen(history);
}

void history_add_flush(struct history *history, struct window stretch) {
    make_room(history, stretch.to);
    cover(history->covered, history->shift, stretch);
}

void history_add(struct history *history, struct tally *tally, uint64_t time, uint64_t value) {
    make_room(history, time);
    if (tally->history == 0)
        g_ptr_array_add(history->tallies, tally);
    append(history, tally, (uint32_t)(time >> history->shift), value);
}

struct window history_stretch(const struct history *history, struct point point) {
    const struct window *stretch =
        g_hash_table_lookup(history->covered, moment_key(point.time, history->shift));
    return stretch ? *stretch : (struct window){point.time, point.time};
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

static void plot_amounts(const struct history *history, const GArray *points, struct window window,
                         double width, double *columns, int count) {
    for (guint i = 0; i < points->len; i++) {
        struct point point = g_array_index(points, struct point, i);
        struct window stretch = history_stretch(history, point);
        double left = ((double)stretch.from - (double)window.from) / width;
        double right = MAX(((double)stretch.to - (double)window.from) / width, left + 1e-3);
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
    if (tally->combine == TRACE_SUM)
        plot_amounts(history, points, window, width, columns, count);
    else
        plot_readings(points, window, width, columns, count);
}
