#include "viewer/print/verdicts.h"

#include "viewer/base/text.h"
#include "viewer/print/markdown.h"

enum { MOST_LISTED = 50, WIDEST = 600 };

void print_verdict_line(struct verdict_style style, bool is_row, GString *sentence) {
    g_autoptr(GString) line = g_string_new(style.markdown ? is_row ? "  - " : "- "
                                           : is_row       ? "      "
                                                          : "");
    if (style.markdown)
        markdown_append(line, sentence->str);
    else
        text_append_fitted(line, sentence->str, WIDEST, TEXT_UTF8);
    print_line(style.out, line);
    g_string_truncate(sentence, 0);
}

static void append_value(GString *out, struct value value) {
    struct words buffer;
    g_string_append(out, value_words(value, 0, &buffer));
}

/* As "visit (walk.py) > 6 (LOAD_ATTR)": every key, from the top row down. */
static void append_path(GString *out, const struct table *table, const struct row *row) {
    if (row->depth > 1) {
        append_path(out, table, row->parent);
        g_string_append(out, " > ");
    }
    const struct level *level = table_level(table, row->depth);
    append_value(out, row->values[0]);
    const char *separator = " (";
    for (unsigned i = 1; i < level->size; i++) {
        unsigned flags = level->columns[i].flags;
        if (flags & COLUMN_KEY && !(flags & COLUMN_DETAIL) && row->values[i].type != VALUE_NULL &&
            row->values[i].type != VALUE_BOOLEAN) {
            append_value(g_string_append(out, separator), row->values[i]);
            separator = ", ";
        }
    }
    g_string_append(out, *separator == ',' ? ")" : "");
}

static void append_finding(GString *out, const struct verdict *verdict) {
    if (verdict->found == 0) {
        g_string_append(out, "no value found");
        return;
    }
    append_value(out, verdict->lowest);
    if (value_compare(verdict->lowest, verdict->highest) != 0)
        append_value(g_string_append(out, " to "), verdict->highest);
    if (verdict->found > 1)
        g_string_append_printf(out, " in %zu rows", verdict->found);
}

bool print_verdict(struct verdict_style style, const struct check *check, const struct table *table,
                   const struct verdict *verdict) {
    const GPtrArray *at_fault = verdict->at_fault;
    bool passed = verdict->found > 0 && at_fault->len == 0 && !style.obstacle;
    g_autoptr(GString) sentence = g_string_new(NULL);
    g_string_printf(sentence, "%-6s%s: ", passed ? "ok" : "FAIL", check->text);
    append_finding(sentence, verdict);
    if (style.obstacle)
        g_string_append_printf(sentence, ", but %s", style.obstacle);
    print_verdict_line(style, false, sentence);
    for (guint i = 0; check->globs->len > 0 && i < MIN(at_fault->len, MOST_LISTED); i++) {
        append_path(sentence, table, at_fault->pdata[i]);
        append_value(g_string_append(sentence, ": "),
                     row_value(table, at_fault->pdata[i], check->column));
        print_verdict_line(style, true, sentence);
    }
    if (at_fault->len > MOST_LISTED) {
        g_string_printf(sentence, "and %u more", at_fault->len - MOST_LISTED);
        print_verdict_line(style, true, sentence);
    }
    return passed;
}
