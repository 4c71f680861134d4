/* While jitview runs a command, a signal that is sent to jitview is meant for the command. */
#ifndef VIEWER_RECORD_SIGNALS_H
#define VIEWER_RECORD_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* From now on, signals that would end jitview are only noted. */
void signals_outlive(void);

/* How many have asked for an end: SIGINT, SIGTERM, SIGHUP and SIGQUIT. */
int signals_received(void);

/* As fork, but the child has the signal mask and dispositions that jitview was started with, and
 * each signal is its to have until signals_release. */
pid_t signals_fork(void);
void signals_release(void);

/* A descriptor that is readable once a signal has come, SIGCHLD included. */
int signals_descriptor(void);

/* Sends the child each signal that has come and did not reach it by itself. */
void signals_pass_on(pid_t child);

/* The child has stopped. If that was job control, jitview stops too, so that the shell sees it. */
void signals_share_stop(void);

/* If jitview had a SIGINT, dies of it: only that makes a shell stop its script or loop. */
void signals_share_interruption(void);

/* A process of jitview's own, which is no part of the command; or 0. */
pid_t signals_witness(void);

#endif
