/* What jitview can be asked to do. Each returns the exit status, and sets the error if it has one.
 */
#ifndef VIEWER_CLI_COMMANDS_H
#define VIEWER_CLI_COMMANDS_H

#include "viewer/cli/options.h"

int command_report(const struct options *options, GError **error);
int command_export(const struct options *options, GError **error);
int command_compact(const struct options *options, GError **error);
int command_page(const struct options *options, GError **error);
int command_gate(const struct options *options, GError **error);
int command_validate(const struct options *options, GError **error);
int command_record(const struct options *options, GError **error);

/* Prints the summary and the first findings of a trace on stderr, if it can be read again. */
void report_in_brief(const char *path);

#endif
