#include "recorder/src/file/trace_path.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Bytes of the pattern that came from the working directory, where %p means nothing. */
static size_t anchor_size;

static bool append(char *path, const char *text, size_t size) {
    size_t used = strlen(path);
    if (used + size >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + used, text, size);
    path[used + size] = '\0';
    return true;
}

bool trace_path_absolute(char *pattern, const char *requested) {
    pattern[0] = '\0';
    if (requested[0] != '/' && !(getcwd(pattern, PATH_MAX) && append(pattern, "/", 1)))
        return false;
    anchor_size = strlen(pattern);
    return append(pattern, requested, strlen(requested));
}

bool trace_path_has_pid(const char *pattern) {
    return strstr(pattern + anchor_size, "%p") != NULL;
}

bool trace_path_expand(char *path, const char *pattern, int attempt) {
    char id[32];
    if (attempt > 1)
        snprintf(id, sizeof id, "%d-%d", (int)getpid(), attempt);
    else
        snprintf(id, sizeof id, "%d", (int)getpid());
    path[0] = '\0';
    const char *rest = pattern;
    for (const char *slot = strstr(rest + anchor_size, "%p"); slot; slot = strstr(rest, "%p")) {
        if (!append(path, rest, (size_t)(slot - rest)) || !append(path, id, strlen(id)))
            return false;
        rest = slot + 2;
    }
    if (rest == pattern && attempt > 0) {
        const char *name = strrchr(pattern, '/') + 1;
        const char *dot = strrchr(name, '.');
        rest = dot && dot != name ? dot : name + strlen(name);
        if (!append(path, pattern, (size_t)(rest - pattern)) || !append(path, ".", 1) ||
            !append(path, id, strlen(id)))
            return false;
    }
    return append(path, rest, strlen(rest));
}
