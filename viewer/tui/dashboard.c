#include "viewer/tui/dashboard.h"

#include "viewer/base/error.h"

bool dashboard_run(const struct dashboard_options *options, GError **error) {
    (void)options;
    return FAIL(error, "the dashboard is not built yet; use --print");
}

void dashboard_restore_terminal(void) {}
