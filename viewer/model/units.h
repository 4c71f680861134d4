/* Units are the files or modules that hold methods: how each is named, whether it is shown, and
 * what the trace says of its source. */
#ifndef VIEWER_MODEL_UNITS_H
#define VIEWER_MODEL_UNITS_H

#include "viewer/model/model.h"

/* --strip-prefix, --only and --hide. Each list ends with NULL, and may be NULL. */
struct unit_rules {
    char **strip_prefixes;
    char **only;
    char **hide;
};

struct unit {
    const char *name; /* interned, and without a prefix that is to be stripped */
    const char *recorded_name;
    const char *path; /* of its source */
    bool is_hidden;
    bool is_library;
    bool is_standard;  /* a library that comes with the VM; see mark_standard_units */
    bool has_versions; /* merged processes ran different texts of it */
    struct trace_optional digest;
    GString *text; /* NULL unless the trace has it */
};

GHashTable *units_new(void);

/* The unit that the trace calls `name`, made if need be. */
struct unit *unit_define(struct model *model, const struct unit_rules *rules,
                         struct trace_text name);
void unit_add_source(struct model *model, struct unit *unit, const struct trace_source *source);

static inline bool method_is_in_library(const struct method *method) {
    return method && method->source && method->source->is_library;
}

#endif
