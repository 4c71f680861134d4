#include "viewer/model/source.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "viewer/base/error.h"

static bool fail_with_errno(const struct source *source, GError **error) {
    return FAIL(error, "%s: %s", source->name, g_strerror(errno));
}

static bool start_spool(struct source *source, GError **error) {
    g_autofree char *path = NULL;
    source->spool = g_file_open_tmp("jitview-XXXXXX", &path, error);
    if (source->spool >= 0)
        unlink(path);
    return source->spool >= 0;
}

static bool prepare(struct source *source, GError **error) {
    bool is_stdin = strcmp(source->path, "-") == 0;
    source->name = is_stdin ? "standard input" : source->path;
    int file = is_stdin ? dup(STDIN_FILENO) : open(source->path, O_RDONLY | O_CLOEXEC);
    source->pipe = file;
    if (file < 0 || fstat(file, &source->opened) != 0)
        return fail_with_errno(source, error);
    if (S_ISDIR(source->opened.st_mode))
        return FAIL(error, "%s: %s", source->name, g_strerror(EISDIR));
    if (S_ISCHR(source->opened.st_mode))
        return FAIL(error, "%s: a device, not a jitstat trace", source->name);
    if (!S_ISREG(source->opened.st_mode))
        return start_spool(source, error);
    source->pipe = -1;
    if (is_stdin)
        source->spool = file;
    else
        close(file);
    source_was_replaced(source);
    return true;
}

struct source *source_new(const char *path, GError **error) {
    struct source *source = g_new(struct source, 1);
    *source = (struct source){.path = g_strdup(path), .pipe = -1, .spool = -1};
    if (prepare(source, error))
        return source;
    source_free(source);
    return NULL;
}

void source_free(gpointer data) {
    struct source *source = data;
    if (source->pipe >= 0)
        close(source->pipe);
    if (source->spool >= 0)
        close(source->spool);
    g_free(source->path);
    g_free(source);
}

int source_open(const struct source *source, GError **error) {
    int file = source->spool >= 0 ? dup(source->spool)
                                  : open(source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        fail_with_errno(source, error);
    return file;
}

uint64_t source_size(const struct source *source) {
    struct stat status;
    int result = source->spool >= 0 ? fstat(source->spool, &status) : stat(source->path, &status);
    return result == 0 ? (uint64_t)status.st_size : 0;
}

bool source_pump(struct source *source, GError **error) {
    char bytes[64 * 1024];
    ssize_t size = read(source->pipe, bytes, sizeof bytes);
    if (size < 0)
        return errno == EINTR || errno == EAGAIN || fail_with_errno(source, error);
    if (size == 0) {
        close(source->pipe);
        source->pipe = -1;
    }
    for (ssize_t done = 0, written = 0; done < size; done += written) {
        written = write(source->spool, bytes + done, (size_t)(size - done));
        if (written < 0)
            return FAIL(error, "%s: cannot spool it to %s: %s", source->name, g_get_tmp_dir(),
                        g_strerror(errno));
    }
    return true;
}

bool source_was_replaced(struct source *source) {
    int file = source->spool < 0 ? source_open(source, NULL) : -1;
    if (file < 0)
        return false;
    struct stat now = source->opened;
    char head[sizeof source->head];
    fstat(file, &now);
    ssize_t got = pread(file, head, sizeof head, 0);
    size_t size = (size_t)MAX(got, 0);
    close(file);
    bool replaced = now.st_ino != source->opened.st_ino || now.st_size < source->opened.st_size ||
                    size < source->head_size || memcmp(head, source->head, source->head_size) != 0;
    source->opened = now;
    source->head_size = size;
    memcpy(source->head, head, size);
    return replaced;
}
