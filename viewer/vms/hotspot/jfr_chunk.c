#include "viewer/vms/hotspot/jfr_chunk.h"

#include "viewer/base/hash.h"

enum { METADATA = 0, CHECKPOINT = 1, MOST_NESTED = 16 };

struct jfr_chunk {
    const uint8_t *end;
    const struct jfr_types *types;
    GHashTable *pools;  /* by type: a table from a constant's number to its place */
    GHashTable *events; /* by type: an array of places */
    uint64_t damage;
};

static uint64_t big_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

bool jfr_header_read(const uint8_t *bytes, struct jfr_header *header) {
    *header = (struct jfr_header){.major = (uint32_t)big_endian(bytes + 4, 2),
                                  .size = big_endian(bytes + 8, 8),
                                  .start_unix_ns = big_endian(bytes + 32, 8),
                                  .duration = big_endian(bytes + 40, 8),
                                  .start_ticks = big_endian(bytes + 48, 8),
                                  .ticks_per_second = big_endian(bytes + 56, 8),
                                  .is_finished = bytes[64] == 0};
    return memcmp(bytes, "FLR", 4) == 0;
}

static bool skip_value(struct jfr_cursor *cursor, const struct jfr_type *type, int depth);

/* Every value takes at least a byte, so no count or nesting makes more work than there are bytes.
 */
static bool skip_field(struct jfr_cursor *cursor, const struct jfr_field *field, int depth) {
    for (uint64_t left = field->is_array ? jfr_take_number(cursor) : 1; left > 0; left--) {
        if (field->is_constant)
            jfr_take_number(cursor);
        if (!cursor->at || (!field->is_constant && !skip_value(cursor, field->type, depth)))
            return false;
    }
    return cursor->at;
}

static bool skip_value(struct jfr_cursor *cursor, const struct jfr_type *type, int depth) {
    if (!type || depth > MOST_NESTED)
        return false;
    if (type->encoding == JFR_VARINT)
        jfr_take_number(cursor);
    else if (type->encoding == JFR_STRING)
        jfr_take_string(cursor, NULL, NULL);
    else if (type->encoding != JFR_FIELDS)
        jfr_take_bytes(cursor, type->encoding);
    else if (type->fields->len == 0)
        return false;
    for (guint i = 0; type->encoding == JFR_FIELDS && i < type->fields->len; i++)
        if (!skip_field(cursor, &g_array_index(type->fields, struct jfr_field, i), depth + 1))
            return false;
    return cursor->at;
}

static bool read_pool(struct jfr_chunk *chunk, struct jfr_cursor *cursor) {
    const struct jfr_type *type = jfr_type_with_id(chunk->types, jfr_take_number(cursor));
    if (!type)
        return false;
    GHashTable *pool = g_hash_table_lookup(chunk->pools, type);
    if (!pool)
        g_hash_table_insert(chunk->pools, (gpointer)type, pool = number_table_new(NULL));
    for (uint64_t left = jfr_take_number(cursor); left > 0; left--) {
        uint64_t number = jfr_take_number(cursor);
        const uint8_t *at = cursor->at;
        if (!skip_value(cursor, type, 0))
            return false;
        g_hash_table_insert(pool, number_key(number), (gpointer)at);
    }
    return cursor->at;
}

/* Its time, its duration, the way to the checkpoint before and its purpose come first. */
static bool read_checkpoint(struct jfr_chunk *chunk, struct jfr_cursor cursor) {
    for (int i = 0; i < 3; i++)
        jfr_take_number(&cursor);
    jfr_take_bytes(&cursor, 1);
    for (uint64_t left = jfr_take_number(&cursor); left > 0; left--)
        if (!read_pool(chunk, &cursor))
            return false;
    return cursor.at;
}

static bool read_event(struct jfr_chunk *chunk, uint64_t id, struct jfr_cursor cursor) {
    const struct jfr_type *type = jfr_type_with_id(chunk->types, id);
    const uint8_t *at = cursor.at;
    if (!skip_value(&cursor, type, 0))
        return false;
    GPtrArray *events = g_hash_table_lookup(chunk->events, type);
    if (!events)
        g_hash_table_insert(chunk->events, (gpointer)type, events = g_ptr_array_new());
    g_ptr_array_add(events, (gpointer)at);
    return true;
}

/* A record starts with its size and its type. */
static bool take_record(struct jfr_cursor *rest, uint64_t *id, struct jfr_cursor *record) {
    *record = *rest;
    uint64_t size = jfr_take_number(record);
    *id = jfr_take_number(record);
    if (!record->at || size < (uint64_t)(record->at - rest->at) ||
        size > (uint64_t)(rest->end - rest->at))
        return false;
    record->end = rest->at += size;
    return true;
}

/* The records are walked, and the header's offsets not used, so that a chunk may be cut short. */
struct jfr_chunk *jfr_chunk_new(const uint8_t *bytes, size_t size, struct jfr_types **types) {
    const struct jfr_cursor all = {bytes + JFR_HEADER_BYTES, bytes + size};
    struct jfr_cursor record;
    uint64_t id = 0;
    uint64_t damage = 0;
    for (struct jfr_cursor rest = all; take_record(&rest, &id, &record);) {
        struct jfr_types *newer = id == METADATA ? jfr_types_read(record) : NULL;
        damage += id == METADATA && !newer;
        if (newer) {
            g_clear_pointer(types, jfr_types_free);
            *types = newer;
        }
    }
    if (!*types)
        return NULL;
    struct jfr_chunk *chunk = g_new(struct jfr_chunk, 1);
    *chunk = (struct jfr_chunk){
        all.end, *types,
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref), damage};
    struct jfr_cursor rest = all;
    while (take_record(&rest, &id, &record))
        if (id != METADATA)
            chunk->damage += !(id == CHECKPOINT ? read_checkpoint(chunk, record)
                                                : read_event(chunk, id, record));
    chunk->damage += rest.at != rest.end;
    return chunk;
}

void jfr_chunk_free(struct jfr_chunk *chunk) {
    g_hash_table_unref(chunk->pools);
    g_hash_table_unref(chunk->events);
    g_free(chunk);
}

uint64_t jfr_chunk_damage(const struct jfr_chunk *chunk) {
    return chunk->damage;
}

uint64_t jfr_each_event(const struct jfr_chunk *chunk, const char *name, jfr_visitor *visit,
                        void *context) {
    const struct jfr_type *type = jfr_type_named(chunk->types, name);
    const GPtrArray *events = g_hash_table_lookup(chunk->events, type);
    for (guint i = 0; visit && events && i < events->len; i++)
        visit(context, (struct jfr_value){chunk, type, events->pdata[i], 0});
    return events ? events->len : 0;
}

static struct jfr_value constant(const struct jfr_chunk *chunk, const struct jfr_type *type,
                                 uint64_t number) {
    GHashTable *pool = g_hash_table_lookup(chunk->pools, type);
    const uint8_t *at = pool ? g_hash_table_lookup(pool, number_key(number)) : NULL;
    return (struct jfr_value){chunk, at ? type : NULL, at, 0};
}

/* Only values that were whole when the chunk was read can be reached, so skipping cannot fail. */
struct jfr_value jfr_field(struct jfr_value value, const char *name) {
    if (!value.type || value.type->encoding != JFR_FIELDS)
        return (struct jfr_value){0};
    struct jfr_cursor cursor = {value.at, value.chunk->end};
    for (guint i = 0; i < value.type->fields->len; i++) {
        const struct jfr_field *field = &g_array_index(value.type->fields, struct jfr_field, i);
        if (name && strcmp(field->name, name) != 0) {
            skip_field(&cursor, field, 0);
            continue;
        }
        uint64_t count = field->is_array ? jfr_take_number(&cursor) : 0;
        if (field->is_array && count == 0)
            break;
        return field->is_constant ? constant(value.chunk, field->type, jfr_take_number(&cursor))
                                  : (struct jfr_value){value.chunk, field->type, cursor.at, count};
    }
    return (struct jfr_value){0};
}

struct jfr_value jfr_next(struct jfr_value item) {
    if (item.count <= 1)
        return (struct jfr_value){0};
    struct jfr_cursor cursor = {item.at, item.chunk->end};
    skip_value(&cursor, item.type, 0);
    return (struct jfr_value){item.chunk, item.type, cursor.at, item.count - 1};
}

int64_t jfr_number(struct jfr_value value, const char *name) {
    value = jfr_field(value, name);
    if (!value.type || (value.type->encoding != JFR_VARINT && value.type->encoding != JFR_BYTE))
        return 0;
    if (value.type->encoding == JFR_BYTE)
        return *value.at;
    uint64_t number = jfr_take_number(&(struct jfr_cursor){value.at, value.chunk->end});
    return strcmp(value.type->name, "int") == 0 ? (int32_t)number : (int64_t)number;
}

double jfr_fraction(struct jfr_value value, const char *name) {
    value = jfr_field(value, name);
    if (!value.type || value.type->encoding != JFR_FLOAT)
        return 0;
    uint32_t bits = (uint32_t)big_endian(value.at, sizeof bits);
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number > 0 ? MIN(number, 1) : 0;
}

char *jfr_text(struct jfr_value value, const char *name) {
    GString *text = g_string_new(NULL);
    value = jfr_field(value, name);
    for (int depth = 0; value.type && depth < MOST_NESTED; depth++) {
        struct trace_optional number = {0};
        if (value.type->encoding != JFR_STRING) {
            value = jfr_field(value, NULL);
            continue;
        }
        jfr_take_string(&(struct jfr_cursor){value.at, value.chunk->end}, text, &number);
        value =
            number.known ? constant(value.chunk, value.type, number.value) : (struct jfr_value){0};
    }
    return g_string_free(text, false);
}
