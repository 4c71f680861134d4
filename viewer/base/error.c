#include "viewer/base/error.h"

#include <stdio.h>

#include "viewer/base/text.h"

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_autoptr(GString) line = g_string_new("jitview: ");
    text_append_safe(line, valid, TEXT_UTF8);
    fprintf(stderr, "%s\n", line->str);
}
