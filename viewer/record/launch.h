/* A command that is about to be recorded, and the ways in which a VM may change it. */
#ifndef VIEWER_RECORD_LAUNCH_H
#define VIEWER_RECORD_LAUNCH_H

#include <glib.h>
#include <stdbool.h>

#include "viewer/record/lookout.h"

/* How a script of ours starts. Unlike sh, bash passes on variables whose names it cannot use, and
 * -p keeps it from running the user's start-up files. */
#define SCRIPT_START "#!/bin/bash -p\n"

/* Lines that a VM can only log to stderr. They go to a file in the folder, and not to the user. */
struct diversion {
    const char *file;
    const char *const *starts; /* such a line starts with one of these, up to a NULL, */
    const char *contains;      /* and has this in it */
};

struct launch {
    GPtrArray *wrappers; /* words that go before the command, such as "nice" */
    GPtrArray *command;  /* ends with NULL */
    char **environment;
    int streams[3];     /* descriptors for its stdin, stdout and stderr; 0 keeps jitview's */
    const char *folder; /* each process leaves its trace or its log here */
    bool is_vm_itself;  /* rather than make, say */
    bool is_profile;    /* --profile rather than --record */
    bool wants_allocations;
    const struct diversion *diversion;
    struct lookout lookout;
};

/* With jitview's environment, and any NAME=VALUE that the words start with, after `env` or not. */
struct launch launch_new(char *const *words);
void launch_clear(struct launch *launch);

/* Makes the first words of the command wrappers. */
void launch_set_aside(struct launch *launch, guint count);

/* The wrappers and the command. Free the list, but not the words. */
char **launch_words(const struct launch *launch);

/* The path of an executable file, by the launch's own PATH, to be freed; or NULL. */
char *launch_find_program(const struct launch *launch, const char *name);

void launch_set(struct launch *launch, const char *variable, const char *value);
void launch_prepend(struct launch *launch, const char *variable, const char *value,
                    const char *separator);

/* Sets a variable to the path of `name` in the folder. */
void launch_set_path(struct launch *launch, const char *variable, const char *name);

/* Puts a word straight after the program's name. */
void launch_insert_option(struct launch *launch, const char *option);

/* Writes a file in the folder. Returns its path, to be freed, or NULL. */
char *launch_write(struct launch *launch, const char *name, const char *text, GError **error);

/* Puts a shell script ahead of `program` on the PATH, for a VM that cannot be prepared through its
 * environment alone. In `script`, $real is the program that the PATH would otherwise have given,
 * and $folder is the folder. */
bool launch_wrap(struct launch *launch, const char *program, const char *script, GError **error);

/* The folder lib/jitstat/NAME of this installation, to be freed. If it is missing, a
 * G_FILE_ERROR_NOENT tells the user to build with `requirement`, such as "-DRuby_EXECUTABLE=PATH".
 */
char *find_adapter(const char *name, const char *requirement, GError **error);

#endif
