#include "viewer/print/text_lanes.h"

#include "viewer/base/text.h"

enum { COLUMNS = 72, LABEL = 20 };

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

struct drawing {
    const struct table *table;
    uint64_t from;
    uint64_t length;
    GPtrArray *legend; /* of interned names, by letter */
    bool ran_out;
};

static int column_of(const struct drawing *drawing, uint64_t time) {
    unsigned __int128 column =
        (unsigned __int128)(time - MIN(time, drawing->from)) * COLUMNS / drawing->length;
    return (int)MIN(column, COLUMNS - 1);
}

static char letter_for(struct drawing *drawing, const char *name) {
    guint position = drawing->legend->len;
    if (!g_ptr_array_find(drawing->legend, name, &position) && position < strlen(letters))
        g_ptr_array_add(drawing->legend, (gpointer)name);
    drawing->ran_out |= position == strlen(letters);
    return (char)(position < strlen(letters) ? letters[position] : '*');
}

/* A column shows the longest stretch that touches it, so no span is too short to appear. */
static void draw_lane(struct drawing *drawing, const struct row *lane, GString *line) {
    const struct table *table = drawing->table;
    const struct row *shown[COLUMNS] = {NULL};
    FOR_EACH_CHILD (stretch, lane) {
        uint64_t start = row_value(table, stretch, "start").magnitude;
        uint64_t last = MAX(row_value(table, stretch, "end").magnitude, start + 1) - 1;
        for (int at = column_of(drawing, start); !stretch->hidden && at <= column_of(drawing, last);
             at++)
            if (!shown[at] || value_compare(row_value(table, stretch, "total"),
                                            row_value(table, shown[at], "total")) > 0)
                shown[at] = stretch;
    }
    for (int at = 0; at < COLUMNS; at++)
        g_string_append_c(line, shown[at] ? letter_for(drawing, shown[at]->values[0].text) : '.');
}

static void print_axis(FILE *out, const struct drawing *drawing) {
    struct words from = words_for_moment(drawing->from, drawing->length / COLUMNS);
    struct words to = words_for_moment(drawing->from + drawing->length, drawing->length / COLUMNS);
    fprintf(out, "%-*s depth %s%*s\n", LABEL, "thread", from.text, COLUMNS - (int)strlen(from.text),
            to.text);
}

void print_text_lanes(FILE *out, const struct table *table) {
    if (!row_next_shown(table->root, true))
        return;
    g_autoptr(GPtrArray) legend = g_ptr_array_new();
    g_autoptr(GString) line = g_string_new(NULL);
    uint64_t from = row_value(table, table->root, "from").magnitude;
    struct drawing drawing = {
        table, from, MAX(row_value(table, table->root, "to").magnitude - from, 1), legend, false};
    print_axis(out, &drawing);
    for (const struct row *lane = row_next_shown(table->root, true); lane;
         lane = row_next_shown(lane, false)) {
        text_append_spaces(
            line, LABEL - text_append_fitted(line, lane->values[0].text, LABEL, TEXT_UTF8));
        g_string_append_printf(line, " %5" G_GUINT64_FORMAT " ",
                               row_value(table, lane, "depth").magnitude);
        draw_lane(&drawing, lane, line);
        print_line(out, line);
    }
    for (guint i = 0; i < legend->len; i++) {
        g_string_printf(line, "%s%c  ", i == 0 ? "\n" : "", letters[i]);
        text_append_fitted(line, legend->pdata[i], LABEL + COLUMNS, TEXT_UTF8);
        print_line(out, line);
    }
    if (drawing.ran_out)
        fputs("*  other phases\n", out);
}
