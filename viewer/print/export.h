/* Traces in the formats of other tools. */
#ifndef VIEWER_PRINT_EXPORT_H
#define VIEWER_PRINT_EXPORT_H

#include <stdio.h>

#include "viewer/model/samples.h"

/* Trace Event JSON. Spans and counters are written as the observer hears of them. */
struct chrome_export;
struct chrome_export *chrome_export_new(FILE *out);
const struct observer *chrome_export_observer(const struct chrome_export *export);

/* Writes the marks and the names of threads, unless `model` is NULL, and frees the export. */
void chrome_export_finish(struct chrome_export *export, const struct model *model);

/* Folded stacks: samples by their weight, exits by their count, and phases by their self time. */
void export_folded_time(FILE *out, const struct model *model, struct lens lens);
void export_folded_exits(FILE *out, const struct model *model, struct lens lens);
void export_folded_phases(FILE *out, const struct model *model, struct lens lens);

#endif
