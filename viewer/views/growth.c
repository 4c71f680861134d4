/* growth: method > size, for a trace of --scale. */
#include "viewer/compare/growth.h"

#include <math.h>

#include "viewer/views/rows.h"

static const struct column method_columns[] = {
    FRAME_COLUMNS,
    {"exponent", 0},
    {"calls_exponent", 0},
    {"total", COLUMN_COUNT | COLUMN_OPTIONAL},
    {"total_share", COLUMN_DERIVED},
    {"at_fault", COLUMN_TEXT | COLUMN_OPTIONAL},
};
enum { EXPONENT = FRAME_COLUMN_COUNT, CALLS_EXPONENT, TOTAL, TOTAL_SHARE, AT_FAULT };

static const struct column size_columns[] = {{"size", COLUMN_KEY},
                                             {"total", COLUMN_COUNT | COLUMN_OPTIONAL},
                                             {"calls", COLUMN_SUM | COLUMN_OPTIONAL},
                                             {"samples", COLUMN_SUM | COLUMN_DETAIL}};
enum { SIZE, SIZE_TOTAL, SIZE_CALLS, SIZE_SAMPLES };

static struct value value_real(double real) {
    return (struct value){.real = real, .type = VALUE_REAL};
}

/* Adding 0 turns -0 into 0. */
static struct value value_exponent(double exponent) {
    return isfinite(exponent) ? value_real(round(100 * exponent) / 100 + 0.0) : NO_VALUE;
}

static struct value time_at(const struct growth *growth, const struct series *series,
                            unsigned size) {
    return growth->whole.time[size] > 0 || growth->whole.samples[size] == 0
               ? value_time(series->time[size])
               : NO_VALUE;
}

static void set_series(struct row *row, const struct growth *growth, const struct series *series) {
    unsigned last = growth->size_count - 1;
    const struct series *whole = &growth->whole;
    row->values[EXPONENT] = value_exponent(series->exponent);
    row->values[TOTAL] = time_at(growth, series, last);
    row->values[TOTAL_SHARE] = whole->time[last] > 0
                                   ? value_share(series->time[last], whole->time[last])
                                   : value_share(series->samples[last], whole->samples[last]);
}

static void add_method(struct table *table, const struct growth *growth,
                       const struct method_growth *method) {
    struct row *row = table_add(table, table->root);
    row_set_frame(row, method->method);
    set_series(row, growth, &method->total);
    row->values[CALLS_EXPONENT] = value_exponent(method->calls_exponent);
    row->values[AT_FAULT] = value_boolean(method->is_at_fault);
    for (unsigned size = 0; size < growth->size_count; size++) {
        struct row *child = table_add(table, row);
        double value = growth->sizes[size].value;
        child->values[SIZE] = value == floor(value) && value < 0x1p63 ? value_count((uint64_t)value)
                                                                      : value_real(value);
        child->values[SIZE_TOTAL] = time_at(growth, &method->total, size);
        child->values[SIZE_CALLS] =
            method->calls[size] > 0 ? value_count(method->calls[size]) : NO_VALUE;
        child->values[SIZE_SAMPLES] = value_count(method->total.samples[size]);
        child->is_never_cold = true;
    }
}

struct table *view_growth(const struct model *model, const struct view_options *options) {
    (void)options;
    struct table *table =
        table_new((struct level[]){LEVEL(method_columns), LEVEL(size_columns)}, 2);
    if (!(model->contents & HAS_SIZES))
        return table;
    struct growth *growth = growth_new(model);
    for (guint i = 0; i < growth->methods->len; i++)
        add_method(table, growth, growth->methods->pdata[i]);
    table->lead = growth_obstacle(growth, &table->arena);
    if (growth->size_count > 0)
        set_series(table->root, growth, &growth->whole);
    if (growth->size_count > 0 && !table->lead)
        table_note(table, "An exponent of 1 is time in step with the size, and 2 is its square. "
                          "Times are from samples, and include what a method calls.");
    if (growth->whole.exponent < 0.5 && !table->lead)
        table_note(table, "The time hardly depends on the size. If start-up takes most of it, "
                          "choose larger sizes.");
    growth_free(growth);
    return table_finish(table);
}
