/* Flight Recorder's encodings of numbers and texts, and the metadata record that is made of them.
 */
#ifndef VIEWER_VMS_HOTSPOT_JFR_TYPES_H
#define VIEWER_VMS_HOTSPOT_JFR_TYPES_H

#include <glib.h>

#include "format/event.h"

/* Reading past `end` sets `at` to NULL, after which every read gives nothing. */
struct jfr_cursor {
    const uint8_t *at;
    const uint8_t *end;
};

const uint8_t *jfr_take_bytes(struct jfr_cursor *cursor, uint64_t size);
uint64_t jfr_take_number(struct jfr_cursor *cursor);

/* Appends the text as UTF-8, or else gives the number of a constant. Both may be NULL. */
void jfr_take_string(struct jfr_cursor *cursor, GString *text, struct trace_optional *constant);

/* The first three are their sizes in bytes. */
enum jfr_encoding {
    JFR_BYTE = 1,
    JFR_FLOAT = 4,
    JFR_DOUBLE = 8,
    JFR_VARINT,
    JFR_STRING,
    JFR_FIELDS
};

struct jfr_field {
    const char *name;
    uint64_t type_id;
    const struct jfr_type *type; /* NULL if the metadata lacks it */
    bool is_constant;
    bool is_array;
};

struct jfr_type {
    const char *name;
    enum jfr_encoding encoding;
    GArray *fields;
};

/* Takes a metadata record after its size and type. NULL if it is damaged. */
struct jfr_types *jfr_types_read(struct jfr_cursor cursor);
void jfr_types_free(struct jfr_types *types);

const struct jfr_type *jfr_type_with_id(const struct jfr_types *types, uint64_t id);
const struct jfr_type *jfr_type_named(const struct jfr_types *types, const char *name);

#endif
