/* Lines of source, for the views that quote one beside a figure. */
#ifndef VIEWER_VIEWS_QUOTES_H
#define VIEWER_VIEWS_QUOTES_H

#include "viewer/model/listing.h"
#include "viewer/views/view.h"

/* It says in the table which of the files that it read have changed. */
struct quoter {
    struct table *table;
    struct listings listings;
};

struct quoter quoter_for(struct table *table, const struct view_options *options);
void quoter_clear(struct quoter *quoter);

/* An excerpt of the site's line. Null if there is no site, or its text cannot be had. */
struct value quote_site(struct quoter *quoter, const struct site *site);

#endif
