/* The one table of options, and the one of commands. Parsing, the check of which option goes with
 * which command, the help and the shell's completions all follow from them. */
#ifndef VIEWER_CLI_OPTION_TABLE_H
#define VIEWER_CLI_OPTION_TABLE_H

#include "viewer/cli/options.h"

enum command_id {
    COMMAND_DASHBOARD,
    COMMAND_PRINT,
    COMMAND_RECORD,
    COMMAND_PROFILE,
    COMMAND_ATTACH,
    COMMAND_SCALE,
    COMMAND_BRIEF,
    COMMAND_COMPARE,
    COMMAND_GATE,
    COMMAND_IMPORT,
    COMMAND_PAGE,
    COMMAND_EXPORT,
    COMMAND_COMPACT,
    COMMAND_VALIDATE,
    COMMAND_VERSION,
    COMMAND_COMPLETE,
    COMMANDS
};

extern const struct command commands[COMMANDS];

struct option_row;

/* Stores one value in the row's target. `text` is NULL for a flag, and is never freed. */
typedef bool option_reader(const struct option_row *row, char *text, GError **error);

struct option_row {
    const char *name;
    const char *value; /* what the help calls its value; NULL for a flag */
    unsigned commands; /* that take it: a bit for each enum command_id */
    option_reader *read;
    void *target;
    const char *help; /* NULL keeps it out of the help */

    /* The rest may be left out. */
    enum command_id starts; /* the command that it asks for, if any */
    char letter;
    const char *choices;         /* its values, with ", " between them, */
    char *(*list_choices)(void); /* or a function that makes that list */
};

/* Ends with one whose name is NULL. */
extern const struct option_row option_rows[];

/* What the rows' targets point into. It starts with the defaults. */
extern struct options parsed_options;

#endif
