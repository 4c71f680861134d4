#include "viewer/record/survivors.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/record/child.h"
#include "viewer/record/processes.h"

enum { PATIENCE_MICROSECONDS = 3 * 1000 * 1000, POLL_MICROSECONDS = 5 * 1000, MOST_NAMED = 5 };

void survivors_adopt(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool has_children(void) {
    pid_t ended = 0;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    return ended == 0;
}

/* Of struct process_state, parents first. */
static GArray *descendants(void) {
    g_autoptr(GArray) all = all_processes();
    GArray *found = g_array_new(false, false, sizeof(struct process_state));
    for (guint next = 0; next <= found->len && found->len < all->len; next++) {
        pid_t parent =
            next == 0 ? getpid() : g_array_index(found, struct process_state, next - 1).pid;
        for (guint i = 0; i < all->len; i++)
            if (g_array_index(all, struct process_state, i).parent == parent)
                g_array_append_val(found, g_array_index(all, struct process_state, i));
    }
    return found;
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

GHashTable *survivors_await(const char *folder) {
    int64_t end = g_get_monotonic_time() + PATIENCE_MICROSECONDS;
    int signals = signals_received();
    while (has_children() && g_get_monotonic_time() < end && signals_received() == signals)
        g_usleep(POLL_MICROSECONDS);
    g_autoptr(GArray) living = has_children() ? descendants() : NULL;
    if (!living || living->len == 0)
        return NULL;
    GHashTable *in_use = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < living->len; i++) {
        const struct process_state *process = &g_array_index(living, struct process_state, i);
        const char *path = add_open_files(in_use, process->pid, folder);
        if (i < MOST_NAMED && path)
            complain("process %d (%s) lives on; the trace has it up to now, and it goes on "
                     "writing to %s",
                     (int)process->pid, process->name, path);
        else if (i < MOST_NAMED)
            complain("process %d (%s) lives on; anything that it records goes to %s",
                     (int)process->pid, process->name, folder);
    }
    if (living->len > MOST_NAMED)
        complain("%u more live on, and write to %s", living->len - MOST_NAMED, folder);
    return in_use;
}
