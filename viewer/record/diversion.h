/* Takes the lines that a VM can only log to stderr out of that stream, and into a file. */
#ifndef VIEWER_RECORD_DIVERSION_H
#define VIEWER_RECORD_DIVERSION_H

#include "viewer/record/launch.h"

/* NULL if the launch has no diversion. */
struct diverter *diverter_new(const struct launch *launch);

/* The ends of its pipe. The first is for the command's stderr, and is closed by diverter_start. */
int diverter_inlet(const struct diverter *diverter);
int diverter_outlet(const struct diverter *diverter);
void diverter_start(struct diverter *diverter);

/* Sorts what is in the pipe, without waiting. False once the pipe has ended. */
bool diverter_pump(struct diverter *diverter);

/* Sorts what is left, even if something that the command started still holds the pipe. */
void diverter_free(struct diverter *diverter);

#endif
