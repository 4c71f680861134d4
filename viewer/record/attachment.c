#include "viewer/record/attachment.h"

#include <signal.h>

#include "viewer/base/error.h"
#include "viewer/base/quantity.h"
#include "viewer/record/signals.h"

enum { POLL_MICROSECONDS = 20 * 1000 };

char *attachment_find_program(pid_t pid, GError **error) {
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", (int)pid);
    g_autofree char *program = g_file_read_link(link, NULL);
    if (!process_is_alive(pid))
        (void)FAIL(error, "--attach %d: there is no such process", (int)pid);
    else if (!program || kill(pid, 0) != 0)
        (void)FAIL(error, "--attach %d: no permission; run jitview as that process's user",
                   (int)pid);
    else if (process_state(pid).letter == 'T')
        (void)FAIL(error, "--attach %d: it is stopped; wake it with: kill -CONT %d", (int)pid,
                   (int)pid);
    else if (g_str_has_suffix(program, " (deleted)")) /* upgraded since it started */
        return g_strndup(program, strlen(program) - strlen(" (deleted)"));
    else
        return g_steal_pointer(&program);
    return NULL;
}

bool attachment_wait(const struct attachment *attachment) {
    if (attachment->duration > 0)
        complain("profiling process %d for %s", (int)attachment->pid,
                 words_for_time(attachment->duration).text);
    else
        complain("profiling process %d until Ctrl-C", (int)attachment->pid);
    int64_t end = attachment->duration > 0
                      ? g_get_monotonic_time() + (int64_t)(attachment->duration / 1000)
                      : INT64_MAX;
    while (process_is_alive(attachment->pid)) {
        int64_t left = end - g_get_monotonic_time();
        if (left <= 0 || signals_received() > 0)
            return true;
        lookout_look(&attachment->lookout);
        g_usleep((gulong)MIN(left, POLL_MICROSECONDS));
    }
    return false;
}
