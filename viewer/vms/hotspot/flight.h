/* Starts Flight Recorder in a JVM, at its launch or later, and finds what it wrote. */
#ifndef VIEWER_VMS_HOTSPOT_FLIGHT_H
#define VIEWER_VMS_HOTSPOT_FLIGHT_H

#include "viewer/record/vm.h"

/* Whether this `java` has a Flight Recorder that can be kept quiet, as 17 and later do. */
bool flight_is_available(const char *java);

/* Adds the JVM's options to `flags`, which frees them. */
bool flight_flags(struct launch *launch, GPtrArray *flags, GError **error);

bool flight_attach(struct attachment *attachment, GError **error);
void flight_collect(struct harvest *harvest);

#endif
