/* jitview's command line. To add an option, give it a field here and a row in option_table.c. */
#ifndef VIEWER_CLI_OPTIONS_H
#define VIEWER_CLI_OPTIONS_H

#include "viewer/base/error.h"
#include "viewer/model/selection.h"
#include "viewer/print/print.h"
#include "viewer/views/report.h"

enum status { STATUS_DONE, STATUS_CHECK_FAILED, STATUS_ERROR };

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN };

/* Lives as long as the process. Lists of texts end with NULL, and may be NULL. */
struct options {
    const struct command *command;
    char **operands; /* traces, logs, or the command to record; never NULL */
    char *output;

    GArray *requests;  /* of struct request */
    GPtrArray *checks; /* of struct check */
    unsigned format;   /* an enum format */
    printer *print;
    struct report_options report;
    struct selection selection;
    char **baselines;
    struct unit_rules units;
    bool allow_incomplete;
    double tolerance; /* in percent */
    unsigned ignored; /* a bit for each enum gate_figure */
    uint32_t runs;    /* the most pairs that --compare may make, or 0 */

    bool follow;

    uint64_t every; /* of --compact */
    char *import;
    unsigned export; /* its position among the choices of --export, and likewise for --stacks */
    unsigned stacks;
    char *page; /* the file that --report writes */
    const struct vm *vm;
    char *scale; /* its sizes, with commas between them */
    bool profile;
    bool allocations;
    uint32_t attach;   /* a process id, or 0 */
    uint64_t duration; /* of --attach, or 0 */
    char *complete;    /* the word before the one that the shell is completing */
};

/* The value of a choice that has no default and was not given. */
enum { NOT_CHOSEN = INT32_MAX };

struct command {
    int (*run)(const struct options *options, GError **error); /* returns the exit status */
    const char *name;                                          /* as errors call it */
    const char *usage;
    const char *summary; /* NULL keeps it out of the help */
    bool starts_programs;
};

/* Sets an error that gives the command's usage, and returns STATUS_ERROR. */
static inline int wrong_usage(const struct options *options, GError **error) {
    (void)FAIL(error, "usage: jitview %s", options->command->usage);
    return STATUS_ERROR;
}

#endif
