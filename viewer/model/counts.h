/* Replays flushes into tallies. */
#ifndef VIEWER_MODEL_COUNTS_H
#define VIEWER_MODEL_COUNTS_H

#include "viewer/model/definitions.h"

#define NO_FLUSH_YET UINT64_MAX

/* `previous` is the time of the process's last such event: one flush may take several. */
void counts_replay(const struct definitions *definitions, const struct trace_counts *counts,
                   uint64_t previous);

#endif
