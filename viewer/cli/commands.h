/* What jitview can be asked to do. Each returns the exit status, and sets the error if it has one.
 */
#ifndef VIEWER_CLI_COMMANDS_H
#define VIEWER_CLI_COMMANDS_H

#include "viewer/cli/options.h"
#include "viewer/print/html/page.h"

typedef int command_runner(const struct options *options, GError **error);

command_runner command_scale, command_compare, command_brief, command_dashboard, command_report,
    command_export, command_import, command_compact, command_page, command_gate, command_validate,
    command_record, command_version, command_complete;

/* Prints the summary and the first findings of a trace on stderr, if it can be read again. */
void report_in_brief(const char *path);

struct inputs;
struct recording;
void say_how_to_open(const char *path, const struct recording *recorded);

/* Writes the page that --report names. `inputs` is as for output_open. */
bool page_write(const struct options *options, const struct html_subject *subject,
                const struct inputs *inputs, GError **error);

#endif
