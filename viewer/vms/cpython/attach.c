/* A second copy of the process's own Python calls sys.remote_exec, which makes the process run a
 * script that starts the adapter. The adapter then records for as long as jitview holds a lock on
 * the file "lease". So it stops even if jitview is killed, and without the program having to wake.
 */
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
    "    sys.exit('%s; start it without PYTHON_DISABLE_REMOTE_DEBUG and -X disable-remote-debug, "
    "'\n"
    "             'or under jitview --profile' % str(error).rstrip('.'))\n";

static void append_path(GString *script, const char *path) {
    g_string_append(script, "b'");
    for (; *path; path++)
        g_string_append_printf(script, "\\x%02x", (unsigned char)*path);
    g_string_append(script, "', ");
}

/* It lies outside the folder and removes itself. A process that wakes after jitview has gone would
 * print an error if it were missing. */
static char *write_script(const struct attachment *attachment, const char *adapter,
                          const struct stat *owner, GError **error) {
    g_autofree char *model = g_build_filename(adapter, "jitstat", "_attach.py", NULL);
    g_autofree char *text = NULL;
    g_autofree char *name = NULL;
    int file = g_file_get_contents(model, &text, NULL, error)
                   ? g_file_open_tmp("jitview-XXXXXX.py", &name, error)
                   : -1;
    if (file < 0)
        return NULL;
    g_autofree char *path = g_canonicalize_filename(name, NULL);
    g_autoptr(GString) script = g_string_new(text);
    g_string_append(script, "\n\nattach(");
    append_path(script, path);
    append_path(script, adapter);
    append_path(script, attachment->folder);
    g_string_append(script, ")\n");
    bool written = (write(file, script->str, script->len) == (ssize_t)script->len &&
                    fchown(file, owner->st_uid, -1) == 0) ||
                   FAIL(error, "%s: %s", path, g_strerror(errno));
    close(file);
    if (!written)
        unlink(path);
    return written ? g_steal_pointer(&path) : NULL;
}

static void become(gpointer data) {
    const struct stat *user = data;
    if (setgroups(0, NULL) != 0 || setgid(user->st_gid) != 0 || setuid(user->st_uid) != 0)
        _exit(1);
}

/* Root must not run, as root, a program that another user could have written. */
static bool send_script(const struct attachment *attachment, const char *script, struct stat *owner,
                        GError **error) {
    struct stat program;
    bool is_trusted = owner->st_uid == geteuid() ||
                      (stat(attachment->program, &program) == 0 && program.st_uid == 0);
    g_autofree char *pid = g_strdup_printf("%d", (int)attachment->pid);
    const char *command[] = {attachment->program, "-I", "-S", "-c", request, pid, script, NULL};
    g_autofree char *said = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_STDOUT_TO_DEV_NULL,
                      is_trusted ? NULL : become, owner, NULL, &said, &status, error))
        return false;
    return status == 0 || FAIL(error, "--attach %s: %s", pid,
                               *said ? g_strchomp(said) : "its Python does not start");
}

static bool await_answer(const struct attachment *attachment, GError **error) {
    g_autofree char *path = g_build_filename(attachment->folder, "answer", NULL);
    int pid = (int)attachment->pid;
    for (int64_t end = g_get_monotonic_time() + (int64_t)WAKE_SECONDS * G_USEC_PER_SEC;
         g_get_monotonic_time() < end && signals_received() == 0; g_usleep(POLL_MICROSECONDS)) {
        g_autofree char *problem = NULL;
        if (g_file_get_contents(path, &problem, NULL, NULL))
            return !*problem || FAIL(error, "--attach %d: %s", pid, problem);
        if (!process_is_alive(pid))
            return FAIL(error, "--attach %d: it has ended", pid);
    }
    return FAIL(error,
                "--attach %d: it did not wake: its main thread is waiting, or in one long call of "
                "C; give that thread some work and try again, or start it under jitview --profile",
                pid);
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

static bool start(const struct attachment *attachment, const char *adapter, GError **error) {
    struct stat owner;
    if (stat(attachment->folder, &owner) != 0)
        return FAIL(error, "%s: %s", attachment->folder, g_strerror(errno));
    g_autofree char *script = write_script(attachment, adapter, &owner, error);
    bool is_sent = script && send_script(attachment, script, &owner, error);
    bool has_started = is_sent && await_answer(attachment, error);
    if (script && (!is_sent || !process_is_alive(attachment->pid)))
        unlink(script);
    return has_started;
}

bool cpython_attach(struct attachment *attachment, const char *adapter, GError **error) {
    g_autofree char *path = g_build_filename(attachment->folder, "lease", NULL);
    int lease = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0644);
    bool is_held = (lease >= 0 && fchmod(lease, 0644) == 0 && flock(lease, LOCK_EX) == 0) ||
                   FAIL(error, "%s: %s", path, g_strerror(errno));
    bool has_started = is_held && start(attachment, adapter, error);
    if (has_started)
        attachment_wait(attachment);
    unlink(path);
    if (lease >= 0)
        close(lease);
    for (int64_t end = g_get_monotonic_time() + (int64_t)STOP_SECONDS * G_USEC_PER_SEC;
         is_still_writing(attachment->folder) && g_get_monotonic_time() < end;)
        g_usleep(POLL_MICROSECONDS);
    return has_started;
}
