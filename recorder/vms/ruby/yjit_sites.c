/* With statistics on, YJIT's code calls a hook at each exit, and gives it only the place. Just
 * before, it raises a counter that names the reason. So the reason is whichever such counter has
 * moved since the last hook, and most often it is the same as last time at that place. */
#include "recorder/vms/ruby/yjit_sites.h"

#include <errno.h>
#include <fnmatch.h>

#include "recorder/vms/common/memory.h"
#include "recorder/vms/ruby/exits.h"
#include "recorder/vms/ruby/frames.h"
#include "recorder/vms/ruby/polling.h"
#include "recorder/vms/ruby/yjit_counters.h"

static const char reason_keys[] =
    "@(send|invokesuper|invokeblock|guard|getivar|setivar|definedivar|setlocal|invokebuiltin|opt|"
    "[lr]shift|expandarray|gbp|gbpp|branch@(if|unless|nil)|jump|objtostring|getbyte|splatkw|leave_"
    "se)_*";

enum { MOST_REASONS = 256 };

static struct yjit_reason {
    const volatile uint64_t *counter;
    uint64_t seen;
    const char *name;
} reasons[MOST_REASONS];
static size_t reason_count;

/* YJIT counts no reason for a bytecode that it cannot compile, or for code that is not valid now.
 */
static const uint64_t never_moves;
static struct yjit_reason no_reason = {&never_moves, 0, "not_compiled"};

struct notes {
    struct yjit_reason *exit_reason;
    jitstat_exit exit;
};

static const struct hooks *offered;

void yjit_sites_add_key(const char *key) {
    if (!offered->is_preloaded || offered->has_seen_ractor || reason_count == MOST_REASONS ||
        fnmatch(reason_keys, key, FNM_EXTMATCH) != 0)
        return;
    const volatile uint64_t *counter = yjit_counter_address(key);
    char *name = counter ? strdup(key) : NULL;
    if (name)
        reasons[reason_count++] = (struct yjit_reason){counter, *counter, name};
}

static bool has_moved(struct yjit_reason *reason) {
    if (*reason->counter == reason->seen)
        return false;
    reason->seen = *reason->counter;
    return true;
}

static struct yjit_reason *current_reason(struct yjit_reason *likely) {
    if (likely && has_moved(likely))
        return likely;
    struct yjit_reason *found = &no_reason;
    for (size_t i = 0; i < reason_count; i++)
        if (has_moved(&reasons[i]))
            found = &reasons[i];
    return found;
}

void yjit_sites_skip(void) {
    current_reason(NULL);
}

static struct notes *notes_at(struct place *place) {
    if (place && !place->notes)
        place->notes = allocate(sizeof(struct notes));
    return place ? place->notes : NULL;
}

static jitstat_exit exit_at(const VALUE *pc) {
    struct place *place = frames_place_at(pc);
    struct notes *notes = notes_at(place);
    if (!notes)
        return (jitstat_exit){0};
    struct yjit_reason *reason = current_reason(notes->exit_reason);
    if (reason != notes->exit_reason) {
        notes->exit_reason = reason;
        notes->exit = jitstat_define_exit(place->site, reason->name);
    }
    return notes->exit;
}

static void on_exit_taken(const uintptr_t *pc) {
    if (!polling_is_on())
        return;
    int error = errno;
    jitstat_exit exit = {0};
    if (exits_have_sites()) {
        code_lock();
        exit = exit_at(pc);
        code_unlock();
    }
    if (exit.index == 0) {
        jitstat_count_exit(jitstat_define_exit(jitstat_define_opcode(""), "(unknown)"));
    } else {
        exits_count(exit);
        if (polling_is_due())
            polling_serve_in_compiled_code(pc);
    }
    errno = error;
}

void yjit_sites_prepare(struct hooks *hooks) {
    offered = hooks;
    hooks->yjit_exit = on_exit_taken;
}
