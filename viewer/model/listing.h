/* The source text of a unit, from the trace itself or from its file. */
#ifndef VIEWER_MODEL_LISTING_H
#define VIEWER_MODEL_LISTING_H

#include "viewer/model/units.h"

/* From the most useful to the least. Only the first two have lines. */
enum listing_state { LISTING_FOUND, LISTING_CHANGED, LISTING_TOO_LARGE, LISTING_MISSING };

struct listing {
    enum listing_state state;
    char *name; /* without its folders */
    char *text;
    GPtrArray *lines; /* valid UTF-8, without their ends */
};

/* Looks under each root, by ever shorter endings of the unit's path, and then at that path. A file
 * that is as it was when the trace was recorded comes before one that has changed. */
struct listing *listing_open(const struct unit *unit, char *const *roots);
void listing_free(gpointer data);

/* Keeps each listing that it has opened, for code that asks for lines of many units. */
struct listings {
    char *const *roots;
    GHashTable *by_unit;
};
struct listings listings_for(char *const *roots);
void listings_clear(struct listings *listings);
const struct listing *listings_get(struct listings *listings, const struct unit *unit);

/* A copy of a line without its indent. A long one, as in minified code, is cut to the part around
 * `column`, with "..." where something is left out. */
char *line_excerpt(const char *line, uint32_t column);

/* NULL unless the listing is known to be, or may be, what ran, and has that line. */
const char *listing_line(const struct listing *listing, uint32_t line);

/* What is wrong, to follow "The source file", or NULL. */
const char *listing_problem(const struct listing *listing);

#endif
