#include "viewer/model/attributes.h"

#include "viewer/base/quantity.h"

enum { MOST_ATTRIBUTES = 256 };

static void clear_attribute(gpointer data) {
    struct attribute *attribute = data;
    g_free(attribute->key);
    g_free(attribute->text);
}

const struct attribute *attributes_find(const GArray *attributes, const char *key) {
    for (guint i = 0; attributes && i < attributes->len; i++)
        if (strcmp(g_array_index(attributes, struct attribute, i).key, key) == 0)
            return &g_array_index(attributes, struct attribute, i);
    return NULL;
}

const char *attributes_text(const GArray *attributes, const char *key) {
    const struct attribute *attribute = attributes_find(attributes, key);
    return attribute ? attribute->text : NULL;
}

void attributes_apply(GArray **attributes, const struct trace_step *step) {
    const struct trace_detail *detail = step->detail;
    if (!*attributes) {
        *attributes = g_array_new(FALSE, TRUE, sizeof(struct attribute));
        g_array_set_clear_func(*attributes, clear_attribute);
    }
    guint size = (*attributes)->len;
    g_autofree char *key = g_utf8_make_valid(detail->key.data, (gssize)detail->key.size);
    struct attribute *attribute = (struct attribute *)attributes_find(*attributes, key);
    if (!attribute) {
        if (size == MOST_ATTRIBUTES)
            return;
        attribute = &g_array_index(g_array_set_size(*attributes, size + 1), struct attribute, size);
        attribute->key = g_steal_pointer(&key);
    }
    g_free(attribute->text);
    attribute->text = step->kind == TRACE_STEP_SET_TEXT
                          ? g_utf8_make_valid(detail->text.data, (gssize)detail->text.size)
                          : NULL;
    if (step->kind != TRACE_STEP_ADD_NUMBER)
        attribute->number = detail->number;
    else if (__builtin_add_overflow(attribute->number, detail->number, &attribute->number))
        attribute->number = detail->number < 0 ? INT64_MIN : INT64_MAX;
}

enum trace_unit attribute_unit(const struct attribute *attribute) {
    if (g_str_has_suffix(attribute->key, "_ns"))
        return TRACE_UNIT_NANOSECONDS;
    return g_str_has_suffix(attribute->key, "_bytes") ? TRACE_UNIT_BYTES : TRACE_UNIT_COUNT;
}

void attributes_describe(GString *out, const GArray *attributes) {
    for (guint i = 0; attributes && i < attributes->len; i++) {
        const struct attribute *attribute = &g_array_index(attributes, struct attribute, i);
        g_string_append_printf(out, "%s%s ", i > 0 ? ", " : "", attribute->key);
        if (attribute->text)
            g_string_append(out, attribute->text);
        else if (attribute->number >= 0 && attribute_unit(attribute) == TRACE_UNIT_NANOSECONDS)
            g_string_append(out, words_for_time((uint64_t)attribute->number).text);
        else if (attribute->number >= 0 && attribute_unit(attribute) == TRACE_UNIT_BYTES)
            g_string_append(out, words_for_bytes((uint64_t)attribute->number).text);
        else
            g_string_append_printf(out, "%" G_GINT64_FORMAT, attribute->number);
    }
}

GArray *attributes_share(GArray *attributes) {
    return attributes ? g_array_ref(attributes) : NULL;
}

void attributes_drop(GArray *attributes) {
    if (attributes)
        g_array_unref(attributes);
}
