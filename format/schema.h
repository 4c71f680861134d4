/* The fields of each event, as data, so that the writer, reader and catalog cannot disagree. */
#ifndef FORMAT_SCHEMA_H
#define FORMAT_SCHEMA_H

#include "format/event.h"

enum trace_field_type {
    TRACE_FIELD_NONE,
    TRACE_FIELD_U32,
    TRACE_FIELD_U64,
    TRACE_FIELD_I64,
    TRACE_FIELD_TIME,
    TRACE_FIELD_OPTIONAL,
    TRACE_FIELD_TEXT,
    TRACE_FIELD_TEXTS,
    TRACE_FIELD_REF,
    TRACE_FIELD_REF_OR_ZERO,
    TRACE_FIELD_REFS,
};

struct trace_field {
    uint8_t type;
    uint8_t offset;
    uint8_t target; /* the kind that a ref points to */
    bool identifies;
};

enum { TRACE_MAX_FIELDS = 9 };

struct trace_schema {
    uint8_t size;
    struct trace_field fields[TRACE_MAX_FIELDS];
};

/* Offsets are into struct trace_event. A batch lists only the fields before its arrays. */
extern const struct trace_schema trace_event_schemas[TRACE_KINDS];

/* Offsets are into struct trace_detail. */
extern const struct trace_schema trace_step_schemas[TRACE_STEP_DETAILED_KINDS];

/* The kind that each operand of a cell refers to, or 0 where it is a plain number. */
struct trace_cell_schema {
    uint8_t owner;
    uint8_t context;
    uint8_t subject;
    uint8_t combine;
};

extern const struct trace_cell_schema trace_cell_schemas[TRACE_CELL_KINDS];

static inline uint32_t trace_ref_limit(enum trace_kind kind) {
    return kind == TRACE_THREAD ? TRACE_MAX_THREADS : TRACE_MAX_REFS;
}

#endif
