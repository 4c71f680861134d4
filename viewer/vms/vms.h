/* The VMs that jitview knows. */
#ifndef VIEWER_VMS_VMS_H
#define VIEWER_VMS_VMS_H

#include "viewer/record/vm.h"

/* Ends with NULL. */
extern const struct vm *const all_vms[];

/* By a VM's name, or by the name or path of one of its programs. NULL if there is none. */
const struct vm *vm_for(const char *name_or_program);

/* NULL, with an error that lists the names, if there is none. */
const struct importer *importer_named(const char *name, GError **error);

/* Lists for help and errors, such as "a, b, c", to be freed. */
char *vm_names(void);
char *attachable_vm_names(void);
char *importer_names(void);

#endif
