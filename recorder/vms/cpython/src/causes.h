/* Why a site of CPython's is slow: the table of causes, and the clue that one run of a site gives.
 */
#ifndef CPYTHON_CAUSES_H
#define CPYTHON_CAUSES_H

#include "internals.h"

#include "recorder/vms/common/causes.h"

enum cause {
    NO_CLUE,
    SEVERAL_CLASSES,
    SEVERAL_FUNCTIONS,
    CLASS_WRITTEN,
    DICT_MADE,
    MANY_ATTRIBUTES,
    GETATTR_HOOK,
    GETATTRIBUTE_HOOK,
    SETATTR_HOOK,
    PYTHON_DESCRIPTOR,
    PROPERTY_READ,
    PROPERTY_SETTER,
    ENUM_VALUE,
    ENUM_MEMBER,
    CLASS_DEFAULT,
    CACHED_PROPERTY,
    SIMPLE_NAMESPACE,
    METHOD_WITHOUT_SELF,
    MODULE_HOOK,
    GLOBALS_CHANGE,
    FLOAT_AGAINST_INT,
    SQUARE_BY_POWER,
    TRUTH_HOOK,
    LINEAR_SEARCH,
    COUNTER_UPDATE,
    NAMEDTUPLE_UNPACKED,
    NAMEDTUPLE_FIELD,
    STAR_ARGUMENTS,
    KEYWORD_DICT,
    CLOSURE_MADE,
    BIG_INTEGERS,
    TYPES_VARY,
    NO_FAST_FORM,
    UNKNOWN_CAUSE,
    CAUSE_COUNT
};

enum {
    COSTS_EVERY_HIT = 1, /* even those that are not counted as slow */
    IS_SLIGHT = 2,       /* curing it is no use while the site sees several classes */
};

extern const struct cause_row causes[CAUSE_COUNT];

jitstat_cause cause_handle(enum cause cause);

struct clue {
    enum cause cause;
    char detail[256];
    char group[128];     /* "" for the method that has the site */
    bool is_origin;      /* this site is the one to blame for the whole group */
    bool is_guess;       /* it stands only if the site sees one class */
    uint64_t ns_per_hit; /* 0 for the cause's own */
};

/* A NULL `group` is the method. It returns true, for a rule that has found its cause. */
__attribute__((format(printf, 4, 5))) bool clue_set(struct clue *clue, enum cause cause,
                                                    const char *group, const char *detail, ...);

#endif
