/* The files that a fuzzer hands to the viewer. */
#ifndef TESTS_FUZZ_SCRATCH_H
#define TESTS_FUZZ_SCRATCH_H

#include <glib.h>
#include <stdint.h>

/* A path in a folder that goes at exit. The caller removes the file and frees the path. */
char *scratch_path(const char *name);
char *scratch_file(const char *name, const uint8_t *bytes, size_t size);

/* The list of one source that the replay takes. */
GPtrArray *scratch_sources(const char *path);

#endif
