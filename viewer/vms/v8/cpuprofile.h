/* Imports the JSON profiles of node --cpu-prof, Deno and Bun, and the traces that Chrome's DevTools
 * save. Each thread becomes a process of the trace. */
#ifndef VIEWER_VMS_V8_CPUPROFILE_H
#define VIEWER_VMS_V8_CPUPROFILE_H

#include "viewer/import/importer.h"

extern const struct importer cpuprofile_importer;

#endif
