/* A host that forks, spawns, execs and jumps. */
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "tests/hosts/host.h"

static char *self;

static void child(void) {
    work("child", 30);
}

/* Child number n counts n. */
static void fork_while_recording(void) {
    work("parent", 1000);
    for (int i = 0; i < 3; i++)
        start_background_work();
    for (int number = 1; number <= 20; number++) {
        work("parent", 1);
        pid_t pid = fork();
        if (pid == 0) {
            work("child", number);
            exit(0);
        }
        printf("%d\n", (int)pid);
        fflush(stdout);
        wait_for(pid);
    }
}

static void fork_twice_inside_a_phase(void) {
    jitstat_gauge gauge = jitstat_define_gauge("heap", JITSTAT_BYTES);
    jitstat_counter counter = jitstat_define_counter("parent");
    jitstat_set_gauge(gauge, 100);
    jitstat_add(counter, 5);
    JITSTAT_SCOPE(jitstat_define_phase("serve"));
    usleep(20000);
    uint64_t before = jitstat_now();
    for (int generation = 0; generation < 2; generation++) {
        pid_t pid = fork();
        if (pid != 0) {
            wait_for(pid);
            return;
        }
        CHECK(jitstat_now() >= before && jitstat_read(counter) == 0);
        jitstat_add_gauge(gauge, 1);
        work("child", 10 + generation);
    }
}

static void fork_with_compiled_code_alone(void) {
    uint64_t *count = jitstat_counter_address(jitstat_define_counter("compiled"));
    *count += 100;
    pid_t pid = fork();
    *count += 3;
    if (pid != 0)
        wait_for(pid);
}

static void fork_idle_children(void) {
    work("parent", 10);
    for (int execs = 0; execs < 2; execs++) {
        pid_t pid = fork();
        if (pid == 0 && execs)
            execlp("true", "true", NULL);
        if (pid == 0)
            exit(execs);
        wait_for(pid);
    }
}

static void fork_without_handlers(void) {
    work("parent", 10);
    pid_t pid = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (pid == 0)
        exit(0);
    wait_for(pid);
    work("parent", 10);
}

static void *work_in_child(void *unused) {
    child();
    return unused;
}

static void *fork_and_leave(void *unused) {
    pid_t pid = fork();
    if (pid == 0)
        pthread_join(start_thread(work_in_child, NULL), NULL);
    else
        wait_for(pid);
    return unused;
}

static void *work_then_fork(void *unused) {
    work("parent", 10);
    return fork_and_leave(unused);
}

/* The child ends when its last thread does, though that thread recorded only in the parent. */
static void fork_on_a_thread(void) {
    pthread_join(start_thread(work_then_fork, NULL), NULL);
}

static void spawn(void) {
    pid_t pid = 0;
    work("parent", 10);
    CHECK(posix_spawn(&pid, self, NULL, NULL, (char *[]){self, "child", NULL}, environ) == 0);
    wait_for(pid);
    work("parent", 10);
}

static void exec(void) {
    work("parent", 10);
    jitstat_flush();
    CHECK(execl(self, self, "child", NULL) == 0);
}

static void exec_with_its_own_environment(void) {
    char variable[4200];
    snprintf(variable, sizeof variable, "JITSTAT_TRACE=%s", getenv("JITSTAT_TRACE"));
    work("parent", 10);
    jitstat_flush();
    CHECK(execle(self, self, "child", NULL, (char *[]){variable, NULL}) == 0);
}

static void announced_exec(void) {
    JITSTAT_SCOPE(jitstat_define_phase("launch"));
    work("parent", 10);
    jitstat_before_exec();
    CHECK(execl("/no/such/program", "none", NULL) == -1);
    jitstat_exec_failed();
    work("parent", 5);
    jitstat_before_exec();
    CHECK(execl(self, self, "child", NULL) == 0);
}

static void on_term(int number) {
    jitstat_finish_in_handler(); /* NOLINT(bugprone-signal-handler): it is safe here */
    signal(number, SIG_DFL);
    raise(number);
}

static void terminated(void) {
    signal(SIGTERM, on_term);
    work("worker", 10);
    raise(SIGTERM);
}

/* The signal lands anywhere in a loop that is nearly always inside the recorder. */
static void terminated_at_any_moment(void) {
    signal(SIGALRM, on_term);
    jitstat_begin(jitstat_define_phase("serve"));
    work("worker", 10);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000 + getpid() % 5000}, NULL);
    for (uint32_t index = 0;; index++) {
        jitstat_method method = jitstat_define_method("unit", index, "f", 1);
        jitstat_fast(jitstat_define_site(method, 0, "OP", 1));
        jitstat_retire(method);
        if (index % 16 == 0)
            jitstat_flush();
        if (index % 64 == 0) {
            jitstat_before_exec();
            jitstat_exec_failed();
        }
    }
}

static void exit_quickly(void) {
    work("worker", 10);
    quick_exit(0);
}

static void exit_now(int number) {
    (void)number;
    exit(0); /* NOLINT(bugprone-signal-handler): programs do */
}

static void exit_in_a_handler(void) {
    signal(SIGALRM, exit_now);
    work("worker", 10);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000}, NULL);
    for (;;)
        jitstat_define_counter("worker");
}

static void *work_later(void *unused) {
    usleep(50000);
    return work_in_child(unused);
}

/* The child hands its work to a thread, and ends its first one before it has recorded anything. */
static void fork_and_end_the_first_thread(void) {
    work("parent", 10);
    pid_t pid = fork();
    if (pid == 0) {
        start_thread(work_later, NULL);
        pthread_exit(NULL);
    }
    wait_for(pid);
}

/* The thread that recorded ends with no destructor, so the recorder is not told. */
static void end_the_last_thread_unseen(void) {
    work("parent", 10);
    syscall(SYS_exit, 0);
}

/* Long after the first process has gone, a child of it starts the program anew. */
static void outlive_the_parent(void) {
    int ends[2];
    work("parent", 10);
    CHECK(pipe(ends) == 0);
    if (fork() != 0)
        return;
    close(ends[1]);
    CHECK(read(ends[0], &(char){0}, 1) == 0);
    usleep(50000);
    pid_t pid = 0;
    CHECK(posix_spawn(&pid, self, NULL, NULL, (char *[]){self, "child", NULL}, environ) == 0);
    wait_for(pid);
    work("orphan", 20);
}

static void jump_out_of_phases(void) {
    static jmp_buf handler;
    JITSTAT_SCOPE(jitstat_define_phase("try"));
    jitstat_checkpoint checkpoint = jitstat_take_checkpoint();
    if (setjmp(handler) == 0) {
        JITSTAT_SCOPE(jitstat_define_phase("throw"));
        longjmp(handler, 1);
    }
    jitstat_unwind(checkpoint);
    work("catch", 1);
}

int main(int argc, char **argv) {
    self = argv[0];
    CHECK(argc == 2 && chdir("/") == 0);
    CHECK(SCENARIO(child) || SCENARIO(fork_while_recording) ||
          SCENARIO(fork_twice_inside_a_phase) || SCENARIO(fork_with_compiled_code_alone) ||
          SCENARIO(fork_idle_children) || SCENARIO(fork_without_handlers) ||
          SCENARIO(fork_on_a_thread) || SCENARIO(spawn) || SCENARIO(exec) ||
          SCENARIO(announced_exec) || SCENARIO(terminated) || SCENARIO(exit_quickly) ||
          SCENARIO(exit_in_a_handler) || SCENARIO(terminated_at_any_moment) ||
          SCENARIO(fork_and_end_the_first_thread) || SCENARIO(end_the_last_thread_unseen) ||
          SCENARIO(outlive_the_parent) || SCENARIO(jump_out_of_phases) ||
          SCENARIO(exec_with_its_own_environment));
    return 0;
}
