/* Starts and ends the companion in each thread that loads it, and times the collector's pauses.
 * Node's own events of collections have more detail, but it writes them only if it exits normally.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "viewer/vms/v8/companion/companion.h"

/* From node_api.h, v8-callbacks.h and v8-statistics.h, so that building needs no Node. */
enum { GC_MINOR = 1 | 2, GC_MAJOR = 4, USED_HEAP_SIZE = 4, MOST_TEXT = 1024 };
typedef void gc_callback(void *isolate, int type, int flags, void *data);
int napi_get_uv_event_loop(void *environment, void **loop);
int napi_add_env_cleanup_hook(void *environment, void (*hook)(void *), void *data);
int napi_create_int32(void *environment, int32_t number, void **value);
const char *v8_version(void) __asm__("_ZN2v82V810GetVersionEv");
void *v8_current_isolate(void) __asm__("_ZN2v87Isolate10GetCurrentEv");
void v8_get_heap_statistics(void *isolate, size_t *statistics) __asm__(
    "_ZN2v87Isolate17GetHeapStatisticsEPNS_14HeapStatisticsE");
#define GC_CALLBACK(when)                                                                          \
    __asm__("_ZN2v87Isolate21AddGC" when                                                           \
            "CallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_S2_")
void v8_before_gc(void *isolate, gc_callback *callback, void *data, int types)
    GC_CALLBACK("Prologue");
void v8_after_gc(void *isolate, gc_callback *callback, void *data, int types)
    GC_CALLBACK("Epilogue");

static struct watched *main_thread;

void write_record(const struct watched *watched, const char *kind, const uint64_t *numbers,
                  int count, const char *text) {
    char record[(size_t)MOST_NUMBERS * 19 + MOST_TEXT] = {RECORD_MARK};
    char *end = stpcpy(record + 1, kind);
    for (int i = 0; i < count; i++) {
        end = stpcpy(end, ",0x");
        for (int shift = (63 - __builtin_clzll(numbers[i] | 1)) & ~3; shift >= 0; shift -= 4)
            *end++ = "0123456789abcdef"[numbers[i] >> shift & 15];
    }
    if (text) {
        *end++ = ',';
        end = mempcpy(end, text, strnlen(text, MOST_TEXT));
    }
    *end++ = '\n';
    if (watched->log >= 0 && write(watched->log, record, (size_t)(end - record)) < 0)
        return; /* the disk is full, and V8's own lines are being lost too */
}

void write_notice(const struct watched *watched, const char *text) {
    write_record(watched, "notice", NULL, 0, text);
}

static uint64_t used_heap(void *isolate) {
    size_t statistics[64] = {0};
    v8_get_heap_statistics(isolate, statistics);
    return statistics[USED_HEAP_SIZE];
}

static void begin_collection(void *isolate, int type, int flags, void *data) {
    (void)type, (void)flags;
    struct watched *watched = data;
    watched->bytes_before = used_heap(isolate);
    watched->collection_start = read_clock(CLOCK_MONOTONIC);
}

static void end_collection(void *isolate, int type, int flags, void *data) {
    (void)flags;
    struct watched *watched = data;
    uint64_t numbers[] = {atomic_exchange(&watched->collection_start, 0),
                          read_clock(CLOCK_MONOTONIC), type == GC_MAJOR, watched->bytes_before,
                          used_heap(isolate)};
    write_record(watched, "gc", numbers, 5, NULL);
}

/* A copy of V8's descriptor shares its offset, so neither writer overwrites the other. */
static int copy_log_descriptor(void *isolate) {
    char name[64];
    snprintf(name, sizeof name, "/logs/isolate-%p-%d-", isolate, (int)getpid());
    DIR *descriptors = opendir("/proc/self/fd");
    int log = -1;
    for (const struct dirent *entry; descriptors && log < 0 && (entry = readdir(descriptors));) {
        char path[4096] = {0};
        if (readlinkat(dirfd(descriptors), entry->d_name, path, sizeof path - 1) > 0 &&
            strstr(path, name))
            log = fcntl((int)strtol(entry->d_name, NULL, 10), F_DUPFD_CLOEXEC, 0);
    }
    if (descriptors)
        closedir(descriptors);
    return log;
}

/* `watched` is never freed, since V8's callbacks and a pending signal may still point to it. */
static void stop(void *data) {
    struct watched *watched = data;
    sampler_stop(watched);
    watcher_stop(watched);
    write_record(watched, "end", NULL, 0, NULL);
    close(watched->log);
    watched->log = -1;
}

/* process.exit runs no hooks. A forked child has no watcher to wait for. */
static void stop_main_thread(void) {
    if (main_thread->log >= 0 && main_thread->id == syscall(SYS_gettid))
        stop(main_thread);
}

/* These kinds of line were off while Node itself started. V8 12 and 13 do not log what Maglev
 * inlines, so the time of such a function would go to its caller. */
static void set_flags(void) {
    long major = strtol(v8_version(), NULL, 10);
    set_v8_flags("--log-source-code --log-source-position --log-maps");
    if (major == 12 || major == 13)
        set_v8_flags("--no-maglev-inlining");
}

/* The module's value is the descriptor of the log. */
__attribute__((visibility("default"))) void *napi_register_module_v1(void *environment,
                                                                     void *exports) {
    void *isolate = v8_current_isolate();
    struct watched *watched = calloc(1, sizeof *watched);
    if (!watched || (watched->log = copy_log_descriptor(isolate)) < 0) {
        free(watched);
        return exports;
    }
    watched->isolate = isolate;
    watched->id = (pid_t)syscall(SYS_gettid);
    pthread_getcpuclockid(pthread_self(), &watched->cpu_clock);
    napi_get_uv_event_loop(environment, &watched->loop);
    stack_find(&watched->stack, isolate);
    v8_before_gc(isolate, begin_collection, watched, GC_MINOR | GC_MAJOR);
    v8_after_gc(isolate, end_collection, watched, GC_MINOR | GC_MAJOR);
    watcher_start(watched);
    sampler_start(watched);
    napi_add_env_cleanup_hook(environment, stop, watched);
    if (watched->id == getpid()) {
        main_thread = watched;
        atexit(stop_main_thread);
        set_flags();
    }
    napi_create_int32(environment, watched->log, &exports);
    return exports;
}
