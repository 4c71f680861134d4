/* Replays flushes into tallies. */
#ifndef VIEWER_MODEL_COUNTS_H
#define VIEWER_MODEL_COUNTS_H

#include "viewer/model/definitions.h"

/* `flush` is the number of this flush in its process, from 1. */
void counts_replay(const struct definitions *definitions, const struct trace_counts *counts,
                   uint32_t flush);

#endif
