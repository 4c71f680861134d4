/* Lends the writer, and first writes the definitions that the trace does not have yet. */
#ifndef RECORDER_WRITING_H
#define RECORDER_WRITING_H

#include "format/writer.h"

/* Signals are held until it is returned. NULL if it is out already, which means that this thread
 * crashed while writing. */
struct trace_writer *writing_borrow(void);
void writing_return(void);

/* A method that is held back is passed over, with all that refers to it. This has the next borrower
 * write those that were held until `second` or earlier. */
void writing_admit(uint32_t second);

/* Call it after definitions have been removed. */
void writing_rewind(void);

/* For a new trace, which has no definitions. */
void writing_restart(void);

#endif
