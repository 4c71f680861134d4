/* The dashboard. */
#ifndef VIEWER_TUI_DASHBOARD_H
#define VIEWER_TUI_DASHBOARD_H

#include "viewer/tui/loader.h"

/* Returns when the user quits, with the terminal restored. */
bool dashboard_run(const struct dashboard_options *options, GError **error);

/* For a fatal error. It does nothing unless the dashboard is open. */
void dashboard_restore_terminal(void);

#endif
