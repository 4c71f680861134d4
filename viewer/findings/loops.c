#include "viewer/findings/loops.h"

enum { LONGEST_LINE = 500, MOST_LINES_ABOVE = 500 };

#define EACH_METHOD "\\.(each\\w*|map|flat_map|collect|times|upto|forEach)\\b"
#define FOR_HEADER "^\\s*(\\w+:\\s*)?(async\\s+)?for\\b(?!\\s*\\(\\s*;)"
#define OTHER_LOOP "^\\s*(\\w+:\\s*)?(while|until|loop|do|repeat|for)\\b"
#define OPENS_FUNCTION "\\b(def|function|lambda|Thread|Fiber)\\b|[-=]>\\s*\\{"
/* `await all(f(x) for x in xs)` makes its calls first, and then waits for them together. */
#define COMPREHENSION "^((?!\\bawait\\b)[^\\[({])*[\\[({].*\\S\\s+for\\s.+\\sin\\s"

static bool has(const char *pattern, const char *line) {
    return strnlen(line, LONGEST_LINE) < LONGEST_LINE && g_regex_match_simple(pattern, line, 0, 0);
}

static const char *line_at(struct finder *finder, const struct site *site, uint32_t line) {
    return listing_line(listings_get(finder->listings, site->method->source), line);
}

static size_t indent_of(const char *line) {
    return strspn(line, " \t");
}

/* What is awaited may have been started long before, beside others. It is the line's own call only
 * if the next frame has that call's name. */
static bool awaits_own_call(const char *line, const struct site *callee) {
    const char *name = callee ? frame_method(callee)->name : "";
    const char *dot = strrchr(name, '.');
    g_autofree char *word = g_regex_escape_string(dot ? dot + 1 : name, -1);
    g_autofree char *pattern = g_strdup_printf("\\bawait\\s+[\\w.]*%s\\(", word);
    return *word && has(pattern, line);
}

bool calls_once_for_each_item(struct finder *finder, const struct site *site,
                              const struct site *callee) {
    const char *line = line_at(finder, site, site->line);
    if (!line || has(OTHER_LOOP, line) || has(FOR_HEADER, line) ||
        (has("\\bawait\\b", line) && !awaits_own_call(line, callee)))
        return false;
    if (site->line != site->method->line &&
        (has(COMPREHENSION, line) ||
         (has(EACH_METHOD ".*(\\{|\\bdo\\b)", line) && !has(OPENS_FUNCTION, line))))
        return true;
    size_t indent = indent_of(line);
    uint32_t first = MAX(site->method->line, site->line - MIN(site->line - 1, MOST_LINES_ABOVE));
    for (uint32_t number = site->line - 1; number >= first && indent > 0; number--) {
        line = line_at(finder, site, number);
        if (indent_of(line) >= indent || !line[indent_of(line)] || has("^\\s*(#|//|--)", line))
            continue;
        if (has(FOR_HEADER, line))
            return true;
        if (has(OTHER_LOOP, line) || has(OPENS_FUNCTION, line))
            return false;
        if (has(EACH_METHOD, line))
            return true;
        indent = indent_of(line);
    }
    return false;
}

bool runs_only_once(struct finder *finder, const struct site *site) {
    const char *line = line_at(finder, site, site->line);
    return line && indent_of(line) == 0 && site->method->line <= 1 &&
           strnlen(line, LONGEST_LINE) < LONGEST_LINE &&
           !has("\\b(for|while|return)\\b|" EACH_METHOD "|" OPENS_FUNCTION "|=>", line);
}
