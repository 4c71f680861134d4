#include "viewer/model/listing.h"

#include <sys/stat.h>

enum { LARGEST_FILE = 16 * 1024 * 1024, LONGEST_EXCERPT = 200, BEFORE_COLUMN = 30 };

static void set_text(struct listing *listing, const char *bytes, size_t size) {
    g_free(listing->text);
    listing->text = g_utf8_make_valid(bytes, (gssize)size);
    g_ptr_array_set_size(listing->lines, 0);
    for (char *line = listing->text; *line;) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        g_ptr_array_add(listing->lines, line + (g_str_has_prefix(line, "\ufeff") ? 3 : 0));
        line = next;
    }
}

/* Replaces the listing's text with this file's, if the file's state is better. */
static void consider(struct listing *listing, const struct unit *unit, const char *path) {
    struct stat status;
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (listing->state == LISTING_FOUND || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size == 0)
        return;
    if (status.st_size > LARGEST_FILE) {
        listing->state = MIN(listing->state, LISTING_TOO_LARGE);
        return;
    }
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return;
    bool has_changed =
        unit->has_versions ||
        (unit->digest.known && unit->digest.value != trace_digest(TRACE_EMPTY_DIGEST, bytes, size));
    enum listing_state state = has_changed ? LISTING_CHANGED : LISTING_FOUND;
    if (state < listing->state) {
        listing->state = state;
        set_text(listing, bytes, size);
    }
}

struct listing *listing_open(const struct unit *unit, char *const *roots) {
    struct listing *listing = g_new(struct listing, 1);
    *listing = (struct listing){LISTING_MISSING, g_filename_display_basename(unit->path), NULL,
                                g_ptr_array_new()};
    if (unit->text) {
        listing->state = LISTING_FOUND;
        set_text(listing, unit->text->str, unit->text->len);
    }
    for (const char *ending = unit->path; *ending; ending = strchrnul(ending + 1, '/')) {
        for (char *const *root = roots; root && *root; root++) {
            g_autofree char *path = g_build_filename(*root, ending, NULL);
            consider(listing, unit, path);
        }
    }
    consider(listing, unit, unit->name);
    if (unit->path != unit->name)
        consider(listing, unit, unit->path);
    return listing;
}

void listing_free(gpointer data) {
    struct listing *listing = data;
    if (!listing)
        return;
    g_free(listing->name);
    g_free(listing->text);
    g_ptr_array_unref(listing->lines);
    g_free(listing);
}

struct listings listings_for(char *const *roots) {
    return (struct listings){roots, g_hash_table_new_full(NULL, NULL, NULL, listing_free)};
}

void listings_clear(struct listings *listings) {
    g_hash_table_unref(listings->by_unit);
}

const struct listing *listings_get(struct listings *listings, const struct unit *unit) {
    struct listing *listing = g_hash_table_lookup(listings->by_unit, unit);
    if (!listing)
        g_hash_table_insert(listings->by_unit, (gpointer)unit,
                            listing = listing_open(unit, listings->roots));
    return listing;
}

static const char *skip_characters(const char *text, uint32_t count) {
    for (; count > 0 && *text; count--)
        text = g_utf8_next_char(text);
    return text;
}

char *line_excerpt(const char *line, uint32_t column) {
    const char *code = line + strspn(line, " \t");
    bool is_far = column > 2 * BEFORE_COLUMN && *skip_characters(code, LONGEST_EXCERPT);
    const char *start = is_far ? skip_characters(line, column - 1 - BEFORE_COLUMN) : code;
    start = *start && start > code ? start : code;
    const char *end = skip_characters(start, start > code ? LONGEST_EXCERPT / 2 : LONGEST_EXCERPT);
    return g_strdup_printf("%s%.*s%s", start > code ? "..." : "", (int)(end - start), start,
                           *end ? "..." : "");
}

const char *listing_line(const struct listing *listing, uint32_t line) {
    return listing->state == LISTING_FOUND && line > 0 && line <= listing->lines->len
               ? listing->lines->pdata[line - 1]
               : NULL;
}

const char *listing_problem(const struct listing *listing) {
    static const char *const problems[] = {[LISTING_CHANGED] = "has changed since it was recorded",
                                           [LISTING_TOO_LARGE] =
                                               "is too large to show, at over 16 MiB",
                                           [LISTING_MISSING] = "was not found; see --source-root"};
    return problems[listing->state];
}
