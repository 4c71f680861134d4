#include "studies/lengths.h"

#include "lookup.h"
#include "recorder/vms/common/mix.h"
#include "studies/digest.h"
#include "studies/objects.h"

enum {
    MOST_NODES = 96,
    DEEPEST = 8,
    /* Anything shorter is not worth following. Texts are mostly names, so they must be longer. */
    SHORTEST_CONTAINER = 4,
    SHORTEST_TEXT = 48,
    SMALLEST_POSITION = 32,
    END_BYTES = 48,
};

struct node {
    struct part part;
    const struct node *parent; /* NULL for a root */
    const struct root *root;
    uint64_t key;
    uint8_t depth;
};

struct search {
    struct node nodes[MOST_NODES];
    size_t count;
    const struct node *open;
    struct lengths *lengths;
    Py_ssize_t longest;
    bool (*has_name)(uint64_t key, const void *context);
    const void *context;
};

static void write_path(const struct node *node, char *path) {
    const struct node *steps[DEEPEST + 1];
    size_t count = 0;
    for (; node->parent; node = node->parent)
        steps[count++] = node;
    int used = snprintf(path, LONGEST_PATH, "%s", node->root->name ? node->root->name : "");
    while (count > 0 && used < LONGEST_PATH) {
        const struct part *part = &steps[--count]->part;
        size_t room = (size_t)(LONGEST_PATH - used);
        if (part->kind == HIDDEN && PyCell_Check(steps[count]->parent->part.object))
            continue;
        used += part->kind == ATTRIBUTE ? snprintf(path + used, room, ".%s", plain_text(part->name))
                : part->kind == ITEM    ? snprintf(path + used, room, "[%zd]", part->position)
                                        : snprintf(path + used, room, "[...]");
    }
    if (used >= LONGEST_PATH)
        memcpy(path + LONGEST_PATH - sizeof "...", "...", sizeof "...");
}

static bool digest_end(const struct part *part, void *context) {
    struct length *length = context;
    uint64_t *end = part->position < 0 ? &length->tail : &length->head;
    if (part->kind != VALUE && part->position < 2)
        *end = mix(*end, digest_of_item(part->object));
    return part->position < 2;
}

static void digest_ends(PyObject *object, struct length *length) {
    const char *bytes;
    size_t size;
    if (!object_bytes(object, &bytes, &size)) {
        object_visit_items(object, 2, digest_end, length);
        return;
    }
    size_t part = Py_MIN(size, END_BYTES);
    length->head = mix_bytes(0, bytes, part);
    length->tail = mix_bytes(0, bytes + size - part, part);
}

static void add_length(struct search *search, const struct node *node, Py_ssize_t size) {
    struct lengths *lengths = search->lengths;
    if (lengths->count == MOST_LENGTHS)
        return;
    PyObject *object = node->part.object;
    struct length *length = &lengths->all[lengths->count++];
    *length = (struct length){.key = mix(node->key, (uintptr_t)Py_TYPE(object)),
                              .length = size,
                              .address = object,
                              .depth = node->depth,
                              .is_named = node->root->name != NULL,
                              .is_input = node->root->is_input,
                              .is_sequence = PyList_Check(object) || PyTuple_Check(object),
                              .is_position = PyLong_Check(object)};
    if (!length->is_position) {
        digest_ends(object, length);
        search->longest = Py_MAX(search->longest, size);
    }
    if (search->has_name && search->has_name(length->key, search->context))
        return;
    const char *class = Py_TYPE(object)->tp_name;
    snprintf(length->class, sizeof length->class, "%s",
             strrchr(class, '.') ? strrchr(class, '.') + 1 : class);
    write_path(node, length->path);
}

static Py_ssize_t as_position(PyObject *object) {
    return PyLong_CheckExact(object) && PyUnstable_Long_IsCompact((PyLongObject *)object)
               ? PyUnstable_Long_CompactValue((PyLongObject *)object)
               : 0;
}

static bool is_text(PyObject *object) {
    return PyUnicode_Check(object) || PyBytes_Check(object);
}

/* An iterator's container is being gone through once, which is no fault. */
static bool is_worth_a_node(PyObject *object) {
    if (is_text(object))
        return object_length(object) >= SHORTEST_TEXT;
    return object != Py_None && !PyLong_Check(object) && !PyFloat_Check(object) &&
           !object_is_program(object) && !PyIter_Check(object);
}

static void add_node(struct search *search, struct node node) {
    PyObject *object = node.part.object;
    bool is_position = as_position(object) >= SMALLEST_POSITION &&
                       (node.parent ? node.depth == 1 && node.part.kind == ATTRIBUTE : false);
    if (search->count == MOST_NODES || !(is_position || is_worth_a_node(object)))
        return;
    for (size_t i = 0; !is_position && i < search->count; i++)
        if (search->nodes[i].part.object == object)
            return;
    search->nodes[search->count++] = node;
    if (object_length(object) >= SHORTEST_CONTAINER)
        add_length(search, &node, object_length(object));
}

static bool is_used(const struct node *owner, const struct part *part) {
    PyObject *names = owner->parent || !part->name ? NULL : owner->root->used_names;
    for (Py_ssize_t i = 0; names && i < PyTuple_GET_SIZE(names); i++)
        if (PyTuple_GET_ITEM(names, i) == part->name)
            return true;
    return !names;
}

static bool add_part(const struct part *part, void *context) {
    struct search *search = context;
    const struct node *open = search->open;
    uint64_t step = part->name ? (uintptr_t)part->name : mix(part->kind, (uint64_t)part->position);
    if (part->kind != KEY && is_used(open, part))
        add_node(search, (struct node){*part, open, open->root, mix(open->key, step),
                                       (uint8_t)(open->depth + 1)});
    return search->count < MOST_NODES;
}

void lengths_find(struct lengths *lengths, const struct root *roots, size_t root_count,
                  bool (*has_name)(uint64_t key, const void *context), const void *context) {
    static struct search search; /* the GIL guards it */
    search.count = 0;
    search.longest = 0;
    search.lengths = lengths;
    search.has_name = has_name;
    search.context = context;
    for (size_t i = 0; i < root_count; i++) {
        const char *name = roots[i].name;
        if (roots[i].object)
            add_node(&search, (struct node){.part.object = roots[i].object,
                                            .root = &roots[i],
                                            .key = name ? mix_bytes(0, name, strlen(name)) : i});
    }
    for (size_t i = 0; i < search.count; i++) {
        search.open = &search.nodes[i];
        PyObject *object = search.open->part.object;
        if (PyLong_Check(object) && as_position(object) <= search.longest)
            add_length(&search, search.open, as_position(object));
        else if (search.open->depth < DEEPEST && search.count < MOST_NODES && !is_text(object) &&
                 !PyLong_Check(object))
            object_visit(object, 1, add_part, &search);
    }
}

void lengths_add_result(struct lengths *lengths, PyObject *result) {
    if (result && PyTuple_Check(result) && PyTuple_GET_SIZE(result) > 0)
        result = PyTuple_GET_ITEM(result, 0);
    Py_ssize_t position = result ? as_position(result) : 0;
    bool is_within = false;
    for (size_t i = 0; i < lengths->count; i++)
        is_within |= !lengths->all[i].is_position && position <= lengths->all[i].length;
    if (position >= SMALLEST_POSITION && is_within && lengths->count < MOST_LENGTHS)
        lengths->all[lengths->count++] = (struct length){.length = position,
                                                         .is_named = true,
                                                         .is_position = true,
                                                         .is_result = true,
                                                         .path = "the result",
                                                         .class = "int"};
}

void lengths_add_range(struct lengths *lengths, PyObject *text, PyObject *from, PyObject *to) {
    if (!text || !is_text(text) || !from || !PyLong_CheckExact(from))
        return;
    Py_ssize_t start = as_position(from);
    Py_ssize_t end = to ? Py_MIN(as_position(to), object_length(text)) : object_length(text);
    if (start < 0 || end - start < SHORTEST_TEXT || lengths->count == MOST_LENGTHS)
        return;
    struct length *range = &lengths->all[lengths->count++];
    *range = (struct length){.key = 1,
                             .length = end - start,
                             .is_named = true,
                             .is_input = true,
                             .is_result = to && start == 0};
    digest_ends(text, range);
    snprintf(range->path, sizeof range->path, "the text that is %s", to ? "searched" : "left");
    snprintf(range->class, sizeof range->class, "%s", PyUnicode_Check(text) ? "str" : "bytes");
}

static bool is_searched(const struct length *length) {
    enum { SHORTEST = 200, LONGEST = 100 * 1000 };
    return length->is_sequence && length->is_named && length->length >= SHORTEST &&
           length->length <= LONGEST;
}

bool lengths_may_hold(const struct lengths *lengths, PyObject *result) {
    bool has_sequence = false;
    for (size_t i = 0; i < lengths->count; i++)
        has_sequence |= is_searched(&lengths->all[i]);
    return has_sequence && result && result != Py_None && !PyLong_Check(result);
}

void lengths_add_found(struct lengths *lengths, const struct lengths *holders, PyObject *result) {
    for (const struct length *holder = holders->all; holder < holders->all + holders->count;
         holder++) {
        for (Py_ssize_t at = 0; is_searched(holder) && at < holder->length; at++) {
            if (PySequence_Fast_ITEMS((PyObject *)holder->address)[at] != result ||
                lengths->count == MOST_LENGTHS)
                continue;
            struct length *found = &lengths->all[lengths->count++];
            *found = *holder;
            found->key = ~holder->key;
            found->length = at + 1;
            found->is_input = false;
            found->is_position = found->is_result = found->is_found = true;
            return;
        }
    }
}
