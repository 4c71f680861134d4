/* A second copy of the process's own Python calls sys.remote_exec, which makes the process run a
 * script that starts the adapter. The adapter then records for as long as jitview holds a lock on
 * the file "lease". So it stops even if jitview is killed, and without the program having to wake.
 * The same is done to each descendant that runs the same program, such as a server's workers. */
#include "viewer/vms/cpython/attach.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/record/child.h"
#include "viewer/vms/cpython/mailbox.h"

enum { WAKE_SECONDS = 5, STOP_SECONDS = 3, POLL_MICROSECONDS = 10 * 1000 };

static const char request[] =
    "import sys\n"
    "if not hasattr(sys, 'remote_exec'):\n"
    "    sys.exit('it is Python %d.%d, and attaching needs 3.14; start it under jitview --profile, "
    "'\n"
    "             'or have it call jitstat.start' % sys.version_info[:2])\n"
    "try:\n"
    "    sys.remote_exec(int(sys.argv[1]), sys.argv[2])\n"
    "except PermissionError:\n"
    "    sys.exit('no permission to write its memory; run jitview as root, or allow debuggers '\n"
    "             'with: sysctl kernel.yama.ptrace_scope=0')\n"
    "except Exception as error:\n"
    "    said = str(error).rstrip('.')\n"
    "    if 'not enabled' in said:\n"
    "        sys.exit(said + '; start it without PYTHON_DISABLE_REMOTE_DEBUG and '\n"
    "                 '-X disable-remote-debug, or under jitview --profile')\n"
    "    sys.exit('it is exiting, or is not yet running a Python program (%s)' % said)\n";

struct target {
    pid_t pid;
    char *script; /* its path for jitview; NULL unless the process has been asked to run it */
};

/* What each process is asked to do. */
struct order {
    const char *adapter;
    bool wants_allocations;
};

static void append_path(GString *script, const char *path) {
    g_string_append(script, "b'");
    for (; *path; path++)
        g_string_append_printf(script, "\\x%02x", (unsigned char)*path);
    g_string_append(script, "', ");
}

/* It lies beside the mailbox and removes itself. A process that wakes after jitview has gone would
 * print an error if it were missing. */
static bool write_script(const struct mailbox *mailbox, const struct order *order,
                         const char *suffix, const char *pid, GError **error) {
    g_autofree char *model = g_build_filename(order->adapter, "jitstat", "_attach.py", NULL);
    g_autofree char *ours = g_strconcat(mailbox->ours, suffix, NULL);
    g_autofree char *theirs = g_strconcat(mailbox->theirs, suffix, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(model, &text, NULL, error))
        return false;
    g_autoptr(GString) script = g_string_new(text);
    g_string_append(script, "\n\nattach(");
    append_path(script, theirs);
    append_path(script, order->adapter);
    append_path(script, mailbox->theirs);
    append_path(script, pid);
    g_string_append(script, order->wants_allocations ? "True)\n" : "False)\n");
    int file = open(ours, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0644);
    bool written = (file >= 0 && write(file, script->str, script->len) == (ssize_t)script->len &&
                    fchmod(file, 0644) == 0 && fchown(file, mailbox->owner.st_uid, -1) == 0) ||
                   FAIL(error, "%s: %s", theirs, g_strerror(errno));
    if (file >= 0)
        close(file);
    if (file >= 0 && !written)
        unlink(ours);
    return written;
}

static void become(gpointer data) {
    const struct stat *user = data;
    if (setgroups(0, NULL) != 0 || setgid(user->st_gid) != 0 || setuid(user->st_uid) != 0)
        _exit(1);
}

/* Root must not run, as root, a program that another user could have written. */
static bool send_script(const char *python, const char *pid, const char *script,
                        const struct stat *owner, GError **error) {
    struct stat program;
    bool is_trusted =
        owner->st_uid == geteuid() || (stat(python, &program) == 0 && program.st_uid == 0);
    const char *command[] = {python, "-I", "-S", "-c", request, pid, script, NULL};
    g_autofree char *said = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_STDOUT_TO_DEV_NULL,
                      is_trusted ? NULL : become, (gpointer)owner, NULL, &said, &status, error))
        return false;
    return status == 0 || FAIL(error, "--attach %s: %s", pid,
                               *said ? g_strchomp(said) : "its Python does not start");
}

static bool ask(struct target *target, const char *python, const struct mailbox *mailbox,
                const struct order *order, GError **error) {
    g_autofree char *pid = g_strdup_printf("%d", (int)target->pid);
    g_autofree char *suffix = g_strdup_printf("-%s.py", pid);
    g_autofree char *ours = g_strconcat(mailbox->ours, suffix, NULL);
    g_autofree char *theirs = g_strconcat(mailbox->theirs, suffix, NULL);
    if (!write_script(mailbox, order, suffix, pid, error))
        return false;
    if (send_script(python, pid, theirs, &mailbox->owner, error))
        target->script = g_steal_pointer(&ours);
    else
        unlink(ours);
    return target->script != NULL;
}

/* Of struct target: the process itself, and then its workers. */
static GArray *find_targets(const struct attachment *attachment) {
    g_autoptr(GArray) processes = all_processes();
    GArray *targets = g_array_new(FALSE, TRUE, sizeof(struct target));
    g_array_append_vals(targets, &(struct target){attachment->pid}, 1);
    for (guint parent = 0; parent < targets->len; parent++) {
        for (guint i = 0; i < processes->len; i++) {
            const struct process_state *child = &g_array_index(processes, struct process_state, i);
            g_autofree char *program =
                child->parent == g_array_index(targets, struct target, parent).pid
                    ? attachment_find_program(child->pid, NULL)
                    : NULL;
            if (g_strcmp0(program, attachment->program) == 0)
                g_array_append_vals(targets, &(struct target){child->pid}, 1);
        }
    }
    return targets;
}

/* "" if the process has begun to record, what went wrong if it has not, or NULL if it is silent. */
static char *answer_of(pid_t pid, const struct mailbox *mailbox) {
    g_autofree char *path = g_strdup_printf("%s/%d.answer", mailbox->ours, (int)pid);
    char *answer = NULL;
    g_file_get_contents(path, &answer, NULL, NULL);
    return answer;
}

/* One answer is enough: a master may sleep for good, and a worker until its next request. */
static bool await_answer(const GArray *targets, const struct mailbox *mailbox, GError **error) {
    int pid = (int)g_array_index(targets, struct target, 0).pid;
    for (int64_t end = g_get_monotonic_time() + (int64_t)WAKE_SECONDS * G_USEC_PER_SEC;
         g_get_monotonic_time() < end && signals_received() == 0; g_usleep(POLL_MICROSECONDS)) {
        for (guint i = 0; i < targets->len; i++) {
            g_autofree char *problem =
                answer_of(g_array_index(targets, struct target, i).pid, mailbox);
            if (problem && (!*problem || i == 0))
                return !*problem || FAIL(error, "--attach %d: %s", pid, problem);
        }
        if (!process_is_alive(pid))
            return FAIL(error, "--attach %d: it was exiting, and has ended", pid);
    }
    return FAIL(error,
                "--attach %d: it did not wake: its main thread is waiting, or in one long call of "
                "C; give that thread some work and try again, or start it under jitview --profile",
                pid);
}

static void name_those_left_out(const GArray *targets, const struct mailbox *mailbox) {
    for (guint i = 0; i < targets->len; i++) {
        const struct target *target = &g_array_index(targets, struct target, i);
        g_autofree char *problem = answer_of(target->pid, mailbox);
        if (target->script && (!problem || *problem))
            complain("process %d is left out: %s", (int)target->pid,
                     problem ? problem : "its main thread never woke");
    }
}

/* A process holds a lock on its trace until that is complete. Forked children have their own. */
static bool is_still_writing(const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    bool is_locked = false;
    for (const char *name; listing && !is_locked && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        int file =
            g_str_has_suffix(name, ".mp") ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
        is_locked = file >= 0 && flock(file, LOCK_SH | LOCK_NB) != 0;
        if (file >= 0)
            close(file);
    }
    return is_locked;
}

static bool ask_all(GArray *targets, const char *python, const struct mailbox *mailbox,
                    const struct order *order, GError **error) {
    if (!ask(&g_array_index(targets, struct target, 0), python, mailbox, order, error))
        return false;
    for (guint i = 1; i < targets->len; i++) {
        g_autoptr(GError) problem = NULL;
        if (!ask(&g_array_index(targets, struct target, i), python, mailbox, order, &problem))
            complain("a worker is left out: %s", problem->message);
    }
    return true;
}

static void release_targets(GArray *targets) {
    for (guint i = 0; i < targets->len; i++) {
        struct target *target = &g_array_index(targets, struct target, i);
        if (target->script && !process_is_alive(target->pid))
            unlink(target->script);
        g_free(target->script);
    }
    g_array_unref(targets);
}

bool cpython_attach(struct attachment *attachment, const char *adapter, GError **error) {
    struct mailbox mailbox;
    if (!mailbox_open(&mailbox, attachment, error))
        return false;
    g_autofree char *path = g_build_filename(mailbox.ours, "lease", NULL);
    int lease = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0644);
    bool is_held = (lease >= 0 && fchmod(lease, 0644) == 0 && flock(lease, LOCK_EX) == 0) ||
                   FAIL(error, "%s: %s", path, g_strerror(errno));
    GArray *targets = find_targets(attachment);
    struct order order = {adapter, attachment->wants_allocations};
    bool has_started = is_held && ask_all(targets, attachment->program, &mailbox, &order, error) &&
                       await_answer(targets, &mailbox, error);
    if (has_started) {
        attachment_wait(attachment);
        name_those_left_out(targets, &mailbox);
    }
    unlink(path);
    if (lease >= 0)
        close(lease);
    for (int64_t end = g_get_monotonic_time() + (int64_t)STOP_SECONDS * G_USEC_PER_SEC;
         is_still_writing(mailbox.ours) && g_get_monotonic_time() < end;)
        g_usleep(POLL_MICROSECONDS);
    release_targets(targets);
    mailbox_close(&mailbox, attachment);
    return has_started;
}
