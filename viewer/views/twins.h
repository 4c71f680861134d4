/* Finds where the sites of an old run are in a new one, after the program was edited. */
#ifndef VIEWER_VIEWS_TWINS_H
#define VIEWER_VIEWS_TWINS_H

#include "viewer/table/diff.h"
#include "viewer/views/view.h"

struct twins;
struct twins *twins_new(const struct model *old, const struct model *new);
void twins_free(struct twins *twins);

/* The same method in the new run, or NULL. */
const struct method *twins_method(struct twins *twins, const struct method *old);

/* For the bcIndex or the line of a row whose subject is a site. The context is a struct twins. */
diff_mover twins_position;

#endif
