#include "recorder/vms/luajit/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char keyword[] = "function";

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' || (unsigned char)letter > 127;
}

static bool is_in_name(char letter) {
    return is_in_word(letter) || letter == '.' || letter == ':';
}

static const char *find_keyword(const char *line) {
    for (const char *at = strstr(line, keyword); at; at = strstr(at + 1, keyword))
        if ((at == line || !is_in_word(at[-1])) && !is_in_word(at[strlen(keyword)]))
            return at;
    return NULL;
}

/* As in "function Ledger:add(". */
static char *name_after(const char *at) {
    const char *start = at + strlen(keyword) + strspn(at + strlen(keyword), " \t");
    const char *end = start;
    while (is_in_name(*end))
        end++;
    return end > start ? strndup(start, (size_t)(end - start)) : NULL;
}

static const char *back_over_blanks(const char *line, const char *end) {
    while (end > line && isblank((unsigned char)end[-1]))
        end--;
    return end;
}

/* As in "Ledger.add = function(". */
static char *name_before(const char *line, const char *at) {
    const char *end = back_over_blanks(line, at);
    if (end == line || end[-1] != '=')
        return NULL;
    end = back_over_blanks(line, end - 1);
    const char *start = end;
    while (start > line && is_in_name(start[-1]))
        start--;
    return end > start ? strndup(start, (size_t)(end - start)) : NULL;
}

static void take_name(const char *line, uint64_t number, struct map *names) {
    const char *at = find_keyword(line);
    char *name = at ? name_after(at) : NULL;
    if (at && !name)
        name = name_before(line, at);
    if (name && !map_put_pointer(names, number, name))
        free(name);
}

/* Lua ends a line at \n, \r, or one of each. */
void names_read(FILE *source, struct map *names) {
    char line[1024];
    size_t size = 0;
    uint64_t number = 1;
    for (int letter = getc_unlocked(source), partner = 0;; letter = getc_unlocked(source)) {
        bool is_partner = partner && letter == partner;
        partner = is_partner ? 0 : letter == '\n' ? '\r' : letter == '\r' ? '\n' : 0;
        if (partner || letter == EOF) {
            line[size] = '\0';
            take_name(line, number++, names);
            size = 0;
        } else if (!is_partner && size + 1 < sizeof line) {
            line[size++] = (char)letter;
        }
        if (letter == EOF)
            return;
    }
}
