/* A thread that looks at a JavaScript thread a hundred times a second, without signalling it.
 *
 * The kernel says whether that thread is blocked, and where its stack ends. libuv says how long the
 * event loop has been idle and how many turns it has made: while neither moves, the loop is
 * stalled. */
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "viewer/vms/v8/companion/companion.h"

#define PERIOD (10 * MILLISECOND)
#define REPORT_PERIOD (100 * MILLISECOND)

/* With more turns than this since the last stall, the loop does more than run the stalling task. */
enum { FEW_TURNS = 3, WAIT_NUMBERS = 3 };

/* From uv.h. The counts need libuv 1.45, which Node 20 has. */
struct uv_metrics {
    uint64_t turns;
    uint64_t events;
    uint64_t events_waiting;
    void *reserved[13];
};

struct uv_loop {
    void *data;
    volatile unsigned active_handles;
};

uint64_t uv_metrics_idle_time(void *loop);
int uv_metrics_info(void *loop, struct uv_metrics *metrics) __attribute__((weak));

struct reading {
    uint64_t time;
    uint64_t cpu;
    uint64_t idle;
    struct uv_metrics loop;
};

struct watcher {
    struct watched *watched;
    int syscall_file;
    int schedstat_file;
    struct reading last;
    uint64_t next_report;
    uint64_t reported_cpu;
    unsigned long long modules;
    bool has_budget;
    struct budget budget;

    uint64_t wait[WAIT_NUMBERS + MOST_FRAMES]; /* a record that grows while the thread is blocked */
    int wait_size;

    uint64_t busy_since;
    uint64_t queued_before; /* the time that the thread had waited for a core by then */
    uint64_t last_stall_turn;
    bool had_handles_when_idle;
    bool has_handles;
};

static _Atomic uint64_t known_cpu; /* of all JavaScript threads and their watchers */

static bool read_file(int file, char *text, size_t most) {
    ssize_t size = pread(file, text, most - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

static uint64_t second_number_in(int file) {
    char text[128];
    return read_file(file, text, sizeof text) ? strtoull(text + strcspn(text, " "), NULL, 10) : 0;
}

/* libuv takes the start of a wait, and then the time. A reader that loses its core in between
 * counts as idle what the loop has done since, so such a reading is taken again. */
static uint64_t read_idle_time(const struct watched *watched) {
    enum { LONGEST_READING_NS = 500 * 1000, MOST_TRIES = 4 };
    for (int tries = 1;; tries++) {
        uint64_t start = read_clock(CLOCK_MONOTONIC);
        uint64_t idle = uv_metrics_idle_time(watched->loop);
        if (read_clock(CLOCK_MONOTONIC) - start < LONGEST_READING_NS || tries == MOST_TRIES)
            return idle;
    }
}

static void write_usage(struct watcher *watcher) {
    struct watched *watched = watcher->watched;
    uint64_t own = read_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t thread = read_clock(watched->cpu_clock);
    uint64_t more = own + thread - watcher->reported_cpu;
    uint64_t known = atomic_fetch_add(&known_cpu, more) + more;
    uint64_t process = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    watcher->reported_cpu = own + thread;
    uint64_t numbers[1 + USAGES] = {read_clock(CLOCK_MONOTONIC),
                                    [1 + USAGE_PROCESS_CPU] = process,
                                    [1 + USAGE_HELPERS_CPU] = process > known ? process - known : 0,
                                    [1 + USAGE_IS_MAIN] = watched->id == getpid(),
                                    [1 + USAGE_OWN_CPU] = own + watched->handler_cpu,
                                    [1 + USAGE_LOOP_IDLE] = read_idle_time(watched),
                                    [1 + USAGE_RUN_QUEUE] =
                                        second_number_in(watcher->schedstat_file)};
    write_record(watched, "usage", numbers, 1 + USAGES, NULL);
}

static int write_module(struct dl_phdr_info *module, size_t size, void *data) {
    (void)size;
    struct watcher *watcher = data;
    char program[1024] = {0};
    const char *path = module->dlpi_name;
    if (!*path && readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        path = program;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uint64_t start = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && part->p_flags & PF_X)
            write_record(watcher->watched, "module",
                         (uint64_t[]){module->dlpi_addr, start, start + part->p_memsz}, 3, path);
    }
    return 0;
}

static int count_modules(struct dl_phdr_info *module, size_t size, void *count) {
    (void)size;
    *(unsigned long long *)count = module->dlpi_adds;
    return 1;
}

static void write_new_modules(struct watcher *watcher) {
    unsigned long long before = watcher->modules;
    dl_iterate_phdr(count_modules, &watcher->modules);
    if (watcher->modules != before)
        dl_iterate_phdr(write_module, watcher);
}

static void write_wait(struct watcher *watcher) {
    if (watcher->wait_size > 0 && watcher->wait[1] > 0)
        write_record(watcher->watched, "wait", watcher->wait, watcher->wait_size, NULL);
    watcher->wait[1] = 0;
}

/* The file has the call's number and arguments, the stack pointer and the address, or "running". A
 * wait in the event loop has no exit frame, and one in a pause of the collector is that pause's. */
static void find_wait(struct watcher *watcher, uint64_t cpu) {
    const struct watched *watched = watcher->watched;
    char text[256];
    watcher->wait_size = 0;
    if (!watched->stack.exit_frame || !*watched->stack.exit_frame || watched->collection_start ||
        !read_file(watcher->syscall_file, text, sizeof text) || !strchr(text, ' '))
        return;
    long call = strtol(text, NULL, 10);
    *strrchr(text, ' ') = '\0';
    const char *top = strrchr(text, ' ');
    struct registers registers = {.top = top ? strtoull(top, NULL, 16) : 0};
    int frames = stack_walk(&watched->stack, registers, watcher->wait + WAIT_NUMBERS);
    watcher->wait[2] = call == SYS_futex                                      ? BLOCKED_IN_FUTEX
                       : call == SYS_nanosleep || call == SYS_clock_nanosleep ? BLOCKED_IN_SLEEP
                                                                              : BLOCKED_IN_IO;
    if (read_clock(watched->cpu_clock) == cpu) /* so the stack stood still while it was read */
        watcher->wait_size = WAIT_NUMBERS + frames;
}

static void watch_waiting(struct watcher *watcher, struct reading now) {
    if (now.cpu != watcher->last.cpu || watcher->wait_size == 0) {
        write_wait(watcher);
        find_wait(watcher, now.cpu);
    }
    watcher->wait[0] = now.time;
    watcher->wait[1] += watcher->wait_size > 0 ? now.time - watcher->last.time : 0;
}

/* A stall began and ended somewhere between two readings. It is given half of their busy time.
 * Waiting for a core is the machine's doing, and does not make one. */
static void watch_loop(struct watcher *watcher, struct reading now) {
    const struct reading *last = &watcher->last;
    bool has_handles = ((const struct uv_loop *)watcher->watched->loop)->active_handles > 0;
    uint64_t idle = now.idle > last->idle ? now.idle - last->idle : 0;
    if (now.loop.turns == last->loop.turns && idle == 0) {
        watcher->has_handles = has_handles;
        return;
    }
    uint64_t half = now.time - last->time > idle ? (now.time - last->time - idle) / 2 : 0;
    uint64_t end = last->time + half;
    uint64_t queued = second_number_in(watcher->schedstat_file);
    queued -= queued < watcher->queued_before ? queued : watcher->queued_before;
    if (last->loop.turns > 0 && end >= watcher->busy_since + queued + SHORTEST_STALL_NS) {
        bool had_other_work =
            watcher->has_handles || (watcher->had_handles_when_idle &&
                                     last->loop.turns - watcher->last_stall_turn > FEW_TURNS);
        write_wait(watcher);
        write_record(watcher->watched, "stall",
                     (uint64_t[]){watcher->busy_since, end, had_other_work,
                                  now.loop.events_waiting - last->loop.events_waiting, queued},
                     5, NULL);
        watcher->last_stall_turn = last->loop.turns;
        watcher->had_handles_when_idle = false;
    }
    watcher->had_handles_when_idle |= idle > 0 && has_handles;
    watcher->busy_since = now.time - half;
    watcher->queued_before += queued;
}

static struct reading take_reading(const struct watched *watched) {
    struct reading now = {read_clock(CLOCK_MONOTONIC), read_clock(watched->cpu_clock),
                          read_idle_time(watched)};
    if (uv_metrics_info)
        uv_metrics_info(watched->loop, &now.loop);
    return now;
}

static void look(struct watcher *watcher) {
    struct watched *watched = watcher->watched;
    struct reading now = take_reading(watched);
    watch_loop(watcher, now);
    watch_waiting(watcher, now);
    if (watcher->has_budget && now.cpu != watcher->last.cpu)
        budget_check(&watcher->budget, watched, now.cpu);
    if (watched->has_timer && sampler_has_lost_signal()) {
        sampler_stop(watched);
        write_notice(watched, "Sampling stopped part-way, because the program took its signal.");
    }
    if (now.time >= watcher->next_report) {
        watcher->next_report = now.time + REPORT_PERIOD;
        write_new_modules(watcher);
        write_wait(watcher);
        write_usage(watcher);
    }
    watcher->last = now;
}

static int open_task_file(const struct watched *watched, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", (int)watched->id, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static void *watch(void *data) {
    struct watcher *watcher = data;
    for (bool is_stopped = false; !is_stopped;) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        uint64_t nanoseconds = (uint64_t)until.tv_nsec + PERIOD;
        until.tv_sec += (time_t)(nanoseconds / (1000 * MILLISECOND));
        until.tv_nsec = (long)(nanoseconds % (1000 * MILLISECOND));
        look(watcher);
        is_stopped = sem_clockwait(&watcher->watched->stop, CLOCK_MONOTONIC, &until) == 0;
    }
    write_wait(watcher);
    write_usage(watcher);
    close(watcher->syscall_file);
    close(watcher->schedstat_file);
    free(watcher);
    return NULL;
}

/* The files are opened here, before the program can give up root. */
void watcher_start(struct watched *watched) {
    const char *mode = getenv("JITSTAT_MODE");
    struct watcher *watcher = malloc(sizeof *watcher);
    if (!watcher)
        return;
    *watcher = (struct watcher){watched, open_task_file(watched, "syscall"),
                                open_task_file(watched, "schedstat"), take_reading(watched)};
    watcher->busy_since = watcher->last.time;
    watcher->reported_cpu = watched->id == getpid() ? 0 : watcher->last.cpu;
    watcher->has_budget = mode && strcmp(mode, "profile") == 0;
    write_new_modules(watcher);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sem_init(&watched->stop, 0, 0);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    watched->has_watcher = pthread_create(&watched->watcher, NULL, watch, watcher) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (watched->has_watcher)
        pthread_setname_np(watched->watcher, "jitstat");
    else
        free(watcher);
}

void watcher_stop(struct watched *watched) {
    if (watched->has_watcher && sem_post(&watched->stop) == 0)
        pthread_join(watched->watcher, NULL);
    watched->has_watcher = false;
}
