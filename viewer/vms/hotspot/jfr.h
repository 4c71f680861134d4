/* Imports Flight Recorder's files. */
#ifndef VIEWER_VMS_HOTSPOT_JFR_H
#define VIEWER_VMS_HOTSPOT_JFR_H

#include "viewer/import/importer.h"

extern const struct importer jfr_importer;

#endif
