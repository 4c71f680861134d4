#ifndef VIEWER_BASE_ERROR_H
#define VIEWER_BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Sets an error that is one line for the user, and is false. */
#define FAIL(error, ...)                                                                           \
    (g_set_error(error, g_quark_from_static_string("jitview"), 0, __VA_ARGS__), false)

/* Writes "jitview: " and one line to stderr, made safe for a terminal. */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
