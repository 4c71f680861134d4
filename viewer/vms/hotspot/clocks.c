#include "viewer/vms/hotspot/clocks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "viewer/base/hash.h"
#include "viewer/import/pattern.h"
#include "viewer/record/harvest.h"

/* With thousands of threads, rounds grow rarer, so that they take at most a fiftieth of a core. */
enum { LEAST_INTERVAL_MICROSECONDS = 50 * 1000, IDLE_TO_BUSY = 50 };

struct totals {
    uint64_t cpu;
    uint64_t run_queue;
};

struct jvm {
    pid_t pid;
    FILE *file; /* NULL once it has ended */
    uint64_t cpu;
    GHashTable *threads; /* by id, of struct totals */
};

struct clocks {
    char *folder;
    bool wants_allocations;
    GHashTable *jvms; /* by pid */
    int64_t due;
};

static void free_jvm(gpointer data) {
    struct jvm *jvm = data;
    g_clear_pointer(&jvm->file, fclose);
    g_hash_table_unref(jvm->threads);
    g_free(jvm);
}

struct clocks *clocks_new(const char *folder, bool wants_allocations) {
    struct clocks *clocks = g_new(struct clocks, 1);
    *clocks = (struct clocks){g_strdup(folder), wants_allocations, number_table_new(free_jvm)};
    return clocks;
}

void clocks_free(void *data) {
    struct clocks *clocks = data;
    g_hash_table_unref(clocks->jvms);
    g_free(clocks->folder);
    g_free(clocks);
}

pid_t pid_in_name(const char *path) {
    struct trace_text name = trace_text_of(strrchr(path, '/') + 1);
    uint64_t pid = 0;
    bool is_named =
        match(name, "hotspot-pid-%u-%*", &pid) || match(name, "%*_%*_%*_%*_%*_%*_%u", &pid);
    return is_named && pid < INT32_MAX ? (pid_t)pid : 0;
}

static bool read_small_file(const char *folder, const char *thread, const char *name, char *text,
                            size_t most) {
    g_autofree char *path = g_strjoin("/", folder, thread, name, NULL);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, most - 1);
    if (file >= 0)
        close(file);
    text[MAX(size, 0)] = '\0';
    return size > 0;
}

static uint64_t nanoseconds_on(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* With no file, the reading is only remembered. */
static void read_thread(struct jvm *jvm, const char *folder, const char *id, GHashTable *before,
                        FILE *file) {
    char text[96];
    if (!read_small_file(folder, id, "schedstat", text, sizeof text))
        return;
    char *rest = NULL;
    struct clock_reading reading = {.thread = strtoull(id, NULL, 10)};
    struct totals now = {strtoull(text, &rest, 10), strtoull(rest, NULL, 10)};
    const struct totals *last = g_hash_table_lookup(before, number_key(reading.thread));
    g_hash_table_insert(jvm->threads, number_key(reading.thread), g_memdup2(&now, sizeof now));
    reading.cpu = now.cpu - (last ? MIN(last->cpu, now.cpu) : 0);
    reading.run_queue = now.run_queue - (last ? MIN(last->run_queue, now.run_queue) : 0);
    if (!file || reading.cpu == 0)
        return;
    read_small_file(folder, id, "comm", reading.name, sizeof reading.name);
    reading.name[strcspn(reading.name, "\n")] = '\0';
    fwrite(&reading, sizeof reading, 1, file);
}

static void read_jvm(struct jvm *jvm, FILE *file) {
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", (int)jvm->pid);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    clockid_t clock = 0;
    if (!listing || clock_getcpuclockid(jvm->pid, &clock) != 0) {
        g_clear_pointer(&jvm->file, fclose);
        return;
    }
    g_autoptr(GHashTable) before = jvm->threads;
    jvm->threads = number_table_new(g_free);
    for (const char *id; (id = g_dir_read_name(listing));)
        read_thread(jvm, folder, id, before, file);
    uint64_t cpu = MAX(nanoseconds_on(clock), jvm->cpu);
    struct clock_reading whole = {.unix_time = nanoseconds_on(CLOCK_REALTIME),
                                  .cpu = cpu - jvm->cpu};
    jvm->cpu = cpu;
    if (file && fwrite(&whole, sizeof whole, 1, file) == 1)
        fflush(file);
}

/* An attached process's user owns the folder, so a link that is there is not followed. */
static struct jvm *add_jvm(struct clocks *clocks, pid_t pid) {
    g_autofree char *path = g_strdup_printf("%s/%d" CLOCKS_SUFFIX, clocks->folder, (int)pid);
    struct clock_reading first = {.thread = clocks->wants_allocations};
    struct jvm *jvm = g_new(struct jvm, 1);
    *jvm = (struct jvm){pid, fopen(path, "wbxe"), .threads = number_table_new(g_free)};
    memcpy(first.name, CLOCKS_MAGIC, sizeof first.name);
    if (jvm->file && fwrite(&first, sizeof first, 1, jvm->file) == 1)
        fflush(jvm->file);
    g_hash_table_insert(clocks->jvms, number_key((uint64_t)pid), jvm);
    return jvm;
}

void clocks_add_running(struct clocks *clocks, pid_t pid) {
    read_jvm(add_jvm(clocks, pid), NULL);
}

void clocks_look_now(struct clocks *clocks) {
    uint64_t own_cpu = nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
    g_autoptr(GPtrArray) entries = files_in(clocks->folder, "");
    for (guint i = 0; i < entries->len; i++) {
        pid_t pid = pid_in_name(entries->pdata[i]);
        if (pid > 0 && !g_hash_table_contains(clocks->jvms, number_key((uint64_t)pid)))
            add_jvm(clocks, pid);
    }
    FOR_EACH_ENTRY (entry, clocks->jvms)
        if (((struct jvm *)entry.value)->file)
            read_jvm(entry.value, ((struct jvm *)entry.value)->file);
    int64_t spent = (int64_t)(nanoseconds_on(CLOCK_THREAD_CPUTIME_ID) - own_cpu) / 1000;
    clocks->due = g_get_monotonic_time() + MAX(LEAST_INTERVAL_MICROSECONDS, IDLE_TO_BUSY * spent);
}

void clocks_look(void *clocks) {
    if (g_get_monotonic_time() >= ((struct clocks *)clocks)->due)
        clocks_look_now(clocks);
}
