/* Lets SIGTERM leave a complete trace, in a VM that does not handle that signal. */
#ifndef ADAPTER_TERMINATION_H
#define ADAPTER_TERMINATION_H

/* The signal still ends the process. It does nothing if the program has a handler of its own. */
void finish_when_terminated(void);

/* Gives SIGTERM its default back, unless the program has chosen otherwise meanwhile. */
void stop_finishing_when_terminated(void);

#endif
