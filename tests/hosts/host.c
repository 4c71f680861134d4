#include "tests/hosts/host.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

void work(const char *name, int times) {
    sigset_t before = {0};
    sigset_t after = {0};
    pthread_sigmask(SIG_BLOCK, NULL, &before);
    errno = EDOM;
    jitstat_counter counter = jitstat_define_counter(name);
    jitstat_site site = jitstat_define_opcode(name);
    jitstat_phase phase = jitstat_define_phase(name);
    for (int i = 0; i < times; i++) {
        JITSTAT_SCOPE(phase);
        jitstat_fast(site);
        jitstat_add(counter, 1);
    }
    CHECK(errno == EDOM);
    pthread_sigmask(SIG_BLOCK, NULL, &after);
    CHECK(memcmp(&before, &after, sizeof before) == 0);
}

pthread_t start_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

static sem_t background_started;

static void *work_for_ever(void *unused) {
    work("background", 1);
    sem_post(&background_started);
    for (;;) {
        work("background", 10);
        jitstat_flush();
        usleep(50);
    }
    return unused;
}

void start_background_work(void) {
    sem_init(&background_started, 0, 0);
    pthread_detach(start_thread(work_for_ever, NULL));
    sem_wait(&background_started);
}

int count_threads(void) {
    struct stat tasks;
    CHECK(stat("/proc/self/task", &tasks) == 0);
    return (int)tasks.st_nlink - 2;
}

void wait_for(pid_t child) {
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static off_t trace_size(void) {
    struct stat trace;
    const char *path = getenv("JITSTAT_TRACE");
    CHECK(path && stat(path, &trace) == 0);
    return trace.st_size;
}

/* The first flush to write may have begun too early, but the next cannot have. */
void await_flush(void) {
    for (int flushes = 0; flushes < 2; flushes++) {
        off_t size = trace_size();
        jitstat_add(jitstat_define_counter("awaited"), 1);
        for (int waited = 0; trace_size() == size; waited++) {
            CHECK(waited < 30000);
            usleep(1000);
        }
    }
}

long long read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* Reading a CPU clock lets the kernel switch threads between its ticks, so that on a shared core a
 * thread that keeps reading one can miss them all. The monotonic clock needs no system call. */
long long spin(long long nanoseconds) {
    long long start = read_clock(CLOCK_THREAD_CPUTIME_ID), spent = 0;
    errno = EDOM;
    while (spent < nanoseconds) {
        long long end = read_clock(CLOCK_MONOTONIC) + nanoseconds - spent;
        while (read_clock(CLOCK_MONOTONIC) < end)
            CHECK(*(volatile int *)&errno == EDOM);
        spent = read_clock(CLOCK_THREAD_CPUTIME_ID) - start;
    }
    return spent;
}
