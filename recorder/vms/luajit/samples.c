/* Only LuaJIT's own profiler can bring the VM to a point where its stack can be read. Its handler
 * of SIGPROF notes the VM's state and sets a flag, and the VM then calls back from the next
 * bytecode.
 *
 * But its timer would harm the program: it survives exec, and kills what runs next. It also stops
 * at a fork, and any thread's work sets it off. So that timer is stopped, and the recorder's
 * sampler calls the handler instead. */
#include "recorder/vms/luajit/samples.h"

#include <errno.h>
#include <luajit.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "recorder/vms/luajit/blame.h"

/* So that LuaJIT 2.0 and Lua 5.1 can load the module. */
#pragma weak luaJIT_profile_start
#pragma weak luaJIT_profile_stop

/* One more than the recorder keeps, so that it can tell a stack that was cut. */
enum { MOST_FRAMES = 513 };

enum { INTERPRETER, TRACE, C_CODE, COLLECTOR, COMPILER, TIER_COUNT };

static const char vm_states[TIER_COUNT + 1] = "INCGJ";
static jitstat_tier tiers[TIER_COUNT];

static pthread_t lua_thread;
static void (*luajit_handler)(int);
static _Atomic uint64_t pending_time; /* of samples whose callback has not come yet */

bool samples_are_possible(void) {
    return luaJIT_profile_start != NULL;
}

jitstat_tier samples_trace_tier(void) {
    return tiers[TRACE];
}

static bool has_own_timer(void) {
    struct itimerval timer;
    return getitimer(ITIMER_PROF, &timer) == 0 && timerisset(&timer.it_interval);
}

bool samples_were_stopped(void) {
    struct sigaction action;
    return luajit_handler &&
           (sigaction(SIGPROF, NULL, &action) != 0 || action.sa_handler != luajit_handler);
}

/* The program may stop the profiler or start its own, as -jp does. */
static bool is_profiler_ours(void) {
    return luajit_handler && !samples_were_stopped() && !has_own_timer();
}

static jitstat_sample_result on_signal(jitstat_sample *sample) {
    if (!pthread_equal(pthread_self(), lua_thread)) {
        sample->tier = tiers[C_CODE];
        return JITSTAT_SAMPLE_TAKEN;
    }
    if (!is_profiler_ours())
        return JITSTAT_SAMPLE_LOST;
    pending_time += sample->nanoseconds;
    luajit_handler(SIGPROF);
    return JITSTAT_SAMPLE_DROPPED;
}

/* The host's own C function, at the bottom of the stack, has no name and is left out. */
static size_t read_stack(lua_State *state, struct frame *frames, jitstat_site *sites) {
    size_t depth = 0;
    lua_Debug about;
    for (int level = 0; depth < MOST_FRAMES && lua_getstack(state, level, &about); level++) {
        lua_getinfo(state, "Sl", &about);
        about.name = NULL;
        if (about.linedefined < 0 && (!lua_getinfo(state, "n", &about) || !about.name))
            continue;
        struct frame frame = {functions_find(&about),
                              about.currentline > 0 ? (uint32_t)about.currentline : 0};
        if (frame.function) {
            frames[depth] = frame;
            sites[depth++] = functions_line(frame.function, frame.line);
        }
    }
    return depth;
}

/* Several samples share a callback if the VM could not stop in between, as in a long C call. */
static void on_samples(void *unused, lua_State *state, int count, int vm_state) {
    (void)unused;
    static struct frame frames[MOST_FRAMES];
    static jitstat_site sites[MOST_FRAMES];
    uint64_t time = atomic_exchange(&pending_time, 0);
    const char *letter = strchr(vm_states, vm_state);
    if (count <= 0 || !letter)
        return;
    int error = errno;
    ptrdiff_t tier = letter - vm_states;
    size_t depth = read_stack(state, frames, sites);
    for (uint64_t left = (uint64_t)count; left > 0; time -= time / left, left--)
        jitstat_add_sample(sites, depth, tiers[tier], time / left);
    if (depth > 0 && tier != TRACE && tier != C_CODE)
        blame_samples(frames, depth, tier == COMPILER, (uint64_t)count);
    errno = error;
}

static void define_tiers(void) {
    tiers[INTERPRETER] = jitstat_define_tier("interpreter", JITSTAT_TIER_INTERPRETED);
    tiers[TRACE] = jitstat_define_tier("trace", JITSTAT_TIER_COMPILED);
    tiers[C_CODE] = jitstat_define_tier("C code", JITSTAT_TIER_NATIVE);
    tiers[COLLECTOR] = jitstat_define_tier("collector", JITSTAT_TIER_GC);
    tiers[COMPILER] = jitstat_define_tier("compiler and exits", JITSTAT_TIER_COMPILER);
}

/* Mode l makes traces check the flag on every line, and mode f only on changing function. The
 * interval is so long that the timer cannot go off before it is stopped. */
static const char *profiler_mode(void) {
    const char *lines = getenv("JITSTAT_LUAJIT_LINES");
    return lines && strcmp(lines, "0") == 0 ? "fi100000" : "li100000";
}

void samples_start(lua_State *state) {
    define_tiers();
    if (has_own_timer()) {
        fputs("jitstat: another profiler is running, so there are no samples\n", stderr);
        return;
    }
    luaJIT_profile_start(state, profiler_mode(), on_samples, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    struct sigaction action;
    sigaction(SIGPROF, NULL, &action);
    luajit_handler = action.sa_handler;
    if (luajit_handler == SIG_DFL || luajit_handler == SIG_IGN) {
        fputs("jitstat: this LuaJIT's profiler does not use SIGPROF, so there are no samples\n",
              stderr);
        luaJIT_profile_stop(state);
        return;
    }
    lua_thread = pthread_self();
    pending_time = 0;
    jitstat_start_sampling(on_signal, NULL);
}

void samples_abandon(void) {
    jitstat_stop_sampling();
    uint64_t time = atomic_exchange(&pending_time, 0);
    if (time > 0)
        jitstat_add_lost_sample(time);
}

void samples_stop(lua_State *state) {
    samples_abandon();
    if (is_profiler_ours())
        luaJIT_profile_stop(state);
}
