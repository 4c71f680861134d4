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
    TRACE_FIELD_NUMBERS,
};

enum trace_identity {
    TRACE_NOT_KEY,
    TRACE_KEY,
    TRACE_KEY_WITHOUT_INDEX, /* identifies a site that has no bcIndex */
};

struct trace_field {
    const char *name;
    uint8_t type;
    uint8_t offset;
    uint8_t target; /* the kind that a ref points to */
    uint8_t identity;
};

enum { TRACE_MAX_FIELDS = 12 };

struct trace_schema {
    const char *name;
    uint8_t required; /* the fields after these may be absent or nil, and are then 0 or empty */
    uint8_t size;
    struct trace_field fields[TRACE_MAX_FIELDS];
};

/* Offsets are into struct trace_event. A batch lists only the fields before its arrays. */
extern const struct trace_schema trace_event_schemas[TRACE_KINDS];

/* Offsets are into struct trace_detail. */
extern const struct trace_schema trace_step_schemas[TRACE_STEP_DETAILED_KINDS];

/* A row of cell_kinds.h. An operand is the kind that it refers to, or 0 where it is no ref. */
struct trace_cell_schema {
    uint8_t owner;
    uint8_t context;
    uint8_t subject;
    uint8_t combine;
    uint8_t topic;
    uint8_t rank;
    bool uses_name;
    bool uses_context;
    bool uses_subject;
    bool may_lack_owner;
    const char *noun;
};

extern const struct trace_cell_schema trace_cell_schemas[TRACE_CELL_KINDS];

static inline uint32_t trace_ref_limit(enum trace_kind kind) {
    return kind == TRACE_THREAD ? TRACE_MAX_THREADS : TRACE_MAX_REFS;
}

#endif
