/* What each VM needs in order to be recorded. */
#ifndef VIEWER_RECORD_VMS_H
#define VIEWER_RECORD_VMS_H

#include <glib.h>
#include <stdbool.h>

struct launch {
    GPtrArray *command; /* ends with NULL */
    char **environment;
    const char *folder; /* each process leaves a PID.mp or a PID.log here */
    bool is_vm_itself;  /* rather than make, say */
    bool logs_inlining_to_stderr;
};

struct vm {
    const char *name;
    const char *programs; /* a regular expression for their names, which --vm takes too */
    bool (*prepare)(struct launch *launch, GError **error);
    void (*complete_log)(const char *log); /* before it is imported; may be NULL */
};

/* NULL if it is none that needs preparing. */
const struct vm *vm_for(const char *name_or_program);

#endif
