#include "studies/growth.h"

#include "recorder/vms/common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    BANDS_IN_OCTAVE = 4,
    BANDS = 28 * BANDS_IN_OCTAVE,
    POINTS_IN_BAND = 7,
    FEWEST_BANDS = 5,
    FEWEST_NEIGHBOURS = 7,
    FEWEST_POINTS = 3,
    FEWEST_CHANGES = 6,
    /* A shorter length matters only where each item costs much. */
    LONG_LENGTH = 200,
    SHORTEST_LENGTH = 12,
    COSTLY_RUN_NS = 50 * 1000,
    SHORTEST_RUN_NS = 1000,
};

/* The speed of a shared machine can double or halve, so the cost must change by more than that, or
 * else change steadily. */
#define LEAST_COST_RATIO 2.5
#define LEAST_STEADY_RATIO 1.8
#define LEAST_EXPONENT 0.7
#define NEIGHBOURS_DOUBT 0.45

struct point {
    float length;
    float nanoseconds;
};

/* One length over time. Each band of lengths keeps a random few of its runs. */
struct series {
    struct length first;
    struct length last;
    uint64_t last_run;
    uint64_t nanoseconds;
    uint32_t steps, small_steps;      /* between runs that followed one another */
    uint32_t changes, kin, increases; /* between any two runs with different lengths */
    uint32_t unmoved;                 /* runs that had the very collection of the run before */
    float longest;
    struct {
        uint32_t seen;
        struct point points[POINTS_IN_BAND];
    } bands[BANDS];
};

static struct series *series_of(const struct growth *growth, uint64_t key) {
    for (size_t i = 0; i < growth->count; i++)
        if (growth->series[i]->first.key == key)
            return growth->series[i];
    return NULL;
}

bool growth_has_name(uint64_t key, const void *growth) {
    return series_of(growth, key) != NULL;
}

/* When there is no room, the series that has been seen in the least time gives way. */
static struct series *start_series(struct growth *growth, const struct length *length) {
    struct series *series = NULL;
    if (growth->count < MOST_SERIES && (series = allocate(sizeof *series)))
        growth->series[growth->count++] = series;
    for (size_t i = 0; !series && i < growth->count; i++)
        if (growth->series[i]->last_run + 64 < growth->runs &&
            growth->series[i]->nanoseconds < growth->nanoseconds / 4)
            series = memset(growth->series[i], 0, sizeof *series);
    if (series)
        series->first = series->last = *length;
    return series;
}

/* Freed memory is used again at once, so an address says nothing of a str or a list. */
static bool are_kin(const struct length *before, const struct length *after) {
    bool is_unordered = strstr("set frozenset deque ndarray", before->class) != NULL;
    return before->is_position || before->head == after->head || before->tail == after->tail ||
           (is_unordered && before->address == after->address);
}

/* A dict that serves as a cache changes at both ends. */
static bool is_unmoved(const struct length *before, const struct length *after) {
    return before->address == after->address && (!after->is_sequence || are_kin(before, after));
}

static void add_point(struct series *series, struct point point) {
    static uint64_t chance;
    chance = chance * UINT64_C(6364136223846793005) + 1;
    int band = MIN((int)(BANDS_IN_OCTAVE * log2f(point.length)), BANDS - 1);
    uint32_t seen = series->bands[band].seen++;
    uint32_t at = seen < POINTS_IN_BAND ? seen : (uint32_t)(chance >> 33) % (seen + 1);
    if (at < POINTS_IN_BAND)
        series->bands[band].points[at] = point;
    series->longest = fmaxf(series->longest, point.length);
}

static void add_run(struct series *series, const struct length *length, bool follows_last) {
    ssize_t change = length->length - series->last.length;
    if (follows_last) {
        series->steps++;
        series->small_steps += labs(change) <= 2 + length->length / 10;
    }
    if (change != 0) {
        series->changes++;
        series->increases += change > 0;
        series->kin += are_kin(&series->last, length);
    }
    series->unmoved += is_unmoved(&series->last, length);
    series->last.length = length->length;
    series->last.head = length->head;
    series->last.tail = length->tail;
    series->last.address = length->address;
}

void growth_add(struct growth *growth, const struct lengths *lengths, uint64_t nanoseconds,
                bool follows_last) {
    growth->runs++;
    growth->nanoseconds += nanoseconds;
    for (const struct length *length = lengths->all; length < lengths->all + lengths->count;
         length++) {
        struct series *series = series_of(growth, length->key);
        if (series && series->last_run == growth->runs)
            continue;
        if (series)
            add_run(series, length, follows_last && series->last_run + 8 >= growth->runs);
        else if (!*length->class || !(series = start_series(growth, length)))
            continue;
        series->last_run = growth->runs;
        series->nanoseconds += nanoseconds;
        add_point(series, (struct point){(float)length->length, (float)nanoseconds});
    }
}

static int by_value(const void *left, const void *right) {
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

struct group {
    size_t count;
    struct growth_point median;
    double quick, slow; /* the quartiles of its times */
};

/* The runs whose length is above `from`, and at most `to`. */
static struct group group_between(const struct series *series, double from, double to) {
    float lengths[BANDS * POINTS_IN_BAND];
    float times[BANDS * POINTS_IN_BAND];
    size_t count = 0;
    for (size_t band = 0; band < BANDS; band++) {
        for (size_t i = 0; i < MIN(series->bands[band].seen, POINTS_IN_BAND); i++) {
            struct point point = series->bands[band].points[i];
            lengths[count] = point.length;
            times[count] = point.nanoseconds;
            count += point.length > from && point.length <= to;
        }
    }
    if (count < FEWEST_POINTS)
        return (struct group){0};
    qsort(lengths, count, sizeof *lengths, by_value);
    qsort(times, count, sizeof *times, by_value);
    return (struct group){count,
                          {lengths[count / 2], times[count / 2]},
                          times[count / 4],
                          times[count - 1 - count / 4]};
}

static double exponent_between(const struct growth_point *low, const struct growth_point *high) {
    return log(high->nanoseconds / low->nanoseconds) / log(high->length / low->length);
}

/* A jump to dearer work, or to a slower core, leaves the bands on each side of it level. */
static bool most_pairs_rise(const struct growth_point *medians, size_t count) {
    size_t pairs = 0;
    size_t rises = 0;
    for (const struct growth_point *low = medians; low < medians + count; low++)
        for (const struct growth_point *high = low + 2; high < medians + count; high++, pairs++)
            rises += exponent_between(low, high) >= LEAST_EXPONENT * 0.75;
    return count >= FEWEST_BANDS && 5 * rises >= 4 * pairs;
}

/* A core that becomes faster spoils every pair across that moment, but only one of neighbours. */
static bool most_neighbours_rise(const struct growth_point *medians, size_t count) {
    size_t rises = 0;
    for (size_t i = 1; i < count; i++)
        rises += fabs(exponent_between(&medians[i - 1], &medians[i]) - 1) <= NEIGHBOURS_DOUBT;
    return count >= FEWEST_NEIGHBOURS && 2 * rises >= count;
}

/* For a length that was watched over only a narrow range, or while the machine's speed changed. */
static bool cost_rises_steadily(const struct series *series, struct growth_verdict *verdict) {
    struct growth_point medians[BANDS];
    size_t count = 0;
    for (int band = 0; band < BANDS; band++) {
        double from = exp2((double)band / BANDS_IN_OCTAVE);
        struct group group = series->bands[band].seen < FEWEST_POINTS
                                 ? (struct group){0}
                                 : group_between(series, from, from * exp2(1.0 / BANDS_IN_OCTAVE));
        medians[count] = group.median;
        count += group.count > 0;
    }
    if (!most_pairs_rise(medians, count) && !most_neighbours_rise(medians, count))
        return false;
    verdict->low = medians[0].nanoseconds < medians[1].nanoseconds ? medians[0] : medians[1];
    verdict->high = medians[count - 1];
    return verdict->high.nanoseconds >= LEAST_STEADY_RATIO * verdict->low.nanoseconds;
}

/* It tries ever shorter lengths against the longest, since the short ones may have been missed.
 * Those between must lie between, or the program has only moved on to dearer work. */
static bool cost_follows(const struct series *series, struct growth_verdict *verdict) {
    double top = series->longest;
    struct group high = group_between(series, 0.6 * top, top);
    if (high.count == 0 || high.median.nanoseconds < SHORTEST_RUN_NS ||
        top < (high.median.nanoseconds < COSTLY_RUN_NS ? LONG_LENGTH : SHORTEST_LENGTH))
        return false;
    for (int parts = 2; parts <= 16; parts *= 2) {
        struct group low = group_between(series, top / parts / 2.5, top / parts);
        if (low.count == 0)
            continue;
        struct group middle = group_between(series, low.median.length, 0.75 * top);
        double cost_ratio = high.median.nanoseconds / fmax(low.median.nanoseconds, 1);
        bool is_gradual = middle.count > 0 &&
                          middle.median.nanoseconds > 1.1 * low.median.nanoseconds &&
                          middle.median.nanoseconds < high.median.nanoseconds / 1.1;
        if (cost_ratio >= LEAST_COST_RATIO && low.slow < high.quick && is_gradual &&
            cost_ratio >= pow(high.median.length / low.median.length, LEAST_EXPONENT)) {
            verdict->low = low.median;
            verdict->high = high.median;
            return true;
        }
    }
    return cost_rises_steadily(series, verdict);
}

/* The time to copy a long text depends on whether malloc maps fresh pages, more than on its length.
 * But `+` is known to copy it, so the times need not show that. */
static bool is_long_text(const struct series *series, struct growth_verdict *verdict) {
    enum { LONG_TEXT = 16 * 1024 };
    const struct length *what = &series->first;
    verdict->low = (struct growth_point){0};
    verdict->high = group_between(series, 0.6 * series->longest, series->longest).median;
    return what->depth == 0 &&
           (strcmp(what->class, "str") == 0 || strcmp(what->class, "bytes") == 0) &&
           verdict->high.length >= LONG_TEXT && 10 * series->increases >= 9 * series->changes;
}

static bool is_one_collection(const struct series *series) {
    return series->changes >= FEWEST_CHANGES && 5 * series->kin >= 3 * series->changes;
}

static bool takes_small_steps(const struct series *series) {
    return series->steps > 0 && 5 * series->small_steps >= 3 * series->steps;
}

/* A length that is nearer is more likely the one that the work goes through. */
static int distance(const struct length *length) {
    return 4 * length->is_position + 2 * length->depth + !length->is_input;
}

bool growth_judge(const struct growth *growth, bool is_addition, struct growth_verdict *verdict) {
    bool inputs_explain_it = false;
    bool inputs_vary = false;
    *verdict = (struct growth_verdict){0};
    for (size_t i = 0; i < growth->count; i++) {
        const struct series *series = growth->series[i];
        const struct length *what = &series->first;
        struct growth_verdict found = {.what = what,
                                       .shrinks = 2 * series->increases < series->changes,
                                       .share = (double)series->nanoseconds /
                                                (double)growth->nanoseconds};
        inputs_vary |= what->is_input && what->depth == 0 && series->changes >= FEWEST_CHANGES &&
                       !is_one_collection(series);
        if (2 * series->nanoseconds < growth->nanoseconds ||
            !(cost_follows(series, &found) || (is_addition && is_long_text(series, &found))))
            continue;
        if (!is_one_collection(series))
            inputs_explain_it |= what->is_input && what->depth <= 1;
        else if (what->is_named && (what->is_found || takes_small_steps(series)) &&
                 (!verdict->what || distance(what) < distance(verdict->what)))
            *verdict = found;
    }
    return verdict->what && !(verdict->what->is_result && inputs_vary) &&
           (!inputs_explain_it || distance(verdict->what) == 0);
}

/* Its length stays the same, or goes down about as often as up. */
static bool is_level(const struct series *series) {
    return series->changes < FEWEST_CHANGES ||
           3 * MIN(series->increases, series->changes - series->increases) >= series->changes;
}

bool growth_judge_scan(const struct growth *growth, double share, struct growth_verdict *verdict) {
    enum { FEWEST_RUNS = 50, FEWEST_ITEMS = 500, LEAST_NS_TO_READ = 1, LEAST_NS_TO_CHANGE = 10 };
    *verdict = (struct growth_verdict){.is_level = true};
    for (size_t i = 0; growth->runs >= FEWEST_RUNS && i < growth->count; i++) {
        const struct series *series = growth->series[i];
        const struct length *what = &series->first;
        if (!what->is_named || !what->is_input || what->depth > 1 || what->is_position ||
            !is_level(series) || 10 * (uint64_t)series->unmoved < 9 * growth->runs)
            continue;
        struct growth_point run = group_between(series, 0, series->longest).median;
        double between_runs = run.nanoseconds * (1 - share) / share;
        if (run.length >= FEWEST_ITEMS && run.nanoseconds >= LEAST_NS_TO_READ * run.length &&
            between_runs < LEAST_NS_TO_CHANGE * run.length &&
            (!verdict->what || distance(what) < distance(verdict->what))) {
            verdict->what = what;
            verdict->high = run;
        }
    }
    return verdict->what != NULL;
}

void growth_free(struct growth *growth) {
    for (size_t i = 0; i < growth->count; i++)
        free(growth->series[i]);
    *growth = (struct growth){0};
}
