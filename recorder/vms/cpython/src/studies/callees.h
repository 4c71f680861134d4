/* Functions of libraries that are known to be costly, with what to do about each. */
#ifndef CPYTHON_STUDIES_CALLEES_H
#define CPYTHON_STUDIES_CALLEES_H

#include "recorder/vms/common/causes.h"

/* When a call from the user's code is a finding. Rows with neither are left to the viewer. */
enum { IF_REPEATED = 1, IF_FREQUENT = 2 };

void callees_start(void);

/* A row that has one of those traits, or NULL. */
const struct cause_row *callees_find(const char *name, const char *unit);

/* The row's cause, for misses. */
jitstat_cause callees_cause(const struct cause_row *row);

#endif
