#include "studies/digest.h"

#include "lookup.h"
#include "recorder/vms/common/mix.h"
#include "studies/objects.h"

enum { MOST_OPENED = 40, MOST_READ = 256, FROM_EACH_END = 24, PIECES = 8, PIECE_BYTES = 64 };

struct digest {
    uint64_t value;
    bool trusts_addresses;
    uint32_t read;
    uint32_t queued;
    PyObject *queue[MOST_OPENED];
};

static uint64_t mix_words(uint64_t key, const char *bytes, size_t size) {
    uint64_t word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        key = mix(key, word);
    }
    return mix_bytes(key, bytes, size);
}

/* Of a long block it reads evenly spread pieces, the first and the last among them. */
static uint64_t mix_block(uint64_t key, const char *bytes, size_t size) {
    if (size <= (size_t)PIECES * PIECE_BYTES)
        return mix_words(key, bytes, size);
    for (size_t piece = 0; piece < PIECES; piece++)
        key = mix_words(key, bytes + (size - PIECE_BYTES) * piece / (PIECES - 1), PIECE_BYTES);
    return mix(key, size);
}

/* Returns false for an object that is more than a plain value. */
static bool mix_value(uint64_t *key, PyObject *object) {
    const char *bytes;
    size_t size;
    if (PyLong_Check(object)) {
        const _PyLongValue *number = &((PyLongObject *)object)->long_value;
        *key = mix_block(mix(*key, number->lv_tag & 3), (const char *)number->ob_digit,
                         (number->lv_tag >> _PyLong_NON_SIZE_BITS) * sizeof(digit));
    } else if (PyFloat_Check(object)) {
        *key = mix_words(*key, (const char *)&((PyFloatObject *)object)->ob_fval, sizeof(double));
    } else if (object_bytes(object, &bytes, &size)) {
        *key = mix_block(*key, bytes, size);
    } else {
        return object == Py_None;
    }
    return true;
}

uint64_t digest_of_item(PyObject *object) {
    uint64_t key = (uintptr_t)Py_TYPE(object);
    return mix_value(&key, object) ? key : mix(key, (uintptr_t)object);
}

static void leave_unread(struct digest *digest, PyObject *object) {
    if (digest->trusts_addresses)
        digest->value = mix(digest->value, (uintptr_t)object);
}

static void read_object(struct digest *digest, PyObject *object) {
    digest->value = mix(digest->value, (uintptr_t)Py_TYPE(object));
    if (mix_value(&digest->value, object))
        return;
    if (object_is_program(object) && !PyFunction_Check(object)) {
        digest->value = mix(digest->value, (uintptr_t)object);
        return;
    }
    digest->value = mix(digest->value, (uint64_t)object_length(object));
    for (uint32_t at = 0; at < digest->queued; at++)
        if (digest->queue[at] == object)
            return;
    if (digest->queued < MOST_OPENED)
        digest->queue[digest->queued++] = object;
    else
        leave_unread(digest, object);
}

static bool read_part(const struct part *part, void *context) {
    struct digest *digest = context;
    if (digest->read == MOST_READ)
        return false;
    digest->read++;
    read_object(digest, part->object);
    return true;
}

/* The state of a date, a random generator, a match or an iterator is in its own memory. Other
 * objects have counters and pointers there that say nothing of their value. */
static bool keeps_state_inline(PyObject *object) {
    const PyTypeObject *class = Py_TYPE(object);
    while (!(class->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) && class->tp_base->tp_base)
        class = class->tp_base;
    return !PyType_IS_GC((PyTypeObject *)class) || PyIter_Check(object) ||
           strcmp(class->tp_name, "re.Match") == 0;
}

/* A time with no zone is allocated without that last field. */
static size_t inline_size(PyObject *object) {
    const PyTypeObject *class = Py_TYPE(object);
    if (derives_from(class, "datetime.datetime") || derives_from(class, "datetime.time"))
        return sizeof *object + sizeof(Py_hash_t) + (derives_from(class, "datetime.time") ? 7 : 11);
    bool is_match = strcmp(class->tp_name, "re.Match") == 0;
    return (size_t)(class->tp_basicsize + (is_match ? class->tp_itemsize * Py_SIZE(object) : 0));
}

static bool open_function(struct digest *digest, PyObject *function) {
    digest->value = mix(digest->value, (uintptr_t)PyFunction_GET_CODE(function));
    if (PyFunction_GET_CLOSURE(function))
        read_object(digest, PyFunction_GET_CLOSURE(function));
    if (PyFunction_GET_DEFAULTS(function))
        read_object(digest, PyFunction_GET_DEFAULTS(function));
    return true;
}

static bool open_object(struct digest *digest, PyObject *object) {
    if (PyFunction_Check(object))
        return open_function(digest, object);
    if (PyCFunction_Check(object))
        digest->value = mix(digest->value, (uintptr_t)((PyCFunctionObject *)object)->m_ml);
    if (object_is_opaque(object) && keeps_state_inline(object))
        digest->value = mix_words(digest->value, (const char *)(object + 1),
                                  Py_MIN(inline_size(object) - sizeof *object, 2 * PIECE_BYTES));
    return object_visit(object, FROM_EACH_END, read_part, digest);
}

static uint64_t digest_of(PyObject *object, bool trusts_addresses) {
    struct digest digest;
    digest.value = digest.read = digest.queued = 0;
    digest.trusts_addresses = trusts_addresses;
    if (object)
        read_object(&digest, object);
    for (uint32_t at = 0; at < digest.queued; at++)
        if (digest.read == MOST_READ || !open_object(&digest, digest.queue[at]))
            leave_unread(&digest, digest.queue[at]);
    return digest.value;
}

uint64_t digest_of_argument(PyObject *object) {
    return digest_of(object, true);
}

uint64_t digest_of_result(PyObject *object) {
    return digest_of(object, false);
}

bool digest_is_telling(PyObject *result) {
    return result && result != Py_None && !PyIter_Check(result) && !PyCoro_CheckExact(result) &&
           !PyAsyncGen_CheckExact(result);
}
