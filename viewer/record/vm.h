/* What jitview needs to know of a VM in order to record it. Each folder of viewer/vms defines one.
 */
#ifndef VIEWER_RECORD_VM_H
#define VIEWER_RECORD_VM_H

#include "viewer/import/importer.h"
#include "viewer/record/attachment.h"
#include "viewer/record/harvest.h"
#include "viewer/record/launch.h"

enum { VM_MAX_IMPORTERS = 2 };

struct vm {
    const char *name;
    const char *programs;  /* a regular expression for their names, which --vm takes too */
    const char *launchers; /* the same for tools that start it and are no scripts of it, or NULL */
    bool gives_samples;    /* otherwise --profile says so, and does what --record does */
    bool gives_allocations;

    /* Changes the command and its environment, so that each process of this VM records. */
    bool (*prepare)(struct launch *launch, GError **error);

    /* The shell command that installs the adapter from `repository`, to be freed. `program` is the
     * VM's own, or NULL if that is not known. NULL for a VM that has no package. */
    char *(*install_command)(const char *repository, const char *program);

    /* Makes a running process record, calls attachment_wait, and makes it stop. May be NULL. */
    bool (*attach)(struct attachment *attachment, GError **error);

    /* Turns the logs that were left into traces, by harvest_import. NULL if there are none. */
    void (*collect)(struct harvest *harvest);

    /* For --scale. Recording with `call_counter` gives exact calls, and `standard_units` is a
     * regular expression for the libraries that come with the VM. Either may be NULL. */
    const struct vm *call_counter;
    const char *standard_units;

    /* What --import can read of this VM. */
    const struct importer *importers[VM_MAX_IMPORTERS];
};

#endif
