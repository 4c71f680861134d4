#include "guarded.h"

#include <internal/pycore_dict.h>
#include <sys/syscall.h>

enum { SMALLEST_PAGE = 4096, SIGNAL_SET_BYTES = 8 };

/* The kernel copies the set before it finds the request invalid, so the error tells the two apart
 * and nothing changes. Unlike process_vm_readv, no sandbox forbids this call. */
static bool is_readable(uintptr_t page) {
    return syscall(SYS_rt_sigprocmask, -1, page, NULL, SIGNAL_SET_BYTES) != 0 && errno == EINVAL;
}

bool guard_can_read(struct guard *guard, const void *start, size_t size) {
    uintptr_t first = (uintptr_t)start;
    if (first < SMALLEST_PAGE || first + size < first)
        return false;
    for (uintptr_t page = first - first % SMALLEST_PAGE; guard && page < first + size;
         page += SMALLEST_PAGE) {
        uintptr_t *known = &guard->pages[page / SMALLEST_PAGE % GUARD_PAGES];
        if (*known != page && !is_readable(page))
            return false;
        *known = page;
    }
    return true;
}

/* A freed object keeps its type, but its count of references is 0 or has become a pointer. */
static bool is_alive(const PyObject *object) {
#if HAS_GIL
    uint64_t count;
    memcpy(&count, object, sizeof count);
    return (uint32_t)count != 0 && (uint16_t)(count >> 32) == 0;
#else
    return Py_REFCNT((PyObject *)object) > 0;
#endif
}

const PyTypeObject *guard_class(struct guard *guard, const void *object, size_t size) {
    if ((uintptr_t)object % sizeof(void *) != 0 || !guard_can_read(guard, object, size) ||
        !is_alive(object))
        return NULL;
    const PyTypeObject *class = ((const volatile PyObject *)object)->ob_type;
    return guard_can_read(guard, class, sizeof *class) ? class : NULL;
}

bool guard_is_object(struct guard *guard, const void *object, size_t size) {
    return guard_class(guard, object, size) != NULL;
}

const uint8_t *guard_bytes(struct guard *guard, const PyObject *bytes) {
    const PyBytesObject *object = (const PyBytesObject *)bytes;
    bool is_whole = guard_is_object(guard, bytes, sizeof(PyVarObject)) &&
                    bytes->ob_type == &PyBytes_Type &&
                    guard_can_read(guard, object->ob_sval, (size_t)object->ob_base.ob_size);
    return is_whole ? (const uint8_t *)object->ob_sval : NULL;
}

const char *guard_string(struct guard *guard, const char *string) {
    for (size_t at = 0; at < SMALLEST_PAGE && guard_can_read(guard, string + at, 1); at++)
        if (string[at] == '\0')
            return string;
    return NULL;
}

enum { LONGEST_CHARACTER = 6 };

static char *put_character(char *end, Py_UCS4 character) {
    if (Py_UNICODE_IS_SURROGATE(character)) {
        *end++ = '\\';
        *end++ = 'u';
        for (int shift = 12; shift >= 0; shift -= 4)
            *end++ = "0123456789abcdef"[character >> shift & 15];
        return end;
    }
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int further = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    *end++ = (char)(leads[further] | character >> 6 * further);
    while (further-- > 0)
        *end++ = (char)(0x80 | (character >> 6 * further & 0x3f));
    return end;
}

const char *guard_text(struct guard *guard, PyObject *string, char *buffer, size_t size) {
    const PyTypeObject *class = guard_class(guard, string, sizeof(PyASCIIObject));
    if (!class || !(class->tp_flags & Py_TPFLAGS_UNICODE_SUBCLASS) ||
        !(PyUnicode_IS_COMPACT(string) || guard_can_read(guard, string, sizeof(PyUnicodeObject))))
        return NULL;
    const char *data = PyUnicode_DATA(string);
    size_t length = (size_t)PyUnicode_GET_LENGTH(string);
    int kind = PyUnicode_KIND(string);
    if (length > UINT16_MAX || !guard_can_read(guard, data, (length + 1) * (size_t)kind))
        return NULL;
    if (PyUnicode_IS_ASCII(string))
        return data[length] == '\0' ? data : NULL;
    char *end = buffer;
    for (size_t i = 0; i < length && end + LONGEST_CHARACTER < buffer + size; i++)
        end = put_character(end, PyUnicode_READ(kind, data, i));
    *end = '\0';
    return buffer;
}

PyObject *guard_item(struct guard *guard, PyObject *dict, const char *key) {
    enum { MOST_ENTRIES = 32, MOST_INDEX_BITS = 8 };
    if (!guard_is_object(guard, dict, sizeof(PyDictObject)) || !PyDict_CheckExact(dict))
        return NULL;
    PyDictKeysObject *keys = ((PyDictObject *)dict)->ma_keys;
    if (!guard_can_read(guard, keys, sizeof *keys) || keys->dk_kind != DICT_KEYS_UNICODE ||
        keys->dk_log2_index_bytes > MOST_INDEX_BITS)
        return NULL;
    const PyDictUnicodeEntry *entries = DK_UNICODE_ENTRIES(keys);
    for (Py_ssize_t i = 0; i < Py_MIN(keys->dk_nentries, MOST_ENTRIES); i++) {
        char buffer[LONGEST_CHARACTER + 1];
        const char *text = guard_can_read(guard, entries + i, sizeof *entries)
                               ? guard_text(guard, entries[i].me_key, buffer, sizeof buffer)
                               : NULL;
        if (text && strcmp(text, key) == 0)
            return entries[i].me_value;
    }
    return NULL;
}
