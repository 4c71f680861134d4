#include "viewer/print/html.h"

#include "viewer/base/text.h"
#include "viewer/print/prose.h"

enum { WIDEST_TEXT = 1000, MOST_NOTES = 10 };

void html_text(struct html *html, const char *text) {
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_fitted(safe, text, WIDEST_TEXT, TEXT_UTF8);
    g_autofree char *escaped = g_markup_escape_text(safe->str, (gssize)safe->len);
    g_string_append(html->out, escaped);
}

void html_element(struct html *html, const char *tag, struct value value) {
    struct words buffer;
    if (value.type == VALUE_NULL)
        return;
    html_markup(html, "<%s>", tag);
    html_text(html, value_words(value, STYLE_GROUPED, &buffer));
    html_markup(html, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void html_markup(struct html *html, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(html->out, format, arguments);
    va_end(arguments);
}

void html_note_left_out(struct html *html, size_t rows) {
    if (rows > 0)
        html_markup(html, "<p class=note>%zu more row%s left out; jitview --print has all.</p>",
                    rows, rows == 1 ? " is" : "s are");
}

/* The policy lets the page run its one script and load nothing, whatever a trace holds. */
static void draw_head(struct html *html, const struct model *model) {
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)html_script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    html_markup(html,
                "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
                "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                "style-src 'unsafe-inline'; img-src data:; script-src 'sha256-%s'\">\n"
                "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
                "<link rel=icon href=\"data:,\"><title>jitstat: ",
                hash);
    html_text(html, model->vm ? model->vm : "report");
    html_markup(html, "</title>\n<style>%s</style></head>\n<body>", html_style);
}

static void describe_run(struct html *html, const char *role, const struct model *model) {
    struct window extent = model_extent(model);
    html_markup(html, "<p>%s", role);
    html_text(html, model->vm ? model->vm : "An unnamed VM");
    g_autoptr(GDateTime) start =
        model->origin ? g_date_time_new_from_unix_utc((gint64)(model->origin / 1000000000)) : NULL;
    g_autofree char *date = start ? g_date_time_format(start, "%Y-%m-%d %H:%M UTC") : NULL;
    html_markup(html, "%s%s", date ? ", recorded " : "", date ? date : "");
    if (extent.from > 0 || extent.to < model->end)
        html_markup(html, ", from %s to %s", words_for_time(extent.from).text,
                    words_for_time(extent.to).text);
    html_markup(html, "</p>");
    g_autofree char *warning = model_warning(model);
    html_element(html, "p class=warning", value_text(warning));
}

static void draw_section(struct html *html, const struct html_section *section, size_t index) {
    html_markup(html, "\n<section id=s%zu><h2>%s</h2>", index, section->title);
    html->limit = html->out->len + section->most_bytes;
    html_element(html, "p", value_text(section->table->lead));
    if (section->table->root->first_child)
        section->draw(html, section->table);
    g_autoptr(GPtrArray) footer = prose_footer(section->table);
    for (guint i = 0; i < MIN(footer->len, MOST_NOTES); i++)
        html_element(html, "p class=note", value_text(footer->pdata[i]));
    html_markup(html, "</section>");
}

void html_print_page(FILE *out, const struct model *model, const struct model *baseline,
                     const struct html_section *sections, size_t count) {
    g_autoptr(GString) page = g_string_new(NULL);
    struct html html = {page, 0};
    bool has_charts = html_has_charts(model);
    draw_head(&html, model);
    html_markup(&html, "<header><h1>jitstat %s</h1>", baseline ? "comparison" : "report");
    describe_run(&html, baseline ? "<b>New:</b> " : "", model);
    if (baseline)
        describe_run(&html, "<b>Old:</b> ", baseline);
    html_element(&html, "p class=note", value_text(model->meaning));
    html_markup(&html, "<nav>");
    for (size_t i = 0; i < count; i++)
        html_markup(&html, "<a href=#s%zu>%s</a> ", i, sections[i].title);
    html_markup(&html, "%s</nav></header><main>",
                has_charts ? "<a href=#charts>Over time</a>" : "");
    for (size_t i = 0; i < count; i++)
        draw_section(&html, &sections[i], i);
    if (has_charts) {
        html_markup(&html, "\n<section id=charts><h2>Over time</h2>");
        html_draw_charts(&html, model, baseline);
        html_markup(&html, "</section>");
    }
    html_markup(&html, "</main>\n<script>%s</script></body></html>\n", html_script);
    fwrite(page->str, 1, page->len, out);
}
