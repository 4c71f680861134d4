#include "waits/waiting.h"

#include "recorder/vms/common/causes.h"
#include "stacks.h"
#include "task_phases.h"
#include "threads.h"
#include "waits/locks.h"
#include "waits/remote.h"
#include "waits/stalls.h"

#include <sys/syscall.h>

#define WAIT .info.kind = JITSTAT_CAUSE_WAIT

/* The first two tell the viewer which waits are no fault. The rest word findings that it makes. */
/* clang-format off */
static const struct cause_row rows[] = {
    CAUSE("waiting for work", NULL, NULL, WAIT, .info.reach = JITSTAT_REACH_IDLE | JITSTAT_REACH_CALLEES,
        .info.callee = "BaseEventLoop.run_forever|Runner.run|Server.serve_forever|BaseServer.serve_forever|"
                       "socket.accept|Queue.get|SimpleQueue.get|_queue.SimpleQueue.get|_signal.pause|input|"
                       "Arbiter.sleep|Arbiter.wait_for_signals|SyncWorker.wait|ThreadWorker.run"),
    CAUSE("waiting for other work", NULL, NULL, WAIT, .info.reach = JITSTAT_REACH_CALLEES,
        .info.callee = "Thread.join|Future.result|Condition.wait|Event.wait|Barrier.wait|Queue.join|"
                       "BaseProcess.join|ApplyResult.get|IMapIterator.next|as_completed|Executor.__exit__|"
                       "Popen.wait|posix.wait*"),
    CAUSE("queue for the VM lock",
        "Only one thread runs Python at a time, and the others wait for the GIL.",
        "Run the work in processes, as with `ProcessPoolExecutor`, or on a free-threaded build.", WAIT),
    CAUSE("waits in a loop",
        "Each wait starts only when the one before has ended.",
        "If they do not depend on one another, start them together, with `asyncio.gather` or a `ThreadPoolExecutor`.", WAIT),
};
/* clang-format on */

void waiting_start(void) {
    remote_start();
    for (const struct cause_row *row = rows; row < rows + CAUSE_COUNT_OF(rows); row++)
        jitstat_define_cause_as(&row->info);
}

/* The subprocess module polls, or reads a pipe, where it could wait for the child. */
static bool waits_for_child(struct walk *walk) {
    static const char *const waiters[] = {"Popen.wait", "Popen.communicate", "BaseProcess.join"};
    for (uint32_t i = 0; i < walk->trail->count && walk->trail->steps[i].owner == STANDARD_CODE;
         i++) {
        char buffer[32];
        const char *name = guard_text(&walk->guard, walk->trail->steps[i].code->co_qualname, buffer,
                                      sizeof buffer);
        for (size_t row = 0; name && row < sizeof waiters / sizeof *waiters; row++)
            if (strcmp(name, waiters[row]) == 0)
                return true;
    }
    return false;
}

static void refine_kind(struct walk *walk, PyThreadState *thread) {
    static char holder[JITSTAT_SAMPLE_TEXT + 1];
    jitstat_sample *sample = walk->sample;
    if (sample->system_call == SYS_futex && threads_is_in_gil(sample->arguments[0]))
        sample->wait = JITSTAT_WAIT_GIL;
    else if (waits_for_child(walk))
        sample->wait = JITSTAT_WAIT_CHILD;
    else if (sample->wait == JITSTAT_WAIT_LOCK && walk->trail->count > 0 &&
             walk->trail->steps[0].owner != STANDARD_CODE &&
             locks_name_holder(&walk->guard, thread, holder, sizeof holder))
        sample->detail = holder;
}

/* A waiting thread that has the GIL has most likely just woken. If it was found so at the last look
 * too, it waits in C code that keeps the GIL. */
static bool has_just_woken(const PyThreadState *thread) {
    static const PyThreadState *holder;
    bool is_new = remote_may_run(thread) && holder != thread;
    if (is_new || (holder == thread && !remote_may_run(thread)))
        holder = is_new ? thread : NULL;
    return is_new;
}

static jitstat_sample_result read_thread(jitstat_sample *sample) {
    static struct trail trail; /* only the recorder's thread comes here */
    struct walk walk = {.sample = sample, .trail = &trail};
    PyThreadState *thread = threads_find(&walk.guard, sample->thread_id);
    if (!thread) {
        stack_push_name(sample, "(native thread)");
        return JITSTAT_SAMPLE_TAKEN;
    }
    if (has_just_woken(thread))
        return JITSTAT_SAMPLE_DEFERRED;
    trail.count = 0;
    sample->phase_count =
        task_phases_of(&walk.guard, thread->context, sample->phases, sample->phase_count);
    if (!stack_push_thread(&walk, thread))
        return JITSTAT_SAMPLE_LOST;
    refine_kind(&walk, thread);
    struct trail *kept =
        sample->wait != JITSTAT_WAIT_GIL && stalls_are_wanted ? trail_begin(thread, 0) : NULL;
    if (kept) {
        kept->count = trail.count;
        memcpy(kept->steps, trail.steps, trail.count * sizeof *trail.steps);
        trail_end(kept, true);
    }
    return JITSTAT_SAMPLE_TAKEN;
}

jitstat_sample_result waiting_take_sample(jitstat_sample *sample) {
    if (!remote_begin_reading())
        return JITSTAT_SAMPLE_DEFERRED;
    jitstat_sample_result result = read_thread(sample);
    remote_end_reading();
    return result;
}
