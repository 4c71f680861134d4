#include "viewer/vms/v8/shapes.h"

#include "viewer/vms/v8/causes.h"

enum { MOST_PROPERTIES = 128, MOST_SHOWN = 8, MOST_NAME_BYTES = 64 };

struct shapes {
    GHashTable *by_address;
    GHashTable *details; /* by address: descriptions, which are read only if they are needed */
    bool knows_empty;    /* preload.js has said which of Node's built-in shapes are empty */
};

static void clear_shape(gpointer data) {
    struct shape *shape = data;
    shape_release(shape->parent);
    g_free(shape->property);
    g_free(shape->kind);
}

void shape_release(gpointer shape) {
    if (shape)
        g_rc_box_release_full(shape, clear_shape);
}

struct shapes *shapes_new(void) {
    struct shapes *shapes = g_new0(struct shapes, 1);
    shapes->by_address = number_table_new(shape_release);
    shapes->details = number_table_new(g_free);
    return shapes;
}

void shapes_free(struct shapes *shapes) {
    g_hash_table_unref(shapes->by_address);
    g_hash_table_unref(shapes->details);
    g_free(shapes);
}

static char *short_name(struct trace_text text) {
    struct trace_text symbol;
    bool is_symbol = match(text, "symbol(\"%s\" hash %*", &symbol);
    if (!is_symbol && starts_with(text, "symbol(hash "))
        return g_strdup("[symbol]");
    text = is_symbol ? symbol : text;
    text.size = MIN(text.size, MOST_NAME_BYTES);
    g_autofree char *name = unescaped(text);
    return is_symbol && *name != '#' ? g_strconcat("[", name, "]", NULL) : g_steal_pointer(&name);
}

static struct shape *new_root(struct trace_text kind) {
    struct shape *shape = g_rc_box_new0(struct shape);
    if (kind.size > 0 && !text_is(kind, "Object"))
        shape->kind = short_name(kind);
    return shape;
}

/* Takes over the reference to `parent`. */
static struct shape *with_property(struct shape *parent, struct trace_text property) {
    if (parent->depth == MOST_PROPERTIES || parent->is_dictionary)
        return parent;
    struct shape *shape = g_rc_box_new0(struct shape);
    *shape = (struct shape){parent, short_name(property), parent->depth + 1,
                            .has_unknown = parent->has_unknown};
    return shape;
}

static void set_shape(struct shapes *shapes, uint64_t address, struct shape *shape) {
    g_hash_table_insert(shapes->by_address, number_key(address), shape);
}

/* The description's lines are parted by an escaped line end. */
static struct trace_text detail(struct trace_text details, const char *pattern) {
    struct trace_text value;
    return match(details, pattern, &value) ? value : trace_text_of("");
}

static struct shape *root_from_details(struct trace_text details) {
    struct trace_text type = detail(details, "%* - type: %s_TYPE%*");
    struct trace_text elements = detail(details, "%* - elements kind: %s_ELEMENTS%*");
    struct trace_text constructor = detail(details, "%* - constructor: %*<JSFunction %s (sfi%*");
    if (text_is(type, "JS_ARRAY")) {
        g_autofree char *kind = g_strconcat(contains(elements, "HOLEY") ? "holey " : "", "Array",
                                            contains(elements, "SMI")      ? " of integers"
                                            : contains(elements, "DOUBLE") ? " of numbers"
                                                                           : "",
                                            NULL);
        return new_root(trace_text_of(kind));
    }
    if (contains(type, "STRING"))
        return new_root(trace_text_of("String"));
    return new_root(text_is(type, "HEAP_NUMBER") ? trace_text_of("Number") : constructor);
}

/* A property's line reads "  [0]: 0x1a: [String] in OldSpace: #qty (const data field ...". */
static struct shape *shape_from_details(const char *text) {
    struct trace_text rest = {text, strlen(text)};
    struct shape *shape = root_from_details(rest);
    shape->is_dictionary = contains(rest, " - dictionary_map");
    bool is_array = shape->kind && strstr(shape->kind, "Array");
    for (struct trace_text line; match(rest, "%*\\n  [%*]: %s (%s", &line, &rest);) {
        g_autofree char *printed = unescaped(detail(line, "%*#%s")); /* it is escaped twice */
        struct trace_text name = trace_text_of(printed);
        if (!is_array || !text_is(name, "length"))
            shape = with_property(shape, name.size > 0 ? name : trace_text_of("[symbol]"));
    }
    return shape;
}

struct shape *shape_at(struct shapes *shapes, uint64_t address) {
    struct shape *shape = g_hash_table_lookup(shapes->by_address, number_key(address));
    const char *details = shape ? NULL : g_hash_table_lookup(shapes->details, number_key(address));
    if (details) {
        set_shape(shapes, address, shape = shape_from_details(details));
        g_hash_table_remove(shapes->details, number_key(address));
    }
    return shape ? g_rc_box_acquire(shape) : NULL;
}

void shapes_label(struct shapes *shapes, uint64_t address, struct trace_text kind) {
    if (!g_hash_table_contains(shapes->by_address, number_key(address)))
        set_shape(shapes, address, new_root(kind));
}

static struct shape *starting_point(struct shapes *shapes, uint64_t address) {
    struct shape *shape = shape_at(shapes, address);
    if (shape)
        return shape;
    shape = new_root(trace_text_of(""));
    shape->has_unknown = shapes->knows_empty;
    return shape;
}

static struct shape *same_kind(const struct shape *shape) {
    while (shape->parent)
        shape = shape->parent;
    struct shape *root = g_rc_box_new0(struct shape);
    root->kind = g_strdup(shape->kind);
    return root;
}

static uint32_t note_delete(struct isolate *isolate, uint64_t time, uint64_t instruction) {
    struct location at = code_locate(isolate->code, instruction, true);
    if (!at.spot || function_is_built_in(spot_function(at.code, *at.spot)))
        return 0;
    uint32_t site = spot_frame(isolate->code, isolate->output, at.code, at.spot, 0).site;
    blame_delete(isolate->output, time, site, site,
                 "this `delete` turns an object into a dictionary");
    return site;
}

bool read_map(struct isolate *isolate, struct trace_text fields) {
    struct shapes *shapes = isolate->shapes;
    struct trace_text event = take_field(&fields);
    uint64_t time = 0;
    uint64_t from = 0;
    uint64_t to = 0;
    uint64_t instruction = 0;
    if (!take_time(isolate, &fields, &time) || !take_address(&fields, &from) ||
        !take_address(&fields, &to) || !take_address(&fields, &instruction))
        return false;
    take_field(&fields);
    take_field(&fields);
    struct trace_text reason = take_field(&fields);
    struct trace_text name = take_field(&fields);
    if (text_is(name, "jitstat$0")) {
        shapes_label(shapes, from, trace_text_of(""));
        shapes->knows_empty = true;
    }
    bool normalises = starts_with(event, "Normalize");
    if (to == 0 || (!normalises && g_hash_table_contains(shapes->details, number_key(to))))
        return true;
    if (text_is(event, "InitialMap") || text_is(reason, "MapCreate")) {
        set_shape(shapes, to, new_root(name));
        return true;
    }
    struct shape *shape = starting_point(shapes, from);
    if (normalises || text_is(event, "SlowToFast")) {
        struct shape *old = shape;
        shape = same_kind(old);
        shape->has_unknown = true;
        shape->is_dictionary = normalises;
        shape_release(old);
        if (text_is(reason, "DeletingProperty"))
            shape->deleted_at = note_delete(isolate, time, instruction);
    } else if (name.size > 0) {
        shape = with_property(shape, name);
    }
    set_shape(shapes, to, shape);
    return true;
}

/* The address may have been another shape's. */
bool read_map_create(struct isolate *isolate, struct trace_text fields) {
    uint64_t time = 0;
    uint64_t address = 0;
    if (!take_time(isolate, &fields, &time) || !take_address(&fields, &address))
        return false;
    g_hash_table_remove(isolate->shapes->by_address, number_key(address));
    g_hash_table_remove(isolate->shapes->details, number_key(address));
    return true;
}

bool read_map_details(struct isolate *isolate, struct trace_text fields) {
    uint64_t time = 0;
    uint64_t address = 0;
    if (!take_time(isolate, &fields, &time) || !take_address(&fields, &address))
        return false;
    if (contains(fields, " - type: ")) {
        g_hash_table_remove(isolate->shapes->by_address, number_key(address));
        g_hash_table_insert(isolate->shapes->details, number_key(address),
                            g_strndup(fields.data, fields.size));
    }
    return true;
}

bool read_map_move(struct isolate *isolate, struct trace_text fields) {
    uint64_t time = 0;
    uint64_t from = 0;
    uint64_t to = 0;
    if (!take_time(isolate, &fields, &time) || !take_address(&fields, &from) ||
        !take_address(&fields, &to))
        return false;
    struct shape *shape = shape_at(isolate->shapes, from);
    g_hash_table_remove(isolate->shapes->by_address, number_key(from));
    g_hash_table_remove(isolate->shapes->details, number_key(to));
    set_shape(isolate->shapes, to, shape);
    return true;
}

GPtrArray *shape_properties(const struct shape *shape) {
    GPtrArray *properties = g_ptr_array_new();
    g_ptr_array_set_size(properties, shape ? (gint)shape->depth : 0);
    for (; shape && shape->parent; shape = shape->parent)
        properties->pdata[shape->depth - 1] = shape->property;
    return properties;
}

char *shape_name(const struct shape *shape, const char *wanted) {
    if (!shape)
        return g_strdup("(not described)");
    const struct shape *root = shape;
    while (root->parent)
        root = root->parent;
    if (shape->is_dictionary)
        return g_strconcat(root->kind ? root->kind : "", root->kind ? " " : "", "(dictionary)",
                           NULL);
    if (root->kind && shape->depth == 0)
        return g_strdup(root->kind);
    g_autoptr(GPtrArray) properties = shape_properties(shape);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    bool is_in_gap = shape->has_unknown;
    if (is_in_gap)
        g_strv_builder_add(builder, "...");
    for (guint i = 0; i < properties->len; i++) {
        bool is_shown = properties->len <= MOST_SHOWN || i < MOST_SHOWN / 2 ||
                        i + MOST_SHOWN / 2 > properties->len ||
                        g_strcmp0(properties->pdata[i], wanted) == 0;
        if (is_shown || !is_in_gap)
            g_strv_builder_add(builder, is_shown ? properties->pdata[i] : "...");
        is_in_gap = !is_shown;
    }
    g_auto(GStrv) shown = g_strv_builder_end(builder);
    g_autofree char *list = g_strjoinv(", ", shown);
    return g_strconcat(root->kind ? root->kind : "", root->kind ? " {" : "{", list, "}", NULL);
}
