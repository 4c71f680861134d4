#include "format/catalog.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "format/identity.h"
#include "format/schema.h"

struct trace_slot {
    uint64_t hash;
    struct trace_entry *entry;
};

static struct trace_slot *slot_for(const struct trace_catalog *catalog,
                                   const struct trace_event *event, uint64_t hash) {
    for (size_t at = hash;; at++) {
        struct trace_slot *slot = &catalog->slots[at & (catalog->capacity - 1)];
        if (!slot->entry || (slot->hash == hash && trace_event_same(&slot->entry->event, event)))
            return slot;
    }
}

struct trace_entry *trace_catalog_find(const struct trace_catalog *catalog,
                                       const struct trace_event *event) {
    return catalog->size > 0 ? slot_for(catalog, event, trace_event_hash(event))->entry : NULL;
}

static bool grow(struct trace_catalog *catalog) {
    struct trace_slot *old = catalog->slots;
    size_t old_capacity = catalog->capacity;
    size_t capacity = old_capacity ? 2 * old_capacity : 256;
    struct trace_slot *slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return false;
    catalog->slots = slots;
    catalog->capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].entry)
            *slot_for(catalog, &old[i].entry->event, old[i].hash) = old[i];
    free(old);
    return true;
}

static struct trace_entry *new_entry(struct trace_catalog *catalog,
                                     const struct trace_event *event) {
    bool counts_hits = event->kind == TRACE_SITE && event->site.fast_cell != 0;
    if (catalog->refs[event->kind] >= trace_ref_limit(event->kind) ||
        (counts_hits && catalog->refs[TRACE_CELL] + 2 > TRACE_MAX_REFS)) {
        errno = EOVERFLOW;
        return NULL;
    }
    struct trace_entry *entry = calloc(1, sizeof *entry + trace_event_room(event));
    if (!entry)
        return NULL;
    entry->event = trace_event_copy(event, entry + 1);
    entry->event.ref = ++catalog->refs[event->kind];
    if (counts_hits) {
        entry->event.site.fast_cell = catalog->refs[TRACE_CELL] + 1;
        catalog->refs[TRACE_CELL] += 2;
    }
    if (event->kind == TRACE_CELL)
        entry->event.cell.combine = trace_cell_schemas[event->cell.kind].combine;
    return entry;
}

struct trace_entry *trace_catalog_define(struct trace_catalog *catalog,
                                         const struct trace_event *event) {
    if (2 * catalog->size >= catalog->capacity && !grow(catalog))
        return NULL;
    uint64_t hash = trace_event_hash(event);
    struct trace_slot *slot = slot_for(catalog, event, hash);
    if (slot->entry)
        return slot->entry;
    struct trace_entry *entry = new_entry(catalog, event);
    if (!entry)
        return NULL;
    *slot = (struct trace_slot){hash, entry};
    *(catalog->last ? &catalog->last->next : &catalog->first) = entry;
    atomic_signal_fence(memory_order_seq_cst); /* a signal handler may write up to `last` */
    catalog->last = entry;
    catalog->size++;
    return entry;
}

void trace_catalog_write(struct trace_catalog *catalog, struct trace_writer *writer) {
    while (catalog->written != catalog->last) {
        catalog->written = catalog->written ? catalog->written->next : catalog->first;
        trace_write(writer, &catalog->written->event);
    }
}

void trace_catalog_clear(struct trace_catalog *catalog) {
    for (struct trace_entry *entry = catalog->first, *next = NULL; entry; entry = next) {
        next = entry->next;
        free(entry);
    }
    free(catalog->slots);
    *catalog = (struct trace_catalog){0};
}
