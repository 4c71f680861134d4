/* Encodes what the threads have put in their rings. */
#ifndef RECORDER_SPANS_H
#define RECORDER_SPANS_H

#include "recorder/src/store/ring.h"
#include "recorder/src/store/threads.h"

/* NULL on failure. */
struct ring *spans_new_ring(void);
void spans_free(struct thread *thread);

/* Encodes all that the thread has published. Returns how many of its spans are then open. */
uint32_t spans_drain(struct thread *thread);

/* Drains the rings that are filling up. */
void spans_drain_filling(void);

/* Says that a ring has filled a segment, which spares a look at every idle thread's. No lock. */
void spans_note_filling(void);

/* Writes the thread's name, if it has spans for the name to go with. */
void spans_rename(struct thread *thread);

/* Drains the ring of a thread that is exiting, and ends what it left open. */
void spans_finish(struct thread *thread);

/* Ends every thread's open spans, for a trace that ends while the program goes on. Should the trace
 * go on too, so do they: under a new ref for the thread, as after a fork, so none counts twice. */
void spans_interrupt(void);

/* Ids for the spans that do not nest, and whether one is of this trace. They need no lock. */
uint64_t spans_new_id(void);
bool spans_is_current(uint64_t id);

/* For a new trace. After a fork, the phases that were open go on from time 0. After a time on
 * standby, nobody knows which are open, so an end with no begin is dropped. */
void spans_restart(bool after_standby);

#endif
