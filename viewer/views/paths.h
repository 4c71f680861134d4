/* Counter paths: parts between slashes, in which \/ is a slash and \\ a backslash. */
#ifndef VIEWER_VIEWS_PATHS_H
#define VIEWER_VIEWS_PATHS_H

#include <glib.h>

/* The last part takes all that is left of a longer path. */
enum { MOST_PATH_PARTS = 64 };

/* Appends part number `index`, which starts at `path`, without its escapes. Returns where it ends:
 * at a slash, or at the end of the path. */
static inline const char *path_take_part(const char *path, int index, GString *part) {
    for (; *path && (*path != '/' || index + 1 == MOST_PATH_PARTS); path++) {
        path += *path == '\\' && (path[1] == '/' || path[1] == '\\');
        if (part)
            g_string_append_c(part, *path);
    }
    return path;
}

#endif
