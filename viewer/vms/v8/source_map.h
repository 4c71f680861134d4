/* Source maps (version 3), which lead from generated JavaScript back to the files that were
 * written.
 */
#ifndef VIEWER_VMS_V8_SOURCE_MAP_H
#define VIEWER_VMS_V8_SOURCE_MAP_H

#include <glib.h>

#include "format/event.h"

struct original_file {
    char *path;
    char *text;       /* NULL if the map does not hold it */
    const char *unit; /* for the caller to set */
    bool is_ignored;  /* the map says that it is another's code */
};

/* Lines and columns count from 0. */
struct original_position {
    struct original_file *file; /* NULL where the map says nothing */
    uint32_t line;
    uint32_t column;
    const char *name; /* of an identifier that starts exactly there, or NULL */
};

struct source_map;

/* The map that a comment at the end of `text` holds, or names beside `path`. NULL if there is none
 * that can be read. */
struct source_map *source_map_of(const char *path, struct trace_text text);
void source_map_free(struct source_map *map);

struct original_position source_map_find(const struct source_map *map, uint32_t line,
                                         uint32_t column);

/* A file: URL as a path, or a copy of any other name. */
char *path_of_url(const char *name);

/* NULL unless it is a regular file of a size that source may have. */
char *read_source_file(const char *path);

#endif
