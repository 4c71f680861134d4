/* Gives back the memory of retired methods, and keeps short-lived code from filling the trace. */
#ifndef RECORDER_RETIREMENT_H
#define RECORDER_RETIREMENT_H

#include "recorder/src/store/definitions.h"

/* For writing_admit: every method but those that have been folded away. */
enum { ALL_BUT_FOLDED = INT32_MAX - 1 };

/* Decides whether a new method is held back from the trace, in case it dies young. */
void retirement_consider(struct definition *method);

/* The second is for a method that is defined again before a sweep has freed it. */
void retirement_retire(struct definition *method);
void retirement_revoke(struct definition *method);

/* Whether enough has been retired to be worth a sweep now; and whether anything has. */
bool retirement_is_due(void);
bool retirement_is_pending(void);

/* A sweep has two halves. The first follows a harvest, and moves the counts of short-lived code.
 * Then the flush writes all counts, and the second half frees what was retired. */
void retirement_fold(void);
void retirement_release(void);

/* Keeps a method for good. */
void retirement_pin(struct definition *method);

/* Changes whenever definitions are freed, after which a remembered id may be another's. */
uint64_t retirement_era(void);

#endif
