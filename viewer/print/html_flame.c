/* A flame graph. Each frame is a button that knows its start and width as percentages of the whole,
 * and the style sheet places it within the part that is zoomed in on. */
#include <math.h>

#include "viewer/base/order.h"
#include "viewer/base/text.h"
#include "viewer/print/html.h"

/* A frame takes about this much of the page, beside its texts. */
enum { FRAME_BYTES = 130, WIDEST_NAME = 120, HUES = 8, WIDE_SHARE = 10 };

struct flame {
    struct html *html;
    const struct table *table;
    double least_share;
    uint32_t depth;
    size_t left_out;
};

static double share_of(const struct table *table, const struct row *row, const char *column) {
    return (double)value_number(row_value(table, row, column));
}

static void append_fitted(struct html *html, const char *text) {
    g_autoptr(GString) fitted = g_string_new(NULL);
    text_append_fitted(fitted, text, WIDEST_NAME, TEXT_UTF8);
    html_text(html, fitted->str);
}

static const char *file_of(const struct table *table, const struct row *row) {
    struct value unit = row_value(table, row, "unit");
    const char *slash = unit.type == VALUE_TEXT ? strrchr(unit.text, '/') : NULL;
    return slash ? slash + 1 : unit.type == VALUE_TEXT ? unit.text : "";
}

struct width {
    double share;
    const struct row *row;
};

static int widest_first(gconstpointer left, gconstpointer right) {
    return COMPARE(((const struct width *)right)->share, ((const struct width *)left)->share);
}

/* Frames this narrow or narrower do not fit in the room that is left. If even wide ones do not, as
 * in a very deep stack, all are drawn until the room is used up. */
static double least_share_for(const struct html *html, const struct table *table) {
    g_autoptr(GArray) widths = g_array_new(FALSE, FALSE, sizeof(struct width));
    FOR_EACH_SHOWN_ROW (row, table)
        g_array_append_vals(widths, &(struct width){share_of(table, row, "share"), row}, 1);
    g_array_sort(widths, widest_first);
    g_autoptr(GString) texts = g_string_new(NULL);
    for (guint i = 0; i < widths->len; i++) {
        const struct width *width = &g_array_index(widths, struct width, i);
        append_fitted(&(struct html){texts, 0}, width->row->values[0].text);
        append_fitted(&(struct html){texts, 0}, file_of(table, width->row));
        if (html->out->len + texts->len + (size_t)(i + 1) * FRAME_BYTES > html->limit)
            return width->share < WIDE_SHARE ? width->share : 0;
    }
    return 0;
}

/* In a comparison, by how much it grew or shrank; otherwise by its file, and grey for C. */
static void append_colour(const struct flame *flame, const struct row *row) {
    const struct table *table = flame->table;
    if (!table->is_diff) {
        const char *file = file_of(table, row);
        html_markup(flame->html, *file ? "\" class=h%u" : "\" class=native",
                    g_str_hash(file) % HUES);
        return;
    }
    bool has_time = row_value(table, row, "total").type != VALUE_NULL;
    double now = share_of(table, row, has_time ? "total" : "share");
    double before = share_of(table, row, has_time ? "total_old" : "share_old");
    html_markup(flame->html, ";--change:%d%%\" class=%s",
                (int)lround(100 * fabs(now - before) / fmax(fmax(now, before), 1e-9)),
                now > before ? "grew" : "shrank");
}

static void append_figure(const struct flame *flame, const struct row *row, const char *before,
                          const char *column) {
    struct words buffer;
    struct value value = row_value(flame->table, row, column);
    if (value.type != VALUE_NULL)
        html_markup(flame->html, "%s%s", before, value_words(value, 0, &buffer));
}

static void draw_frame(struct flame *flame, const struct row *row, double start, double share) {
    struct html *html = flame->html;
    html_markup(html, "\n<button style=\"--x:%.5f;--w:%.5f;--y:%u", start, share, row->depth);
    append_colour(flame, row);
    html_markup(html, " title=\"");
    append_figure(flame, row, "", "share");
    append_figure(flame, row, ", ", "total");
    append_figure(flame, row, ", was ",
                  row_value(flame->table, row, "total_old").type != VALUE_NULL ? "total_old"
                                                                               : "share_old");
    if (*file_of(flame->table, row)) {
        html_markup(html, ", ");
        append_fitted(html, file_of(flame->table, row));
        append_figure(flame, row, ":", "line");
    }
    html_markup(html, "\"%s>", share < 2 ? " tabindex=-1" : "");
    append_fitted(html, row->values[0].text);
    html_markup(html, "</button>");
    flame->depth = MAX(flame->depth, row->depth);
}

static void draw_children(struct flame *flame, const struct row *parent, double start) {
    FOR_EACH_CHILD (row, parent) {
        double share = share_of(flame->table, row, "share");
        if (!row->hidden && share > flame->least_share && !html_is_full(flame->html)) {
            draw_frame(flame, row, start, share);
            draw_children(flame, row, start);
        } else {
            flame->left_out += !row->hidden && share > 0;
        }
        start += share;
    }
}

void html_draw_flame(struct html *html, const struct table *table) {
    struct flame flame = {html, table, least_share_for(html, table), 0, 0};
    html_markup(html,
                "<p class=note>Each bar is a method, below its caller and as wide as its time. %s "
                "Click one to zoom in.</p><output id=frame>&nbsp;</output>"
                "<div class=scroll id=flames><div id=flame>"
                "<button style=\"--x:0;--w:100;--y:0\" class=native title=100%%>all</button>",
                table->is_diff ? "Red ones grew, and blue ones shrank."
                               : "Colours stand for files, and grey for C.");
    draw_children(&flame, table->root, 0);
    html_markup(html, "<div style=--y:%u></div></div></div>", flame.depth + 1);
    if (flame.left_out > 0)
        html_markup(
            html, "<p class=note>%zu of the narrowest bars are left out, with what they call.</p>",
            flame.left_out);
}
