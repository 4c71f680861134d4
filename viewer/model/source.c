#include "viewer/model/source.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/base/input.h"

/* Taking snapshots of a long recording may use a tenth of the time. */
enum { RESTS_TO_A_SNAPSHOT = 9, BLOCK_BYTES = 64 * 1024 };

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

static void replace_spool(struct source *source, int spool) {
    if (source->spool >= 0)
        close(source->spool);
    source->spool = spool;
}

static bool expand(struct source *source, int file, GError **error) {
    int plain = -1;
    bool done = input_expand(file, source->name, &plain, error);
    if (plain >= 0)
        replace_spool(source, plain);
    return done;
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
    bool done = expand(source, file, error);
    if (is_stdin && source->spool < 0)
        source->spool = file;
    else
        close(file);
    source_was_replaced(source);
    return done;
}

struct source *source_new(const char *path, GError **error) {
    struct source *source = g_new(struct source, 1);
    *source = (struct source){.path = g_strdup(path), .pipe = -1, .spool = -1};
    if (prepare(source, error))
        return source;
    source_free(source);
    return NULL;
}

struct source *source_new_running(const char *path, source_snapshot *snapshot) {
    int spool = snapshot(path);
    if (spool < 0)
        return NULL;
    struct source *source = g_new(struct source, 1);
    *source =
        (struct source){.path = g_strdup(path), .pipe = -1, .spool = spool, .snapshot = snapshot};
    source->name = source->path;
    if (stat(path, &source->opened) != 0) /* or else it is the trace of an earlier run */
        source->opened = (struct stat){0};
    return source;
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

static bool spool_some(struct source *source, GError **error) {
    char bytes[BLOCK_BYTES];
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

/* Copies the rest of one file to the same place in another. */
static bool copy_from(int from, off_t offset, int to) {
    char bytes[BLOCK_BYTES];
    for (ssize_t got; (got = pread(from, bytes, sizeof bytes, offset)) != 0; offset += got)
        if (got < 0 || pwrite(to, bytes, (size_t)got, offset) != got)
            return false;
    return true;
}

/* What is compressed is read to its end at once, and then expanded. */
bool source_pump(struct source *source, GError **error) {
    bool is_first = source_size(source) == 0;
    if (!spool_some(source, error))
        return false;
    if (!is_first || !input_starts_compressed(source->spool))
        return true;
    while (source->pipe >= 0)
        if (!spool_some(source, error))
            return false;
    int plain = -1;
    /* A reader may already have the spool open, so the same file gets the plain bytes. */
    bool done = input_expand(source->spool, source->name, &plain, error);
    if (plain >= 0 && !(ftruncate(source->spool, 0) == 0 && copy_from(plain, 0, source->spool)))
        done = fail_with_errno(source, error);
    if (plain >= 0)
        close(plain);
    return done;
}

/* Whether `file` starts with all of `start`. */
static bool starts_with_file(int file, int start, off_t *size) {
    char ours[BLOCK_BYTES];
    char theirs[BLOCK_BYTES];
    *size = 0;
    for (ssize_t got; (got = pread(start, ours, sizeof ours, *size)) != 0; *size += got)
        if (got < 0 || pread(file, theirs, (size_t)got, *size) != got ||
            memcmp(ours, theirs, (size_t)got) != 0)
            return false;
    return true;
}

/* If only the last process has written more, the spool grows, and the reader can go on. */
static bool take_snapshot(struct source *source) {
    gint64 start = g_get_monotonic_time();
    if (start < source->next_snapshot)
        return false;
    int newer = source->snapshot(source->path);
    struct stat written;
    if (newer < 0) {
        if (stat(source->path, &written) != 0 || written.st_ino == source->opened.st_ino)
            return false;
        replace_spool(source, -1);
        source->snapshot = NULL;
        source_was_replaced(source);
        return true;
    }
    off_t size = 0;
    bool has_grown =
        starts_with_file(newer, source->spool, &size) && copy_from(newer, size, source->spool);
    if (has_grown)
        close(newer);
    else
        replace_spool(source, newer);
    gint64 end = g_get_monotonic_time();
    source->next_snapshot = end + RESTS_TO_A_SNAPSHOT * (end - start);
    return !has_grown;
}

bool source_was_replaced(struct source *source) {
    if (source->snapshot)
        return take_snapshot(source);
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
