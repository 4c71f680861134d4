/* The profiler sets a timer, and handles its SIGPROF by noting the VM's state and setting a flag.
 * That timer would harm the program: it survives exec and kills what runs next, and both it and the
 * signal may be the program's own. So both are put back as they were, and the recorder's sampler
 * calls the handler instead.
 *
 * The handler crashes once the profiler has stopped, and nothing announces that. But stopping
 * restores the action that SIGPROF had at the start, so that action is given a mark to know it by.
 */
#include "recorder/vms/luajit/profiler.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "recorder/vms/common/mode.h"

/* So that LuaJIT 2.0 and Lua 5.1 can load the module. */
#pragma weak luaJIT_profile_start
#pragma weak luaJIT_profile_stop

/* This flag means nothing for SIGPROF. */
enum { MARK = SA_NOCLDSTOP };

static void (*handler)(int);
static volatile sig_atomic_t is_stopped;

struct programs_own {
    struct sigaction action;
    struct itimerval timer;
};

static struct programs_own set_aside(void) {
    struct programs_own own;
    setitimer(ITIMER_PROF, &(struct itimerval){0}, &own.timer);
    sigaction(SIGPROF, NULL, &own.action);
    own.action.sa_flags &= ~MARK;
    return own;
}

/* Gives the handler that it replaces. */
static sighandler_t put_back(const struct programs_own *own) {
    struct sigaction replaced;
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    sigaction(SIGPROF, &own->action, &replaced);
    setitimer(ITIMER_PROF, &own->timer, NULL);
    return replaced.sa_handler;
}

bool profiler_exists(void) {
    return luaJIT_profile_start != NULL;
}

/* Mode l makes traces check the flag on every line, and mode f only on changing function. The
 * interval is so long that the timer cannot go off before it is stopped. */
static const char *mode(void) {
    return mode_switch("JITSTAT_LUAJIT_LINES", true) ? "li100000" : "fi100000";
}

const char *profiler_start(lua_State *state, luaJIT_profile_callback callback) {
    struct programs_own own = set_aside();
    struct sigaction marked = own.action;
    handler = NULL;
    if (timerisset(&own.timer.it_interval) && own.action.sa_handler != SIG_DFL) {
        put_back(&own);
        return "another profiler is running, so there are no samples";
    }
    marked.sa_flags |= MARK;
    sigaction(SIGPROF, &marked, NULL);
    luaJIT_profile_start(state, mode(), callback, NULL);
    handler = put_back(&own);
    is_stopped = false;
    if (handler != own.action.sa_handler)
        return NULL;
    profiler_stop(state);
    return "this LuaJIT's profiler does not use SIGPROF, so there are no samples";
}

bool profiler_was_stopped(void) {
    struct sigaction action;
    if (handler && !is_stopped && sigaction(SIGPROF, NULL, &action) == 0)
        is_stopped = action.sa_flags & MARK || action.sa_handler == handler;
    return handler && is_stopped;
}

void profiler_stop(lua_State *state) {
    if (!handler || profiler_was_stopped())
        return;
    struct programs_own own = set_aside();
    is_stopped = true;
    luaJIT_profile_stop(state);
    put_back(&own);
}

void profiler_ask(void) {
    handler(SIGPROF);
}
