#include "recorder/vms/luajit/recording.h"

#include <lauxlib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "recorder/vms/common/termination.h"
#include "recorder/vms/luajit/attach.h"
#include "recorder/vms/luajit/exits.h"
#include "recorder/vms/luajit/profiler.h"
#include "recorder/vms/luajit/samples.h"
#include "recorder/vms/luajit/traces.h"
#include "recorder/vms/luajit/vm.h"

static const char meaning[] =
    "LuaJIT gives no fast or slow count for a bytecode. An exit is counted only until a side trace "
    "attaches to it. A cause counts samples.";

/* The address of the followed state's registry, which all its coroutines share. */
static const void *_Atomic followed;
static pthread_t followed_thread;

static bool is_followed(lua_State *state) {
    return followed == lua_topointer(state, LUA_REGISTRYINDEX);
}

static void stop_following(void) {
    samples_abandon();
    attach_set_listening(false);
    traces_forget();
}

static int on_close(lua_State *state) {
    (void)state;
    stop_following();
    followed = NULL;
    return 0;
}

/* os.exit ends the process without closing the state. */
static void on_process_exit(void) {
    if (followed && pthread_equal(pthread_self(), followed_thread))
        stop_following();
}

static void watch_process(void) {
    atexit(on_process_exit);
    finish_when_terminated();
    pthread_atfork(NULL, NULL, exits_disown);
}

static int follow(lua_State *state) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!profiler_exists())
        return luaL_error(state, "this is not LuaJIT 2.1 with its profiler");
    vm_open(state);
    attach_install(state);
    lua_newuserdata(state, 1);
    lua_newtable(state);
    lua_pushcfunction(state, on_close);
    lua_setfield(state, -2, "__gc");
    lua_setmetatable(state, -2);
    luaL_ref(state, LUA_REGISTRYINDEX);
    pthread_once(&once, watch_process);
    return 0;
}

static bool try_to_follow(lua_State *state) {
    const void *nobody = NULL;
    if (!atomic_compare_exchange_strong(&followed, &nobody,
                                        lua_topointer(state, LUA_REGISTRYINDEX))) {
        fputs("jitstat: another Lua state is being recorded, so this one gives only its marks and "
              "phases\n",
              stderr);
        return false;
    }
    if (lua_cpcall(state, follow, NULL) == 0)
        return true;
    const char *problem = luaL_optstring(state, -1, "an error");
    fprintf(stderr, "jitstat: %.*s; only marks and phases are recorded\n",
            (int)strcspn(problem, ":\n"), problem);
    lua_pop(state, 1);
    followed = NULL;
    return false;
}

/* Starting the profiler flushes the traces, so every trace that runs from here on is seen made. */
void recording_begin(lua_State *state) {
    if (!is_followed(state) && !try_to_follow(state))
        return;
    followed_thread = pthread_self();
    jitstat_describe(vm_version(), meaning);
    jitstat_label_hits_as_samples(true);
    samples_start(state);
    attach_set_listening(true);
}

void recording_end(lua_State *state) {
    if (!is_followed(state))
        return;
    stop_following();
    samples_stop(state);
}

void recording_settle(lua_State *state) {
    if (is_followed(state))
        exits_settle();
}
