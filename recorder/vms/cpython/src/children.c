#include "children.h"

#include "intercept.h"
#include "recorder/vms/common/children.h"
#include "support.h"

static const struct inheritance inheritance = {"python", "PYTHONPATH", "/jitstat/python/autostart",
                                               "PYTHONPATH"};

/* Only built-in containers and strings are read, since any other would run the program's code. */
static bool is_sequence(PyObject *object) {
    return PyList_Check(object) || PyTuple_Check(object);
}

/* Borrowed from the object, and "" for one that is neither str nor bytes. */
static const char *text_in(PyObject *object) {
    const char *text = PyBytes_Check(object)     ? PyBytes_AS_STRING(object)
                       : PyUnicode_Check(object) ? PyUnicode_AsUTF8(object)
                                                 : NULL;
    PyErr_Clear();
    return text ? text : "";
}

/* An environment is None for this process's own, a dict, or a list of NAME=VALUE. */
static const char *variable_in(PyObject *environment, const char *name) {
    size_t size = strlen(name);
    if (PyDict_Check(environment)) {
        PyObject *key = NULL;
        PyObject *value = NULL;
        for (Py_ssize_t at = 0; PyDict_Next(environment, &at, &key, &value);)
            if (strcmp(text_in(key), name) == 0)
                return text_in(value);
    } else if (is_sequence(environment)) {
        for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(environment); i++) {
            const char *entry = text_in(PySequence_Fast_GET_ITEM(environment, i));
            if (strncmp(entry, name, size) == 0 && entry[size] == '=')
                return entry + size + 1;
        }
    } else {
        return getenv(name);
    }
    return NULL;
}

struct options {
    bool is_isolated; /* by -E, -I or -S */
    bool runs_jitstat;
};

static struct options read_options(const char *const *words) {
    struct options options = {0};
    for (const char *const *word = words + 1; *word && **word == '-' && (*word)[1]; word++) {
        const char *letter = *word + 1 + strspn(*word + 1, "bBdEiIOPqRsSuvx");
        options.is_isolated |= strcspn(*word, "EIS") < (size_t)(letter - *word);
        if (!*letter)
            continue;
        const char *value = letter[1] || !word[1] ? letter + 1 : *++word;
        options.runs_jitstat = *letter == 'm' && strcmp(value, "jitstat") == 0;
        if (*letter != 'W' && *letter != 'X')
            break;
    }
    return options;
}

static void check(PyObject *command, PyObject *environment) {
    struct child child = {.trace = variable_in(environment, "JITSTAT_TRACE"),
                          .loader = variable_in(environment, inheritance.variable)};
    for (Py_ssize_t i = 0;
         is_sequence(command) && i < Py_MIN(PySequence_Fast_GET_SIZE(command), CHILD_WORDS); i++)
        child.words[i] = text_in(PySequence_Fast_GET_ITEM(command, i));
    struct options options = child.words[0] && children_is_vm(&inheritance, child.words[0])
                                 ? read_options(child.words)
                                 : (struct options){0};
    if (options.is_isolated)
        child.remedy = "start it without -E, -I and -S, which keep it from loading the adapter";
    begin_exclusive();
    if (!options.runs_jitstat || !child.trace)
        children_check(&inheritance, &child);
    end_exclusive();
}

static bool is_watching;

void children_check_exec(PyObject *const *arguments, size_t count) {
    if (is_watching && count >= 2)
        check(arguments[1], count > 2 ? arguments[2] : Py_None);
}

typedef PyObject *fast_function(PyObject *, PyObject *const *, Py_ssize_t);
static fast_function *original_fork_exec;

static PyObject *fork_exec(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    enum { COMMAND = 0, ENVIRONMENT = 5 };
    if (is_watching && count > ENVIRONMENT)
        check(arguments[COMMAND], arguments[ENVIRONMENT]);
    return original_fork_exec(module, arguments, count);
}

/* The program must still be the one to import this module. So the change is made in its table of
 * functions, which outlives the module object, and the object is dropped. */
static void watch_fork_exec(void) {
    static const char name[] = "_posixsubprocess";
    PyObject *modules = PyImport_GetModuleDict();
    bool was_imported = PyDict_GetItemString(modules, name) != NULL;
    PyObject *module = PyImport_ImportModule(name);
    PyObject *function = module ? PyObject_GetAttrString(module, "fork_exec") : NULL;
    if (function && PyCFunction_Check(function) &&
        PyCFunction_GetFlags(function) == METH_FASTCALL) {
        PyMethodDef *definition = ((PyCFunctionObject *)function)->m_ml;
        original_fork_exec = (fast_function *)(void (*)(void))definition->ml_meth;
        definition->ml_meth = (PyCFunction)(void (*)(void))fork_exec;
    }
    if (module && !was_imported)
        PyDict_DelItemString(modules, name);
    Py_XDECREF(function);
    Py_XDECREF(module);
    PyErr_Clear();
}

void children_start(void) {
    is_watching = true;
    if (!original_fork_exec)
        watch_fork_exec();
    intercept("posix", "posix_spawn", children_check_exec, NULL);
    intercept("posix", "posix_spawnp", children_check_exec, NULL);
}

void children_stop(void) {
    is_watching = false;
}
