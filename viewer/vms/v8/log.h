/* Imports V8's log, with the trace events of its collector. */
#ifndef VIEWER_VMS_V8_LOG_H
#define VIEWER_VMS_V8_LOG_H

#include "viewer/import/importer.h"

/* The name under which Node loads preload.js. It stays CommonJS even inside a package of modules.
 */
#define V8_PRELOAD "jitstat-preload.cjs"

extern const struct importer v8_importer;

#endif
