/* Reads a thread's Python stack in the recorder's signal handler. */
#ifndef CPYTHON_SAMPLES_H
#define CPYTHON_SAMPLES_H

#include "internals.h"

/* Where no timer can be had, the recorder warns and nothing is sampled. */
void samples_start(void);
void samples_stop(void);

#endif
