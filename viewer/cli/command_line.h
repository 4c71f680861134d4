/* Reads the command line by the tables of option_table.c. */
#ifndef VIEWER_CLI_COMMAND_LINE_H
#define VIEWER_CLI_COMMAND_LINE_H

#include "viewer/cli/options.h"

/* NULL on wrong usage. --help prints and exits. */
const struct options *options_parse(int count, char **arguments, GError **error);

#endif
