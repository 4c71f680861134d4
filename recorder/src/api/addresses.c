/* Counts at fixed addresses: those made for compiled code, and the VM's own variables. */
#include "recorder/src/run/session.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/watches.h"

static uint64_t *address_of(uint32_t cell) {
    static uint64_t sink;
    if (cell < SINKS || !session_enter())
        return &sink;
    uint64_t *address = watches_address(cell);
    session_leave();
    return address ? address : &sink;
}

uint64_t *jitstat_counter_address(jitstat_counter counter) {
    return address_of(counter.index);
}

uint64_t *jitstat_fast_address(jitstat_site site) {
    return address_of(site.index);
}

uint64_t *jitstat_slow_address(jitstat_site site) {
    return address_of(site.index + 1);
}

uint64_t *jitstat_exit_address(jitstat_exit exit) {
    return address_of(exit.index);
}

static void watch(jitstat_counter counter, const void *variable, bool is_32_bit) {
    if (counter.index != 0 && variable && session_enter()) {
        watches_add(counter.index, variable, is_32_bit);
        session_leave();
    }
}

void jitstat_watch64(jitstat_counter counter, const uint64_t *variable) {
    watch(counter, variable, false);
}

void jitstat_watch32(jitstat_counter counter, const uint32_t *variable) {
    watch(counter, variable, true);
}

/* Even after a failure, as a fork or a later trace would read the variable again. */
void jitstat_unwatch(const void *variable) {
    if (session_enter() || (session_is_ours() && state_lock())) {
        watches_remove(variable);
        session_leave();
    }
}
