/* Imports the XML of -XX:+LogCompilation. */
#ifndef VIEWER_VMS_HOTSPOT_COMPILATION_LOG_H
#define VIEWER_VMS_HOTSPOT_COMPILATION_LOG_H

#include "viewer/import/importer.h"

extern const struct importer hotspot_importer;

#endif
