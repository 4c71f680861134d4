#include "viewer/vms/cpython/mailbox.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "viewer/base/error.h"

static bool can_reach(const struct attachment *attachment, const struct stat *folder) {
    g_autofree char *path = g_strdup_printf("/proc/%d/root%s", attachment->pid, attachment->folder);
    struct stat seen;
    if (stat(path, &seen) != 0)
        return errno == EACCES; /* then attaching fails too, with a better message */
    if (seen.st_dev != folder->st_dev || seen.st_ino != folder->st_ino)
        return false;
    g_autofree char *above = g_strdup(attachment->folder);
    for (char *slash; folder->st_uid != geteuid() && (slash = strrchr(above, '/')) > above;) {
        *slash = '\0';
        if (stat(above, &seen) != 0 || !(seen.st_mode & S_IXOTH || seen.st_uid == folder->st_uid))
            return false;
    }
    return true;
}

static bool make_in(struct mailbox *mailbox, pid_t pid, const char *parent) {
    g_autofree char *path = g_strdup_printf("/proc/%d/root%s", pid, parent);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return false;
    g_autofree char *made = g_strdup_printf("/proc/self/fd/%d/jitview-XXXXXX", folder);
    if (!g_mkdtemp(made) || lchown(made, mailbox->owner.st_uid, -1) != 0) {
        rmdir(made);
        close(folder);
        return false;
    }
    mailbox->parent = folder;
    mailbox->theirs = g_strconcat(parent, strrchr(made, '/'), NULL);
    mailbox->ours = g_steal_pointer(&made);
    return true;
}

bool mailbox_open(struct mailbox *mailbox, const struct attachment *attachment, GError **error) {
    *mailbox = (struct mailbox){.parent = -1};
    if (stat(attachment->folder, &mailbox->owner) != 0)
        return FAIL(error, "%s: %s", attachment->folder, g_strerror(errno));
    if (can_reach(attachment, &mailbox->owner)) {
        mailbox->ours = g_strdup(attachment->folder);
        mailbox->theirs = g_strdup(attachment->folder);
        return true;
    }
    return make_in(mailbox, attachment->pid, "/tmp") ||
           make_in(mailbox, attachment->pid, "/var/tmp") ||
           make_in(mailbox, attachment->pid, "/dev/shm") ||
           FAIL(error,
                "--attach %d: it cannot reach %s, and has no /tmp, /var/tmp or /dev/shm to write "
                "in; set TMPDIR to a folder that both can use",
                attachment->pid, attachment->folder);
}

static void copy_trace(int folder, const char *name, const char *destination) {
    g_autofree char *path = g_build_filename(destination, name, NULL);
    int from = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    int to = from >= 0 ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644) : -1;
    ssize_t sent = to >= 0 ? 1 : -1;
    while (sent > 0)
        sent = sendfile(to, from, NULL, 1 << 24);
    if (sent < 0)
        complain("cannot fetch %s from the process's folder: %s", name, g_strerror(errno));
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
}

/* The folder is another user's, who could put a link in its place, so none is followed. */
static void empty_into(const char *path, const char *destination) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = folder >= 0 ? fdopendir(folder) : NULL;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (g_str_has_suffix(entry->d_name, ".mp"))
            copy_trace(folder, entry->d_name, destination);
        unlinkat(folder, entry->d_name, 0);
    }
    closedir(listing);
}

void mailbox_close(struct mailbox *mailbox, const struct attachment *attachment) {
    if (mailbox->parent >= 0) {
        empty_into(mailbox->ours, attachment->folder);
        rmdir(mailbox->ours);
        close(mailbox->parent);
    }
    g_free(mailbox->ours);
    g_free(mailbox->theirs);
}
