#include "recorder/vms/common/termination.h"

#include <signal.h>
#include <unistd.h>

#include "jitstat.h"

/* The handler has been reset, so the signal ends the process as soon as this returns. */
static void on_terminate(int number) {
    jitstat_finish_in_handler();
    raise(number);
}

/* A container's first process ignores a signal that it does not handle. */
void finish_when_terminated(void) {
    struct sigaction action;
    if (getpid() == 1 || sigaction(SIGTERM, NULL, &action) != 0 || action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_handler = on_terminate, .sa_flags = SA_RESETHAND | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(SIGTERM, &action, NULL);
}

void stop_finishing_when_terminated(void) {
    struct sigaction action;
    if (sigaction(SIGTERM, NULL, &action) == 0 && action.sa_handler == on_terminate)
        signal(SIGTERM, SIG_DFL);
}
