#include "recorder/vms/common/causes.h"

#include <fnmatch.h>

const struct cause_row *causes_find(const struct cause_row *rows, size_t count, uint32_t traits,
                                    const char *reason) {
    for (const struct cause_row *row = rows; row < rows + count; row++)
        if (row->traits & traits && fnmatch(row->info.name, reason, FNM_EXTMATCH) == 0)
            return row;
    return NULL;
}

void causes_define_callees(const struct cause_row *rows, size_t count) {
    for (const struct cause_row *row = rows; row < rows + count; row++)
        if (row->info.callee)
            jitstat_define_cause_as(&row->info);
}
