/* The dashboard. */
#ifndef VIEWER_TUI_DASHBOARD_H
#define VIEWER_TUI_DASHBOARD_H

#include "viewer/model/selection.h"
#include "viewer/views/report.h"

struct dashboard_options {
    GPtrArray *traces;    /* of struct source */
    GPtrArray *baselines; /* or NULL */
    struct selection selection;
    struct report_options report;
    struct unit_rules units;
    bool follow;
};

/* Returns when the user quits, with the terminal restored. */
bool dashboard_run(const struct dashboard_options *options, GError **error);

/* For a fatal error. It does nothing unless the dashboard is open. */
void dashboard_restore_terminal(void);

#endif
