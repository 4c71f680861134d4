/* The calling thread's side of its ring. It needs no lock. */
#ifndef RECORDER_EDGES_H
#define RECORDER_EDGES_H

#include "format/event.h"

/* Queues a note behind the thread's edges, copying its texts. See ring.h for the kinds. */
void edges_push_note(uint32_t kind, struct trace_detail detail);

#endif
