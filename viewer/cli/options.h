/* jitview's command line. */
#ifndef VIEWER_CLI_OPTIONS_H
#define VIEWER_CLI_OPTIONS_H

#include "viewer/model/selection.h"
#include "viewer/print/print.h"
#include "viewer/views/report.h"

enum status { STATUS_DONE, STATUS_CHECK_FAILED, STATUS_ERROR };

enum command {
    COMMAND_DASHBOARD,
    COMMAND_REPORT,
    COMMAND_IMPORT,
    COMMAND_EXPORT,
    COMMAND_PAGE,
    COMMAND_RECORD,
    COMMAND_COMPACT,
    COMMAND_GATE,
    COMMAND_VALIDATE,
    COMMAND_VERSION
};

/* Lives as long as the process. Lists of texts end with NULL, and may be NULL. */
struct options {
    enum command command;
    char **operands; /* traces, logs, or the command to record; never NULL */
    char *output;

    GArray *requests;  /* of struct request */
    GPtrArray *checks; /* of struct check */
    printer *print;
    struct report_options report;
    struct selection selection;
    char **baselines;
    struct unit_rules units;
    gboolean allow_incomplete;
    double tolerance; /* of --gate, in percent */

    gboolean follow;

    uint64_t every; /* of --compact */
    char *import;
    char *export;
    char *page; /* the file that --report writes */
    char *stacks;
    char *vm;
    gboolean profile;
    int attach;        /* a process id, or 0 */
    uint64_t duration; /* of --attach, or 0 */
};

/* NULL on wrong usage. --help prints and exits. */
const struct options *options_parse(int count, char **arguments, GError **error);

#endif
