/* Each method's history, from the compilation log. */
#ifndef VIEWER_VMS_HOTSPOT_HISTORY_H
#define VIEWER_VMS_HOTSPOT_HISTORY_H

#include "viewer/vms/hotspot/methods.h"

struct java_history;

struct java_history *java_history_new(struct output *output, struct java_names *names);
void java_history_free(struct java_history *history);

/* These take the attributes of <nmethod> and <make_not_entrant>. */
void java_compiled(struct java_history *history, uint64_t time, const char **attributes);
void java_made_not_entrant(struct java_history *history, uint64_t time, const char **attributes);

/* An uncommon trap asked for the code of a compilation to be thrown away. */
void java_trapped(struct java_history *history, uint64_t compilation, uint32_t site,
                  const char *reason);

void java_aborted(struct java_history *history, uint64_t time, uint32_t method, uint64_t level,
                  const char *reason);

#endif
