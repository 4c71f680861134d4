/* Every caller of a quadratic loop grows as the loop does, and so does everything that the loop
 * calls. What tells them apart is the number of calls: below the loop it grows with the time, and
 * from the loop upwards it does not. So each sample is blamed on its innermost method whose time
 * outgrows the size while its calls do not. */
#include "viewer/compare/growth.h"

#include <math.h>

#include "viewer/base/quantity.h"
#include "viewer/compare/closures.h"

enum {
    LEAST_SHARE_PERCENT = 20,
    LEAST_SAMPLES_TO_FIT = 10, /* at the largest size */
    LEAST_SAMPLES_OF_A_RUN = 50,
};

static const double steep = 1.5;
static const double surely_steep = 1.2;
static const double beyond_doubt = 1.8;
static const double most_linear_calls = 1.3;
static const double least_growth_of_a_call = 0.4;
static const double noise_of_a_run = 0.08; /* the deviation of the logarithm of its CPU time */

struct point {
    double x, y, weight;
};

/* By weighted least squares. With weights of 1/variance, `error` is the standard error. */
static double slope_of(const struct point *points, unsigned count, double *error) {
    struct point mean = {0};
    for (const struct point *point = points; point < points + count; point++)
        mean = (struct point){mean.x + point->x * point->weight, mean.y + point->y * point->weight,
                              mean.weight + point->weight};
    double spread = 0;
    double rise = 0;
    for (const struct point *point = points; point < points + count; point++) {
        double x = point->x - mean.x / mean.weight;
        spread += point->weight * x * x;
        rise += point->weight * x * (point->y - mean.y / mean.weight);
    }
    *error = 1 / sqrt(spread);
    return count > 1 ? rise / spread : NAN;
}

double growth_weight(const struct growth *growth, const struct series *series, unsigned size) {
    return (double)(growth->whole.time[size] > 0 ? series->time[size] : series->samples[size]);
}

/* A method with no sample at some size is given the worth of one, which can only flatten it. */
static struct point point_at(const struct growth *growth, const struct series *series,
                             unsigned size) {
    double one =
        growth_weight(growth, &growth->whole, size) / (double)MAX(growth->whole.samples[size], 1);
    double samples = (double)MAX(series->samples[size], 1);
    return (struct point){log(growth->sizes[size].value),
                          log(MAX(growth_weight(growth, series, size), MAX(one, 1))),
                          1 / (1 / samples + noise_of_a_run * noise_of_a_run)};
}

static void fit(const struct growth *growth, struct series *series) {
    unsigned last = growth->size_count - 1;
    series->exponent = series->least_exponent = NAN;
    if (series->samples[last] < LEAST_SAMPLES_TO_FIT ||
        sizes_are_too_close(growth->sizes[0].value, growth->sizes[last].value))
        return;
    struct point points[MOST_SIZES];
    unsigned count = 0;
    for (unsigned size = 0; size <= last; size++)
        if (growth->whole.samples[size] > 0)
            points[count++] = point_at(growth, series, size);
    double error = 0;
    series->exponent = slope_of(points, count, &error);
    series->least_exponent = series->exponent - 2 * error;
}

static void fit_calls(const struct growth *growth, struct method_growth *method) {
    struct point points[MOST_SIZES];
    unsigned count = 0;
    for (unsigned size = 0; size < growth->size_count; size++)
        if (method->calls[size] > 0)
            points[count++] =
                (struct point){log(growth->sizes[size].value), log((double)method->calls[size]), 1};
    double error = 0;
    method->calls_exponent = slope_of(points, count, &error);
}

/* A cost that starts at some size, as when the data outgrows a cache, is steep in only one of the
 * two halves of the range. A half that starts with almost no samples cannot show that. */
static bool outgrows_size_throughout(const struct growth *growth, const struct series *series) {
    unsigned ends[] = {0, (growth->size_count - 1) / 2, growth->size_count - 1};
    for (size_t half = 0; half < 2; half++) {
        struct point from = point_at(growth, series, ends[half]);
        struct point to = point_at(growth, series, ends[half + 1]);
        bool is_sparse = series->samples[ends[half + 1]] < LEAST_SAMPLES_TO_FIT;
        if (to.x > from.x && to.y - from.y <= to.x - from.x && !is_sparse)
            return false;
    }
    return true;
}

static bool is_large(const struct growth *growth, const struct series *series) {
    unsigned last = growth->size_count - 1;
    return 100 * growth_weight(growth, series, last) >=
           LEAST_SHARE_PERCENT * growth_weight(growth, &growth->whole, last);
}

static bool grows(const struct growth *growth, const struct series *series) {
    return series->exponent >= steep && series->least_exponent >= surely_steep &&
           is_large(growth, series) && outgrows_size_throughout(growth, series);
}

/* The callers of a clear culprit grow less steeply if they do other work too, which is no doubt. */
static bool has_clear_culprit(const struct growth *growth) {
    const struct method_growth *first = growth->methods->len > 0 ? growth->methods->pdata[0] : NULL;
    unsigned last = growth->size_count - 1;
    return first && first->is_at_fault && first->blamed.exponent >= beyond_doubt &&
           100 * growth_weight(growth, &first->blamed, last) >
               (100 - LEAST_SHARE_PERCENT) * growth_weight(growth, &growth->whole, last);
}

bool growth_is_in_doubt(const struct growth *growth) {
    for (guint i = 0; i < growth->methods->len; i++) {
        const struct series *total = &((struct method_growth *)growth->methods->pdata[i])->total;
        if (total->exponent >= surely_steep && is_large(growth, total) &&
            (total->exponent < beyond_doubt || !grows(growth, total)))
            return !has_clear_culprit(growth);
    }
    return false;
}

static bool may_be_at_fault(const struct growth *growth, const struct method_growth *method) {
    const struct unit *unit = method->method->source;
    return grows(growth, &method->total) && !method_is_native(method->method) &&
           !(unit && unit->is_standard) &&
           (isnan(method->calls_exponent) ||
            (method->calls_exponent <= most_linear_calls &&
             method->total.exponent - method->calls_exponent >= least_growth_of_a_call));
}

static struct stack outside_closures(const struct growth *growth, struct stack frame) {
    for (struct stack outer; frame.site && (outer = frame_enclosing(frame)).site; frame = outer) {
        const struct method_growth *method =
            g_hash_table_lookup(growth->by_method, outer.site->method);
        if (!method || !method->may_be_at_fault)
            break;
    }
    return frame;
}

/* A method whose calls are known is a surer guess than a deeper one whose calls are not. */
struct stack growth_blame(const struct growth *growth, const struct cell *sample) {
    struct stack guess = {0};
    FOR_EACH_FRAME (frame, sample) {
        const struct method_growth *method =
            g_hash_table_lookup(growth->by_method, frame.site->method);
        if (method && method->may_be_at_fault && !isnan(method->calls_exponent))
            return outside_closures(growth, frame);
        if (method && method->may_be_at_fault && !guess.site)
            guess = frame;
    }
    return outside_closures(growth, guess);
}

/* -1 if the cell is of no size that is kept. */
static int size_of(const struct growth *growth, const struct cell *cell) {
    for (unsigned size = 0; size < growth->size_count; size++)
        if (growth->sizes[size].text == cell->key.name)
            return (int)size;
    return -1;
}

static int smallest_first(const void *left, const void *right) {
    return COMPARE(((const struct size *)left)->value, ((const struct size *)right)->value);
}

static void find_sizes(struct growth *growth) {
    FOR_EACH_CELL (cell, growth->model, TRACE_CELL_SIZED_SAMPLES) {
        double value = g_ascii_strtod(cell->key.name, NULL);
        if (cell->tally.moved_at > 0 && size_of(growth, cell) < 0 && value > 0 && isfinite(value) &&
            growth->size_count < MOST_SIZES)
            growth->sizes[growth->size_count++] = (struct size){value, cell->key.name};
    }
    qsort(growth->sizes, growth->size_count, sizeof *growth->sizes, smallest_first);
}

static void add_to(struct series *series, const struct cell *cell, int size) {
    uint64_t *sum =
        cell->key.kind == TRACE_CELL_SIZED_TIME ? &series->time[size] : &series->samples[size];
    *sum = saturating_add(*sum, cell->tally.value);
}

static void add_to_totals(struct growth *growth, const struct cell *sample, int size) {
    add_to(&growth->whole, sample, size);
    FOR_EACH_FRAME (frame, sample) {
        const struct method *key = frame.site->method;
        struct method_growth *method = g_hash_table_lookup(growth->by_method, key);
        if (key && !method) {
            method = g_new0(struct method_growth, 1);
            method->method = key;
            g_ptr_array_add(growth->methods, method);
            g_hash_table_insert(growth->by_method, (gpointer)key, method);
        }
        if (key && method->last_sample != sample) {
            add_to(&method->total, sample, size);
            method->last_sample = sample;
        }
    }
}

static void add_to_blamed(struct growth *growth, const struct cell *sample, int size) {
    const struct site *site = growth_blame(growth, sample).site;
    if (site) {
        struct method_growth *method = g_hash_table_lookup(growth->by_method, site->method);
        add_to(&method->blamed, sample, size);
    }
}

static void visit_samples(struct growth *growth,
                          void (*visit)(struct growth *, const struct cell *, int size)) {
    for (int kind = TRACE_CELL_SIZED_TIME; kind <= TRACE_CELL_SIZED_SAMPLES; kind++)
        FOR_EACH_CELL (sample, growth->model, kind)
            if (size_of(growth, sample) >= 0 && sample->tally.value > 0)
                visit(growth, sample, size_of(growth, sample));
}

static void add_calls(struct growth *growth) {
    FOR_EACH_CELL (cell, growth->model, TRACE_CELL_SIZED_CALLS) {
        struct method_growth *method = g_hash_table_lookup(growth->by_method, cell->key.method);
        int size = size_of(growth, cell);
        if (method && size >= 0) {
            method->calls[size] = cell->tally.value;
            growth->sizes[size].has_calls = true;
        }
    }
}

static int culprits_first(gconstpointer left, gconstpointer right, gpointer context) {
    const struct growth *growth = context;
    const struct method_growth *a = *(const struct method_growth *const *)left;
    const struct method_growth *b = *(const struct method_growth *const *)right;
    if (a->is_at_fault != b->is_at_fault)
        return b->is_at_fault - a->is_at_fault;
    return COMPARE(growth_weight(growth, &b->total, growth->size_count - 1),
                   growth_weight(growth, &a->total, growth->size_count - 1));
}

struct growth *growth_new(const struct model *model) {
    struct growth *growth = g_new(struct growth, 1);
    *growth = (struct growth){model, .methods = g_ptr_array_new_with_free_func(g_free),
                              .by_method = g_hash_table_new(NULL, NULL), .whole.exponent = NAN};
    find_sizes(growth);
    if (growth->size_count == 0)
        return growth;
    visit_samples(growth, add_to_totals);
    add_calls(growth);
    fit(growth, &growth->whole);
    for (guint i = 0; i < growth->methods->len; i++) {
        struct method_growth *method = growth->methods->pdata[i];
        fit(growth, &method->total);
        fit_calls(growth, method);
        method->may_be_at_fault = may_be_at_fault(growth, method);
    }
    visit_samples(growth, add_to_blamed);
    for (guint i = 0; i < growth->methods->len; i++) {
        struct method_growth *method = growth->methods->pdata[i];
        fit(growth, &method->blamed);
        method->is_at_fault =
            growth->whole.samples[growth->size_count - 1] >= LEAST_SAMPLES_OF_A_RUN &&
            grows(growth, &method->blamed);
    }
    g_ptr_array_sort_with_data(growth->methods, culprits_first, growth);
    return growth;
}

void growth_free(struct growth *growth) {
    g_ptr_array_unref(growth->methods);
    g_hash_table_unref(growth->by_method);
    g_free(growth);
}

const char *growth_obstacle(const struct growth *growth, struct arena *arena) {
    if (growth->size_count < 2)
        return "It takes runs at two sizes or more to tell how time grows.";
    unsigned last = growth->size_count - 1;
    if (sizes_are_too_close(growth->sizes[0].value, growth->sizes[last].value))
        return "The sizes are too close to tell how time grows. Make the largest four times the "
               "smallest.";
    if (growth->whole.samples[last] < LEAST_SAMPLES_OF_A_RUN)
        return arena_printf(arena,
                            "The runs are too short to tell how time grows: the largest has only "
                            "%s samples. Choose sizes at which it takes a second or more of CPU.",
                            words_for_count(growth->whole.samples[last], true).text);
    return NULL;
}
