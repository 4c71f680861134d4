/* The thread may wake while its frames are read, and their fields then do not belong together. So
 * they are only copied at first, and what they point to is read once the thread's CPU clock shows
 * that it has not run. The collector is held off meanwhile, so all that stays alive. */
#include "recorder/vms/ruby/waits.h"

#include <fnmatch.h>
#include <time.h>

#include "recorder/vms/common/clock.h"
#include "recorder/vms/ruby/collections.h"
#include "recorder/vms/ruby/methods.h"
#include "recorder/vms/ruby/stacks.h"
#include "recorder/vms/ruby/threads.h"

/* One more than the recorder keeps, so that it can tell a stack that was cut. */
enum { MOST_FRAMES = 513 };

/* Ruby parks a thread in the same way for many things, so the method says more than the system
 * call. The first row that matches applies. */
static const struct {
    const char *methods;
    jitstat_wait wait;
} kinds[] = {
    {"Kernel[#.]sleep", JITSTAT_WAIT_SLEEP},
    {"@(Thread|Monitor)[#:]*", JITSTAT_WAIT_LOCK},
    {"@(Process?(::Status).wait*|Kernel[#.]@(system|`))", JITSTAT_WAIT_CHILD},
    {"@(IO|*Socket|*Server|Addrinfo)[#.]*", JITSTAT_WAIT_IO},
};

/* The kernel's number for a thread's CPU clock, which libc gives only for a pthread_t. */
static uint64_t cpu_time_of(int32_t thread) {
    return read_clock((clockid_t)(~(uint32_t)thread << 3 | 6));
}

static jitstat_wait kind_in(const struct method_entry *method, jitstat_wait otherwise) {
    char name[C_NAME_BYTES];
    methods_name_c_method(method, name);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (fnmatch(kinds[i].methods, name, FNM_EXTMATCH) == 0)
            return kinds[i].wait;
    return otherwise;
}

static size_t copy_frames(const struct context *context, struct frame_copy *copies) {
    struct context seen = *context;
    size_t depth = 0;
    if ((uintptr_t)seen.frame - (uintptr_t)seen.stack > seen.stack_size * sizeof(VALUE))
        return 0;
    for (const struct frame *frame = seen.frame; frame < root_frame(&seen) && depth < MOST_FRAMES;
         frame++) {
        copies[depth] = stacks_copy(frame);
        depth += copies[depth].c_method || copies[depth].iseq;
    }
    return depth;
}

static jitstat_sample_result read_thread(jitstat_sample *sample) {
    static struct frame_copy copies[MOST_FRAMES];
    uint64_t before = cpu_time_of(sample->thread_id);
    struct found_thread thread = threads_find(sample->thread_id);
    if (!thread.context)
        return JITSTAT_SAMPLE_DROPPED;
    size_t depth = copy_frames(thread.context, copies);
    if (cpu_time_of(sample->thread_id) != before ||
        threads_find(sample->thread_id).context != thread.context)
        return JITSTAT_SAMPLE_DEFERRED;
    for (size_t i = 0; i < depth && stacks_push(sample, copies[i]);)
        i++;
    if (thread.state == WANTS_GVL)
        sample->wait = JITSTAT_WAIT_GIL;
    else if (depth > 0 && copies[0].c_method)
        sample->wait = kind_in(copies[0].c_method, sample->wait);
    return JITSTAT_SAMPLE_TAKEN;
}

jitstat_sample_result waits_take_sample(jitstat_sample *sample) {
    if (!collections_hold_still())
        return JITSTAT_SAMPLE_DEFERRED;
    jitstat_sample_result result = read_thread(sample);
    collections_release();
    return result;
}
