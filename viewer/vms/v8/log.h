/* Imports V8's log, with the trace events of its collector. */
#ifndef VIEWER_VMS_V8_LOG_H
#define VIEWER_VMS_V8_LOG_H

#include "viewer/import/importer.h"

extern const struct importer v8_importer;

#endif
