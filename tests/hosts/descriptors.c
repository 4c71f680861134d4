/* A host that closes descriptors it does not own, and puts own.txt at their numbers. */
#include <fcntl.h>

#include "tests/hosts/host.h"

enum { LAST = 950 };

static void take_over(int first) {
    work("before", 100);
    jitstat_flush();
    for (int number = first; number <= LAST; number++)
        close(number);
    for (int number = first; number <= LAST; number++)
        CHECK(open("own.txt", O_WRONLY | O_CREAT | O_APPEND, 0600) == number);
}

static void go_on(int first) {
    work("after", 200);
    jitstat_flush();
    pid_t child = fork();
    for (int number = first; number <= LAST; number++)
        CHECK(write(number, child ? "p" : "c", 1) == 1);
    if (child == 0)
        _exit(0);
    wait_for(child);
}

static void reuse(void) {
    take_over(3);
    go_on(3);
}

/* The trace is gone as well, so there is a warning to give and no stderr to give it on. */
static void reuse_stderr_too(void) {
    take_over(0);
    CHECK(rename("trace.mp", "moved.mp") == 0 && link("own.txt", "trace.mp") == 0);
    go_on(0);
}

static void reuse_and_move_the_trace(void) {
    take_over(3);
    CHECK(rename("trace.mp", "moved.mp") == 0);
    go_on(3);
}

/* Run with stdout closed: the trace must not become it. */
static void print_to_closed_stdout(void) {
    work("after", 200);
    CHECK(write(STDOUT_FILENO, "hello", 5) == -1);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    CHECK(SCENARIO(reuse) || SCENARIO(reuse_stderr_too) || SCENARIO(reuse_and_move_the_trace) ||
          SCENARIO(print_to_closed_stdout));
    return 0;
}
