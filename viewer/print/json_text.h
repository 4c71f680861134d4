#ifndef VIEWER_PRINT_JSON_TEXT_H
#define VIEWER_PRINT_JSON_TEXT_H

#include <glib.h>

/* Appends valid UTF-8 as a JSON string with no control character in it. NULL is null. */
void json_append_text(GString *out, const char *text);

#endif
