#include "viewer/record/survivors.h"

#include <sys/prctl.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/record/processes.h"

enum { PATIENCE_MICROSECONDS = 3 * 1000 * 1000, POLL_MICROSECONDS = 5 * 1000, MOST_NAMED = 5 };

void survivors_adopt(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* Returns one of them, or NULL. */
static const char *add_open_files(GHashTable *in_use, pid_t pid, const char *folder) {
    g_autoptr(GPtrArray) paths = process_open_files(pid);
    const char *added = NULL;
    for (guint i = 0; i < paths->len; i++) {
        if (!g_str_has_prefix(paths->pdata[i], folder))
            continue;
        char *path = g_strdup(paths->pdata[i]);
        g_hash_table_add(in_use, path);
        added = path;
    }
    return added;
}

GHashTable *survivors_await(struct child *child, const char *folder, const char *traces) {
    int64_t end = g_get_monotonic_time() + PATIENCE_MICROSECONDS;
    int signals = signals_received();
    while (child_reap_orphans(child) && g_get_monotonic_time() < end &&
           signals_received() == signals) {
        g_usleep(POLL_MICROSECONDS);
        child->elapsed = (uint64_t)(g_get_monotonic_time() - child->started) * 1000;
    }
    g_autoptr(GArray) living = process_descendants(getpid());
    if (living->len == 0)
        return NULL;
    GHashTable *in_use = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < living->len; i++) {
        struct process_state process = process_state(g_array_index(living, pid_t, i));
        const char *path = add_open_files(in_use, process.pid, folder);
        child->usage.cpu += process.cpu;
        child->usage.peak = MAX(child->usage.peak, process_peak_bytes(process.pid));
        if (i < MOST_NAMED && path)
            complain("process %d (%s) lives on; the trace has it up to now, and it goes on "
                     "writing to %s",
                     (int)process.pid, process.name, path);
        else if (i < MOST_NAMED)
            complain("process %d (%s) lives on; anything that it records goes to %s",
                     (int)process.pid, process.name, traces);
    }
    if (living->len > MOST_NAMED)
        complain("%u more live on, and write to %s", living->len - MOST_NAMED, traces);
    return in_use;
}
