/* Chooses and opens the file for a trace. A new run replaces an old trace, but no process replaces
 * what another of its own run wrote: it takes a name with its process id instead. */
#ifndef RECORDER_CLAIM_H
#define RECORDER_CLAIM_H

#include "format/event.h"
#include "recorder/src/base/descriptors.h"

/* Why a trace is being started. */
enum claimant {
    CLAIM_BY_VARIABLE, /* JITSTAT_TRACE names it, to this process and to all that inherit it */
    CLAIM_BY_CALL,     /* the host names it, so only a file that is in use is spared */
    CLAIM_BY_CHILD     /* a forked child; `file` is still what its parent wrote to */
};

/* Remembers the name for the following claims. Returns 0 or an errno value. */
int claim_set_name(const char *requested);

/* `own_header` is how a trace of this process id starts. Returns 0 or an errno value. */
int claim_file(struct descriptor *file, enum claimant claimant, struct trace_text own_header);

/* Tells the programs that this one starts that the name is taken, even after this one has gone. */
void claim_tell_descendants(void);

/* After the host has closed the descriptor. It goes on only with the very file that it left. */
bool claim_again(struct descriptor *file, uint64_t written);

/* The file last claimed, or tried. */
const char *claim_path(void);

/* The cause of a failure of claim_file, in words. */
const char *claim_explain(int error);

#endif
