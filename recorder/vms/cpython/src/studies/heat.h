/* Follows where the CPU time goes as the program runs, and starts a study of whatever gets hot. */
#ifndef CPYTHON_STUDIES_HEAT_H
#define CPYTHON_STUDIES_HEAT_H

#include "studies/study.h"
#include "trails.h"

void heat_add(const struct trail *trail);

/* All the CPU time that it has been given. */
uint64_t heat_nanoseconds(void);

/* Whether it has had enough of the latest samples to be worth watching. */
bool heat_is_high(const struct heat *heat);

/* For a method whose code is dying. Its studies keep their evidence. */
void heat_forget(struct method *method);

/* Ends every study, and starts again from nothing. */
void heat_clear(void);

#endif
