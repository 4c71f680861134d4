/* One thread's profile, in the terms of the DevTools protocol: a tree of calls, and for each sample
 * the node that was running and the microseconds since the sample before. */
#ifndef VIEWER_VMS_V8_PROFILE_H
#define VIEWER_VMS_V8_PROFILE_H

#include "viewer/import/output.h"
#include "viewer/vms/v8/json_fields.h"

struct profile *profile_new(void);
void profile_free(struct profile *profile);

/* A profile may come in parts. `tree` has "nodes" and "samples", and `timing` has "timeDeltas", and
 * may have "startTime", "endTime" and "lines". The JSON must outlive the profile. */
void profile_add(struct profile *profile, json_object *tree, json_object *timing);

/* Writes it as a process, and adds to `samples`. Returns what is wrong with it, or NULL. */
const char *profile_write(struct profile *profile, struct output *output, uint64_t pid,
                          const char *thread, uint64_t *samples);

#endif
