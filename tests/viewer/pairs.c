/* The rule of --compare, on simulated runs. */
#include "viewer/compare/pairs.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <math.h>

enum { MOST_PAIRS = 60, TRIALS = 400 };

typedef double noise_maker(GRand *chance);

static double normal(GRand *chance) {
    return 0.06 * sqrt(-2 * log(1 - g_rand_double(chance))) * cos(2 * G_PI * g_rand_double(chance));
}

/* One run in 25 stalls. */
static double stalling(GRand *chance) {
    return normal(chance) / 2 + (g_rand_int_range(chance, 0, 25) == 0 ? g_rand_double(chance) : 0);
}

/* A run has a fast core or a slow one. */
static double two_speeds(GRand *chance) {
    return normal(chance) / 4 + (g_rand_boolean(chance) ? 0.1 : 0);
}

static noise_maker *const noises[] = {normal, stalling, two_speeds};

static struct pair pair_of(double old, double new) {
    return (struct pair){{{.wall = old, .cpu = old}, {.wall = new, .cpu = new}}};
}

struct tally {
    int outcomes[OUTCOME_SLOWER + 1];
    int ever_wrong; /* trials in which some interval left the truth out */
};

static struct tally simulate(noise_maker *noise, double change, double tolerance) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    struct tally tally = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        struct pair pairs[MOST_PAIRS];
        struct judgement judgement = {0};
        bool is_wrong = false;
        for (size_t count = 1; count <= MOST_PAIRS && !judgement.outcome; count++) {
            double old = 1e9 * exp(noise(chance));
            pairs[count - 1] = pair_of(old, (1 + change / 100) * 1e9 * exp(noise(chance)));
            judgement = pairs_judge(pairs, count, tolerance, count == MOST_PAIRS);
            is_wrong |= change < judgement.wall.low || change > judgement.wall.high;
        }
        tally.outcomes[judgement.outcome]++;
        tally.ever_wrong += is_wrong;
    }
    return tally;
}

Test(pairs, every_interval_holds_the_truth_in_95_trials_of_100_though_each_pair_is_looked_at) {
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++)
        cr_expect_leq(simulate(noises[i], 0, 0).ever_wrong, TRIALS / 20, "noise %zu", i);
}

Test(pairs, an_unchanged_command_is_called_changed_at_most_once_in_50) {
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++) {
        struct tally tally = simulate(noises[i], 0, 5);
        cr_expect_leq(tally.outcomes[OUTCOME_FASTER] + tally.outcomes[OUTCOME_SLOWER], TRIALS / 50);
        cr_expect_gt(tally.outcomes[OUTCOME_SAME], TRIALS / 2);
    }
}

Test(pairs, a_tenth_more_time_is_caught_19_times_in_20) {
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++)
        cr_expect_geq(simulate(noises[i], 10, 5).outcomes[OUTCOME_SLOWER], TRIALS * 19 / 20);
}

/* Pairs whose changes lie alternately `spread` below and above `change`, in percent. */
static struct judgement judged(double change, double spread, size_t count, bool is_final) {
    struct pair pairs[MOST_PAIRS];
    for (size_t i = 0; i < count; i++)
        pairs[i] = pair_of(1e9, 1e7 * (100 + change + (i % 2 ? spread : -spread)));
    return pairs_judge(pairs, count, 5, is_final);
}

Test(pairs, the_tolerance_divides_same_from_faster_and_slower) {
    cr_expect_eq(judged(5.1, 0.01, 6, false).outcome, OUTCOME_SLOWER);
    cr_expect_eq(judged(4.9, 0.01, 6, false).outcome, OUTCOME_SAME);
    cr_expect_eq(judged(-4.9, 0.01, 6, false).outcome, OUTCOME_SAME);
    cr_expect_eq(judged(-5.1, 0.01, 6, false).outcome, OUTCOME_FASTER);
    cr_expect_eq(judged(4.9, 1, 6, true).outcome, OUTCOME_UNSURE);
    cr_expect_eq(judged(-4.9, 1, 6, true).outcome, OUTCOME_UNSURE);
}

Test(pairs, it_stops_early_only_after_six_pairs_and_clear_of_half_the_tolerance) {
    cr_expect_eq(judged(50, 0.01, 5, false).outcome, OUTCOME_UNSURE);
    cr_expect_eq(judged(50, 0.01, 3, true).outcome, OUTCOME_SLOWER);
    for (int sign = -1; sign <= 1; sign += 2) {
        for (int tenths = 1; tenths < 100; tenths++) {
            struct judgement early = judged(sign * 8, tenths / 10.0, 12, false);
            double nearest = sign > 0 ? early.wall.low : -early.wall.high;
            cr_expect_eq(early.outcome != OUTCOME_UNSURE, nearest > 2.5);
            cr_expect_eq(judged(sign * 8, tenths / 10.0, 12, true).outcome != OUTCOME_UNSURE,
                         nearest > 0);
        }
    }
}

Test(pairs, one_pair_or_none_gives_no_interval) {
    for (size_t count = 0; count < 2; count++) {
        struct judgement judgement = judged(50, 0, count, true);
        cr_expect(judgement.outcome == OUTCOME_UNSURE && isinf(judgement.wall.high));
    }
}

Test(pairs, one_stalled_run_in_eight_does_not_move_the_estimate) {
    struct pair pairs[8];
    for (size_t i = 0; i < 8; i++)
        pairs[i] = pair_of(2e9, i == 3 ? 9e9 : 1e9);
    struct estimate wall = pairs_judge(pairs, 8, 5, true).wall;
    cr_expect_float_eq(wall.change, -50, 1e-6);
    cr_expect_float_eq(wall.old, 2e9, 1);
    cr_expect_float_eq(wall.new, 1e9, 1);
    cr_expect_gt(pairs_judge(pairs, 7, 5, true).wall.change, -40);
}

/* Each run waits for a core for up to twice `queue` of its time. */
static bool discounts(double main_share, double queue, bool ends_by_the_clock) {
    struct pair pairs[10];
    for (size_t i = 0; i < 10; i++) {
        for (size_t side = 0; side < SIDES; side++) {
            double waited = (i + side) % 2 ? 2e9 * queue : 0;
            double wall = 1e9 + (double)i * 1e5 * (double)side + (ends_by_the_clock ? 0 : waited);
            pairs[i].runs[side] = (struct timing){wall, 1e9, 0, main_share * 1e9, waited};
        }
    }
    return pairs_judge(pairs, 10, 5, true).discounts_queue;
}

Test(pairs, the_wait_for_a_core_is_left_out_only_where_it_is_the_noise) {
    cr_expect(discounts(0.76, 0.06, false));
    cr_expect_not(discounts(0.74, 0.06, false));
    cr_expect_not(discounts(0.76, 0.05, false));
    cr_expect_not(discounts(1, 0.2, true));
}

/* Each pair's logarithm is 0.1 from 0, of which `left` remains without the wait for a core. */
static struct judgement judged_with_queue(double left) {
    struct pair pairs[40];
    for (size_t i = 0; i < 40; i++) {
        double wall = 1e9 * exp(0.1);
        pairs[i].runs[i % 2] = (struct timing){2 * wall, 1, 0, 1, 2 * wall - 1e9 * exp(0.1 * left)};
        pairs[i].runs[1 - i % 2] = (struct timing){2e9, 1, 0, 1, 1e9};
    }
    return pairs_judge(pairs, 40, 5, true);
}

Test(pairs, leaving_out_the_wait_must_narrow_the_interval_by_three_tenths) {
    cr_expect(judged_with_queue(0.69).discounts_queue);
    cr_expect_not(judged_with_queue(0.71).discounts_queue);
}

/* The values of t at which the mixture reaches 20 were worked out apart from this code. */
Test(pairs, few_pairs_have_the_reach_that_the_mixture_gives) {
    static const struct {
        size_t count;
        double t;
    } reaches[] = {{4, 10.396}, {6, 6.204}};
    for (size_t i = 0; i < G_N_ELEMENTS(reaches); i++) {
        double error = log(1.01 / 0.99) / 2 / sqrt((double)reaches[i].count - 1);
        struct estimate wall = judged(0, 1, reaches[i].count, true).wall;
        cr_expect_float_eq((log1p(wall.high / 100) - log1p(wall.change / 100)) / error,
                           reaches[i].t, 0.01);
    }
}

/* Trimming keeps 30 of the 40. The mixture reaches 20 at a t of 3.41. */
Test(pairs, the_interval_is_no_wider_than_it_needs_to_be) {
    double error = sqrt(40 * 0.1 * 0.1 / (30 * 29));
    cr_expect_float_eq(log1p(judged_with_queue(1).wall.high / 100) / error, 3.41, 0.02);
}
