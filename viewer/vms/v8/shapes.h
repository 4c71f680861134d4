/* V8's maps, or hidden classes, which we call shapes: what properties an object has, in what order.
 *
 * The log gives a shape as a step from another, such as "with `qty` added". With --log-maps-details
 * it also describes each in full. */
#ifndef VIEWER_VMS_V8_SHAPES_H
#define VIEWER_VMS_V8_SHAPES_H

#include "viewer/vms/v8/isolate.h"

/* Counted references, from g_rc_box. */
struct shape {
    struct shape *parent; /* the shape without `property`, or NULL for the first of a chain */
    char *property;
    uint32_t depth;
    bool has_unknown;    /* it has properties that are not in the chain */
    bool is_dictionary;  /* its objects keep their properties in a hash table */
    uint32_t deleted_at; /* the site whose `delete` made it so, or 0 */
    char *kind;          /* of the first of a chain: its class, or NULL for a plain object */
};

struct shapes *shapes_new(void);
void shapes_free(struct shapes *shapes);

/* Each takes the fields of a line after the first, and is false if they are not understood. */
bool read_map(struct isolate *isolate, struct trace_text fields);
bool read_map_create(struct isolate *isolate, struct trace_text fields);
bool read_map_details(struct isolate *isolate, struct trace_text fields);
bool read_map_move(struct isolate *isolate, struct trace_text fields);

/* Says that a shape is a built-in one, such as that of strings. */
void shapes_label(struct shapes *shapes, uint64_t address, struct trace_text kind);

/* A new reference, or NULL if the log has not described it. */
struct shape *shape_at(struct shapes *shapes, uint64_t address);
void shape_release(gpointer shape);

/* Its properties in order, borrowed from it. */
GPtrArray *shape_properties(const struct shape *shape);

/* Such as "{id, qty}" or "Point {x, y}". A long list keeps `wanted`, which may be NULL. Free it. */
char *shape_name(const struct shape *shape, const char *wanted);

#endif
