/* Which parts the page has, and the document around them. A part that shows samples has a section
 * for each measure, of which the script shows one. */
#include "viewer/print/html/page.h"

#include "viewer/print/html/parts.h"
#include "viewer/print/prose.h"

enum { KB = 1000, MOST_NOTES = 10 };

static const unsigned char style[] = {
#include "viewer/print/html/page.css.inc"
};
static const unsigned char page_script[] = {
#include "viewer/print/html/page.js.inc"
};
static const unsigned char flame_script[] = {
#include "viewer/print/html/flame.js.inc"
};
static const unsigned char charts_script[] = {
#include "viewer/print/html/charts.js.inc"
};

enum part_trait {
    PER_MEASURE = 1 << 0,
    NOT_A_DIFF = 1 << 1,   /* its table is of the new run alone */
    FIRST_SCREEN = 1 << 2, /* see view_options */
    QUOTED = 1 << 3,       /* the source listing must have the lines of its rows */
    LINKED_TO = 1 << 4,    /* so it is drawn before the others */
};

/* The room adds up to 1.55 MB, which leaves enough of 2 MB for the charts and the rest. */
/* clang-format off */
static const struct part {
    const char *title;
    const char *view;
    html_drawer *draw;
    size_t most_bytes;
    unsigned traits;
    uint32_t depth;       /* 0 for all levels */
    size_t most_top_rows; /* 0 for all */
    unsigned contents;    /* if not 0, the part needs one of these, beyond data for its view */
    const char *order;    /* a column to sort by */
    const char *diff_order;
} parts[] = {
    {"Findings", "findings", html_draw_findings, 60 * KB, NOT_A_DIFF | FIRST_SCREEN | QUOTED},
    {"Your lines", "lines", html_draw_table, 40 * KB, PER_MEASURE | QUOTED, .most_top_rows = 10, .order = "direct_share"},
    {"Growth", "growth", html_draw_growth, 30 * KB, NOT_A_DIFF, .most_top_rows = 10},
    {"Flame graph", NULL, html_draw_flame, 700 * KB, PER_MEASURE | LINKED_TO, .contents = HAS_ANY_MEASURE},
    {"Methods", "time", html_draw_table, 60 * KB, PER_MEASURE, .depth = 1, .most_top_rows = 20},
    {"Waits", "waits", html_draw_table, .most_bytes = 20 * KB},
    {"Memory", NULL, html_draw_memory, .most_bytes = 150 * KB},
    {"Over time", NULL, html_draw_charts, .most_bytes = 0},
    {"Source", "source", html_draw_listings, 250 * KB, PER_MEASURE | LINKED_TO, .diff_order = "line"},
    {"Summary", "summary", html_draw_figures, 10 * KB, .traits = FIRST_SCREEN},
    {"Tiers", "tiers", html_draw_table, .most_bytes = 10 * KB},
    {"Bytecodes", "top10", html_draw_table, 120 * KB, .contents = HAS_HITS | HAS_EXITS | HAS_CALLS},
    {"Causes", "causes", html_draw_table, 30 * KB, .depth = 1, .most_top_rows = 20},
    {"Exits", "exits", html_draw_table, 15 * KB, .depth = 2},
    {"Compiled code", "code", html_draw_table, 20 * KB, .depth = 1, .most_top_rows = 20},
    {"Phases", "phases", html_draw_table, 20 * KB, .depth = 2, .most_top_rows = 20},
    {"Collections", "gc-reasons", html_draw_table, .most_bytes = 15 * KB},
};
/* clang-format on */

struct section {
    const struct part *part;
    struct html html;
    struct table *table;
};

struct page {
    struct html html;
    struct lens lenses[MEASURES]; /* the first is shown when the page opens */
    size_t lens_count;
    struct section sections[G_N_ELEMENTS(parts) * MEASURES];
    size_t section_count;
};

static struct request request_of(const struct part *part) {
    struct request request;
    request_parse(part->view, &request, NULL);
    return request;
}

unsigned html_needs(void) {
    unsigned needs = NEED_HISTORY | NEED_GC;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        needs |= parts[i].view ? request_of(&parts[i]).view->needs : 0;
    return needs;
}

static bool has_data(const struct part *part, const struct model *model) {
    return model && (!part->view || view_has_data(request_of(part).view, model)) &&
           (part->contents == 0 || model->contents & part->contents);
}

/* Wall time leaves out idle waits, unless it is the measure that was asked for. */
static void choose_lenses(struct page *page) {
    const struct model *model = page->html.model;
    struct lens asked = page->html.options.view.lens;
    page->lenses[page->lens_count++] =
        asked.measure == MEASURE_CPU ? first_screen_lens(model, asked) : asked;
    for (enum measure_id id = 0; id < MEASURES; id++)
        if (id != page->lenses[0].measure && model->contents & measures[id].needs)
            page->lenses[page->lens_count++] =
                (struct lens){id, asked.folds_libraries, .skips_idle = id == MEASURE_WALL};
}

static void keep_top_rows(struct table *table, size_t most) {
    size_t shown = 0;
    FOR_EACH_CHILD (row, table->root)
        row->hidden = row->hidden || shown++ >= most;
    if (shown > most)
        table_note(table, arena_printf(&table->arena, "These are the first %zu rows of %zu.", most,
                                       shown));
}

static struct table *build_table(const struct part *part, const struct html *html) {
    const struct model *baseline = part->traits & NOT_A_DIFF ? NULL : html->baseline;
    struct report_options options = html->options;
    options.depth = part->depth;
    options.view.is_first_screen = part->traits & FIRST_SCREEN;
    if (baseline && part->diff_order) {
        options.sort = part->diff_order;
        options.direction = DIRECTION_RISING;
    } else if (!baseline && !options.sort) {
        options.sort = part->order;
    }
    struct table *table = report_build(request_of(part), html->model, baseline, &options);
    if (part->most_top_rows > 0)
        keep_top_rows(table, part->most_top_rows);
    return table;
}

static void add_quoted_lines(GArray *lines, const struct table *table) {
    FOR_EACH_CHILD (row, table->root) {
        struct site site = site_of_row(row);
        if (site.method && !row->hidden)
            g_array_append_val(lines, site);
    }
}

/* The first measure gets as much room as all the others. */
static void add_sections(struct page *page, const struct part *part, GArray *quoted_lines) {
    size_t count = part->traits & PER_MEASURE ? page->lens_count : 1;
    for (size_t i = 0; i < count; i++) {
        struct section *section = &page->sections[page->section_count++];
        *section = (struct section){part, page->html};
        section->html.out = g_string_new(NULL);
        section->html.limit = part->most_bytes / (count == 1 ? 1 : i == 0 ? 2 : 2 * (count - 1));
        section->html.options.view.lens = page->lenses[i];
        section->html.title = part->title;
        section->table = part->view ? build_table(part, &section->html) : NULL;
        if (section->table && part->traits & QUOTED)
            add_quoted_lines(quoted_lines, section->table);
    }
}

static void draw_notes(struct html *html, const struct table *table) {
    g_autoptr(GPtrArray) footer = prose_footer(table);
    guint totals = footer->len - table->notes->len; /* these lines have the names of columns */
    for (guint i = 0; i < MIN(footer->len, MOST_NOTES); i++)
        html_prose(html, "p class=note",
                   i < totals ? g_strdelimit(footer->pdata[i], "_", ' ') : footer->pdata[i]);
}

static void draw_section(struct section *section) {
    const struct table *table = section->table;
    html_prose(&section->html, "p", table ? table->lead : NULL);
    section->part->draw(&section->html, table);
    if (table)
        draw_notes(&section->html, table);
}

/* Ends a tag that belongs to the section. */
static void end_tag(struct page *page, const struct section *section) {
    enum measure_id measure = section->html.options.view.lens.measure;
    if (section->part->traits & PER_MEASURE)
        html_markup(&page->html, " data-measure=%s%s", measures[measure].name,
                    measure == page->lenses[0].measure ? "" : " hidden");
    html_markup(&page->html, ">");
}

static void draw_menu(struct page *page) {
    struct html *html = &page->html;
    html_markup(html, "\n<nav aria-label=Sections>");
    if (page->lens_count > 1) {
        html_markup(html, "<select id=measure aria-label=Measure autocomplete=off>");
        for (const struct lens *lens = page->lenses; lens < page->lenses + page->lens_count; lens++)
            html_markup(html, "<option value=%s>%s</option>", measures[lens->measure].name,
                        measures[lens->measure].noun);
        html_markup(html, "</select>");
    }
    for (size_t i = 0; i < page->section_count; i++) {
        if (page->sections[i].html.out->len == 0)
            continue;
        html_markup(html, "<a href=#s%zu", i);
        end_tag(page, &page->sections[i]);
        html_markup(html, "%s</a> ", page->sections[i].part->title);
    }
    html_markup(html, "</nav>");
}

static void join_sections(struct page *page) {
    struct html *html = &page->html;
    html_markup(html, "<main>");
    for (size_t i = 0; i < page->section_count; i++) {
        const struct section *section = &page->sections[i];
        enum measure_id measure = section->html.options.view.lens.measure;
        if (section->html.out->len == 0)
            continue;
        html_markup(html, "\n<section id=s%zu tabindex=-1 aria-labelledby=h%zu", i, i);
        end_tag(page, section);
        html_markup(html, "<div class=title><h2 id=h%zu>%s</h2>", i, section->part->title);
        if (section->part->traits & PER_MEASURE && html->model->contents & measures[measure].needs)
            html_markup(html, "<span>by %s</span>", measures[measure].noun);
        html_markup(html, "</div>%s</section>", section->html.out->str);
    }
    html_markup(html, "</main>");
}

static void draw_body(struct page *page) {
    g_autoptr(GArray) quoted_lines = g_array_new(FALSE, FALSE, sizeof(struct site));
    page->html.options.view.quoted_lines = quoted_lines;
    choose_lenses(page);
    for (const struct part *part = parts; part < parts + G_N_ELEMENTS(parts); part++)
        if (has_data(part, page->html.model) || has_data(part, page->html.baseline))
            add_sections(page, part, quoted_lines);
    for (int is_first = true; is_first >= false; is_first--)
        for (size_t i = 0; i < page->section_count; i++)
            if (!!(page->sections[i].part->traits & LINKED_TO) == is_first)
                draw_section(&page->sections[i]);
    draw_menu(page);
    join_sections(page);
    for (size_t i = 0; i < page->section_count; i++) {
        g_string_free(page->sections[i].html.out, TRUE);
        g_clear_pointer(&page->sections[i].table, table_free);
    }
    page->html.options.view.quoted_lines = NULL;
}

/* The policy lets the page run its one script and load nothing, whatever a trace holds. */
static void draw_head(struct html *html, const char *name, const char *script) {
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    g_autofree char *valid_name = g_utf8_make_valid(name ? name : "report", -1);
    html_markup(html,
                "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
                "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                "style-src 'unsafe-inline'; img-src data:; script-src 'sha256-%s'\">\n"
                "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
                "<link rel=icon href=\"data:,\"><title>jitstat: ",
                hash);
    html_text(html, valid_name);
    html_markup(html, "</title>\n<style>%s</style></head>\n<body>", (const char *)style);
}

void html_print_page(FILE *out, const struct html_subject *subject,
                     const struct report_options *options) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *script = g_strconcat((const char *)flame_script, (const char *)charts_script,
                                          (const char *)page_script, NULL);
    struct page page = {
        {text, SIZE_MAX, "Changes", subject->model, subject->baseline, *options, anchors}};
    page.html.options.view.is_for_people = true;
    draw_head(&page.html, subject->name, script);
    html_draw_header(&page.html, subject);
    if (subject->model)
        draw_body(&page);
    html_markup(&page.html, "\n<script>%s</script></body></html>\n", script);
    fwrite(text->str, 1, text->len, out);
}
