#include "viewer/views/quotes.h"

#include "viewer/views/rows.h"

struct quoter quoter_for(struct table *table, const struct view_options *options) {
    return (struct quoter){table, listings_for(options->source_roots)};
}

void quoter_clear(struct quoter *quoter) {
    listings_clear(&quoter->listings);
}

struct value quote_site(struct quoter *quoter, const struct site *site) {
    if (!site || !site->method || site->line == 0)
        return NO_VALUE;
    struct arena *arena = &quoter->table->arena;
    const struct listing *listing = listings_get(&quoter->listings, site->method->source);
    if (listing->state == LISTING_CHANGED)
        table_note(quoter->table, arena_printf(arena, "%s %s, so its lines may have moved.",
                                               site->method->unit, listing_problem(listing)));
    const char *line = listing_line(listing, site->line);
    g_autofree char *text = line ? line_excerpt(line, site->column) : NULL;
    return text && *text ? value_text(arena_copy(arena, text, strlen(text))) : NO_VALUE;
}
