/* A host whose trace cannot be written, or whose memory runs out. Its own system calls and
 * allocator stand in for libc's in the recorder too. */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>

#include "tests/hosts/host.h"

#define INTERPOSED __attribute__((visibility("default")))

static long argument;
static atomic_bool writes_stutter;
static bool hides_clock_source;
static atomic_long seconds_back;
static atomic_long disk_room = -1;
static atomic_long allocations_until_failure;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
INTERPOSED ssize_t write(int file, const void *bytes, size_t size) {
    static atomic_uint calls;
    if (writes_stutter && ++calls % 3 == 0) {
        errno = calls % 2 ? EINTR : EAGAIN;
        return -1;
    }
    if (writes_stutter && size > 1 + calls % 97)
        size = 1 + calls % 97;
    if (file != STDERR_FILENO && disk_room == 0) {
        errno = ENOSPC;
        return -1;
    }
    if (file != STDERR_FILENO && disk_room > 0) {
        size = size < (size_t)disk_room ? size : (size_t)disk_room;
        disk_room -= (long)size;
    }
    return syscall(SYS_write, file, bytes, size);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
INTERPOSED ssize_t read(int file, void *bytes, size_t size) {
    return hides_clock_source ? 0 : syscall(SYS_read, file, bytes, size);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
INTERPOSED int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    now->tv_sec -= clock == CLOCK_MONOTONIC ? seconds_back : 0;
    return result;
}

/* The sanitizers own the allocator. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

static bool is_time_to_fail(void) {
    bool fails = allocations_until_failure > 0 && --allocations_until_failure == 0;
    if (fails)
        errno = ENOMEM;
    return fails;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
INTERPOSED void *malloc(size_t size) {
    return is_time_to_fail() ? NULL : __libc_malloc(size);
}

INTERPOSED void *calloc(size_t count, size_t size) {
    return is_time_to_fail() ? NULL : __libc_calloc(count, size);
}

INTERPOSED void *mmap(void *at, size_t size, int protection, int flags, int file, off_t offset) {
    long address =
        is_time_to_fail() ? -1 : syscall(SYS_mmap, at, size, protection, flags, file, offset);
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): as the kernel gives it */
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
#endif

static void steady(void) {
    for (int round = 0; round < 20; round++) {
        work("steady", 5000);
        errno = EDOM;
        jitstat_mark("round");
        CHECK(errno == EDOM);
    }
}

static void stuttering_writes(void) {
    writes_stutter = true;
    steady();
}

static void full_disk(void) {
    disk_room = argument;
    steady();
}

static void size_limit(void) {
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)argument, (rlim_t)argument}) == 0);
    steady();
}

/* The failure is the flush thread's, or else that of the flush at exit. */
static void size_limit_unflushed(void) {
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)argument, (rlim_t)argument}) == 0);
    work("steady", 20000);
}

static void send_blocked(int number, bool to_thread) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    if (to_thread)
        raise(number);
    else
        kill(getpid(), number);
}

/* Were any thread of the recorder open to these, their default action would end the process. */
static void keep_signals_pending(bool to_thread) {
    const int numbers[] = {SIGPIPE, SIGXFSZ, SIGTERM, SIGPROF};
    for (int i = 0; i < 4; i++)
        send_blocked(numbers[i], to_thread);
    size_limit();
    for (int i = 0; i < 4; i++) {
        sigset_t set;
        sigemptyset(&set);
        sigaddset(&set, numbers[i]);
        CHECK(sigtimedwait(&set, NULL, &(struct timespec){0}) == numbers[i]);
        CHECK(sigtimedwait(&set, NULL, &(struct timespec){0}) == -1);
    }
}

static void signals_for_the_process(void) {
    keep_signals_pending(false);
}

static void signals_for_the_thread(void) {
    keep_signals_pending(true);
}

static size_t walk(jitstat_site *callers, size_t capacity, void *site) {
    callers[0] = *(jitstat_site *)site;
    return capacity > 0;
}

static void use_everything(void) {
    static uint64_t variable;
    jitstat_describe("faults", "");
    jitstat_name_thread("host");
    jitstat_method method = jitstat_define_method("unit", 1, "f", 1);
    jitstat_site site = {0};
    for (uint32_t index = 0; index < 140; index++)
        jitstat_slow(site = jitstat_define_site(method, index, "OP", 1));
    ++*jitstat_fast_address(site);
    jitstat_counter counter = jitstat_define_counter("watched");
    jitstat_watch64(counter, &variable);
    jitstat_add_code_sites(counter, 1);
    jitstat_define_ratio("ratio", "watched", (const char *[]){"watched"}, 1);
    jitstat_set_gauge(jitstat_define_gauge("gauge", JITSTAT_BYTES), 1);
    jitstat_observe(jitstat_define_histogram("histogram", 8), 9);
    jitstat_count_exit_with_stack(jitstat_define_exit(site, "guard"), walk, &site);
    jitstat_gc_begin_slice(jitstat_gc_begin_cycle("major", "test"), "test", 1, "first");
    jitstat_current_phase();
    jitstat_gc_end_slice("last");
    jitstat_type type = jitstat_define_type("Int", 0, (jitstat_type){0});
    jitstat_call call = {
        method, jitstat_define_tuple(&type, 1), jitstat_define_signature("1"), site, true, false};
    jitstat_frame frame = jitstat_enter(&call);
    jitstat_count_osr(jitstat_enter(&call));
    jitstat_saw_type(site, type);
    jitstat_saw_dispatch(site, 1);
    jitstat_saw_value(site, "value");
    jitstat_leave(frame);
    jitstat_count_inlining(&(jitstat_inlining){site, method, true, "hot", 1, 2, 3});
    jitstat_tier tier = jitstat_define_tier("jit", JITSTAT_TIER_COMPILED);
    jitstat_add_sample((jitstat_site[]){site, site}, 2, tier, 1);
    jitstat_slow_because(jitstat_define_miss(site, jitstat_define_cause("cause", "", 0), "detail"));
    jitstat_compiled(method, tier, 1);
    jitstat_set_source("unit", "text", 4);
    jitstat_retire(method);
    jitstat_flush();
    jitstat_unwatch(&variable);
}

/* Recording starts late, so that its first allocations fail too. Prints whether one failed, and
 * whether the first work had been counted by then. */
static void failing_allocation(void) {
    CHECK(setenv("JITSTAT_TRACE", "trace.mp", 1) == 0);
    allocations_until_failure = argument;
    work("early", 7);
    bool was_counted = allocations_until_failure > 0;
    errno = EDOM;
    use_everything();
    CHECK(errno == EDOM);
    bool failed = atomic_exchange(&allocations_until_failure, 0) == 0;
    /* If it failed on the recorder's thread, that may not have given up yet. */
    for (int waited = 0; failed && jitstat_enabled() && waited < 5000; waited++)
        usleep(1000);
    CHECK(jitstat_enabled() != failed);
    printf("%d %d ", failed, was_counted);
}

/* Prints the times between which a phase began and ended. */
static void untrusted_cycle_counter(void) {
    hides_clock_source = true;
    CHECK(setenv("JITSTAT_TRACE", "trace.mp", 1) == 0 && jitstat_enabled());
    hides_clock_source = false;
    steady();
    CHECK(jitstat_thread_v1.ring->next >= jitstat_thread_v1.ring->limit);
    unsigned long long before = jitstat_now();
    work("timed", 1);
    printf("%llu %llu ", before, (unsigned long long)jitstat_now());
}

/* To before the recording began, inside a pause. */
static void clock_steps_back(void) {
    usleep(20000);
    jitstat_span cycle = jitstat_gc_begin_cycle("major", "test");
    jitstat_gc_begin_slice(cycle, "test", 0, NULL);
    jitstat_flush();
    seconds_back = 10;
    jitstat_flush();
    jitstat_gc_end_slice(NULL);
    jitstat_close_span(cycle);
    CHECK(jitstat_now() == 0 && jitstat_gc_longest_pause() < UINT64_C(60000000000));
    work("after", 9);
    await_flush();
}

static void *count_and_end(void *unused) {
    work("steady", 1);
    return unused;
}

/* The pipe's reader takes nothing until this says that it is through, which it never would if any
 * of it waited for the pipe. */
static void reader_waits_for_us(void) {
    for (uint32_t round = 0; round < 40; round++) {
        for (uint32_t i = 0; i < 1000; i++) {
            jitstat_method method = jitstat_define_method("unit", round * 1000 + i, "f", 1);
            jitstat_fast(jitstat_define_site(method, 0, "OP", 1));
            if (round >= 37)
                jitstat_retire(method);
        }
        pthread_join(start_thread(count_and_end, NULL), NULL);
        usleep(2000);
    }
    jitstat_stop_flush_thread();
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    jitstat_start_flush_thread();
    wait_for(child);
    dprintf(STDOUT_FILENO, "through\n");
}

int main(int argc, char **argv) {
    struct sigaction before[NSIG] = {0};
    for (int number = 1; number < SIGSYS; number++)
        sigaction(number, NULL, &before[number]);
    argument = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    CHECK(SCENARIO(steady) || SCENARIO(stuttering_writes) || SCENARIO(full_disk) ||
          SCENARIO(size_limit) || SCENARIO(size_limit_unflushed) ||
          SCENARIO(signals_for_the_process) || SCENARIO(signals_for_the_thread) ||
          SCENARIO(failing_allocation) || SCENARIO(clock_steps_back) ||
          SCENARIO(reader_waits_for_us) || SCENARIO(untrusted_cycle_counter));
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction after;
        CHECK(sigaction(number, NULL, &after) == 0 &&
              after.sa_handler == before[number].sa_handler);
    }
    puts("done");
    return 0;
}
