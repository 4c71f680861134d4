/* Imports the log that MOZ_GCTIMER names. */
#ifndef VIEWER_VMS_SPIDERMONKEY_GC_LOG_H
#define VIEWER_VMS_SPIDERMONKEY_GC_LOG_H

#include "viewer/import/importer.h"

extern const struct importer spidermonkey_importer;

#endif
