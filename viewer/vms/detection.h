/* Works out which VM a command will start. */
#ifndef VIEWER_VMS_DETECTION_H
#define VIEWER_VMS_DETECTION_H

#include "viewer/record/vm.h"

/* Returns `named` if that is not NULL, or else the VM that was found, or NULL. Where the VM's own
 * program lies behind a wrapper such as `nice`, or in a script's #! line, this rewrites the launch
 * so that its command starts with that program, and sets is_vm_itself. */
const struct vm *detect_vm(struct launch *launch, const struct vm *named);

#endif
