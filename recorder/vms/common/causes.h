/* The one shape of an adapter's table of causes. A new cause is one row. */
#ifndef ADAPTER_CAUSES_H
#define ADAPTER_CAUSES_H

#include "jitstat.h"

struct cause_row {
    /* Where the VM has its own words for its reasons, the name is a pattern for those, in the
     * shell's extended syntax. */
    jitstat_cause_info info;
    uint32_t traits; /* bits that the adapter defines, such as where the row applies */
};

/* The rest are the other fields, by name: CAUSE("n", "Why.", "Do.", .info.saving = 50). */
#define CAUSE(name_, explanation_, advice_, ...)                                                   \
    {                                                                                              \
        .info.name = (name_), .info.explanation = (explanation_), .info.advice = (advice_),        \
        __VA_ARGS__                                                                                \
    }

#define CAUSE_COUNT_OF(rows) (sizeof(rows) / sizeof *(rows))

/* The first row that has one of these traits and whose name matches `reason`, or NULL. */
const struct cause_row *causes_find(const struct cause_row *rows, size_t count, uint32_t traits,
                                    const char *reason);

/* Defines the rows that name a callee. They need no miss, so nothing else would. */
void causes_define_callees(const struct cause_row *rows, size_t count);

#endif
