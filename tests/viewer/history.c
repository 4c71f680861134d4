#include <criterion/criterion.h>

#include "viewer/model/history.h"

Test(history, merging_moments_keeps_every_amount_near_its_time) {
    enum { TALLIES = 1000, FLUSHES = 8000, STEP = 1000 * 1000 };
    struct history *history = history_new();
    g_autofree struct tally *tallies = g_new0(struct tally, TALLIES);
    for (uint64_t flush = 1; flush <= FLUSHES; flush++)
        for (uint64_t i = 0; i < TALLIES; i++)
            history_add(history, &tallies[i], flush * STEP, i + 1);
    for (uint64_t i = 0; i < TALLIES; i++) {
        g_autoptr(GArray) points = history_points(history, &tallies[i]);
        cr_assert(points->len > 500 && points->len < FLUSHES / 2);
        uint64_t sum = 0;
        bool is_on_time = true;
        for (guint j = 0; j < points->len; j++) {
            struct point point = g_array_index(points, struct point, j);
            is_on_time &= sum == (MAX((point.time + STEP - 1) / STEP, 1) - 1) * (i + 1);
            sum += point.value;
        }
        cr_assert(is_on_time && sum == FLUSHES * (i + 1));
    }
    history_free(history);
}

Test(history, a_steady_load_is_flat_however_coarse_its_moments) {
    enum { TALLIES = 4000, FLUSHES = 3000, STEP = 100 * 1000 * 1000, COLUMNS = 57 };
    struct history *history = history_new();
    g_autofree struct tally *tallies = g_new0(struct tally, TALLIES);
    for (uint64_t flush = 1; flush <= FLUSHES; flush++) {
        history_add_flush(history, (struct window){(flush - 1) * STEP, flush * STEP});
        for (uint64_t i = 0; i < TALLIES; i++)
            history_add(history, &tallies[i], flush * STEP, COLUMNS);
    }
    double columns[COLUMNS] = {0};
    history_plot(history, tallies, (struct window){0, (uint64_t)FLUSHES * STEP}, columns, COLUMNS);
    for (int i = 0; i < COLUMNS; i++)
        cr_assert_float_eq(columns[i], FLUSHES, 0.01, "column %d", i);
    history_free(history);
}
