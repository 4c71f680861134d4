/* One cell of a table. It carries its own type, because one column may hold several units. */
#ifndef VIEWER_TABLE_VALUE_H
#define VIEWER_TABLE_VALUE_H

#include <glib.h>

#include "viewer/base/quantity.h"

enum value_type {
    VALUE_NULL,
    VALUE_TEXT,
    VALUE_BOOLEAN,
    VALUE_COUNT,
    VALUE_BYTES,
    VALUE_TIME,
    VALUE_PERCENT,
    VALUE_REAL, /* infinity is a ratio to nothing, and reads "new" */
};

/* Packed, because a table may have ten million. */
struct __attribute__((packed)) value {
    union {
        uint64_t magnitude; /* with `negative`, exact for the difference of any two counts */
        double real;
        const char *text; /* borrowed, and valid UTF-8 */
    };
    uint8_t type;
    bool negative;
};

#define NO_VALUE ((struct value){.type = VALUE_NULL})

static inline struct value value_of(enum value_type type, uint64_t magnitude) {
    return (struct value){.magnitude = magnitude, .type = type};
}

static inline struct value value_count(uint64_t count) {
    return value_of(VALUE_COUNT, count);
}

static inline struct value value_time(uint64_t nanoseconds) {
    return value_of(VALUE_TIME, nanoseconds);
}

static inline struct value value_boolean(bool truth) {
    return value_of(VALUE_BOOLEAN, truth);
}

static inline struct value value_signed(enum value_type type, int64_t number) {
    return (struct value){.magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number,
                          .type = type,
                          .negative = number < 0};
}

static inline struct value value_text(const char *text) {
    return text ? (struct value){.text = text, .type = VALUE_TEXT} : NO_VALUE;
}

static inline struct value value_percent(double percent) {
    return (struct value){.real = percent, .type = VALUE_PERCENT};
}

/* Null for a whole of 0. */
static inline struct value value_share(uint64_t part, uint64_t whole) {
    return whole > 0 ? value_percent(100.0 * (double)part / (double)whole) : NO_VALUE;
}

static inline struct value value_typerate(uint64_t fast, uint64_t slow) {
    return fast > 0 || slow > 0 ? value_percent(typerate_of(fast, slow)) : NO_VALUE;
}

static inline bool value_is_number(struct value value) {
    return value.type >= VALUE_COUNT;
}

/* Exact. 0 for a null or a text. */
long double value_number(struct value value);

/* Numbers, then texts, then nulls. */
int value_compare(struct value left, struct value right);

/* These two are null unless both are numbers. */
struct value value_change(struct value old, struct value new);
struct value value_ratio(struct value old, struct value new);

enum value_style {
    STYLE_EXACT = 1 << 0,   /* for programs: nanoseconds, bytes and no unit; a null is empty */
    STYLE_GROUPED = 1 << 1, /* 1,234,567 */
    STYLE_SIGNED = 1 << 2,
};

/* The result is the value's own text, which is not yet safe to show, or lies in `buffer`. */
const char *value_words(struct value value, unsigned style, struct words *buffer);

#endif
