#include "viewer/import/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool copy_bytes(FILE *from, uint64_t offset, uint64_t size, FILE *to) {
    char bytes[64 * 1024];
    if (fseeko(from, (off_t)offset, SEEK_SET) != 0)
        return false;
    while (size > 0) {
        size_t part = MIN(size, sizeof bytes);
        if (fread(bytes, 1, part, from) != part || fwrite(bytes, 1, part, to) != part)
            return false;
        size -= part;
    }
    return true;
}

static bool copy_and_close(FILE *trace, uint64_t size, FILE *to) {
    if (!to)
        return false;
    bool copied = copy_bytes(trace, 0, size, to);
    int cause = errno;
    if (fclose(to) != 0)
        return false;
    errno = cause;
    return copied;
}

static char *template_beside(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    return g_build_filename(folder, ".jitview-XXXXXX", NULL);
}

static bool replace(const char *path, mode_t mode, FILE *trace, uint64_t size) {
    g_autofree char *beside = template_beside(path);
    int descriptor = g_mkstemp_full(beside, O_WRONLY | O_CLOEXEC, (int)mode);
    if (descriptor < 0)
        return false;
    if (copy_and_close(trace, size, fdopen(descriptor, "wb")) && rename(beside, path) == 0)
        return true;
    int cause = errno;
    unlink(beside);
    errno = cause;
    return false;
}

bool destination_write(const char *path, FILE *trace, uint64_t size) {
    struct stat status;
    if (strcmp(path, "-") == 0)
        return copy_bytes(trace, 0, size, stdout) && fflush(stdout) == 0;
    if (stat(path, &status) != 0)
        return replace(path, DEFFILEMODE, trace, size);
    if (!S_ISREG(status.st_mode))
        return copy_and_close(trace, size, fopen(path, "wbe"));
    g_autofree char *target = realpath(path, NULL);
    return target && replace(target, status.st_mode & ACCESSPERMS, trace, size);
}

static bool can_replace(const char *path) {
    g_autofree char *beside = template_beside(path);
    int descriptor = g_mkstemp(beside);
    return descriptor >= 0 && close(descriptor) == 0 && unlink(beside) == 0;
}

bool destination_check(const char *path) {
    struct stat status;
    if (strcmp(path, "-") == 0)
        return true;
    if (stat(path, &status) != 0)
        return errno == ENOENT && *path && can_replace(path);
    if (S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    if (access(path, W_OK) != 0)
        return false;
    if (!S_ISREG(status.st_mode))
        return true;
    g_autofree char *target = realpath(path, NULL);
    return target && can_replace(target);
}
