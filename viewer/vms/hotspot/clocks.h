/* The kernel's account of each thread of a JVM, which jitview reads from outside about 20 times a
 * second.
 *
 * Flight Recorder drops samples without saying so, and has none of the compilers or the collector.
 * These readings say how much CPU time there was, and whose. They go in a file PID.clocks, which is
 * imported ahead of that JVM's recording. */
#ifndef VIEWER_VMS_HOTSPOT_CLOCKS_H
#define VIEWER_VMS_HOTSPOT_CLOCKS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define CLOCKS_SUFFIX ".clocks"
#define CLOCKS_MAGIC "jitview's clocks"

/* As in events.jfc. */
enum { SAMPLING_PERIOD_NS = 5 * 1000 * 1000 };

/* The file is an array of these, in the machine's own layout. The first is named CLOCKS_MAGIC, and
 * its `thread` says whether allocations were asked for. Then each round has the threads that have
 * run since the round before, and ends with the whole process as thread 0. */
struct clock_reading {
    char name[16];
    uint64_t unix_time;
    uint64_t thread;
    uint64_t cpu; /* used since its last reading */
    uint64_t run_queue;
};

struct clocks *clocks_new(const char *folder, bool wants_allocations);
void clocks_free(void *data);

/* A JVM that was already running is read from now on. */
void clocks_add_running(struct clocks *clocks, pid_t pid);

/* Takes a round of readings if one is due. It finds new JVMs by the repositories in the folder. */
void clocks_look(void *clocks);
void clocks_look_now(struct clocks *clocks);

/* The process that a recording's file or a repository is named after, or 0. */
pid_t pid_in_name(const char *path);

#endif
