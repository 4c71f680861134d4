#include "viewer/record/meter.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/record/account_writer.h"
#include "viewer/record/processes.h"
#include "viewer/record/signals.h"

#define READINGS "/jitview-readings"

enum {
    LEAST_INTERVAL_MICROSECONDS = 20 * 1000,
    WIDEST_INTERVAL_MICROSECONDS = 100 * 1000,
    READINGS_IN_RUN = 50,
    LEAST_WRITE_INTERVAL_MICROSECONDS = 50 * 1000,
    IDLE_TO_BUSY = 200, /* readings take at most this part of a core, however many threads run */
    STARVED_PERCENT = 25,
    ONE_THREAD_PERCENT = 90,
    MEMORY_GRAIN = 128, /* a change of less than this part is not written */
};

/* The file is an array of these. The first has the Unix time of the start, and nothing else. */
struct reading {
    uint64_t time;
    uint64_t largest; /* resident bytes of one process, */
    uint64_t sum;     /* and of all */
    uint64_t asleep;  /* these two are totals so far */
    uint64_t throttled;
    struct usage usage;
};

struct meter {
    FILE *file;
    char *quota; /* see find_quota */
    uint64_t throttled_before;
    const struct lookout *lookout;
    pid_t helper;
    int64_t start, read_at, due, written_at;
    struct reading now, written;
};

static void write_reading(struct meter *meter, struct reading reading) {
    fwrite(&reading, sizeof reading, 1, meter->file);
    fflush(meter->file);
}

/* The nanoseconds for which a cgroup has been throttled, by its cpu.stat of version 1 or 2. */
static uint64_t read_throttled(const char *path) {
    g_autofree char *text = NULL;
    const char *line =
        path && g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, "\nthrottled_") : NULL;
    return line ? g_ascii_strtoull(line + strcspn(line, " "), NULL, 10) *
                      (g_str_has_prefix(line, "\nthrottled_usec") ? 1000 : 1)
                : 0;
}

/* The cpu.stat of the nearest cgroup, jitview's own or one above it, that has a quota; or NULL. */
static char *find_quota(void) {
    g_autofree char *groups = NULL;
    g_autoptr(GRegex) pattern = g_regex_new("^\\d+:((?:\\w+,)*cpu(?:,\\w+)*|):(/.*)",
                                            G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL) ||
        !g_regex_match(pattern, groups, 0, &match))
        return NULL;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    for (char *end = strchr(parts[2], '\0'); end; end = strrchr(parts[2], '/')) {
        *end = '\0';
        g_autofree char *path =
            g_build_filename("/sys/fs/cgroup", parts[1], parts[2], "cpu.stat", NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "nr_periods ") &&
            !strstr(text, "nr_periods 0\n"))
            return g_steal_pointer(&path);
    }
    return NULL;
}

struct meter *meter_new(const char *folder, const struct lookout *lookout, GError **error) {
    g_autofree char *path = g_strconcat(folder, READINGS, NULL);
    struct meter meter = {.file = fopen(path, "wbe"), .lookout = lookout};
    if (!meter.file) {
        (void)FAIL(error, "cannot make %s: %s", path, g_strerror(errno));
        return NULL;
    }
    meter.quota = find_quota();
    meter.throttled_before = read_throttled(meter.quota);
    write_reading(&meter, (struct reading){.time = (uint64_t)g_get_real_time() * 1000});
    meter.start = meter.read_at = g_get_monotonic_time();
    meter.due = meter.start + LEAST_INTERVAL_MICROSECONDS;
    return g_memdup2(&meter, sizeof meter);
}

void meter_exempt(struct meter *meter, pid_t helper) {
    meter->helper = helper;
}

static int64_t own_cpu_microseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

static bool has_moved(uint64_t old, uint64_t new) {
    return MAX(old, new) - MIN(old, new) > old / MEMORY_GRAIN;
}

static uint64_t throttled_so_far(const struct meter *meter) {
    uint64_t total = read_throttled(meter->quota);
    return MAX(total - MIN(meter->throttled_before, total), meter->now.throttled);
}

static void take_reading(struct meter *meter, int64_t now) {
    struct reading *reading = &meter->now;
    bool is_awake = false;
    g_autoptr(GArray) family = process_descendants(getpid());
    reading->largest = reading->sum = 0;
    for (guint i = 0; i < family->len; i++) {
        pid_t pid = g_array_index(family, pid_t, i);
        if (pid == meter->helper || pid == signals_witness())
            continue;
        uint64_t bytes = process_resident_bytes(pid);
        reading->largest = MAX(reading->largest, bytes);
        reading->sum += bytes;
        is_awake = is_awake || process_is_runnable(pid);
    }
    reading->time = (uint64_t)(now - meter->start) * 1000;
    if (!is_awake && reading->sum > 0)
        reading->asleep += (uint64_t)(now - meter->read_at) * 1000;
    reading->throttled = throttled_so_far(meter);
    meter->read_at = now;
    if (reading->sum > 0 && now - meter->written_at >= LEAST_WRITE_INTERVAL_MICROSECONDS &&
        (has_moved(meter->written.largest, reading->largest) ||
         has_moved(meter->written.sum, reading->sum) ||
         has_moved(meter->written.throttled, reading->throttled) ||
         has_moved(meter->written.asleep, reading->asleep))) {
        write_reading(meter, meter->written = *reading);
        meter->written_at = now;
    }
}

/* Waking costs more than a reading, so they thin out as a run goes on. A lookout needs them all. */
static int64_t least_interval(const struct meter *meter, int64_t now) {
    int64_t share = meter->lookout->state ? 0 : (now - meter->start) / READINGS_IN_RUN;
    return CLAMP(share, LEAST_INTERVAL_MICROSECONDS, WIDEST_INTERVAL_MICROSECONDS);
}

int meter_tick(struct meter *meter) {
    int64_t now = g_get_monotonic_time();
    if (now >= meter->due) {
        int64_t before = own_cpu_microseconds();
        take_reading(meter, now);
        meter->due =
            now + MAX(least_interval(meter, now), IDLE_TO_BUSY * (own_cpu_microseconds() - before));
        lookout_look(meter->lookout);
    }
    return (int)((meter->due - now) / 1000 + 1);
}

void meter_finish(struct meter *meter, int64_t end, struct usage usage) {
    write_reading(
        meter, (struct reading){.time = MAX((uint64_t)(end - meter->start) * 1000, meter->now.time),
                                .asleep = meter->now.asleep,
                                .throttled = throttled_so_far(meter),
                                .usage = usage});
    g_free(meter->quota);
    fclose(meter->file);
    g_free(meter);
}

static void write_gauge(struct account_writer *account, uint64_t time, const char *name,
                        uint64_t bytes) {
    account_count(account, time,
                  (struct trace_cell){.kind = TRACE_CELL_GAUGE,
                                      .unit = TRACE_UNIT_BYTES,
                                      .name = trace_text_of(name)},
                  bytes);
}

static void write_time(struct account_writer *account, uint64_t time, enum trace_cell_kind kind,
                       const char *name, uint64_t nanoseconds) {
    account_count(account, time,
                  (struct trace_cell){
                      .kind = kind, .unit = TRACE_UNIT_NANOSECONDS, .name = trace_text_of(name)},
                  nanoseconds);
}

/* For a VM that samples no waits, so that a busy machine is not taken for a wait for input. */
static void write_wait_for_a_core(struct account_writer *account, uint64_t time, uint64_t wait) {
    uint32_t tier = account_define(
        account,
        &(struct trace_event){TRACE_TIER, .tier = {trace_text_of("core"), TRACE_TIER_CORE}});
    account_count(account, time,
                  (struct trace_cell){
                      .kind = TRACE_CELL_WAITING, .unit = TRACE_UNIT_NANOSECONDS, .context = tier},
                  wait);
}

/* Readings only sample the sleep. Where nearly all of the work was in one thread, the kernel's
 * account of that thread gives the total, and the readings say when it was. */
static void correct_sleep(struct reading *first, struct reading *last) {
    struct usage usage = last->usage;
    if (usage.main_cpu == 0 || 100 * usage.main_cpu < ONE_THREAD_PERCENT * usage.cpu)
        return;
    uint64_t total = last->time - MIN(usage.cpu + usage.main_queue, last->time);
    for (struct reading *reading = first; reading < last && last->asleep > 0; reading++)
        reading->asleep =
            (uint64_t)((double)reading->asleep / (double)last->asleep * (double)total);
    last->asleep = MAX(total, last[-1].asleep);
}

void meter_write_account(const char *folder, struct traced traced, FILE *trace) {
    g_autofree char *path = g_strconcat(folder, READINGS, NULL);
    g_autofree struct reading *readings = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, (char **)&readings, &size, NULL) || size < 2 * sizeof *readings)
        return;
    struct reading *last = readings + size / sizeof *readings - 1;
    correct_sleep(readings + 1, last);
    struct account_writer *account = account_begin(trace, readings->time);
    bool has_several = false;
    for (const struct reading *reading = readings + 1; reading <= last; reading++) {
        has_several |= reading->sum > reading->largest;
        if (reading->largest > 0)
            write_gauge(account, reading->time, "memory/resident", reading->largest);
        if (reading->largest > 0 && has_several)
            write_gauge(account, reading->time, "memory/resident in all processes", reading->sum);
        write_time(account, reading->time, TRACE_CELL_ASLEEP, NULL,
                   reading->asleep - reading[-1].asleep);
        if (reading->throttled > 0)
            write_time(account, reading->time, TRACE_CELL_COUNTER, "cgroup/throttled",
                       reading->throttled - reading[-1].throttled);
    }
    struct usage usage = last->usage;
    if (usage.cpu > traced.cpu)
        write_time(account, last->time, TRACE_CELL_CPU_TIME, NULL, usage.cpu - traced.cpu);
    if (usage.cpu > traced.explained_cpu && traced.explained_cpu > 0)
        write_time(account, last->time, TRACE_CELL_LOST_TIME, TRACE_UNTRACED_NAME,
                   usage.cpu - traced.explained_cpu);
    if (traced.has_samples && !traced.has_waits &&
        100 * usage.main_queue >= STARVED_PERCENT * last->time)
        write_wait_for_a_core(account, last->time, usage.main_queue);
    if (usage.peak > 0)
        account_count(account, last->time,
                      (struct trace_cell){.kind = TRACE_CELL_PEAK_MEMORY, .unit = TRACE_UNIT_BYTES},
                      usage.peak);
    account_end(account, last->time);
}
