/* Inline caches. V8 logs one only when it misses, with its new state and the shape that it met. A
 * cache is monomorphic with one shape, polymorphic with up to four, and then megamorphic. */
#ifndef VIEWER_VMS_V8_CACHES_H
#define VIEWER_VMS_V8_CACHES_H

#include "viewer/vms/v8/isolate.h"

struct caches *caches_new(void);
void caches_free(struct caches *caches);

/* `kind` names a cache or its builtin, as KeyedLoadIC does. */
enum access access_of(struct trace_text kind);

/* `kind` is the line's first field, such as LoadIC. False if the rest is not understood. */
bool read_cache(struct isolate *isolate, struct trace_text kind, struct trace_text fields);

/* Adds to `spots`, an array of struct spot, the megamorphic caches of this kind in the code and in
 * what it inlined. */
void find_megamorphic(const struct code *code, enum access access, GArray *spots);

bool site_is_megamorphic(const struct caches *caches, uint32_t site, enum access access);

/* Writes each cache's shapes, which are only known at the end of the log. */
void write_caches(struct isolate *isolate);

#endif
