#include "units.h"

#include "jitstat.h"
#include "places.h"
#include "recorder/vms/common/map.h"
#include "support.h"

#include <internal/pycore_pystate.h>

enum { MOST_TEXTS = 1024, MOST_TEXT_BYTES = 4 << 20 };

struct text {
    char *unit;
    char *source; /* NULL once the unit has had two texts, or one that could not be read */
};

static char standard_library[PATH_MAX]; /* with a slash at its end */
static struct map texts;
static size_t text_bytes;

static bool starts_with(const char *text, const char *start) {
    return *start && strncmp(text, start, strlen(start)) == 0;
}

bool unit_is_library(const char *unit) {
    return starts_with(unit, "<frozen ") || starts_with(unit, standard_library) ||
           strstr(unit, "/site-packages/") || strstr(unit, "/dist-packages/") ||
           strstr(unit, "/jitstat/python/");
}

void units_start(void) {
    PyObject *folder = PySys_GetObject("_stdlib_dir");
    PyObject *encoded = folder && PyUnicode_Check(folder) ? encode(folder) : NULL;
    if (encoded)
        snprintf(standard_library, sizeof standard_library, "%s/", text_of(encoded));
    Py_XDECREF(encoded);
}

/* The first argument of the running call, if that is one of compile, exec and eval. */
static PyObject *argument_of_compiler(const vm_frame *frame) {
    struct place place;
    PyCodeObject *code = (PyCodeObject *)vm_frame_executable(frame);
    if (vm_frame_is_entry(frame) ||
        !place_find(NULL, code, (uint32_t)(vm_frame_pointer(frame) - _PyCode_CODE(code)), &place) ||
        place.opcode == CALL_FUNCTION_EX || place.argument == 0)
        return NULL;
    PyObject *callable = place_callable(NULL, frame, &place);
    if (!callable || (callable != attribute_of_module("builtins", "compile") &&
                      callable != attribute_of_module("builtins", "exec") &&
                      callable != attribute_of_module("builtins", "eval")))
        return NULL;
    uint32_t end = (uint32_t)(code->co_nlocalsplus + place.depth) - (place.opcode != CALL);
    return vm_frame_local(frame, end - place.argument);
}

/* Tools that compile a syntax tree, as IPython does, leave its lines for tracebacks to find. */
static PyObject *text_in_linecache(PyObject *unit) {
    PyObject *cache = attribute_of_module("linecache", "cache");
    PyObject *entry = cache && PyUnicode_CheckExact(unit) ? PyDict_GetItem(cache, unit) : NULL;
    if (!entry || !PyTuple_Check(entry) || PyTuple_GET_SIZE(entry) != 4 ||
        !PyList_CheckExact(PyTuple_GET_ITEM(entry, 2)))
        return NULL;
    PyObject *nothing = PyUnicode_FromString("");
    PyObject *text = nothing ? PyUnicode_Join(nothing, PyTuple_GET_ITEM(entry, 2)) : NULL;
    Py_XDECREF(nothing);
    return text;
}

/* Encoded, or NULL. With no frame running, it is the command after -c that is being compiled. */
static PyObject *source_of(PyCodeObject *code, const char *unit) {
    const vm_frame *frame = vm_running_frame();
    bool is_main = !frame || (vm_frame_is_entry(frame) && !frame->previous);
    const wchar_t *command = _Py_GetConfig()->run_command;
    PyObject *given = is_main ? NULL : argument_of_compiler(frame);
    if (given && PyBytes_Check(given))
        return Py_NewRef(given);
    PyObject *text = given && PyUnicode_Check(given) ? Py_NewRef(given)
                     : is_main && command && strcmp(unit, "<string>") == 0
                         ? PyUnicode_FromWideChar(command, -1)
                         : text_in_linecache(code->co_filename);
    PyObject *encoded = encode(text);
    Py_XDECREF(text);
    return encoded;
}

static void keep_text(PyCodeObject *code, const char *unit) {
    uint64_t key = mix_bytes(0, unit, strlen(unit));
    struct text *text = map_get(&texts, key).pointer;
    if (text ? !text->source : texts.count == MOST_TEXTS)
        return;
    PyObject *source = source_of(code, unit);
    size_t size = strlen(text_of(source));
    if (text && strcmp(text->source, text_of(source)) != 0) {
        free(text->source);
        text->source = NULL;
    } else if (!text && (source || *unit == '<') && (text = map_add(&texts, key, sizeof *text))) {
        text->unit = strdup(unit);
        text->source =
            size > 0 && text_bytes + size <= MOST_TEXT_BYTES ? strdup(text_of(source)) : NULL;
        text_bytes += text->source ? size : 0;
    }
    Py_XDECREF(source);
}

/* Every compilation ends with one code object of this name. */
void units_see_new_code(PyCodeObject *code) {
    if (PyUnicode_CompareWithASCIIString(code->co_name, "<module>") != 0)
        return;
    PyObject *raised = PyErr_GetRaisedException();
    PyObject *encoded = encode(code->co_filename);
    const char *unit = text_of(encoded);
    if (*unit && !starts_with(unit, "<frozen ") && (*unit == '<' || access(unit, F_OK) != 0))
        keep_text(code, unit);
    Py_XDECREF(encoded);
    PyErr_SetRaisedException(raised);
}

void units_hand_over_texts(void) {
    for (struct map_slot *slot = NULL; (slot = map_next(&texts, slot));) {
        const struct text *text = slot->value.pointer;
        if (text->unit && text->source)
            jitstat_set_source(text->unit, text->source, strlen(text->source));
    }
}
