/* The CPython adapter's judgement of growth, on runs whose times are made up. */
#include <criterion/criterion.h>
#include <math.h>

#include "studies/growth.h"

enum { SHORTEST = 2000, LONGEST = 14000 };

/* One list gains an item between runs. */
static bool is_judged_to_grow(double (*nanoseconds_at)(double length)) {
    struct growth growth = {0};
    struct lengths lengths = {{{.is_named = true, .is_input = true, .class = "list"}}, 1};
    for (lengths.all->length = SHORTEST; lengths.all->length < LONGEST; lengths.all->length++)
        growth_add(&growth, &lengths, (uint64_t)nanoseconds_at((double)lengths.all->length), true);
    struct growth_verdict verdict;
    bool grows = growth_judge(&growth, false, &verdict);
    growth_free(&growth);
    return grows;
}

static double linear(double length) {
    return 7 * length;
}

static double linear_on_a_core_that_speeds_up(double length) {
    return linear(length) / (length < 6000 ? 1 : 2.2);
}

static double logarithmic(double length) {
    return 900 * log2(length);
}

static double cube_root(double length) {
    return 900 * cbrt(length);
}

static double level_on_a_core_that_slows(double length) {
    return length < 6000 ? 9000 : 20000;
}

static double moving_on_to_dearer_work(double length) {
    return length < 6000 ? 9000 : 90000;
}

Test(studies, a_cost_that_follows_the_length_is_growth_though_the_core_changes_speed) {
    cr_assert(is_judged_to_grow(linear));
    cr_assert(is_judged_to_grow(linear_on_a_core_that_speeds_up));
}

Test(studies, a_cost_that_rises_slowly_or_in_one_step_is_not) {
    cr_assert_not(is_judged_to_grow(logarithmic));
    cr_assert_not(is_judged_to_grow(cube_root));
    cr_assert_not(is_judged_to_grow(level_on_a_core_that_slows));
    cr_assert_not(is_judged_to_grow(moving_on_to_dearer_work));
}

struct scans {
    int runs;
    ssize_t items;
    double nanoseconds_an_item, share;
    int moves_every; /* so many runs, another list takes its place */
    ssize_t growth;
};

static const struct scans plain = {50, 500, 20, 0.9, 50, 0};

static bool is_judged_a_scan(struct scans scans) {
    static const char lists[2];
    struct growth growth = {0};
    struct lengths lengths = {{{.is_named = true, .is_input = true, .class = "list"}}, 1};
    for (int run = 0; run < scans.runs; run++) {
        lengths.all->length = scans.items + run * scans.growth;
        lengths.all->address = &lists[run / scans.moves_every % 2];
        growth_add(&growth, &lengths, (uint64_t)(scans.nanoseconds_an_item * (double)scans.items),
                   true);
    }
    struct growth_verdict verdict;
    bool is_scan = growth_judge_scan(&growth, scans.share, &verdict);
    growth_free(&growth);
    return is_scan;
}

#define ASSERT_THRESHOLD(field, found, not_found)                                                  \
    do {                                                                                           \
        struct scans scans = plain;                                                                \
        scans.field = (found);                                                                     \
        cr_assert(is_judged_a_scan(scans), #field);                                                \
        scans.field = (not_found);                                                                 \
        cr_assert_not(is_judged_a_scan(scans), #field);                                            \
    } while (0)

Test(studies, a_scan_is_of_one_long_level_collection_with_no_time_to_change_it) {
    ASSERT_THRESHOLD(runs, 50, 49);
    ASSERT_THRESHOLD(items, 500, 499);
    ASSERT_THRESHOLD(nanoseconds_an_item, 1, 0.9);
    ASSERT_THRESHOLD(share, 0.67, 0.66);
    ASSERT_THRESHOLD(moves_every, 10, 9);
    ASSERT_THRESHOLD(growth, 0, 1);
}
