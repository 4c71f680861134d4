/* The charts of a run over time, before they are drawn. Each is cut into steps, at which the reader
 * can read a figure off. */
#ifndef VIEWER_PRINT_HTML_SERIES_H
#define VIEWER_PRINT_HTML_SERIES_H

#include "viewer/model/model.h"
#include "viewer/table/value.h"

enum { STEPS = 100 };

struct corner {
    double step; /* from 0 to STEPS */
    double height;
};

/* The area under a line. A layer covers those after it. */
struct layer {
    const char *name; /* NULL if it is the only one */
    const char *class;
    GArray *corners;
};

struct chart {
    const char *title;
    enum value_type type; /* of heights */
    bool is_of_memory;
    bool is_of_live_bytes;
    char *note;
    struct layer layers[TRACE_TIER_KINDS];
    size_t layer_count;

    struct {
        char *words;   /* the figure and its time */
        uint64_t time; /* of that figure, where it has one moment */
    } readings[STEPS];
    double highest;
    int highest_step;
};

/* A new array of struct chart, for a window that may outlast the run. */
GPtrArray *charts_of(const struct model *model, struct window window);

struct value chart_value(const struct chart *chart, double height);

/* As exact as it takes to tell the window's steps apart. */
struct words chart_moment(struct window window, uint64_t time);

#endif
