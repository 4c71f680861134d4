/* The way into the recorder for every call of the API. The first call sets the recorder up, and the
 * first in a forked child opens the child's trace. It also follows forks and the ends of threads.
 */
#ifndef RECORDER_SESSION_H
#define RECORDER_SESSION_H

#include "format/event.h"
#include "recorder/src/store/threads.h"

/* Takes the lock for a call that defines. False, without the lock, unless the state is then RUNNING
 * or STANDBY, or if this thread is already inside. */
bool session_enter(void);

/* The same for a call that records, so only if RUNNING. */
bool session_enter_to_record(void);

/* Takes the lock in any state but ENDED, and makes the recorder ready to be started. It does not
 * open a forked child's trace. */
bool session_enter_to_control(void);

void session_leave(void);

/* With the lock: the calling thread's state, made if need be. NULL on failure. */
struct thread *session_join(void);

/* With the lock: lets go of the host's threads, as the library may be unloaded next. */
void session_end(void);

/* The rest are called without the lock. */

/* The calling thread's state while recording, with fresh caches, or else NULL. It takes the lock
 * only for the thread's first call. */
struct thread *session_thread(void);

/* For a call that has found no recording: turns this thread's inline calls off. */
void session_rest(void);

/* How many threads have done that before the recorder was ready, and so cannot be turned on. */
int session_unreachable_threads(void);

/* False before the recorder is set up, and in a child made by vfork or clone, which has a copy of a
 * recording that is not its own. */
bool session_is_ours(void);

/* After a call that may have filled the queue: has the flush thread write it. With no such thread,
 * or if it is far behind and `may_wait`, the caller writes it. */
void session_pass_on_output(bool may_wait);

/* Enters, defines and leaves. Gives the id, or 0. */
uint32_t session_define(const struct trace_event *event);

#endif
