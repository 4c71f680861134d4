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

/* NULL unless the listing is known to be, or may be, what ran, and has that line. */
const char *listing_line(const struct listing *listing, uint32_t line);

/* What is wrong, to follow "The source file", or NULL. */
const char *listing_problem(const struct listing *listing);

#endif
