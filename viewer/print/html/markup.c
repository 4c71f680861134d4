#include "viewer/print/html/markup.h"

#include "viewer/base/text.h"

enum { WIDEST_TEXT = 1000 };

void html_markup(struct html *html, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(html->out, format, arguments);
    va_end(arguments);
}

static char *escape(const char *text) {
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_fitted(safe, text, WIDEST_TEXT, TEXT_UTF8);
    return g_markup_escape_text(safe->str, (gssize)safe->len);
}

void html_text(struct html *html, const char *text) {
    g_autofree char *escaped = escape(text);
    g_string_append(html->out, escaped);
}

static void close_tag(struct html *html, const char *tag) {
    html_markup(html, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void html_element(struct html *html, const char *tag, struct value value) {
    struct words buffer;
    if (value.type == VALUE_NULL)
        return;
    html_markup(html, "<%s>", tag);
    html_text(html, value_words(value, STYLE_GROUPED, &buffer));
    close_tag(html, tag);
}

void html_prose(struct html *html, const char *tag, const char *text) {
    if (!text || !*text)
        return;
    g_autofree char *escaped = escape(text);
    const char *rest = escaped;
    html_markup(html, "<%s>", tag);
    for (const char *open, *close; (open = strchr(rest, '`')) && (close = strchr(open + 1, '`'));
         rest = close + 1)
        html_markup(html, "%.*s<code>%.*s</code>", (int)(open - rest), rest,
                    (int)(close - open - 1), open + 1);
    g_string_append(html->out, rest);
    close_tag(html, tag);
}

void html_note_left_out(struct html *html, size_t rows) {
    if (rows > 0)
        html_markup(html,
                    "<p class=note>%zu more row%s left out; <code>jitview --print</code> has "
                    "all.</p>",
                    rows, rows == 1 ? " is" : "s are");
}

static char *key_of(struct destination destination) {
    return g_strdup_printf("%d %u %s%s", destination.measure, destination.number,
                           destination.unit ? "in " : "", destination.unit ? destination.unit : "");
}

void html_anchor(struct html *html, struct destination destination) {
    g_autofree char *key = key_of(destination);
    if (g_hash_table_contains(html->anchors, key))
        return;
    char *id = g_strdup_printf("%s%u", destination.unit ? "line" : "bar",
                               g_hash_table_size(html->anchors));
    g_hash_table_insert(html->anchors, g_steal_pointer(&key), id);
    html_markup(html, " id=%s", id);
}

bool html_link(struct html *html, struct destination destination, const char *text) {
    g_autofree char *key = key_of(destination);
    const char *id = g_hash_table_lookup(html->anchors, key);
    if (!id)
        return false;
    html_markup(html, "<a href=#%s>", id);
    html_text(html, text);
    html_markup(html, "</a>");
    return true;
}

struct site site_of_row(const struct row *row) {
    struct site site = {0};
    if (row->subject && row->subject_kind == SUBJECT_SITE) {
        site = *(const struct site *)row->subject;
    } else if (row->subject && row->subject_kind == SUBJECT_METHOD) {
        site.method = (struct method *)row->subject;
        site.line = site.method->line;
    }
    return site.method && !site.method->is_hidden ? site : (struct site){0};
}
