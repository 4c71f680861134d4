/* Follows a compiler through the methods that it parses, for its inlining decisions and the
 * receiver types that it looked at. */
#ifndef VIEWER_VMS_HOTSPOT_INLINING_H
#define VIEWER_VMS_HOTSPOT_INLINING_H

#include "viewer/vms/hotspot/methods.h"

struct inlining;

struct inlining *inlining_new(struct output *output, struct java_names *names);
void inlining_free(struct inlining *inlining);

/* `time` is the flush that the compilation's counts go in. */
void inlining_begin_task(struct inlining *inlining, uint32_t method, uint64_t time);
void inlining_end_task(struct inlining *inlining);

/* These take every element within a task. The first returns whether it was a decision. */
bool inlining_start_element(struct inlining *inlining, const char *element,
                            const char **attributes);
void inlining_end_element(struct inlining *inlining, const char *element);

/* Writes the receiver types, which are only known once every compilation has been read. */
void inlining_end_process(struct inlining *inlining);

#endif
