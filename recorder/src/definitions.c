#include "recorder/src/definitions.h"

#include <errno.h>

#include "recorder/src/cells.h"
#include "recorder/src/session.h"

static struct trace_catalog catalog;
static struct trace_catalog private_catalog;

struct trace_catalog *definitions_catalog(void) {
    return &catalog;
}

static struct trace_entry *add_to(struct trace_catalog *to, const struct trace_event *event) {
    struct trace_entry *entry = session_is_off() ? NULL : trace_catalog_define(to, event);
    if (entry || session_is_off())
        return entry;
    session_give_up(errno == EOVERFLOW ? "past the format's limit on definitions"
                                       : strerror(ENOMEM));
    return NULL;
}

struct trace_entry *definitions_add_private(const struct trace_event *event) {
    return add_to(&private_catalog, event);
}

struct trace_entry *definitions_add(const struct trace_event *event) {
    struct trace_entry *entry = add_to(&catalog, event);
    if (entry && event->kind == TRACE_CELL && !cells_adopt(cell_index(entry->event.ref), entry))
        return NULL;
    if (entry && event->kind == TRACE_SITE) {
        uint32_t fast = cell_index(entry->event.site.fast_cell);
        if (!cells_adopt(fast, entry) || !cells_adopt(fast + 1, entry))
            return NULL;
    }
    return entry;
}

static uint32_t index_of(const struct trace_entry *cell) {
    return cell ? cell_index(cell->event.ref) : 0;
}

uint32_t definitions_add_cell(struct trace_cell cell) {
    return index_of(definitions_add(&(struct trace_event){.kind = TRACE_CELL, .cell = cell}));
}

uint32_t definitions_find_cell(struct trace_cell cell) {
    return index_of(
        trace_catalog_find(&catalog, &(struct trace_event){.kind = TRACE_CELL, .cell = cell}));
}

uint32_t definitions_add_member(struct trace_cell cell, struct trace_cell group, uint64_t limit) {
    uint32_t index = definitions_find_cell(cell);
    if (index != 0)
        return index;
    struct trace_entry *tally =
        definitions_add_private(&(struct trace_event){.kind = TRACE_CELL, .cell = group});
    if (!tally || tally->note.number >= limit)
        return 0;
    tally->note.number++;
    return definitions_add_cell(cell);
}

const struct trace_event *definitions_site(jitstat_site site) {
    const struct trace_entry *entry = cells_definition(site.index);
    return entry && entry->event.kind == TRACE_SITE ? &entry->event : NULL;
}

uint32_t define_ref(const struct trace_event *event) {
    if (!session_enter())
        return 0;
    const struct trace_entry *entry = definitions_add(event);
    session_leave();
    if (!entry)
        return 0;
    return event->kind == TRACE_SITE ? entry->event.site.fast_cell : entry->event.ref;
}

uint32_t define_cell(struct trace_cell cell) {
    uint32_t ref = define_ref(&(struct trace_event){.kind = TRACE_CELL, .cell = cell});
    return ref ? cell_index(ref) : 0;
}
