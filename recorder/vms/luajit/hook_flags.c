/* The flags share a byte with the mask of debug hooks, in the private state that follows the main
 * coroutine in memory. So this sets two masks in turn, and sees which byte follows them. */
#include "recorder/vms/luajit/hook_flags.h"

#include <string.h>

enum { SEARCHED_BYTES = 1024, MASK_BITS = 0x0f };
enum { FIRST_MASK = LUA_MASKCALL | LUA_MASKLINE, SECOND_MASK = LUA_MASKRET };

static const volatile unsigned char *flags;

static void do_nothing(lua_State *state, lua_Debug *about) {
    (void)state, (void)about;
}

void hook_flags_find(lua_State *state) {
    const volatile unsigned char *bytes = (const unsigned char *)state;
    unsigned char before[SEARCHED_BYTES];
    flags = NULL;
    int is_main = lua_pushthread(state);
    lua_pop(state, 1);
    if (!is_main)
        return;
    lua_Hook hook = lua_gethook(state);
    int mask = lua_gethookmask(state), count = lua_gethookcount(state);
    lua_sethook(state, do_nothing, FIRST_MASK, count);
    memcpy(before, state, sizeof before);
    lua_sethook(state, do_nothing, SECOND_MASK, count);
    for (size_t i = 0; i < SEARCHED_BYTES && !flags; i++)
        if ((before[i] & MASK_BITS) == FIRST_MASK && (bytes[i] & MASK_BITS) == SECOND_MASK)
            flags = &bytes[i];
    lua_sethook(state, hook, mask, count);
}

unsigned hook_flags(void) {
    return flags ? *flags : 0;
}
