#include "format/catalog.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "format/schema.h"

struct trace_slot {
    uint64_t hash;
    struct trace_entry *entry;
};

/* The bytes that decide whether two values of a field are the same. */
static struct trace_text bytes_of(const struct trace_event *event, struct trace_field field) {
    const void *value = (const char *)event + field.offset;
    const struct trace_refs *refs = value;
    const struct trace_optional *optional = value;
    switch (field.type) {
    case TRACE_FIELD_TEXT:
        return *(const struct trace_text *)value;
    case TRACE_FIELD_REFS:
        return (struct trace_text){(const char *)refs->items, refs->size * sizeof(uint32_t)};
    case TRACE_FIELD_OPTIONAL:
        return (struct trace_text){value, optional->known ? sizeof(uint64_t) : 0};
    case TRACE_FIELD_U64:
        return (struct trace_text){value, sizeof(uint64_t)};
    default:
        return (struct trace_text){value, sizeof(uint32_t)};
    }
}

static bool identifies(const struct trace_event *event, struct trace_field field) {
    return field.identity == TRACE_KEY ||
           (field.identity == TRACE_KEY_WITHOUT_INDEX && !event->site.bc_index.known);
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t hash_of(const struct trace_event *event) {
    const struct trace_schema *schema = &trace_event_schemas[event->kind];
    uint64_t hash = event->kind;
    for (size_t i = 0; i < schema->size; i++) {
        if (!identifies(event, schema->fields[i]))
            continue;
        struct trace_text bytes = bytes_of(event, schema->fields[i]);
        uint64_t word = 0;
        size_t at = 0;
        for (; at + sizeof word <= bytes.size; at += sizeof word) {
            memcpy(&word, bytes.data + at, sizeof word);
            hash = mix(hash, word);
        }
        for (word = 1; at < bytes.size; at++)
            word = word << 8 | (unsigned char)bytes.data[at];
        hash = mix(hash, word);
    }
    return hash;
}

static bool same(const struct trace_event *left, const struct trace_event *right) {
    const struct trace_schema *schema = &trace_event_schemas[left->kind];
    if (left->kind != right->kind)
        return false;
    for (size_t i = 0; i < schema->size; i++) {
        if (!identifies(left, schema->fields[i]))
            continue;
        struct trace_text a = bytes_of(left, schema->fields[i]);
        struct trace_text b = bytes_of(right, schema->fields[i]);
        if (a.size != b.size || (a.size > 0 && memcmp(a.data, b.data, a.size) != 0))
            return false;
    }
    return true;
}

static struct trace_slot *slot_for(const struct trace_catalog *catalog,
                                   const struct trace_event *event, uint64_t hash) {
    for (size_t at = hash;; at++) {
        struct trace_slot *slot = &catalog->slots[at & (catalog->capacity - 1)];
        if (!slot->entry || (slot->hash == hash && same(&slot->entry->event, event)))
            return slot;
    }
}

struct trace_entry *trace_catalog_find(const struct trace_catalog *catalog,
                                       const struct trace_event *event) {
    return catalog->size > 0 ? slot_for(catalog, event, hash_of(event))->entry : NULL;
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

/* Takes room after an entry. With no `base` it only measures. */
struct tail {
    char *base;
    size_t used;
};

static void *keep(struct tail *tail, const void *bytes, size_t size) {
    char *copy = tail->base ? tail->base + tail->used : NULL;
    tail->used += (size + sizeof(void *)) & ~(sizeof(void *) - 1);
    if (copy && size > 0)
        memcpy(copy, bytes, size);
    return copy;
}

static void keep_texts(struct tail *tail, struct trace_texts *texts) {
    struct trace_text *items = keep(tail, texts->items, texts->size * sizeof *items);
    for (size_t i = 0; i < texts->size; i++) {
        const char *copy = keep(tail, texts->items[i].data, texts->items[i].size);
        if (items)
            items[i].data = copy;
    }
    texts->items = items;
}

static struct trace_event keep_event(struct tail *tail, struct trace_event event) {
    const struct trace_schema *schema = &trace_event_schemas[event.kind];
    for (size_t i = 0; i < schema->size; i++) {
        void *value = (char *)&event + schema->fields[i].offset;
        struct trace_text *text = value;
        struct trace_refs *refs = value;
        if (schema->fields[i].type == TRACE_FIELD_TEXT)
            text->data = keep(tail, text->data, text->size);
        else if (schema->fields[i].type == TRACE_FIELD_REFS)
            refs->items = keep(tail, refs->items, refs->size * sizeof *refs->items);
        else if (schema->fields[i].type == TRACE_FIELD_TEXTS)
            keep_texts(tail, value);
    }
    return event;
}

static struct trace_entry *new_entry(struct trace_catalog *catalog,
                                     const struct trace_event *event) {
    bool counts_hits = event->kind == TRACE_SITE && event->site.fast_cell != 0;
    if (catalog->refs[event->kind] >= trace_ref_limit(event->kind) ||
        (counts_hits && catalog->refs[TRACE_CELL] + 2 > TRACE_MAX_REFS)) {
        errno = EOVERFLOW;
        return NULL;
    }
    struct tail tail = {0};
    keep_event(&tail, *event);
    struct trace_entry *entry = calloc(1, sizeof *entry + tail.used);
    if (!entry)
        return NULL;
    entry->event = keep_event(&(struct tail){(char *)(entry + 1), 0}, *event);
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
    uint64_t hash = hash_of(event);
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
