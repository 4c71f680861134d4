/* Each pair gives the logarithm of NEW's time over OLD's, which cancels whatever slowed both. Their
 * trimmed mean is the estimate, with Yuen's standard error, so that one stalled run does not blur
 * it. An ordinary t interval would sooner or later exclude the truth if one looked after each pair.
 * This one is Lai's confidence sequence: it excludes a value once a mixture of likelihood ratios
 * against that value reaches 20, and by Ville's inequality the chance that this ever happens to the
 * true value is at most 1 in 20. */
#include "viewer/compare/pairs.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "viewer/base/order.h"

enum {
    TRIMMED_ONE_IN = 8, /* at each end */
    LEAST_PAIRS_TO_STOP = 6,
    EVIDENCE_NEEDED = 20,
};

/* The mixture. Each part expects an effect of about 1/sqrt(precision) standard deviations: the
 * first is sharpest over tens of pairs, and the others let a few pairs show a large change. */
static const struct { double precision, weight; } priors[] = {{2, 0.7}, {0.05, 0.2}, {0.001, 0.1}};

static const double least_main_share = 0.75; /* of the CPU time; with less, threads queue anyway */
static const double least_queue_share = 0.05;
static const double most_error_left = 0.7;

static double evidence(double t, double count) {
    double sum = 0;
    double spread = t * t / (count - 1);
    for (size_t i = 0; i < G_N_ELEMENTS(priors); i++) {
        double shrink = priors[i].precision / (count + priors[i].precision);
        sum +=
            priors[i].weight * sqrt(shrink) * pow((1 + spread) / (1 + spread * shrink), count / 2);
    }
    return sum;
}

/* How many standard errors the interval reaches to each side. */
static double reach(double count) {
    double low = 1;
    double high = 1000;
    if (count < 2 || evidence(high, count) < EVIDENCE_NEEDED)
        return INFINITY;
    while (high - low > 1e-3) {
        double middle = (low + high) / 2;
        *(evidence(middle, count) < EVIDENCE_NEEDED ? &low : &high) = middle;
    }
    return high;
}

struct trimmed {
    double mean, error, kept;
};

static int rising(const void *left, const void *right) {
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* Sorts the values. */
static struct trimmed trim(double *values, size_t count) {
    qsort(values, count, sizeof *values, rising);
    size_t cut = count / TRIMMED_ONE_IN;
    struct trimmed result = {.kept = (double)(count - 2 * cut)};
    double clamped_mean = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = CLAMP(values[i], values[cut], values[count - 1 - cut]);
        clamped_mean += values[i] / (double)count;
        result.mean += i >= cut && i < count - cut ? values[i] / result.kept : 0;
    }
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - clamped_mean) * (values[i] - clamped_mean);
    result.error = sqrt(squares / (result.kept * MAX(result.kept - 1, 1)));
    return result;
}

typedef double figure_of(const struct timing *run);

static double wall_of(const struct timing *run) {
    return run->wall;
}

static double unqueued_wall_of(const struct timing *run) {
    return run->wall - run->main_queue;
}

static double cpu_of(const struct timing *run) {
    return run->cpu;
}

static double peak_of(const struct timing *run) {
    return run->peak;
}

static struct estimate estimate(const struct pair *pairs, size_t count, figure_of *figure) {
    if (count == 0)
        return (struct estimate){.low = -100, .high = INFINITY};
    g_autofree double *ratios = g_new(double, count);
    g_autofree double *levels = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        double old = log(MAX(figure(&pairs[i].runs[OLD]), 1));
        double new = log(MAX(figure(&pairs[i].runs[NEW]), 1));
        ratios[i] = new - old;
        levels[i] = (new + old) / 2;
    }
    struct trimmed ratio = trim(ratios, count);
    double level = trim(levels, count).mean;
    double margin = isinf(reach(ratio.kept)) ? INFINITY : reach(ratio.kept) * ratio.error;
    return (struct estimate){100 * expm1(ratio.mean), 100 * expm1(ratio.mean - margin),
                             100 * expm1(ratio.mean + margin), exp(level - ratio.mean / 2),
                             exp(level + ratio.mean / 2)};
}

/* Whether both commands run mostly in one thread, which other programs kept from a core. */
static bool were_kept_waiting(const struct pair *pairs, size_t count) {
    for (enum side side = OLD; side < SIDES; side++) {
        struct timing sum = {0};
        for (size_t i = 0; i < count; i++) {
            const struct timing *run = &pairs[i].runs[side];
            sum = (struct timing){sum.wall + run->wall, sum.cpu + run->cpu, 0,
                                  sum.main_cpu + run->main_cpu, sum.main_queue + run->main_queue};
        }
        if (sum.main_cpu < least_main_share * sum.cpu ||
            sum.main_queue <= least_queue_share * sum.wall)
            return false;
    }
    return true;
}

static double width_of(struct estimate estimate) {
    return log((100 + estimate.high) / (100 + estimate.low));
}

/* To stop early, the interval must be clear of half the tolerance. Waiting for it to clear all of
 * it would take very long for a change that is not much larger. */
static enum outcome outcome_of(struct estimate wall, double tolerance, bool is_final) {
    double clear = is_final ? 0 : tolerance / 2;
    if (wall.change > tolerance && wall.low > clear)
        return OUTCOME_SLOWER;
    if (wall.change < -tolerance && wall.high < -clear)
        return OUTCOME_FASTER;
    return wall.low >= -tolerance && wall.high <= tolerance ? OUTCOME_SAME : OUTCOME_UNSURE;
}

struct judgement pairs_judge(const struct pair *pairs, size_t count, double tolerance,
                             bool is_final) {
    struct judgement judgement = {.pairs = count,
                                  .tolerance = tolerance,
                                  .wall = estimate(pairs, count, wall_of),
                                  .cpu = estimate(pairs, count, cpu_of),
                                  .peak = estimate(pairs, count, peak_of)};
    struct estimate unqueued = estimate(pairs, count, unqueued_wall_of);
    judgement.discounts_queue = were_kept_waiting(pairs, count) &&
                                width_of(unqueued) < most_error_left * width_of(judgement.wall);
    if (judgement.discounts_queue)
        judgement.wall = unqueued;
    if (is_final || count >= LEAST_PAIRS_TO_STOP)
        judgement.outcome = outcome_of(judgement.wall, tolerance, is_final);
    return judgement;
}

const char *outcome_name(enum outcome outcome) {
    static const char *const names[] = {"unsure", "same", "faster", "slower"};
    return names[outcome];
}
