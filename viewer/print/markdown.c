/* GitHub's Markdown, for a pull-request comment. */
#include "viewer/print/markdown.h"

#include "viewer/base/text.h"
#include "viewer/print/print.h"
#include "viewer/print/prose.h"
#include "viewer/table/grid.h"

enum { WIDEST = 400, MOST_INDENTS = 16 };

static bool needs_backslash(const char *start, const char *at) {
    bool follows_word = at > start && g_ascii_isalnum(at[-1]);
    if (*at == '_')
        return !follows_word || !g_ascii_isalnum(at[1]);
    if (*at == '.')
        return at - start >= 3 && g_ascii_strncasecmp(at - 3, "www", 3) == 0;
    return *at == ':' ? at[1] == '/' : strchr("\\`*[]~$#", *at) != NULL;
}

void markdown_append(GString *out, const char *text) {
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_fitted(safe, text, WIDEST, TEXT_UTF8);
    for (const char *at = safe->str; *at; at++) {
        if (strchr("<>&|", *at)) {
            g_string_append(out, *at == '<'   ? "&lt;"
                                 : *at == '>' ? "&gt;"
                                 : *at == '&' ? "&amp;"
                                              : "&#124;");
            continue;
        }
        if (needs_backslash(safe->str, at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
        /* GitHub finds @name and #12 after it has undone the escapes. */
        if ((*at == '@' && g_ascii_isalnum(at[1])) || (*at == '#' && g_ascii_isdigit(at[1])))
            g_string_append(out, "&#8203;");
    }
}

static void print_paragraph(FILE *out, const char *prefix, const char *text) {
    g_autoptr(GString) line = g_string_new(prefix);
    markdown_append(line, text);
    print_line(out, g_string_append_c(line, '\n'));
}

static void print_row(FILE *out, struct grid *grid, const struct row *row, uint32_t indents) {
    g_autoptr(GString) line = g_string_new("|");
    for (guint column = 0; column < grid->columns->len; column++) {
        g_string_append_c(line, ' ');
        for (uint32_t i = 0; column == 0 && i < MIN(indents, MOST_INDENTS); i++)
            g_string_append(line, "&emsp;");
        markdown_append(line, row           ? grid_words(grid, row, column)
                              : column == 0 ? grid->tree_name
                                            : grid_column(grid, column)->name);
        g_string_append(line, " |");
    }
    print_line(out, line);
}

static void print_rows(FILE *out, struct grid *grid, const struct row *parent) {
    print_row(out, grid, NULL, 0);
    for (guint column = 0; column < grid->columns->len; column++)
        fputs(grid_aligns_left(grid, column) ? "|:--" : "|--:", out);
    fputs("|\n", out);
    for (const struct row *row = row_next_shown(parent, true); row && row->depth > parent->depth;
         row = row_next_shown(row, true))
        print_row(out, grid, row, row->depth - parent->depth - 1);
    if (parent->parent || grid_has_total(grid))
        print_row(out, grid, parent, 0);
    fputc('\n', out);
}

static void print_sections(FILE *out, struct grid *grid, const struct table *table) {
    g_autoptr(GString) sentence = g_string_new(NULL);
    size_t rank = 0;
    FOR_EACH_CHILD (method, table->root) {
        if (method->hidden)
            continue;
        g_string_printf(sentence, "%zu. ", ++rank);
        prose_method_heading(sentence, table, method);
        print_paragraph(out, "#### ", sentence->str);
        print_rows(out, grid, method);
        prose_hidden_sites(g_string_truncate(sentence, 0), table, method);
        if (sentence->len > 0)
            print_paragraph(out, "", sentence->str);
    }
}

void print_markdown(FILE *out, const struct printout *printout) {
    for (size_t i = 0; i < printout->size; i++) {
        const struct table *table = printout->views[i].table;
        struct grid *grid = grid_new(table, table->layout == LAYOUT_SECTIONS ? 2 : 1, MEDIUM_PRINT);
        print_paragraph(out, "### ", printout->views[i].name);
        if (table->lead)
            print_paragraph(out, "", table->lead);
        if (table->layout == LAYOUT_SECTIONS)
            print_sections(out, grid, table);
        else if (table->root->first_child)
            print_rows(out, grid, table->root);
        grid_free(grid);
        g_autoptr(GPtrArray) footer = prose_footer(table);
        for (guint line = 0; line < footer->len; line++)
            print_paragraph(out, "", footer->pdata[line]);
    }
}
