#include "viewer/vms/hotspot/jfr_types.h"

#include "viewer/base/hash.h"

enum { MOST_NESTED = 16, MOST_TEXT_BYTES = TRACE_MAX_NAME / 4, MOST_FIELDS = 1024 };

enum { STRING_NULL, STRING_EMPTY, STRING_CONSTANT, STRING_UTF8, STRING_UTF16, STRING_LATIN1 };

struct jfr_types {
    GPtrArray *strings;
    GPtrArray *all;
    GHashTable *by_id;
    GHashTable *by_name;
};

const uint8_t *jfr_take_bytes(struct jfr_cursor *cursor, uint64_t size) {
    const uint8_t *bytes =
        cursor->at && size <= (uint64_t)(cursor->end - cursor->at) ? cursor->at : NULL;
    cursor->at = bytes ? bytes + size : NULL;
    return bytes;
}

/* Seven bits at a time, lowest first. The ninth byte gives all its eight. */
uint64_t jfr_take_number(struct jfr_cursor *cursor) {
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
        const uint8_t *byte = jfr_take_bytes(cursor, 1);
        if (!byte)
            return 0;
        if (shift == 56 || *byte < 0x80)
            return number | (uint64_t)*byte << shift;
        number |= (uint64_t)(*byte & 0x7f) << shift;
    }
}

/* Java writes a character past U+FFFF as two halves, even in what it calls UTF-8. */
static void append_unit(GString *text, gunichar unit, gunichar *high) {
    if (unit >> 10 == 0x37 && *high)
        unit = 0x10000 + ((*high & 0x3ff) << 10 | (unit & 0x3ff));
    *high = unit >> 10 == 0x36 ? unit : 0;
    if (!*high && text->len < MOST_TEXT_BYTES)
        g_string_append_unichar(text, unit != 0 && g_unichar_validate(unit) ? unit : 0xfffd);
}

static void append_bytes(GString *text, const uint8_t *bytes, size_t size, bool is_utf8) {
    gunichar high = 0;
    for (size_t i = 0; i < size && text->len < MOST_TEXT_BYTES; i++) {
        if (is_utf8 && bytes[i] == 0xed && i + 2 < size) {
            append_unit(text, 0xd000U | (bytes[i + 1] & 0x3fU) << 6 | (bytes[i + 2] & 0x3fU),
                        &high);
            i += 2;
        } else if (is_utf8 && bytes[i] != 0) {
            g_string_append_c(text, (char)bytes[i]);
        } else {
            append_unit(text, bytes[i], &high);
        }
    }
}

void jfr_take_string(struct jfr_cursor *cursor, GString *text, struct trace_optional *constant) {
    const uint8_t *encoding = jfr_take_bytes(cursor, 1);
    if (!encoding || *encoding <= STRING_EMPTY)
        return;
    uint64_t number = jfr_take_number(cursor);
    if (*encoding == STRING_CONSTANT) {
        if (constant)
            *constant = trace_known(number);
    } else if (*encoding == STRING_UTF16) {
        for (gunichar high = 0; number > 0 && cursor->at; number--) {
            gunichar unit = jfr_take_number(cursor) & 0xffff;
            if (text)
                append_unit(text, unit, &high);
        }
    } else if (*encoding == STRING_UTF8 || *encoding == STRING_LATIN1) {
        const uint8_t *bytes = jfr_take_bytes(cursor, number);
        if (bytes && text)
            append_bytes(text, bytes, number, *encoding == STRING_UTF8);
    } else {
        cursor->at = NULL;
    }
}

static enum jfr_encoding encoding_of(const char *name) {
    static const struct {
        const char *name;
        enum jfr_encoding encoding;
    } primitives[] = {
        {"boolean", JFR_BYTE}, {"byte", JFR_BYTE},     {"char", JFR_VARINT},
        {"short", JFR_VARINT}, {"int", JFR_VARINT},    {"long", JFR_VARINT},
        {"float", JFR_FLOAT},  {"double", JFR_DOUBLE}, {"java.lang.String", JFR_STRING}};
    for (size_t i = 0; i < G_N_ELEMENTS(primitives); i++)
        if (strcmp(name, primitives[i].name) == 0)
            return primitives[i].encoding;
    return JFR_FIELDS;
}

static const char *take_word(const struct jfr_types *types, struct jfr_cursor *cursor) {
    uint64_t index = jfr_take_number(cursor);
    if (index < types->strings->len)
        return types->strings->pdata[index];
    cursor->at = NULL;
    return "";
}

static void free_type(gpointer type) {
    g_array_unref(((struct jfr_type *)type)->fields);
    g_free(type);
}

static struct jfr_type *add_type(struct jfr_types *types, const char *name, uint64_t id) {
    struct jfr_type *type = g_new(struct jfr_type, 1);
    *type = (struct jfr_type){name, encoding_of(name),
                              g_array_new(false, false, sizeof(struct jfr_field))};
    g_ptr_array_add(types->all, type);
    g_hash_table_insert(types->by_id, number_key(id), type);
    g_hash_table_insert(types->by_name, (gpointer)name, type);
    return type;
}

/* The metadata is a tree like XML's: <class name id> holds <field name class>. */
static void read_element(struct jfr_types *types, struct jfr_cursor *cursor,
                         struct jfr_type *parent, int depth) {
    const char *element = take_word(types, cursor);
    struct jfr_field field = {.name = ""};
    uint64_t id = 0;
    for (uint64_t left = jfr_take_number(cursor); left > 0 && cursor->at; left--) {
        const char *key = take_word(types, cursor);
        const char *value = take_word(types, cursor);
        if (strcmp(key, "name") == 0)
            field.name = value;
        else if (strcmp(key, "id") == 0)
            id = g_ascii_strtoull(value, NULL, 10);
        else if (strcmp(key, "class") == 0)
            field.type_id = g_ascii_strtoull(value, NULL, 10);
        else if (strcmp(key, "constantPool") == 0)
            field.is_constant = strcmp(value, "true") == 0;
        else if (strcmp(key, "dimension") == 0)
            field.is_array = strcmp(value, "0") != 0;
    }
    struct jfr_type *type = strcmp(element, "class") == 0 ? add_type(types, field.name, id) : NULL;
    if (parent && strcmp(element, "field") == 0)
        g_array_append_val(parent->fields, field);
    if (depth > MOST_NESTED || (parent && parent->fields->len > MOST_FIELDS))
        cursor->at = NULL;
    for (uint64_t left = jfr_take_number(cursor); left > 0 && cursor->at; left--)
        read_element(types, cursor, type, depth + 1);
}

/* Its time, its duration and its number come first, and then every word that the tree uses. */
struct jfr_types *jfr_types_read(struct jfr_cursor cursor) {
    struct jfr_types *types = g_new(struct jfr_types, 1);
    *types = (struct jfr_types){g_ptr_array_new_with_free_func(g_free),
                                g_ptr_array_new_with_free_func(free_type), number_table_new(NULL),
                                g_hash_table_new(g_str_hash, g_str_equal)};
    for (int i = 0; i < 3; i++)
        jfr_take_number(&cursor);
    g_autoptr(GString) word = g_string_new(NULL);
    for (uint64_t left = jfr_take_number(&cursor); left > 0 && cursor.at; left--) {
        jfr_take_string(&cursor, g_string_truncate(word, 0), NULL);
        g_ptr_array_add(types->strings, g_strdup(word->str));
    }
    read_element(types, &cursor, NULL, 0);
    for (guint i = 0; i < types->all->len; i++) {
        GArray *fields = ((struct jfr_type *)types->all->pdata[i])->fields;
        for (guint j = 0; j < fields->len; j++) {
            struct jfr_field *field = &g_array_index(fields, struct jfr_field, j);
            field->type = jfr_type_with_id(types, field->type_id);
        }
    }
    if (!cursor.at)
        g_clear_pointer(&types, jfr_types_free);
    return types;
}

void jfr_types_free(struct jfr_types *types) {
    g_ptr_array_unref(types->strings);
    g_ptr_array_unref(types->all);
    g_hash_table_unref(types->by_id);
    g_hash_table_unref(types->by_name);
    g_free(types);
}

const struct jfr_type *jfr_type_with_id(const struct jfr_types *types, uint64_t id) {
    return g_hash_table_lookup(types->by_id, number_key(id));
}

const struct jfr_type *jfr_type_named(const struct jfr_types *types, const char *name) {
    return g_hash_table_lookup(types->by_name, name);
}
