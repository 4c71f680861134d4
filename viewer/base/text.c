#include "viewer/base/text.h"

#include <fnmatch.h>

int text_character_width(gunichar character) {
    if (character < 0x80)
        return 1;
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

/* Format characters include those that reverse the direction of the rest of a line. */
static bool is_showable(gunichar character) {
    switch (g_unichar_type(character)) {
    case G_UNICODE_CONTROL:
    case G_UNICODE_FORMAT:
    case G_UNICODE_UNASSIGNED:
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
        return false;
    default:
        return true;
    }
}

static size_t append_escape(GString *out, gunichar character) {
    size_t before = out->len;
    if (character == '\n' || character == '\t' || character == '\r')
        g_string_append_printf(out, "\\%c",
                               character == '\n'   ? 'n'
                               : character == '\t' ? 't'
                                                   : 'r');
    else
        g_string_append_printf(out,
                               character < 0x80      ? "\\x%02x"
                               : character < 0x10000 ? "\\u%04x"
                                                     : "\\U%08x",
                               character);
    return out->len - before;
}

size_t text_append_safe(GString *out, const char *text, enum text_charset charset) {
    size_t width = 0;
    while (*text) {
        size_t plain = 0;
        while (text[plain] >= ' ' && text[plain] < 0x7f)
            plain++;
        g_string_append_len(out, text, (gssize)plain);
        width += plain;
        text += plain;
        if (!*text)
            break;
        gunichar character = g_utf8_get_char(text);
        /* A combining mark with nothing before it would attach to the previous column. */
        if (charset == TEXT_UTF8 && is_showable(character) &&
            (width > 0 || text_character_width(character) > 0)) {
            g_string_append_unichar(out, character);
            width += (size_t)text_character_width(character);
        } else {
            width += append_escape(out, character);
        }
        text = g_utf8_next_char(text);
    }
    return width;
}

static size_t width_at(const char *text) {
    return (size_t)text_character_width(g_utf8_get_char(text));
}

size_t text_append_fitted(GString *out, const char *text, size_t most, enum text_charset charset) {
    size_t start = out->len;
    size_t width = text_append_safe(out, text, charset);
    if (width <= most)
        return width;
    size_t dots = most > 3 ? 2 : 0;
    const char *head = out->str + start;
    size_t kept = 0;
    for (; kept + width_at(head) <= (dots ? (most - dots + 1) / 2 : most);
         head = g_utf8_next_char(head))
        kept += width_at(head);
    const char *tail = head;
    for (width -= kept; *tail && (kept + dots + width > most || width_at(tail) == 0);
         tail = g_utf8_next_char(tail))
        width -= width_at(tail);
    gssize cut = head - out->str;
    g_string_erase(out, cut, tail - head);
    g_string_insert_len(out, cut, "..", (gssize)dots);
    return kept + dots + width;
}

void text_append_spaces(GString *out, size_t count) {
    g_string_set_size(out, out->len + count);
    memset(out->str + out->len - count, ' ', count);
}

char **text_wrap(const char *text, size_t width) {
    GPtrArray *lines = g_ptr_array_new();
    while (*text) {
        const char *end = text;
        const char *space = NULL;
        for (size_t taken = 0; *end && taken < MAX(width, 1); taken++) {
            end = g_utf8_next_char(end);
            if (*end == ' ')
                space = end;
        }
        if (*end && space)
            end = space;
        g_ptr_array_add(lines, g_strndup(text, (gsize)(end - text)));
        text = end + strspn(end, " ");
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}

bool text_matches(const char *pattern, const char *text) {
    return strcasestr(text, pattern) ||
           (strpbrk(pattern, "*?") && fnmatch(pattern, text, FNM_CASEFOLD) == 0);
}

bool fits_any(const char *patterns, const char *text) {
    g_auto(GStrv) alternatives = g_strsplit(patterns, "|", 0);
    for (char **pattern = alternatives; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, text))
            return true;
    return false;
}
