/* Takes the values out of SQL, so that like statements are equal and no data enters the trace. */
#ifndef CPYTHON_WAITS_STATEMENTS_H
#define CPYTHON_WAITS_STATEMENTS_H

#include <stddef.h>

/* Each literal and placeholder becomes ?, a list of them one ?, and comments go. It is cut to fit.
 */
void statement_strip(const char *sql, char *stripped, size_t size);

#endif
