#include "format/identity.h"

#include "format/schema.h"

/* A field's value as one or more runs of bytes, which decide whether two values are the same. */
static struct trace_texts parts_of(const struct trace_event *event, struct trace_field field,
                                   struct trace_text *only) {
    const void *value = (const char *)event + field.offset;
    const struct trace_refs *refs = value;
    const struct trace_optional *optional = value;
    switch (field.type) {
    case TRACE_FIELD_TEXTS:
        return *(const struct trace_texts *)value;
    case TRACE_FIELD_TEXT:
        return (struct trace_texts){value, 1};
    case TRACE_FIELD_REFS:
        *only = (struct trace_text){(const char *)refs->items, refs->size * sizeof(uint32_t)};
        break;
    case TRACE_FIELD_OPTIONAL:
        *only = (struct trace_text){value, optional->known ? sizeof(uint64_t) : 0};
        break;
    case TRACE_FIELD_U64:
        *only = (struct trace_text){value, sizeof(uint64_t)};
        break;
    default:
        *only = (struct trace_text){value, sizeof(uint32_t)};
    }
    return (struct trace_texts){only, 1};
}

static bool identifies(const struct trace_event *event, struct trace_field field) {
    return field.identity == TRACE_KEY ||
           (field.identity == TRACE_KEY_WITHOUT_INDEX && !event->site.bc_index.known);
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t mix_text(uint64_t hash, struct trace_text bytes) {
    uint64_t word = 0;
    size_t at = 0;
    for (; at + sizeof word <= bytes.size; at += sizeof word) {
        memcpy(&word, bytes.data + at, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 1; at < bytes.size; at++)
        word = word << 8 | (unsigned char)bytes.data[at];
    return mix(hash, word);
}

uint64_t trace_event_hash(const struct trace_event *event) {
    const struct trace_schema *schema = &trace_event_schemas[event->kind];
    uint64_t hash = event->kind;
    for (size_t i = 0; i < schema->size; i++) {
        if (!identifies(event, schema->fields[i]))
            continue;
        struct trace_text only;
        struct trace_texts parts = parts_of(event, schema->fields[i], &only);
        for (size_t part = 0; part < parts.size; part++)
            hash = mix_text(hash, parts.items[part]);
    }
    return hash;
}

static bool same_parts(struct trace_texts left, struct trace_texts right) {
    for (size_t i = 0; i < left.size && left.size == right.size; i++) {
        struct trace_text a = left.items[i];
        struct trace_text b = right.items[i];
        if (a.size != b.size || (a.size > 0 && memcmp(a.data, b.data, a.size) != 0))
            return false;
    }
    return left.size == right.size;
}

bool trace_event_same(const struct trace_event *left, const struct trace_event *right) {
    const struct trace_schema *schema = &trace_event_schemas[left->kind];
    if (left->kind != right->kind)
        return false;
    for (size_t i = 0; i < schema->size; i++) {
        struct trace_field field = schema->fields[i];
        struct trace_text only[2];
        if (identifies(left, field) &&
            !same_parts(parts_of(left, field, &only[0]), parts_of(right, field, &only[1])))
            return false;
    }
    return true;
}

/* Takes room from `base`. With no `base` it only measures. */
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

size_t trace_event_room(const struct trace_event *event) {
    struct tail tail = {0};
    keep_event(&tail, *event);
    return tail.used;
}

struct trace_event trace_event_copy(const struct trace_event *event, void *room) {
    return keep_event(&(struct tail){room, 0}, *event);
}
