/* With statistics on, YJIT's code calls a hook at each exit and fallback, and gives it only the
 * place. Before that, it raises a counter that names the reason.
 *
 * For an exit, that is whichever such counter has moved since the last one. A fallback's hook runs
 * only once the call has returned, and others may have moved by then. So its reason is read from
 * the machine code, which holds the counter's address a little before the hook. */
#include "recorder/vms/ruby/yjit_sites.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/uio.h>
#include <unistd.h>

#include "recorder/vms/common/memory.h"
#include "recorder/vms/ruby/advice.h"
#include "recorder/vms/ruby/exits.h"
#include "recorder/vms/ruby/frames.h"
#include "recorder/vms/ruby/polling.h"
#include "recorder/vms/ruby/yjit_counters.h"

static const char exit_keys[] =
    "@(guard|getivar|setivar|definedivar|setlocal|invokebuiltin|opt|[lr]shift|expandarray|gbp|gbpp|"
    "branch@(if|unless|nil)|jump|objtostring|getbyte|splatkw|leave_se|send_pred|send_str_dup)_*";
static const char fallback_keys[] = "@(send|invokesuper|invokeblock)_*";

enum { MOST_REASONS = 128, MOST_STUBS = 16, LONGEST_FALLBACK = 512 };

static struct reasons {
    struct yjit_counter none; /* for where YJIT counts no reason */
    size_t count;
    struct yjit_counter items[MOST_REASONS];
} exit_reasons = {.none.name = "not_compiled"}, fallback_reasons = {.none.name = "send_other"};

/* The code of each bytecode starts by raising this. */
static struct yjit_counter instructions;

/* YJIT compiles a bytecode once for each case that it meets, and each has a stub. */
struct notes {
    struct yjit_counter *exit_reason;
    jitstat_exit exit;
    size_t stubs_seen;
    struct {
        const void *stub;
        jitstat_miss miss;
    } fallbacks[MOST_STUBS];
};

static const struct hooks *offered;

static bool add_reason(struct reasons *reasons, const char *key) {
    bool is_added =
        reasons->count < MOST_REASONS && yjit_counter_find(&reasons->items[reasons->count], key);
    reasons->count += is_added;
    return is_added;
}

bool yjit_sites_add_key(const char *key) {
    if (!exits_have_sites())
        return false;
    if (strcmp(key, "yjit_insns_count") == 0)
        yjit_counter_find(&instructions, key);
    if (fnmatch(exit_keys, key, FNM_EXTMATCH) == 0)
        return add_reason(&exit_reasons, key);
    return offered->traces_yjit_sends && fnmatch(fallback_keys, key, FNM_EXTMATCH) == 0 &&
           add_reason(&fallback_reasons, key);
}

bool yjit_sites_count_reasons(void) {
    return exit_reasons.count > 0;
}

static struct yjit_counter *reason_for_exit(struct yjit_counter *likely) {
    if (likely && yjit_counter_gain(likely) > 0)
        return likely;
    struct yjit_counter *found = &exit_reasons.none;
    for (size_t i = 0; i < exit_reasons.count; i++)
        if (yjit_counter_gain(&exit_reasons.items[i]) > 0)
            found = &exit_reasons.items[i];
    return found;
}

void yjit_sites_skip(void) {
    reason_for_exit(NULL);
}

/* The kernel does the reading, since what lies before a piece of code may not be mapped. */
static struct yjit_counter *reason_for_fallback(const char *stub) {
    char code[LONGEST_FALLBACK];
    struct iovec copy = {code, sizeof code};
    struct iovec original = {(void *)(stub - sizeof code), sizeof code};
    if (process_vm_readv(getpid(), &copy, 1, &original, 1, 0) != sizeof code)
        return &fallback_reasons.none;
    for (size_t at = sizeof code - sizeof(void *); at > 0; at--) {
        const volatile uint64_t *address = NULL;
        memcpy((void *)&address, code + at, sizeof(void *));
        if (address == instructions.address)
            break;
        for (size_t i = 0; i < fallback_reasons.count; i++)
            if (address == fallback_reasons.items[i].address)
                return &fallback_reasons.items[i];
    }
    return &fallback_reasons.none;
}

static struct notes *notes_at(struct instruction *instruction) {
    if (instruction && !instruction->notes)
        instruction->notes = allocate(sizeof(struct notes));
    return instruction ? instruction->notes : NULL;
}

static jitstat_exit exit_at(const VALUE *pc) {
    struct instruction *instruction = frames_instruction_at(pc);
    struct notes *notes = notes_at(instruction);
    if (!notes)
        return (jitstat_exit){0};
    struct yjit_counter *reason = reason_for_exit(notes->exit_reason);
    if (reason != notes->exit_reason) {
        notes->exit_reason = reason;
        notes->exit = jitstat_define_exit(instruction->site, reason->name);
        if (reason->cause.index == 0)
            reason->cause = advice_define(EXIT, reason->name, reason->name);
    }
    return notes->exit;
}

static jitstat_miss fallback_at(const void *stub, const VALUE *pc) {
    struct instruction *instruction = frames_instruction_at(pc);
    struct notes *notes = notes_at(instruction);
    if (!notes)
        return (jitstat_miss){0};
    for (size_t i = 0; i < MOST_STUBS; i++)
        if (notes->fallbacks[i].stub == stub)
            return notes->fallbacks[i].miss;
    struct yjit_counter *reason = reason_for_fallback(stub);
    if (reason->cause.index == 0)
        reason->cause = advice_define(FALLBACK, reason->name, reason->name);
    size_t oldest = notes->stubs_seen++ % MOST_STUBS;
    notes->fallbacks[oldest].stub = stub;
    return notes->fallbacks[oldest].miss =
               jitstat_define_miss(instruction->site, reason->cause, NULL);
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

static void on_fallback(const void *stub, const uintptr_t *pc) {
    if (!exits_have_sites())
        return;
    int error = errno;
    code_lock();
    jitstat_add_misses(fallback_at(stub, pc), 1);
    code_unlock();
    if (polling_is_due())
        polling_serve_in_compiled_code(pc);
    errno = error;
}

void yjit_sites_prepare(struct hooks *hooks) {
    offered = hooks;
    hooks->yjit_exit = on_exit_taken;
    hooks->yjit_fallback = on_fallback;
}
