#include "viewer/views/quotes.h"

#include "viewer/model/listing.h"
#include "viewer/views/rows.h"

enum { LONGEST_SOURCE = 200 };

struct quoter quoter_for(struct table *table, const struct view_options *options) {
    return (struct quoter){table, options->source_roots,
                           g_hash_table_new_full(NULL, NULL, NULL, listing_free)};
}

void quoter_clear(struct quoter *quoter) {
    g_hash_table_unref(quoter->listings);
}

struct value quote_line(struct quoter *quoter, const struct method *method, uint32_t line) {
    const struct unit *unit = method->source;
    struct listing *listing = g_hash_table_lookup(quoter->listings, unit);
    if (!listing)
        g_hash_table_insert(quoter->listings, (gpointer)unit,
                            listing = listing_open(unit, quoter->source_roots));
    if (listing->state == LISTING_CHANGED)
        table_note(quoter->table,
                   arena_printf(&quoter->table->arena, "%s %s, so its lines may have moved.",
                                unit->name, listing_problem(listing)));
    const char *text = listing_line(listing, line);
    if (!text)
        return NO_VALUE;
    text += strspn(text, " \t");
    const char *end = g_utf8_offset_to_pointer(
        text, MIN(g_utf8_strlen(text, 4 * LONGEST_SOURCE), LONGEST_SOURCE));
    return value_unless_empty(arena_copy(&quoter->table->arena, text, (size_t)(end - text)));
}
