#include "viewer/table/check.h"

#include <fnmatch.h>

#include "viewer/base/error.h"
#include "viewer/base/order.h"

enum { LESS = 1, EQUAL = 2, GREATER = 4 };

#define BLANKS " \t"

static const struct {
    const char *sign;
    unsigned holds_when;
} operators[] = {
    {"<=", LESS | EQUAL}, {">=", GREATER | EQUAL}, {"==", EQUAL}, {"!=", LESS | GREATER},
    {"<", LESS},          {">", GREATER},          {"=", EQUAL}};

void check_free(gpointer data) {
    struct check *check = data;
    g_free(check->text);
    g_free(check->view);
    g_ptr_array_unref(check->globs);
    g_free(check->column);
    g_free(check->wanted);
    g_free(check);
}

static char *take_word(const char **at, const char *ends) {
    *at += strspn(*at, BLANKS);
    size_t size = strcspn(*at, ends);
    char *word = g_strndup(*at, size);
    *at += size + strspn(*at + size, BLANKS);
    return word;
}

/* Brackets nest, so that a glob can hold a set such as [0-9]. Blanks at its ends are dropped. */
static char *take_glob(const char **at) {
    const char *start = *at + 1 + strspn(*at + 1, BLANKS);
    const char *end = start;
    size_t size = 0;
    for (int open = 1; *end && (open += (*end == '[') - (*end == ']')) > 0; end++) {
        bool is_blank = strchr(BLANKS, *end);
        end += *end == '\\' && end[1];
        size = is_blank ? size : (size_t)(end + 1 - start);
    }
    if (!*end)
        return NULL;
    *at = end + 1 + strspn(end + 1, BLANKS);
    return g_strndup(start, size);
}

/* NULL, or what is wrong. */
static const char *parse(struct check *check) {
    const char *at = check->text;
    check->view = take_word(&at, BLANKS "[.<>=!");
    while (*at == '[') {
        char *glob = take_glob(&at);
        if (!glob)
            return "a [ has no ]";
        g_ptr_array_add(check->globs, glob);
    }
    if (!*check->view || *at++ != '.')
        return "it must start with VIEW.COLUMN or VIEW[ROW].COLUMN";
    check->column = take_word(&at, BLANKS "<>=!");
    for (size_t i = 0; i < G_N_ELEMENTS(operators) && !check->holds_when; i++) {
        if (g_str_has_prefix(at, operators[i].sign)) {
            check->holds_when = operators[i].holds_when;
            at += strlen(operators[i].sign);
        }
    }
    if (!check->holds_when)
        return "one of < <= == != >= > must follow the column";
    check->wanted = g_strstrip(g_strdup(at));
    check->wants_number = quantity_parse(check->wanted, &check->number, &check->unit);
    bool orders = check->holds_when != EQUAL && check->holds_when != (LESS | GREATER);
    if (!*check->wanted || (orders && !check->wants_number))
        return "a number such as 95, 10ms or 2MiB must follow the operator";
    return NULL;
}

struct check *check_parse(const char *text, GError **error) {
    struct check *check = g_new0(struct check, 1);
    check->text = g_strstrip(g_utf8_make_valid(text, -1));
    check->globs = g_ptr_array_new_with_free_func(g_free);
    const char *problem = parse(check);
    if (!problem)
        return check;
    (void)FAIL(error, "check '%s': %s", check->text, problem);
    check_free(check);
    return NULL;
}

/* A # starts a comment, except in a row's name: Ruby's methods have them. */
static void cut_comment(char *line) {
    for (int open = 0; *line; line++) {
        open += (*line == '[') - (*line == ']');
        if (*line == '#' && open <= 0) {
            *line = '\0';
            return;
        }
        line += *line == '\\' && line[1];
    }
}

bool checks_read(const char *path, GPtrArray *checks, GError **error) {
    g_autofree char *contents = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &contents, &size, error))
        return false;
    if (!g_utf8_validate_len(contents, size, NULL))
        return FAIL(error, "%s: a check file must be UTF-8 text", path);
    const char *text = contents + (g_str_has_prefix(contents, "\ufeff") ? strlen("\ufeff") : 0);
    g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", text, 0, 0);
    guint before = checks->len;
    for (guint i = 0; lines[i]; i++) {
        cut_comment(lines[i]);
        if (!*g_strstrip(lines[i]))
            continue;
        struct check *check = check_parse(lines[i], error);
        if (!check) {
            g_prefix_error(error, "%s:%u: ", path, i + 1);
            return false;
        }
        g_ptr_array_add(checks, check);
    }
    return checks->len > before || FAIL(error, "%s: the file has no checks in it", path);
}

static bool may_be_checked(const struct check *check, const struct column *column) {
    return !(column->flags & (check->globs->len > 0 ? COLUMN_SUMMARY : COLUMN_NOT_MEASURED));
}

static int find_column(const struct check *check, const struct table *table, GError **error) {
    const struct level *level = table_level(table, check->globs->len);
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < level->size; i++) {
        if (!may_be_checked(check, &level->columns[i]))
            continue;
        if (g_ascii_strcasecmp(level->columns[i].name, check->column) == 0)
            return (int)i;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", level->columns[i].name);
    }
    bool is_for_diff = g_regex_match_simple("_(old|change|ratio)$", check->column, 0, 0);
    (void)FAIL(error, "check '%s': %s no column %s%s; the columns are %s", check->text,
               check->globs->len > 0 ? "those rows have" : "the total has", check->column,
               is_for_diff && !table->is_diff ? " without --baseline" : "", names->str);
    return -1;
}

static bool glob_matches(const char *glob, struct value key) {
    struct words buffer;
    const char *text = value_words(key, STYLE_EXACT, &buffer);
    return strcmp(glob, text) == 0 || fnmatch(glob, text, 0) == 0;
}

static bool unit_fits(const struct check *check, struct value value) {
    static const enum value_type types[] = {[QUANTITY_TIME] = VALUE_TIME,
                                            [QUANTITY_BYTES] = VALUE_BYTES,
                                            [QUANTITY_PERCENT] = VALUE_PERCENT};
    if (!value_is_number(value))
        return check->holds_when == EQUAL || check->holds_when == (LESS | GREATER);
    return check->wants_number &&
           (check->unit == QUANTITY_PLAIN || types[check->unit] == value.type);
}

static bool holds(const struct check *check, struct value value) {
    int order = 0;
    struct words buffer;
    if (value.type >= VALUE_PERCENT)
        order = COMPARE(value.real, (double)check->number);
    else if (value_is_number(value))
        order = COMPARE(value_number(value), check->number);
    else
        order = !glob_matches(check->wanted, value) &&
                strcmp(check->wanted, value_words(value, 0, &buffer)) != 0;
    return check->holds_when & (order < 0 ? LESS : order > 0 ? GREATER : EQUAL);
}

/* Rows in another unit than the check's are passed over, and the last is left in `misfit`. */
static void judge(const struct check *check, struct row *row, struct value value,
                  struct verdict *verdict, struct value *misfit) {
    if (value.type == VALUE_NULL)
        return;
    if (!unit_fits(check, value)) {
        *misfit = value;
        return;
    }
    if (verdict->found == 0 || value_compare(value, verdict->lowest) < 0)
        verdict->lowest = value;
    if (verdict->found++ == 0 || value_compare(value, verdict->highest) > 0)
        verdict->highest = value;
    if (!holds(check, value))
        g_ptr_array_add(verdict->at_fault, row);
}

bool check_apply(const struct check *check, const struct table *table, struct verdict *verdict,
                 GError **error) {
    *verdict = (struct verdict){.at_fault = g_ptr_array_new()};
    int column = find_column(check, table, error);
    if (column < 0)
        return false;
    struct value misfit = NO_VALUE;
    for (struct row *row = table->root; row;) {
        bool matches =
            row->depth == 0 || glob_matches(check->globs->pdata[row->depth - 1], row->values[0]);
        bool is_target = row->depth == check->globs->len;
        if (matches && is_target)
            judge(check, row, row->values[column], verdict, &misfit);
        row = row_next_shown(row, matches && !is_target);
    }
    struct words buffer;
    return verdict->found > 0 || misfit.type == VALUE_NULL ||
           FAIL(error, "check '%s': %s cannot be compared with a %s of %s", check->text,
                check->wanted, check->column, value_words(misfit, 0, &buffer));
}
