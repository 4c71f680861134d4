/* Finds a query that a loop runs once for each item, with other values each time: N+1. It watches
 * the database drivers, so it sees the queries of Django and SQLAlchemy too. */
#ifndef CPYTHON_WAITS_QUERIES_H
#define CPYTHON_WAITS_QUERIES_H

#include "methods.h"

/* Starts watching each driver that has been imported. */
void queries_look_for_drivers(void);

/* For the start of a method that has asked for events on behalf of waits. */
void queries_see_call(const struct method *method, const vm_frame *frame);

void queries_clear(void);

#endif
