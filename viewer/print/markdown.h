#ifndef VIEWER_PRINT_MARKDOWN_H
#define VIEWER_PRINT_MARKDOWN_H

#include <glib.h>

/* Appends text so that it renders as itself, and mentions and links to nothing. */
void markdown_append(GString *out, const char *text);

#endif
