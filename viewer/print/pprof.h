/* The profile format of pprof: profile.proto, compressed with gzip. */
#ifndef VIEWER_PRINT_PPROF_H
#define VIEWER_PRINT_PPROF_H

#include <stdio.h>

#include "viewer/model/samples.h"

/* It fails if the trace has no samples, hits or exits. The caller checks the stream for errors. */
bool export_pprof(FILE *out, const struct model *model, struct lens lens, GError **error);

#endif
