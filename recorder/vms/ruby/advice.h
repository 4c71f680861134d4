/* The commonest reasons of both JITs, each as a sentence, a cure and a cost. */
#ifndef RUBY_ADVICE_H
#define RUBY_ADVICE_H

#include "jitstat.h"

/* What was counted. Each kind has reasons of its own, and blames different time. */
enum symptom {
    EXIT,
    FALLBACK,
    INVALIDATION,
    REFUSAL,
    STATISTIC,
    TIME_IN_HELPER,
    TIME_IN_INTERPRETER,
    TIME_IN_CALLEE
};

/* Defines the cause called `name`. `reason` is Ruby's own word for it. A reason with no known cure
 * gives a cause with no advice, except that for a STATISTIC it gives none at all. */
jitstat_cause advice_define(enum symptom symptom, const char *reason, const char *name);

#endif
