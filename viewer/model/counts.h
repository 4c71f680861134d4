/* Replays flushes into tallies. */
#ifndef VIEWER_MODEL_COUNTS_H
#define VIEWER_MODEL_COUNTS_H

#include "viewer/model/definitions.h"

/* One flush may take several events. */
void counts_replay(const struct definitions *definitions, const struct trace_counts *counts,
                   bool starts_flush);

#endif
