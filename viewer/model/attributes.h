/* A span's attributes: a shared GArray, in the order first set. NULL is an empty one. */
#ifndef VIEWER_MODEL_ATTRIBUTES_H
#define VIEWER_MODEL_ATTRIBUTES_H

#include <glib.h>

#include "format/event.h"

struct attribute {
    char *key;
    char *text; /* NULL for a number */
    int64_t number;
};

/* Applies a step that sets or adds to an attribute. */
void attributes_apply(GArray **attributes, const struct trace_step *step);

const struct attribute *attributes_find(const GArray *attributes, const char *key);

/* NULL if it is missing or a number. */
const char *attributes_text(const GArray *attributes, const char *key);

enum trace_unit attribute_unit(const struct attribute *attribute);

/* As "key value, key value". */
void attributes_describe(GString *out, const GArray *attributes);

GArray *attributes_share(GArray *attributes);
void attributes_drop(GArray *attributes);

#endif
