/* jitstat: records which bytecode left the fast path, why, and when. This header is the manual.
 *
 * Link with -ljitstat, define the things that you want to count, and count them. Defining a thing
 * gives a handle, a small value that stands for it in later calls. Counts gather in memory, and a
 * flush, ten times a second, writes what has changed to a file, the trace, which jitview shows.
 *
 * There is nothing to start or to shut down. The environment decides what happens:
 *
 *   JITSTAT_TRACE      The file to write; %p becomes the process id. Unset or empty records
 *                      nothing. A new run replaces the file. Every further process of the run
 *                      writes trace.PID.mp beside trace.mp, with its own counts alone.
 *   JITSTAT_FLUSH_MS   Time between flushes, 100 by default. It stretches to keep flushing under 5%
 *                      of a core. 0 starts no thread, and writes only on a full buffer, a flush, a
 *                      mark or exit.
 *   JITSTAT_LEVEL      "basic" (or 1) turns the detailed counters off.
 *                      "detailed" (or 2) is the default.
 *   JITSTAT_SAMPLE_HZ  Samples to ask for in each second of a thread's CPU time, 1000 by default.
 *
 * Rules for every call:
 *   - It is safe on any thread, in constructors and in destructors. In a signal handler, only the
 *     calls that say so are safe.
 *   - It never aborts, exits, raises a signal or changes errno. After a failure the recorder warns
 *     once on stderr and stops; what it has written still opens.
 *   - Strings are copied, up to 64 KiB each. NULL is the empty string.
 *   - Handles are passed by value, and last as long as the process or until jitstat_retire. A
 *     zeroed handle records nothing.
 *   - Defining takes a lock, so keep the handle. Defining the same thing gives the same handle.
 *   - A call that defines or counts does not wait for the file, unless JITSTAT_FLUSH_MS is 0.
 *   - In a struct that you fill in, zero whatever you do not set. It may gain fields at its end,
 *     and programs that were built before then keep working.
 *   - With recording off it is still valid: definitions give zeroed handles, and reads give 0.
 *
 * Calls marked JITSTAT_INLINE are compiled into the caller. Those that count take no lock and use
 * no locked instruction, yet are exact under threads. The library also exports each under the same
 * name, for hosts in other languages. With JITSTAT_DISABLE defined, every call compiles to nothing
 * and the library is not needed.
 */
#ifndef JITSTAT_H
#define JITSTAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef JITSTAT_DISABLE
#define JITSTAT_API static inline __attribute__((always_inline, unused))
#define JITSTAT_INLINE JITSTAT_API
#else
#define JITSTAT_API __attribute__((visibility("default")))
#ifndef JITSTAT_INLINE
#define JITSTAT_INLINE static inline __attribute__((unused))
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */
typedef struct { uint32_t index; } jitstat_method;
typedef struct { uint32_t index; } jitstat_site;
typedef struct { uint32_t index; } jitstat_counter;
typedef struct { uint32_t index; } jitstat_phase;
typedef struct { uint32_t index; } jitstat_exit;
typedef struct { uint32_t index; } jitstat_type;
typedef struct { uint32_t index; } jitstat_tuple;
typedef struct { uint32_t index; } jitstat_tier;
typedef struct { uint32_t index; } jitstat_cause;
typedef struct { uint32_t index, slow; } jitstat_miss;
typedef struct { const void *state; } jitstat_signature;
typedef struct { const void *state; } jitstat_histogram;
typedef struct { void *state; } jitstat_gauge;
typedef struct { uint64_t id; } jitstat_span;
typedef struct { uint32_t depth, serial; } jitstat_frame;
typedef struct { uint64_t serial; } jitstat_checkpoint;
/* clang-format on */

/* ---- The recording -------------------------------------------------------------------------- */

/* Whether anything is being recorded. Use it to skip work that only prepares a call. */
JITSTAT_API bool jitstat_enabled(void);

/* Names the VM, and tells the reader in a sentence what a fast and a slow hit are in it. */
JITSTAT_API void jitstat_describe(const char *vm, const char *what_fast_and_slow_mean);

/* Says that hits are counted only part of the time, so that the viewer labels them as samples. */
JITSTAT_API void jitstat_label_hits_as_samples(bool as_samples);

/* Changes the time between flushes, unless JITSTAT_FLUSH_MS is set. Rarer ones make a smaller
 * trace. */
JITSTAT_API void jitstat_set_flush_interval(uint32_t milliseconds);

/* Labels this moment. It flushes, so `jitview --from NAME` splits the counts exactly here. */
JITSTAT_API void jitstat_mark(const char *name);

/* Writes all that any thread has recorded so far, and waits until the file has taken it. */
JITSTAT_API void jitstat_flush(void);

/* The same, and safe in the VM's own handler of SIGSEGV or SIGABRT. It waits at most a second for
 * another thread, and a second for the file. The trace stays labelled incomplete. */
JITSTAT_API void jitstat_crash_flush(void);

/* Ends the recording and labels the trace complete, as exit() does by itself. It is only for a
 * process whose normal end is _exit(), such as a forked worker. */
JITSTAT_API void jitstat_finish(void);

/* The same, and safe in the handler of a signal that is the process's normal end, such as the
 * SIGTERM that a pool sends its workers. It waits no longer than jitstat_crash_flush does. */
JITSTAT_API void jitstat_finish_in_handler(void);

/* Call the first just before exec: it writes everything and labels the trace complete. If exec
 * returns, call the second, and the recording goes on with nothing lost. */
JITSTAT_API void jitstat_before_exec(void);
JITSTAT_API void jitstat_exec_failed(void);

/* Ends the recorder's one thread, and starts it again, for a moment at which the process must have
 * no other: unshare(CLONE_NEWUSER), or a fork that warns of threads. Pairs nest. No count is lost
 * in between, but only a full buffer or a flush writes any. */
JITSTAT_API void jitstat_stop_flush_thread(void);
JITSTAT_API void jitstat_start_flush_thread(void);

/* Tells whoever reads the trace, in a sentence, something about how it was recorded, such as that a
 * part of it is off and why. A trace has each sentence once. */
JITSTAT_API void jitstat_notice(const char *sentence);

/* Nanoseconds on a monotonic clock, from 0 at the start. No fork or later trace turns it back. */
JITSTAT_API uint64_t jitstat_now(void);

/* ---- Recording a part of a run -------------------------------------------------------------- */

/* Starts a new trace at `path`, which has the form of JITSTAT_TRACE, and replaces a file of that
 * name. Returns 0, or else an errno value and prints nothing: EALREADY while recording. */
JITSTAT_API int jitstat_start(const char *path);

/* Ends the trace and labels it complete. The recorder is then on standby: counting costs what it
 * does with recording off, but definitions give real handles, and every handle counts again in each
 * later trace. */
JITSTAT_API void jitstat_stop(void);

/* Puts the recorder on standby, unless it is recording. A VM that may be started later calls this
 * first, before it defines or counts anything. */
JITSTAT_API void jitstat_stand_by(void);

/* ---- Methods and sites ------------------------------------------------------------------------
 *
 * A method is any named piece of the program's code, and a site is one place in a method. */

/* `unit` is the file or module that holds the method. All four arguments together identify it,
 * because VMs reuse ids. Line 0 is an unknown line. */
JITSTAT_API jitstat_method jitstat_define_method(const char *unit, uint64_t id, const char *name,
                                                 uint32_t line);

/* The same with more to say. A function written in C is a method with no unit. */
typedef struct {
    const char *unit;
    uint64_t id;
    const char *name;
    uint32_t line;
    const char *label; /* what people read in place of `name`, such as Ledger.parse(String) */
    bool is_library;   /* does as jitstat_set_library, for its unit */
} jitstat_method_info;
JITSTAT_INLINE jitstat_method jitstat_define_method_as(const jitstat_method_info *info);

/* One bytecode of a method: `bc_index` is its position there, and `bytecode` its name. A site costs
 * up to 32 bytes in each thread that counts hits. */
JITSTAT_API jitstat_site jitstat_define_site(jitstat_method method, uint32_t bc_index,
                                             const char *bytecode, uint32_t line);

/* A site that is known only by its line, or not even that, as in a C function. It counts no hits,
 * but serves for samples, exits, misses and all else. */
JITSTAT_API jitstat_site jitstat_define_line(jitstat_method method, uint32_t line);

/* Either of those two, with more to say. */
typedef struct {
    jitstat_method method;
    uint32_t bc_index;
    const char *bytecode; /* NULL for a site that is known by its line and column, with no hits */
    uint32_t line;
    uint32_t column;     /* from 1 */
    const char *operand; /* such as the name of the attribute that the bytecode loads */
} jitstat_site_info;
JITSTAT_INLINE jitstat_site jitstat_define_site_as(const jitstat_site_info *info);

/* A site for hits whose method is not known. They appear in the `opcodes` view alone. */
JITSTAT_API jitstat_site jitstat_define_opcode(const char *bytecode);

/* Says that the method's code is gone. Its counts stay, and its memory is used again. That ends the
 * method's handle, and every handle and address that was made from it: one that is used too late
 * corrupts no memory, but its count may be lost or go elsewhere. So give different ids to methods
 * that are alive together. Once 4,096 methods have been retired, each further one that lived for
 * under ten seconds is counted as part of one method, "(short-lived code)". */
JITSTAT_API void jitstat_retire(jitstat_method method);

/* Says that a unit is not the user's own code, so that findings in it stand apart. */
JITSTAT_API void jitstat_set_library(const char *unit);

/* Hands over the source of a unit that is no file, such as a string given to eval: up to 16 MiB,
 * once for each unit. For a unit that is a file, the recorder keeps a digest by itself. */
JITSTAT_API void jitstat_set_source(const char *unit, const char *text, size_t size);

/* ---- Fast and slow hits -----------------------------------------------------------------------
 *
 * A hit is one run of a site. The VM decides what is fast: an inline cache that hits, say. */

JITSTAT_INLINE void jitstat_fast(jitstat_site site);
JITSTAT_INLINE void jitstat_slow(jitstat_site site);
JITSTAT_API void jitstat_add_hits(jitstat_site site, uint64_t fast, uint64_t slow);

/* A specialised operation, such as an addition of two integers. Count it with jitstat_add. */
JITSTAT_API jitstat_counter jitstat_define_typed_op(const char *name);

/* ---- Why a site is slow -----------------------------------------------------------------------
 *
 * A cause is one reason for being slow, and a miss is one cause at one site. jitview makes each
 * cause that has advice into a finding, with an estimate of the time that following it saves:
 *
 *     About 75 ms (4%), at FILE:LINE in METHOD: DETAIL. EXPLANATION ADVICE
 *
 * So write those three in plain words, for a user of the VM. A cause whose name is the reason of an
 * exit, an invalidation, an abort or a refused inlining, or the path of a counter, explains those
 * as well, and needs no miss. */

/* No advice means that the program cannot cure it. A cost of 0 is unknown. The name identifies a
 * cause, so its first definition stands. */
JITSTAT_API jitstat_cause jitstat_define_cause(const char *name, const char *advice,
                                               uint64_t ns_per_hit);

/* A cause's reach is the sampled time that it is blamed for. That is the time at its site, unless
 * these flags widen or narrow it. */
enum {
    JITSTAT_REACH_CALLEES = 1,     /* and what the site calls */
    JITSTAT_REACH_LINE = 2,        /* the site's whole line */
    JITSTAT_REACH_METHOD = 4,      /* its whole method */
    JITSTAT_REACH_UNCOMPILED = 8,  /* only time outside compiled code */
    JITSTAT_REACH_HOOKS = 16,      /* and its direct callees, with their C calls but no others */
    JITSTAT_REACH_NOT_NATIVE = 32, /* not time in native tiers */
    JITSTAT_REACH_COUNTED = 64,    /* none: the estimate is misses times ns_per_hit */
    JITSTAT_REACH_AT_MOST = 128,   /* the time is shown as what is at stake, and not as a gain */
    JITSTAT_REACH_IDLE = 256,      /* no finding: waits in this reach are for want of work */
    JITSTAT_REACH_NOT_WAITS = 512  /* only CPU time, whatever the cause's kind */
};

/* The kind of finding that a cause gives. That of a wait is about time spent waiting too. */
typedef enum {
    JITSTAT_CAUSE_JIT,
    JITSTAT_CAUSE_GROWTH,
    JITSTAT_CAUSE_REPEAT,
    JITSTAT_CAUSE_CALL,
    JITSTAT_CAUSE_WAIT,
    JITSTAT_CAUSE_ALLOCATION,
    JITSTAT_CAUSE_GC
} jitstat_cause_kind;

typedef struct {
    const char *name;
    const char *advice;
    uint64_t ns_per_hit; /* what one miss costs; it gives the estimate where there are no samples */
    const char *explanation;
    uint32_t saving; /* the percentage of the blamed time that the advice saves; 0 means 100 */
    uint32_t reach;
    jitstat_cause_kind kind;
    /* With a callee, the cause needs no miss: it applies to calls of each method of that name, in
     * that unit if one is given. Both are patterns with * and ?, and | parts alternatives. */
    const char *callee;
    const char *callee_unit;
} jitstat_cause_info;
JITSTAT_INLINE jitstat_cause jitstat_define_cause_as(const jitstat_cause_info *info);

/* `detail` is what is particular to this site, such as which class. A site keeps 16 misses of one
 * cause apart, and counts further ones together. */
JITSTAT_API jitstat_miss jitstat_define_miss(jitstat_site site, jitstat_cause cause,
                                             const char *detail);

typedef struct {
    jitstat_site site;
    jitstat_cause cause;
    const char *detail;
    const char *group;   /* a cause gives one finding for each group, such as a class's name */
    jitstat_site origin; /* the place to blame, such as the line that writes the class */
    uint64_t ns_per_hit; /* where it differs from the cause's */
} jitstat_miss_info;
JITSTAT_INLINE jitstat_miss jitstat_define_miss_as(const jitstat_miss_info *info);

/* A slow hit of the miss's site, and its cause. Call it in place of jitstat_slow. */
JITSTAT_INLINE void jitstat_slow_because(jitstat_miss miss);

/* The cause alone: for hits that are counted already, or a cost that is never counted as slow. */
JITSTAT_INLINE void jitstat_add_misses(jitstat_miss miss, uint64_t count);

/* For a cause that is only looked for now and then: counts the times that it was, found or not. The
 * finding then says "so many of so many", and its gain is scaled likewise. It takes the lock. */
JITSTAT_API void jitstat_add_trials(jitstat_miss miss, uint64_t count);

/* ---- Samples ----------------------------------------------------------------------------------
 *
 * A sample is an amount of one measure at a stack of sites, innermost first. It has three labels.
 * The VM gives the tier, which is the kind of code that was running, or else the kind of wait. The
 * recorder adds the thread's name and the phases that are open on it. */

typedef enum {
    JITSTAT_CPU,       /* nanoseconds on a processor */
    JITSTAT_WAITING,   /* nanoseconds off it */
    JITSTAT_ALLOCATED, /* bytes */
    JITSTAT_LIVE       /* a change in the bytes that are not yet freed, which may be negative */
} jitstat_measure;

typedef enum {
    JITSTAT_WAIT_SLEEP,
    JITSTAT_WAIT_IO,
    JITSTAT_WAIT_LOCK,
    JITSTAT_WAIT_GIL, /* any lock that the VM needs to run the program */
    JITSTAT_WAIT_AWAIT,
    JITSTAT_WAIT_CHILD,
    JITSTAT_WAIT_CORE,
    JITSTAT_WAIT_OTHER
} jitstat_wait;

/* A sample keeps the outermost phases, and the start of its thread's name and of its detail. */
enum { JITSTAT_SAMPLE_PHASES = 16, JITSTAT_SAMPLE_TEXT = 127 };

typedef enum {
    JITSTAT_TIER_INTERPRETED,
    JITSTAT_TIER_COMPILED,
    JITSTAT_TIER_NATIVE,
    JITSTAT_TIER_GC,
    JITSTAT_TIER_COMPILER
} jitstat_tier_kind;

/* Define compiled tiers from the lowest up: the last is taken to be the top tier. */
JITSTAT_API jitstat_tier jitstat_define_tier(const char *name, jitstat_tier_kind kind);

/* What the sampler hands to the VM's function. */
typedef struct {
    void *context;        /* as given to jitstat_start_sampling */
    void *interrupted;    /* the thread's ucontext_t */
    uint64_t nanoseconds; /* the weight; lower it to leave out time that is not the program's */
    jitstat_site *stack;  /* room for `capacity` sites; filling it all marks the stack as cut */
    size_t capacity;
    size_t depth; /* set these two; both start as zero */
    jitstat_tier tier;
    /* The VM may change the next four. Texts are copied once its function has returned. */
    const char *detail;      /* NULL; the type that is allocated, or what is waited for */
    const char *thread_name; /* NULL for the thread's own */
    jitstat_phase *phases;   /* those open on the thread, with room for JITSTAT_SAMPLE_PHASES */
    size_t phase_count;
    /* The rest are for a thread that waits. */
    int32_t thread_id;     /* as gettid gives it */
    jitstat_wait wait;     /* what its system call suggests; change it if the VM knows better */
    int64_t system_call;   /* its number, or -1 if that is not known */
    uint64_t arguments[6]; /* of that call */
} jitstat_sample;

typedef enum {
    JITSTAT_SAMPLE_TAKEN,    /* record it; with no tier, it counts as lost */
    JITSTAT_SAMPLE_LOST,     /* the stack could not be read, so its time is shown as lost */
    JITSTAT_SAMPLE_DEFERRED, /* not a typical moment: the thread's next sample gets its time */
    JITSTAT_SAMPLE_DROPPED,  /* record nothing: it is not the program's, or the VM adds it later */
    JITSTAT_SAMPLE_OWN       /* the thread was in a probe, so its time is the profiler's own */
} jitstat_sample_result;

/* It runs in a signal handler on the sampled thread, which may be any thread of the process and may
 * be on its alternate signal stack. So it should keep its locals under 2 KiB, and must not lock,
 * allocate or load. That rules out dl_iterate_phdr, the C++ unwinder, and a thread-local variable
 * of a shared library unless its model is initial-exec. */
typedef jitstat_sample_result jitstat_sampler(jitstat_sample *sample);

typedef struct {
    jitstat_sampler *running;
    /* NULL, or a function that reads the stack of the thread `sample->thread_id`, which waits. It
     * runs on the recorder's thread, about 100 times a second, but only for a thread that has run
     * since it was last asked. It needs no tier, and may call only jitstat_sample_site. The thread
     * may wake or exit meanwhile. The sample is then thrown away, but the function must not crash.
     */
    jitstat_sampler *waiting;
    void *context;
} jitstat_sampling_info;

/* Samples every thread, from now on, in forked children and in each later trace too. Time spent
 * waiting for a core goes to the stacks that then run. No sleeping thread is signalled, so no
 * system call ends early. The signal is one that the C library keeps from programs, so the host
 * cannot receive, block or take it. Without a timer it warns and returns false, and counting goes
 * on. A new thread is found within 10 to 40 ms, or at once if it calls jitstat_name_thread. */
JITSTAT_INLINE bool jitstat_start_sampling_as(const jitstat_sampling_info *info);

/* Says that a thread now waits for something else though it has not run, as when another thread
 * puts it in the queue for the VM's lock. `waiting` is then asked again. It takes no lock. */
JITSTAT_API void jitstat_wait_changed(int32_t thread_id);

/* The same as jitstat_start_sampling_as, for CPU time alone. A thread is not sampled while it
 * blocks SIGURG: that time is lost. */
JITSTAT_API bool jitstat_start_sampling(jitstat_sampler *sampler, void *context);

/* Once this returns, the VM's functions are not running and will not be called again. */
JITSTAT_API void jitstat_stop_sampling(void);

/* For the VM's function, on meeting code that it has no handle for. It copies both descriptions,
 * and gives a site that is valid in this sample's stack alone; the recorder defines the real one
 * later. `site->method` is ignored. It takes no lock, so a fault while it reads may be jumped out
 * of. A zeroed site means that the sample's 256 KiB are used up, and cuts the stack there. */
JITSTAT_INLINE jitstat_site jitstat_sample_site(jitstat_sample *sample,
                                                const jitstat_method_info *method,
                                                const jitstat_site_info *site);

/* For a VM with a timer of its own. These four are safe in a signal handler. A stack keeps its
 * innermost 512 sites, and may be empty. Zeroed sites in it are left out. */
JITSTAT_API void jitstat_add_sample(const jitstat_site *stack, size_t depth, jitstat_tier tier,
                                    uint64_t nanoseconds);
JITSTAT_API void jitstat_add_lost_sample(uint64_t nanoseconds);

/* A sample of any measure. */
typedef struct {
    jitstat_measure measure;
    int64_t amount;
    const jitstat_site *stack;
    size_t depth;
    jitstat_tier tier;           /* CPU time needs one */
    jitstat_wait wait;           /* for JITSTAT_WAITING */
    const char *detail;          /* the type that was allocated, or what was waited for */
    const char *thread_name;     /* NULL for the calling thread's; a task may go by its own */
    const jitstat_phase *phases; /* outermost first; NULL for those open on the calling thread */
    size_t phase_count;
} jitstat_sample_info;
JITSTAT_INLINE void jitstat_add_sample_as(const jitstat_sample_info *info);

/* The weight for a sample of CPU time: the calling thread's CPU time since it last asked. The first
 * answer in each trace is 0, so ask once when the timer starts. */
JITSTAT_API uint64_t jitstat_cpu_elapsed(void);

/* ---- Allocations ------------------------------------------------------------------------------
 *
 * Report every allocation, and the recorder picks some to stand for all, by their bytes. Neither
 * call locks or allocates, so both are safe inside an allocator. One that is not picked costs a few
 * nanoseconds. */

/* If the block is picked, `describe` is called at once to fill in the stack, and the type as the
 * detail. It needs no tier. A NULL address says that jitstat_freed will not follow, so the block
 * counts as allocated and never as live. */
JITSTAT_API void jitstat_allocated(void *address, size_t size, jitstat_sampler *describe,
                                   void *context);

/* On any thread, before the memory can be handed out again. An unknown address is ignored. */
JITSTAT_API void jitstat_freed(const void *address);

/* ---- The cost of profiling --------------------------------------------------------------------
 *
 * The recorder times its own work, shows that time under its own name, and keeps it out of samples.
 * What runs on the program's threads may take a twentieth of their CPU time. Past that, probes are
 * refused first, and then samples grow rarer and weigh more. A probe is any further work that the
 * VM does for the profile, such as watching a call. */

/* Whether there is time in the budget for a probe now. Safe in a signal handler. */
JITSTAT_API bool jitstat_may_probe(void);

/* The calling thread's CPU time between these two is the profiler's own, and is shown under the
 * name `work`. Pairs nest, and the outermost counts. A pair costs about a microsecond. */
JITSTAT_API void jitstat_begin_own_work(void);
JITSTAT_API void jitstat_end_own_work(const char *work);

/* The same for time that the calling thread has just spent, and that the VM has measured. */
JITSTAT_API void jitstat_add_own_time(const char *work, uint64_t nanoseconds);

/* A chore is work to be done now and then, for which the VM needs no thread of its own. It runs on
 * the recorder's thread while there is a trace, in forked children too, and never across a fork. It
 * returns the nanoseconds until it is next due, or 0 to end. It must not wait for the program. It
 * may call the recorder, even jitstat_stop, but not to start or stop anything else. */
typedef uint64_t jitstat_chore(void *context);

/* The first call is at once. False if there are 8 already. With JITSTAT_FLUSH_MS=0 none runs. */
JITSTAT_API bool jitstat_start_chore(jitstat_chore *chore, void *context);

/* Once this returns, the chore is not running and will not be called again. */
JITSTAT_API void jitstat_stop_chore(jitstat_chore *chore);

/* ---- A method's history -----------------------------------------------------------------------
 *
 * Totals are exact. The trace has a method's first 64 events, and then the latest of each flush. */

JITSTAT_API void jitstat_compiled(jitstat_method method, jitstat_tier tier, uint64_t code_bytes);

/* The same for code that starts within a method, such as a trace or a loop, and with a reason. */
JITSTAT_API void jitstat_compiled_at(jitstat_site start, jitstat_tier tier, uint64_t code_bytes,
                                     const char *reason);

/* The method's compiled code was thrown away. `culprit` is the site to blame, or zeroed. */
JITSTAT_API void jitstat_invalidated(jitstat_method method, jitstat_site culprit,
                                     const char *reason);

/* The compiler gave up on the site's method, at that site. */
JITSTAT_API void jitstat_aborted(jitstat_site site, const char *reason);

/* ---- Counters ------------------------------------------------------------------------------- */

typedef enum { JITSTAT_COUNT, JITSTAT_BYTES, JITSTAT_NANOSECONDS } jitstat_unit;
typedef enum { JITSTAT_BASIC = 1, JITSTAT_DETAILED } jitstat_level;

/* A counter in a tree of groups: "exit/guard_type" sums into "exit". Within one part of the path,
 * "\/" is a slash and "\\" a backslash. Counters can be made at any time, for one opcode, say. */
JITSTAT_API jitstat_counter jitstat_define_counter(const char *path);

/* The same with a unit and a level. A counter that JITSTAT_LEVEL turns off gets a zeroed handle. */
JITSTAT_API jitstat_counter jitstat_define_counter_as(const char *path, jitstat_unit unit,
                                                      jitstat_level level);

/* The counter with this path, or a zeroed handle if there is none. */
JITSTAT_API jitstat_counter jitstat_find_counter(const char *path);

JITSTAT_INLINE void jitstat_add(jitstat_counter counter, uint64_t amount);

/* Declares a struct with one handle for each entry of a list, and a function that defines them:
 *
 *     #define VM_COUNTERS(X)                                              \
 *         X(guard_type, "exit/guard_type", JITSTAT_COUNT, JITSTAT_BASIC)  \
 *         X(compile_time, "time/compile", JITSTAT_NANOSECONDS, JITSTAT_DETAILED)
 *     JITSTAT_COUNTERS(vm_counters, VM_COUNTERS)
 *
 *     struct vm_counters counters = vm_counters_define();
 *     jitstat_add(counters.guard_type, 1);
 */
#define JITSTAT_COUNTERS(name, LIST)                                                               \
    struct name {                                                                                  \
        LIST(JITSTAT_MEMBER_)                                                                      \
    };                                                                                             \
    static inline __attribute__((unused)) struct name name##_define(void) {                        \
        struct name counters = {LIST(JITSTAT_DEFINITION_)};                                        \
        return counters;                                                                           \
    }

/* Adds the time until the end of the block to a counter of JITSTAT_NANOSECONDS. */
#define JITSTAT_TIMER(counter)                                                                     \
    JITSTAT_GUARD_(struct jitstat_timer_, jitstat_stop_timer_) = jitstat_start_timer_(counter)

/* Says that the compiler emitted this many more places that increment the counter (or removed
 * them, if negative). The view shows its share of such places beside its share of the counts. */
JITSTAT_API void jitstat_add_code_sites(jitstat_counter counter, int64_t sites);

/* Asks the viewer to show one counter or group over the sum of others, all given by path. */
JITSTAT_API void jitstat_define_ratio(const char *name, const char *part, const char *const *whole,
                                      size_t whole_count);

/* Addresses for compiled code to increment. They never move, and are valid with recording off.
 * All threads share them, so a count is exact with one writer, or else with a locked add. */
JITSTAT_API uint64_t *jitstat_counter_address(jitstat_counter counter);
JITSTAT_API uint64_t *jitstat_fast_address(jitstat_site site);
JITSTAT_API uint64_t *jitstat_slow_address(jitstat_site site);

/* Adds to a counter what a variable of the VM holds now, and all that it gains. Each flush reads
 * the variable, so take it back with jitstat_unwatch before it is freed. A 32-bit one may wrap, if
 * it gains less than 2^32 between flushes. A 64-bit one that falls is taken to restart from 0. */
JITSTAT_API void jitstat_watch64(jitstat_counter counter, const uint64_t *variable);
JITSTAT_API void jitstat_watch32(jitstat_counter counter, const uint32_t *variable);
JITSTAT_API void jitstat_unwatch(const void *variable);

/* One counter's value over all threads, since the last reset. It leaves out counters below it. */
JITSTAT_API uint64_t jitstat_read(jitstat_counter counter);

/* Visits every counter, in order of definition. `visit` may call the recorder. */
typedef void jitstat_visitor(const char *path, uint64_t value, void *context);
JITSTAT_API void jitstat_read_all(jitstat_visitor *visit, void *context);

/* Makes reads start from 0 again. The trace keeps every count, and gains a mark named "reset". */
JITSTAT_API void jitstat_reset(void);

/* ---- Gauges and histograms ------------------------------------------------------------------ */

/* A value that goes up and down. The trace has its exact lowest and highest between flushes.
 * Changing one takes no lock, but does use locked instructions. */
JITSTAT_API jitstat_gauge jitstat_define_gauge(const char *name, jitstat_unit unit);
JITSTAT_API void jitstat_set_gauge(jitstat_gauge gauge, int64_t value);
JITSTAT_API void jitstat_add_gauge(jitstat_gauge gauge, int64_t change);
JITSTAT_API int64_t jitstat_read_gauge(jitstat_gauge gauge);

/* Counts values in buckets of one size. Values past 4,096 distinct buckets count as "other". */
JITSTAT_API jitstat_histogram jitstat_define_histogram(const char *name, uint64_t bucket_size);
JITSTAT_API void jitstat_observe(jitstat_histogram histogram, uint64_t value);

/* ---- Side exits ----------------------------------------------------------------------------- */

/* A side exit is a jump from compiled code back to the interpreter, as when a guard fails. This is
 * one reason for that at one site. Count each exit inline, by address, or with its stack. */
JITSTAT_API jitstat_exit jitstat_define_exit(jitstat_site site, const char *reason);
JITSTAT_INLINE void jitstat_count_exit(jitstat_exit exit);

/* For compiled code to increment, under the rules of jitstat_counter_address. */
JITSTAT_API uint64_t *jitstat_exit_address(jitstat_exit exit);

/* `walk` fills in the call sites above the exit, innermost first, and returns how many. */
typedef size_t jitstat_stack_walker(jitstat_site *callers, size_t capacity, void *context);
JITSTAT_API void jitstat_count_exit_with_stack(jitstat_exit exit, jitstat_stack_walker *walk,
                                               void *context);

/* Walks the stack for one exit in `one_in`, chosen at random, and labels those stacks as samples.
 * The others are counted as skipped, so the totals by site and reason stay exact. */
JITSTAT_API void jitstat_sample_exit_stacks(uint32_t one_in);

/* ---- Phases -----------------------------------------------------------------------------------
 *
 * A phase is a named activity, such as parsing. Each stretch of time spent in it is a span. */

JITSTAT_API jitstat_phase jitstat_define_phase(const char *name);

/* A phase such as running the program or a callback: any phase that begins directly inside it
 * suspends the stack, as jitstat_suspend does, until that inner phase ends. */
JITSTAT_API jitstat_phase jitstat_define_yielding_phase(const char *name);

/* Phases nest on the calling thread, up to 4,096 deep. Ending an outer phase ends those inside it,
 * and the viewer warns of that repair. No event is ever dropped: a thread that outruns the file
 * waits for it. */
JITSTAT_INLINE void jitstat_begin(jitstat_phase phase);
JITSTAT_INLINE void jitstat_end(jitstat_phase phase);

/* For longjmp. Take a checkpoint before setjmp, and unwind to it after a jump: that ends every
 * phase that the thread has begun since and not ended, with no warning. */
JITSTAT_API jitstat_checkpoint jitstat_take_checkpoint(void);
JITSTAT_API void jitstat_unwind(jitstat_checkpoint checkpoint);

/* Begins a phase, always or under a condition, and ends it on leaving the block. */
#define JITSTAT_SCOPE(phase) JITSTAT_SCOPE_IF(true, phase)
#define JITSTAT_SCOPE_IF(condition, phase)                                                         \
    JITSTAT_GUARD_(jitstat_phase, jitstat_stop_scope_) = jitstat_start_scope_(condition, phase)

/* Stops charging the thread's open phases, and charges them again. Phases that begin in between
 * have no parent. Pairs nest. */
JITSTAT_API void jitstat_suspend(void);
JITSTAT_API void jitstat_resume(void);

/* The name of the thread's innermost running phase, or NULL. It takes the lock. */
JITSTAT_API const char *jitstat_current_phase(void);

/* Names the calling thread, in its samples and on the timeline. */
JITSTAT_API void jitstat_name_thread(const char *name);

/* A child of the innermost phase whose length is known but whose start is not. */
JITSTAT_API void jitstat_add_duration(jitstat_phase phase, uint64_t nanoseconds);

/* Time that helper threads spent on a phase, shown apart from its wall time. It goes to the calling
 * thread's open span of that phase or, if there is none, under the innermost. */
JITSTAT_API void jitstat_add_parallel_time(jitstat_phase phase, uint64_t nanoseconds);

/* A span that does not nest, such as a phase around an `await`. Any thread may close it. */
JITSTAT_API jitstat_span jitstat_open_span(jitstat_phase phase);
JITSTAT_API void jitstat_close_span(jitstat_span span);

/* The same, as a part of another such span, which may be zeroed. */
JITSTAT_API jitstat_span jitstat_open_span_in(jitstat_phase phase, jitstat_span parent);

/* Attributes, such as the method being compiled, of an open span or of jitstat_innermost(), the
 * thread's innermost phase. A key that ends in "_ns" or "_bytes" gives its number that unit. */
JITSTAT_INLINE jitstat_span jitstat_innermost(void);
JITSTAT_API void jitstat_set_text(jitstat_span span, const char *key, const char *text);
JITSTAT_API void jitstat_set_number(jitstat_span span, const char *key, int64_t number);
JITSTAT_API void jitstat_add_number(jitstat_span span, const char *key, int64_t amount);

/* ---- Garbage collection --------------------------------------------------------------------- */

/* A cycle is one collection, made of slices with the program running between them. Close it with
 * jitstat_close_span. It may begin or close inside a slice, its own or another cycle's.
 * Set those of these attributes that the VM has, and any of its own:
 *
 *     nonincremental_reason  zones_collected  zones_total  zones_swept  heap_bytes
 *     compartments_collected  compartments_total  compartments_swept  scc_total_ns  scc_max_ns
 *     chunks_made  chunks_destroyed  minor_collections  store_buffer_overflows  arenas_relocated
 */
JITSTAT_API jitstat_span jitstat_gc_begin_cycle(const char *kind, const char *reason);

/* A slice is one pause, and a phase on the thread's stack: phases inside it form its own tree.
 * A budget of 0 and a NULL state are left out. Its further attributes are reset_reason and
 * page_faults. One that learns its cycle late can set the attribute "cycle" to that span's id. */
JITSTAT_API void jitstat_gc_begin_slice(jitstat_span cycle, const char *reason, uint64_t budget_ns,
                                        const char *first_state);
JITSTAT_API void jitstat_gc_end_slice(const char *last_state);

/* A nursery collection is a pause that belongs to no cycle. It may happen inside a slice. */
JITSTAT_API void jitstat_gc_begin_nursery(const char *reason);
JITSTAT_API void jitstat_gc_end_nursery(void);

/* The longest pause since the figure was last cleared, in nanoseconds. */
JITSTAT_API uint64_t jitstat_gc_longest_pause(void);
JITSTAT_API void jitstat_gc_clear_longest_pause(void);

/* Time with and without a pause under way. A zeroed `earlier` gives the totals so far; pass those
 * totals later to get the interval since. */
typedef struct {
    uint64_t mutator_ns;
    uint64_t gc_ns;
} jitstat_gc_times;
JITSTAT_API jitstat_gc_times jitstat_gc_times_since(jitstat_gc_times earlier);

/* The callback runs on the collecting thread, just outside the pause, even with recording off.
 * It may call the recorder. NULL removes it. */
typedef enum {
    JITSTAT_GC_SLICE_BEGIN,
    JITSTAT_GC_SLICE_END,
    JITSTAT_GC_NURSERY_BEGIN,
    JITSTAT_GC_NURSERY_END
} jitstat_gc_event;
typedef void jitstat_gc_callback(jitstat_gc_event event, void *context);
JITSTAT_API void jitstat_gc_set_callback(jitstat_gc_callback *callback, void *context);

/* ---- Types and calls --------------------------------------------------------------------------
 *
 * Memory is bounded. A method keeps 32 pairs of signature and argument tuple. For each of those, a
 * site keeps 16 distinct things of each kind. The rest count as "other", so totals stay exact. */

enum { JITSTAT_CONCRETE = 0, JITSTAT_TYPE_OBJECT = 1, JITSTAT_READ_WRITE = 2 };

/* `inner` is the type inside a container, and zeroed for any other type. */
JITSTAT_API jitstat_type jitstat_define_type(const char *name, unsigned flags, jitstat_type inner);

/* The types of a call's arguments; a zeroed type is an unknown one. Past 262,144 distinct tuples,
 * every new one is the tuple "other". One that the thread has defined before takes no lock. */
JITSTAT_API jitstat_tuple jitstat_define_tuple(const jitstat_type *types, size_t count);

/* The shape of a call in the VM's own words, such as "2 positional, named: key". */
JITSTAT_API jitstat_signature jitstat_define_signature(const char *text);

/* Zero whatever is not known. */
typedef struct {
    jitstat_method method;
    jitstat_tuple arguments;
    jitstat_signature signature;
    jitstat_site from;    /* the caller's site, which is credited with the method and arguments */
    bool caller_is_outer; /* the caller's frame encloses the method lexically */
    bool resumed;         /* a generator or coroutine goes on: follow the frame, count no call */
} jitstat_call;

/* The recorder follows each thread's stack. Frames that were unwound without notice are dropped
 * when an outer frame is left, or when a site of an outer frame's method reports anything. */
JITSTAT_INLINE jitstat_frame jitstat_enter(const jitstat_call *call);
JITSTAT_API void jitstat_leave(jitstat_frame frame);

/* Counts a switch to compiled code (on-stack replacement) in a frame that has not been left. */
JITSTAT_API void jitstat_count_osr(jitstat_frame frame);

/* What a site saw, kept apart for each argument tuple of the running frame. Once a thread has seen
 * a thing, seeing it again takes no lock, except for jitstat_saw_value. */
JITSTAT_API void jitstat_saw_type(jitstat_site site, jitstat_type type);
JITSTAT_API void jitstat_saw_dispatch(jitstat_site site, uint32_t result_index);
JITSTAT_API void jitstat_saw_value(jitstat_site site, const char *value);

/* ---- Inlining ------------------------------------------------------------------------------- */

enum { JITSTAT_UNKNOWN = -1 };

typedef struct {
    jitstat_site site; /* the caller and its bcIndex */
    jitstat_method callee;
    bool inlined;
    const char *reason;
    int64_t size; /* these three may be JITSTAT_UNKNOWN; the view shows the latest of each */
    int64_t frequency;
    int64_t locals;
} jitstat_inlining;

/* Counts one decision of the compiler. */
JITSTAT_INLINE void jitstat_count_inlining(const jitstat_inlining *decision);

/* A counter for how often that call site then runs, for jitstat_add or jitstat_counter_address. */
JITSTAT_INLINE jitstat_counter jitstat_define_inlining_runs(const jitstat_inlining *decision);

#include "jitstat_inline.h"

#ifdef __cplusplus
}
#endif

#endif
