#include "viewer/findings/loops.h"

enum { LONGEST_LINE = 500, MOST_LINES_ABOVE = 500 };

#define EACH_METHOD "\\.(each\\w*|map|flat_map|collect|times|upto|forEach)\\b"
#define FOR_HEADER "^\\s*(\\w+:\\s*)?(async\\s+)?for\\b(?!\\s*\\(\\s*;)"
#define OTHER_LOOP "^\\s*(\\w+:\\s*)?(while|until|loop|do|repeat|for)\\b"
#define OPENS_FUNCTION "\\b(def|function|lambda|Thread|Fiber)\\b|[-=]>\\s*\\{"
#define FORKS "\\bfork\\s*([({]|do\\b|$)"
/* `await all(f(x) for x in xs)` makes its calls first, and then waits for them together. */
#define COMPREHENSION "^((?!\\bawait\\b)[^\\[({])*[\\[({].*\\S\\s+for\\s.+\\sin\\s"
/* Its group is `child` in `child.stdout.read()`, and `i` in `pipes[i].recv()`. */
#define READS_FROM "(?<![\\w.])(\\w+)\\]?(\\.\\w+)*\\.(read(lines?)?|gets|recv\\w*|communicate)\\b"
/* Takes a name, and matches `for name in` or `each { |name|`. */
#define LOOPS_WITH_NAME                                                                            \
    "(\\bfor\\b|" EACH_METHOD "[^|]*\\|)[\\w\\s,()]*\\b%s\\b[\\w\\s,()]*(\\sin\\s|\\|)"
/* Takes a name, and matches it anywhere but among the parameters of a block. */
#define USES_NAME "\\b%s\\b(?![\\w\\s,]*\\|)"

static bool has(const char *pattern, const char *line) {
    return strnlen(line, LONGEST_LINE) < LONGEST_LINE && g_regex_match_simple(pattern, line, 0, 0);
}

static const char *line_at(struct finder *finder, const struct site *site, uint32_t line) {
    return listing_line(listings_get(finder->listings, site->method->source), line);
}

static size_t indent_of(const char *line) {
    return strspn(line, " \t");
}

static bool is_blank_or_comment(const char *line) {
    return has("^\\s*(#|//|--|$)", line);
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

enum enclosure { IN_NO_LOOP, IN_FOR_LOOP, IN_SOMETHING_ELSE };

/* What the innermost of the loops and inner functions around a line is. */
static enum enclosure enclosure_of(struct finder *finder, const struct site *site) {
    const char *line = line_at(finder, site, site->line);
    size_t indent = line ? indent_of(line) : 0;
    for (uint32_t number = site->line - 1; line && indent > 0; number--) {
        if (number == 0 || site->line - number > MOST_LINES_ABOVE)
            return IN_SOMETHING_ELSE;
        if (number < site->method->line || (number == site->method->line && number > 1))
            break;
        line = line_at(finder, site, number);
        if (indent_of(line) >= indent || is_blank_or_comment(line))
            continue;
        if (has(FOR_HEADER, line))
            return IN_FOR_LOOP;
        if (has(OTHER_LOOP, line) || (number != site->method->line && has(OPENS_FUNCTION, line)))
            return IN_SOMETHING_ELSE;
        if (has(EACH_METHOD, line))
            return IN_FOR_LOOP;
        indent = indent_of(line);
    }
    return line ? IN_NO_LOOP : IN_SOMETHING_ELSE;
}

bool is_comprehension(struct finder *finder, const struct site *site) {
    const char *line = line_at(finder, site, site->line);
    return line && has(COMPREHENSION, line);
}

bool calls_once_for_each_item(struct finder *finder, const struct site *site,
                              const struct site *callee) {
    const char *line = line_at(finder, site, site->line);
    if (!line || has(OTHER_LOOP, line) || has(FOR_HEADER, line) ||
        (has("\\bawait\\b", line) && !awaits_own_call(line, callee)))
        return false;
    bool has_block = has(EACH_METHOD ".*(\\{|\\bdo\\b)", line) && !has(OPENS_FUNCTION, line);
    return (site->line != site->method->line && (has_block || is_comprehension(finder, site))) ||
           enclosure_of(finder, site) == IN_FOR_LOOP;
}

bool only_reads_its_item(struct finder *finder, const struct site *site) {
    const char *line = line_at(finder, site, site->line);
    if (!line || !has(READS_FROM, line))
        return false;
    g_auto(GStrv) parts = g_regex_split_simple(READS_FROM, line, 0, 0);
    const char *before = parts[0], *name = parts[1];
    g_autofree char *uses = g_strdup_printf(USES_NAME, name);
    g_autofree char *binds = g_strdup_printf(LOOPS_WITH_NAME, name);
    if (has(uses, before))
        return false;
    for (uint32_t above = 0; line && above <= MOST_LINES_ABOVE;) {
        if (g_strstr_len(line, LONGEST_LINE, name) &&
            (has(binds, line) || (above > 0 && has(uses, line))))
            return has(binds, line);
        line = line_at(finder, site, site->line - ++above);
    }
    return false;
}

bool follows_a_fork(struct finder *finder, const struct site *site) {
    for (uint32_t above = 0; above <= MOST_LINES_ABOVE; above++) {
        uint32_t number = site->line - above;
        const char *line = number >= site->method->line ? line_at(finder, site, number) : NULL;
        if (!line)
            return false;
        if (!g_strstr_len(line, LONGEST_LINE, "fork") || is_blank_or_comment(line) ||
            !has(FORKS, line))
            continue;
        while (++number <= site->line)
            if (has(FOR_HEADER "|" EACH_METHOD, line_at(finder, site, number)))
                return false;
        return true;
    }
    return false;
}

bool is_written_inside(struct finder *finder, const struct site *inner, const struct site *outer) {
    if (inner->method->unit != outer->method->unit || inner->line < outer->line ||
        inner->line - outer->line > MOST_LINES_ABOVE || !line_at(finder, outer, outer->line))
        return false;
    size_t indent = indent_of(line_at(finder, outer, outer->line));
    for (uint32_t number = inner->line; number > outer->line; number--) {
        const char *line = line_at(finder, outer, number);
        if (!line || (indent_of(line) <= indent && !is_blank_or_comment(line)))
            return false;
    }
    return true;
}

bool may_loop_by_itself(struct finder *finder, const struct site *site) {
    const char *line = line_at(finder, site, site->line);
    return !line || strnlen(line, LONGEST_LINE) == LONGEST_LINE ||
           has("\\b(for|while)\\b|" EACH_METHOD "|" OPENS_FUNCTION "|=>", line);
}

/* A file's own code and a function on its first line both start at line 1. The unindented line that
 * the site is under tells them apart. */
static bool is_at_the_top_of_a_file(struct finder *finder, const struct site *site) {
    uint32_t number = site->line;
    const char *line = line_at(finder, site, number);
    while (number > 1 && (indent_of(line) > 0 || is_blank_or_comment(line)))
        line = line_at(finder, site, --number);
    return site->method->line <= 1 && (number == site->line || !has(OPENS_FUNCTION, line));
}

bool is_reached_once(struct finder *finder, const struct cell *sample) {
    const struct site *below = NULL;
    bool has_other_code_between = false;
    FOR_EACH_FRAME (frame, sample) {
        if (!site_is_own(frame.site)) {
            has_other_code_between = below != NULL;
            continue;
        }
        if (enclosure_of(finder, frame.site) != IN_NO_LOOP ||
            (below && (has_other_code_between || below->method == frame.site->method ||
                       may_loop_by_itself(finder, frame.site))))
            return false;
        below = frame.site;
    }
    return below && is_at_the_top_of_a_file(finder, below);
}
