#include "recorder/vms/luajit/samples.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "recorder/vms/luajit/blame.h"
#include "recorder/vms/luajit/hook_flags.h"
#include "recorder/vms/luajit/profiler.h"

/* One more than the recorder keeps, so that it can tell a stack that was cut. */
enum { MOST_FRAMES = 513 };

enum { INTERPRETER, TRACE, C_CODE, COLLECTOR, COMPILER, FINALIZERS, TIER_COUNT };

static const char vm_states[] = "INCGJ";
static jitstat_tier tiers[TIER_COUNT];

static pthread_t lua_thread;
static jitstat_site finalizers;
static _Atomic uint64_t pending_time; /* of samples whose callback has not come yet */

jitstat_tier samples_trace_tier(void) {
    return tiers[TRACE];
}

static jitstat_sample_result on_signal(jitstat_sample *sample) {
    if (!pthread_equal(pthread_self(), lua_thread)) {
        sample->tier = tiers[C_CODE];
        return JITSTAT_SAMPLE_TAKEN;
    }
    if (profiler_was_stopped())
        return JITSTAT_SAMPLE_LOST;
    if (hook_flags() & IN_EVENT_HANDLER)
        return JITSTAT_SAMPLE_OWN;
    if (hook_flags() & IN_FINALIZER) {
        sample->stack[sample->depth++] = finalizers;
        sample->tier = tiers[FINALIZERS];
        return JITSTAT_SAMPLE_TAKEN;
    }
    pending_time += sample->nanoseconds;
    profiler_ask();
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
    if (depth > 0 && tier == C_CODE) {
        frames[0].line = blame_line_of_call(frames[0]);
        sites[0] = functions_line(frames[0].function, frames[0].line);
    }
    for (uint64_t left = (uint64_t)count; left > 0; time -= time / left, left--)
        jitstat_add_sample(sites, depth, tiers[tier], time / left);
    if (depth > 0 && tier == C_CODE)
        blame_call(frames[0], (uint64_t)count);
    else if (depth > 0 && tier != TRACE)
        blame_samples(frames, depth, tier == COMPILER, (uint64_t)count);
    errno = error;
}

static void define_tiers(void) {
    tiers[INTERPRETER] = jitstat_define_tier("interpreter", JITSTAT_TIER_INTERPRETED);
    tiers[TRACE] = jitstat_define_tier("trace", JITSTAT_TIER_COMPILED);
    tiers[C_CODE] = jitstat_define_tier("C code", JITSTAT_TIER_NATIVE);
    tiers[COLLECTOR] = jitstat_define_tier("collector", JITSTAT_TIER_GC);
    tiers[COMPILER] = jitstat_define_tier("compiler and exits", JITSTAT_TIER_COMPILER);
    tiers[FINALIZERS] = jitstat_define_tier("finalizers", JITSTAT_TIER_NATIVE);
}

void samples_start(lua_State *state) {
    define_tiers();
    finalizers = jitstat_define_line(jitstat_define_method("", 0, "(__gc finalizers)", 0), 0);
    hook_flags_find(state);
    const char *problem = profiler_start(state, on_samples);
    if (problem) {
        fprintf(stderr, "jitstat: %s\n", problem);
        jitstat_notice(problem);
        return;
    }
    lua_thread = pthread_self();
    pending_time = 0;
    jitstat_start_sampling_as(&(jitstat_sampling_info){on_signal});
}

void samples_abandon(void) {
    jitstat_stop_sampling();
    uint64_t time = atomic_exchange(&pending_time, 0);
    if (time > 0)
        jitstat_add_lost_sample(time);
}

void samples_stop(lua_State *state) {
    samples_abandon();
    profiler_stop(state);
}
