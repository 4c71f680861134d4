/* Imports the specializer's log, and its lines about inlining. */
#ifndef VIEWER_VMS_MOARVM_SPESH_LOG_H
#define VIEWER_VMS_MOARVM_SPESH_LOG_H

#include "viewer/import/importer.h"

extern const struct importer moarvm_importer;

#endif
