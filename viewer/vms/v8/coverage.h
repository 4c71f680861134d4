/* Counts calls by V8's precise coverage, which Node writes as JSON when a process ends. */
#ifndef VIEWER_VMS_V8_COVERAGE_H
#define VIEWER_VMS_V8_COVERAGE_H

#include "viewer/record/vm.h"

extern const struct vm v8_call_counter;

#endif
