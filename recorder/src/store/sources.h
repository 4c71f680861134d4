/* What is known of each unit's source: a file's digest, or text that the VM handed over, and
 * whether it is a library's. It is written once a method of the unit is. */
#ifndef RECORDER_SOURCES_H
#define RECORDER_SOURCES_H

#include <stdatomic.h>

#include "format/writer.h"
#include "recorder/src/store/definitions.h"

/* A method's note is its unit. */
void sources_add_method(struct definition *method);
void sources_method_written(const struct definition *method);
void sources_remove_method(const struct definition *method);

/* For the private definition of a unit whose methods have all been retired. */
void sources_free(const struct definition *definition);

void sources_set_library(const char *name);
void sources_set_text(const char *name, const char *text, size_t size);

/* Digests the files of the units that are new, or stops once `*abandon` is set, if that is given.
 * Call it without the lock, which it never holds while it reads. */
void sources_examine(const atomic_bool *abandon);

/* With `is_last`, it does not wait for digests. */
void sources_write(struct trace_writer *writer, bool is_last);

/* For a new trace. */
void sources_restart(void);

#endif
