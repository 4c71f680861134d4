#include "units.h"

#include "decode.h"
#include "jitstat.h"
#include "lookup.h"
#include "recorder/vms/common/map.h"
#include "support.h"

#include <internal/pycore_pystate.h>
#include <stdatomic.h>

enum { MOST_TEXTS = 1024, MOST_TEXT_BYTES = 4 << 20 };
enum { GENERATED_SLOTS = 16 * 1024, GENERATED_WAYS = 8 };

struct text {
    char *unit;
    char *source; /* NULL once the unit has had two texts, or one that could not be read */
};

static char standard_library[PATH_MAX]; /* with a slash at its end */
static struct map texts;
static size_t text_bytes;
static bool may_rename;

/* Code that a library has compiled from a string. These are only ever compared. */
static _Atomic(const PyCodeObject *) generated[GENERATED_SLOTS + GENERATED_WAYS];

static bool starts_with(const char *text, const char *start) {
    return *start && strncmp(text, start, strlen(start)) == 0;
}

bool unit_is_standard(const char *file) {
    return starts_with(file, "<frozen ") ||
           (starts_with(file, standard_library) && !strstr(file, "/site-packages/"));
}

static enum owner owner_of_file(const char *file) {
    if (unit_is_standard(file) || strstr(file, "/jitstat/python/") ||
        strstr(file, "-packages/jitstat/"))
        return STANDARD_CODE;
    return strstr(file, "/site-packages/") || strstr(file, "/dist-packages/") ? LIBRARY_CODE
                                                                              : USER_CODE;
}

/* The slot that has this code, or else NULL. */
static _Atomic(const PyCodeObject *) *find_generated(const PyCodeObject *code,
                                                     const PyCodeObject *wanted) {
    size_t home = (mix(0, (uintptr_t)code) >> 32) % GENERATED_SLOTS;
    for (size_t at = home; at < home + GENERATED_WAYS; at++)
        if (generated[at] == wanted)
            return &generated[at];
    return NULL;
}

/* The user's own strings have the name "<string>" too, and a unit is a library as a whole. Exact
 * counts keep CPython's name, since they are compared with those of earlier recordings. */
struct unit unit_of(const PyCodeObject *code, const char *file) {
    if (*file != '<' || !find_generated(code, code) ||
        (!may_rename && strcmp(file, "<string>") == 0))
        return (struct unit){file, owner_of_file(file)};
    return (struct unit){strcmp(file, "<string>") == 0 ? "<string of a library>" : file,
                         LIBRARY_CODE};
}

/* Shells, debuggers and template engines compile the user's text under these names. */
static bool may_be_generated(const char *file) {
    static const char *const users[] = {
        "<stdin",   "<python-input", "<ipython-input", "<cell",   "<console",  "<input",
        "<doctest", "<timeit",       "<magic-time",    "<timed ", "<template", "<frozen "};
    for (size_t i = 0; i < sizeof users / sizeof *users; i++)
        if (starts_with(file, users[i]))
            return false;
    return *file == '<';
}

static void mark_generated(const PyCodeObject *code) {
    _Atomic(const PyCodeObject *) *slot =
        find_generated(code, code) ? NULL : find_generated(code, NULL);
    if (slot)
        *slot = code;
}

void units_see_dying_code(const PyCodeObject *code) {
    _Atomic(const PyCodeObject *) *slot = find_generated(code, code);
    if (slot)
        *slot = NULL;
}

static bool is_library_running(void) {
    const vm_frame *frame = vm_running_frame();
    const PyCodeObject *code =
        frame && !vm_frame_is_entry(frame) ? (PyCodeObject *)vm_frame_executable(frame) : NULL;
    return code && unit_of(code, plain_text(code->co_filename)).owner != USER_CODE;
}

/* Who compiled an older function is not known, but it says which module it belongs to. */
static int see_old_object(PyObject *object, void *Py_UNUSED(data)) {
    if (!PyFunction_Check(object))
        return 1;
    const PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(object);
    PyObject *module = PyFunction_GET_MODULE(object);
    if (module && may_be_generated(plain_text(code->co_filename)) &&
        owner_of_file(plain_text(attribute_of_module(plain_text(module), "__file__"))) != USER_CODE)
        mark_generated(code);
    return 1;
}

/* The first argument of the running call, if that is one of compile, exec and eval. */
static PyObject *argument_of_compiler(const vm_frame *frame) {
    struct decoded decoded;
    PyCodeObject *code = (PyCodeObject *)vm_frame_executable(frame);
    if (vm_frame_is_entry(frame) ||
        !decode_at(NULL, code, (uint32_t)(vm_frame_pointer(frame) - _PyCode_CODE(code)),
                   &decoded) ||
        decoded.opcode == CALL_FUNCTION_EX || decoded.argument == 0)
        return NULL;
    PyObject *callable =
        decoded_callable(NULL, frame, (PyCodeObject *)vm_frame_executable(frame), &decoded);
    if (!callable || (callable != attribute_of_module("builtins", "compile") &&
                      callable != attribute_of_module("builtins", "exec") &&
                      callable != attribute_of_module("builtins", "eval")))
        return NULL;
    uint32_t end = (uint32_t)(code->co_nlocalsplus + decoded.depth) - (decoded.opcode != CALL);
    return vm_frame_local(frame, end - decoded.argument);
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

static bool wants_text(const char *unit) {
    const struct text *text = map_get(&texts, mix_bytes(0, unit, strlen(unit))).pointer;
    return (text ? text->source != NULL : texts.count < MOST_TEXTS) && *unit &&
           !starts_with(unit, "<frozen ") && (*unit == '<' || access(unit, F_OK) != 0);
}

/* It releases `source`, which is encoded or NULL. */
static void keep_text(const char *unit, PyObject *source) {
    uint64_t key = mix_bytes(0, unit, strlen(unit));
    struct text *text = map_get(&texts, key).pointer;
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

/* Every compilation ends with one code object named "<module>". */
void units_see_new_code(PyCodeObject *code) {
    PyObject *file = code->co_filename;
    bool has_no_path = PyUnicode_GET_LENGTH(file) > 0 && PyUnicode_READ_CHAR(file, 0) == '<';
    bool is_whole = PyUnicode_CompareWithASCIIString(code->co_name, "<module>") == 0;
    if (!has_no_path && !is_whole)
        return;
    PyObject *raised = PyErr_GetRaisedException();
    PyObject *encoded = encode(file);
    if (may_be_generated(text_of(encoded)) && is_library_running())
        mark_generated(code);
    const char *unit = unit_of(code, text_of(encoded)).name;
    if (is_whole && wants_text(unit))
        keep_text(unit, source_of(code, unit));
    Py_XDECREF(encoded);
    PyErr_SetRaisedException(raised);
}

/* A notebook's earlier cells were compiled before the recording began. */
static void keep_cached_texts(void) {
    PyObject *cache = attribute_of_module("linecache", "cache");
    PyObject *name = NULL;
    for (Py_ssize_t at = 0; cache && PyDict_Check(cache) && PyDict_Next(cache, &at, &name, NULL);) {
        const char *unit = plain_text(name);
        PyObject *text =
            strcmp(unit, "<string>") != 0 && wants_text(unit) ? text_in_linecache(name) : NULL;
        if (text)
            keep_text(unit, encode(text));
        Py_XDECREF(text);
    }
    PyErr_Clear();
}

void units_start(bool is_profile) {
    may_rename = is_profile;
    PyObject *folder = PySys_GetObject("_stdlib_dir");
    PyObject *encoded = folder && PyUnicode_Check(folder) ? encode(folder) : NULL;
    if (encoded)
        snprintf(standard_library, sizeof standard_library, "%s/", text_of(encoded));
    Py_XDECREF(encoded);
    for (size_t at = 0; at < sizeof generated / sizeof *generated; at++)
        if (generated[at])
            generated[at] = NULL;
    PyUnstable_GC_VisitObjects(see_old_object, NULL);
    keep_cached_texts();
}

void units_hand_over_texts(void) {
    for (struct map_slot *slot = NULL; (slot = map_next(&texts, slot));) {
        const struct text *text = slot->value.pointer;
        if (text->unit && text->source)
            jitstat_set_source(text->unit, text->source, strlen(text->source));
    }
}
