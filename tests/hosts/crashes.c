/* A host that dies. Its first argument says what is flushed first, and its second how it dies. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "tests/hosts/host.h"

static void on_crash(int number) {
    jitstat_crash_flush(); /* NOLINT(bugprone-signal-handler): that it is safe here is the test */
    raise(number);
}

static void periodic(void) {
    work("old", 1000);
    await_flush();
}

static void *work_and_stay(void *ready) {
    work("other thread", 77);
    pthread_barrier_wait(ready);
    pause();
    return NULL;
}

static void handler(void) {
    static char stack[64 * 1024];
    static pthread_barrier_t ready;
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    CHECK(sigaction(SIGSEGV, &action, NULL) == 0 && sigaction(SIGABRT, &action, NULL) == 0 &&
          sigaction(SIGALRM, &action, NULL) == 0);
    pthread_barrier_init(&ready, NULL, 2);
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL);
    start_thread(work_and_stay, &ready);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
    pthread_barrier_wait(&ready);
    work("old", 1000);
}

static void *forbidden_page(void) {
    return mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void sigkill(void) {
    raise(SIGKILL);
}

static void quick_exit_0(void) {
    _exit(0);
}

static void segfault(void) {
    *(volatile int *)forbidden_page() = 1;
}

static void segfault_while_others_flush(void) {
    start_background_work();
    segfault();
}

/* The recorder reads this array with its lock held. */
static void segfault_in_the_recorder(void) {
    jitstat_define_ratio("ratio", "part", forbidden_page(), 1);
}

/* The signal lands anywhere in a loop that is nearly always inside the recorder. */
static void alarm_at_any_moment(void) {
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000 + getpid() % 5000}, NULL);
    jitstat_method method = jitstat_define_method("unit", 1, "f", 1);
    for (uint32_t index = 0;; index++) {
        jitstat_fast(jitstat_define_site(method, index, "OP", 1));
        if (index % 64 == 0)
            jitstat_flush();
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 3 && setrlimit(RLIMIT_CORE, &(struct rlimit){0}) == 0);
    jitstat_begin(jitstat_define_phase("dying"));
    CHECK(SCENARIO(periodic) || SCENARIO(handler));
    work("recent", 5);
    argv++;
    CHECK(SCENARIO(sigkill) || SCENARIO(abort) || SCENARIO(quick_exit_0) || SCENARIO(segfault) ||
          SCENARIO(segfault_while_others_flush) || SCENARIO(segfault_in_the_recorder) ||
          SCENARIO(alarm_at_any_moment));
    return 1;
}
