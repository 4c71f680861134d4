#include "waits/statements.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_in_word(char letter) {
    return is_digit(letter) || letter == '_' || (unsigned char)letter >= 0x80 ||
           ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

static const char *after_word(const char *at) {
    while (is_in_word(*at))
        at++;
    return at;
}

static const char *after_text(const char *at, const char *end, size_t size) {
    const char *found = memmem(at, strlen(at), end, size);
    return found ? found + size : at + strlen(at);
}

/* Dialects differ on whether a backslash escapes a quote. Since a wrong guess would turn the values
 * that follow inside out, the statement ends at a string that has one. */
static const char *after_quoted(const char *at) {
    char quote = *at;
    do
        at = after_text(at + 1, &quote, 1);
    while (*at == quote && at[-2] != '\\');
    return at[-1] == quote && at[-2] == '\\' ? at + strlen(at) : at;
}

/* SQLite and MySQL take "text" as a string, so it is a name only where nothing else can stand. */
static bool is_quoted_name(const char *stripped, size_t used, const char *after) {
    static const char *const before[] = {".", "FROM ", "JOIN ", "INTO ", "UPDATE ", " AS "};
    for (size_t i = 0; i < sizeof before / sizeof *before; i++) {
        size_t size = strlen(before[i]);
        if (used >= size && strncasecmp(stripped + used - size, before[i], size) == 0)
            return true;
    }
    return *after == '.';
}

/* The end of the literal or placeholder that starts here, or NULL. */
static const char *after_value(const char *at) {
    if (*at == '\'' || *at == '"')
        return after_quoted(at);
    if (*at == '$' && *after_word(at + 1) == '$') {
        size_t tag = (size_t)(after_word(at + 1) + 1 - at);
        return after_text(at + tag, at, tag);
    }
    if (*at == '%' && at[1] == '(')
        return after_word(after_text(at, ")", 1));
    if (*at == '?' || (strchr("$%", *at) && is_in_word(at[1])))
        return after_word(at + 1);
    if (!is_digit(*at))
        return NULL;
    while (is_in_word(*at) || *at == '.')
        at++;
    return at;
}

static const char *after_blank(const char *at) {
    if (at[0] == '-' && at[1] == '-')
        return after_text(at, "\n", 1);
    if (at[0] == '/' && at[1] == '*')
        return after_text(at + 2, "*/", 2);
    return at + strspn(at, " \t\r\n");
}

static bool ends_with(const char *text, size_t used, const char *end) {
    return used >= strlen(end) && memcmp(text + used - strlen(end), end, strlen(end)) == 0;
}

void statement_strip(const char *sql, char *stripped, size_t size) {
    size_t used = 0;
    for (const char *at = sql, *next; *at && used + 1 < size; at = next) {
        if ((next = after_blank(at)) != at) {
            if (used > 0 && stripped[used - 1] != ' ')
                stripped[used++] = ' ';
            continue;
        }
        next = after_value(at);
        if (next && !(*at == '"' && is_quoted_name(stripped, used, next))) {
            used -= ends_with(stripped, used, "?, ") ? 3 : ends_with(stripped, used, "?,") ? 2 : 0;
            stripped[used++] = '?';
            continue;
        }
        next = next ? next : is_in_word(*at) ? after_word(at) : at + 1;
        size_t length = (size_t)(next - at);
        if (used + length >= size)
            break;
        memcpy(stripped + used, at, length);
        used += length;
    }
    stripped[used - (used > 0 && stripped[used - 1] == ' ')] = '\0';
}
