/* Records to a temporary file, and reads it back as text that a test can compare. Criterion gives
 * each test its own process, and so its own recording. */
#ifndef TESTS_RECORDER_RECORDING_H
#define TESTS_RECORDER_RECORDING_H

#include <criterion/criterion.h>
#include <glib.h>
#include <inttypes.h>

#include "format/event.h"
#include "jitstat.h"

/* A test may still set the other variables before its first call. */
void recording_start(void);

#define RECORDING_SUITE(name) TestSuite(name, .init = recording_start, .timeout = 120)

/* All of these flush, then read the whole trace.
 *
 * A cell's label is its kind, name, owner, context, subject and flags, less those it lacks. A site
 * is METHOD:BCINDEX or METHOD@LINE, a stack SITE<SITE and a tuple (TYPE,TYPE). For example: "fast
 * f:3", "exit guard f:3 g:1<main:0 sampled", "type f:3 (Int) Str". The value is that of all cells
 * whose label matches the glob, and at least one must. "cpu ns", which every trace has, matches
 * only itself. A sample that is not from the main thread outside any phase ends in "on
 * THREAD/PHASE/PHASE". */
uint64_t total(const char *glob);

/* How many cells match. */
unsigned cells(const char *glob);

/* The values that one cell was given, and "|NAME" for each mark: "5 |warm 7". */
const char *history(const char *cell);

/* The steps of the thread with this name: "+parse key=text -", where - ends the innermost. */
const char *steps(const char *thread);

/* The time of the nth step of the last call to steps. */
uint64_t step_time(size_t nth);

/* Every method, ratio, phase, tier, cause, description and code event, one to a line. */
const char *definitions(void);

uint64_t trace_bytes(void);

#define ASSERT_NUMBER(actual, expected)                                                            \
    do {                                                                                           \
        uint64_t found = (actual);                                                                 \
        cr_assert_eq(found, (uint64_t)(expected), "%s is %" PRIu64, #actual, found);               \
    } while (0)

/* Site `bc_index` of the method with this name. */
jitstat_method method_named(const char *name);
jitstat_site site_of(const char *method, uint32_t bc_index);

/* Runs `work` on that many threads at once, and waits for them. */
void on_threads(int count, void *(*work)(void *), void *argument);

#endif
