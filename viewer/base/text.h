/* Makes valid UTF-8 from a trace fit to show: no control characters, and a known width. */
#ifndef VIEWER_BASE_TEXT_H
#define VIEWER_BASE_TEXT_H

#include <glib.h>
#include <stdbool.h>

enum text_charset { TEXT_UTF8, TEXT_ASCII };

/* Writes what cannot be shown as \n, \x1b or \u202e. Returns the width in terminal columns. */
size_t text_append_safe(GString *out, const char *text, enum text_charset charset);

/* The same, with the middle replaced by ".." if it is wider than `most`. */
size_t text_append_fitted(GString *out, const char *text, size_t most, enum text_charset charset);

int text_character_width(gunichar character);

void text_append_spaces(GString *out, size_t count);

/* Breaks at spaces into lines of at most `width` characters. Free it with g_strfreev. */
char **text_wrap(const char *text, size_t width);

/* A glob if `pattern` has * or ?, and otherwise a part of the text, in either letter case. */
bool text_matches(const char *pattern, const char *text);

/* Whether the text fits any of the patterns, which have * and ?, and are parted by |. */
bool fits_any(const char *patterns, const char *text);

#endif
