/* The signal that timers send, which the program can neither see nor disturb. */
#ifndef RECORDER_ALARM_H
#define RECORDER_ALARM_H

#include <signal.h>
#include <stdbool.h>

/* Runs in the handler. It returns false for a timer that is not the recorder's. */
typedef bool alarm_listener(const siginfo_t *info, void *interrupted);

int alarm_signal(void);

/* Installs the handler, or installs it again if the C library has since put in its own. */
void alarm_listen(alarm_listener *listener);

/* Takes the handler out, as the library may be unloaded next. */
void alarm_stop(void);

#endif
