#include "children.h"

#include "intercept.h"
#include "recorder/vms/common/map.h"

#include <fcntl.h>

enum { MOST_WARNINGS = 5, MOST_WORDS_READ = 16 };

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
        const char *value = getenv(name);
        return value ? value : "";
    }
    return "";
}

static bool is_python(const char *program) {
    const char *name = basename(program);
    return strncmp(name, "python", 6) == 0 && name[6 + strspn(name + 6, "0123456789.")] == '\0';
}

/* `paths` is the program's path, or a list of those that will be tried in turn. */
static bool is_python_script(PyObject *paths) {
    Py_ssize_t count = is_sequence(paths) ? PySequence_Fast_GET_SIZE(paths) : 1;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *path = is_sequence(paths) ? PySequence_Fast_GET_ITEM(paths, i) : paths;
        struct stat status;
        if (stat(text_in(path), &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        char line[256] = "";
        int file = open(text_in(path), O_RDONLY | O_CLOEXEC);
        if (file < 0)
            return false;
        bool is_script = read(file, line, sizeof line - 1) > 2 && strncmp(line, "#!", 2) == 0;
        close(file);
        line[strcspn(line, "\n")] = '\0';
        return is_script && strstr(line, "python");
    }
    return false;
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

static bool starts_adapter(const char *python_path) {
    return strstr(python_path, "/jitstat/python/autostart") != NULL;
}

/* NULL if the child will be recorded. */
static const char *remedy(struct options options, PyObject *environment) {
    bool has_trace = *variable_in(environment, "JITSTAT_TRACE");
    if (options.runs_jitstat && has_trace)
        return NULL;
    if (options.is_isolated)
        return "start it without -E, -I and -S, which keep it from loading the adapter";
    if (has_trace && starts_adapter(variable_in(environment, "PYTHONPATH")))
        return NULL;
    if (has_trace && !starts_adapter(variable_in(Py_None, "PYTHONPATH")))
        return "use jitview --record, which follows children";
    return "pass PYTHONPATH, JITSTAT_TRACE and the other JITSTAT_ variables on to it";
}

static void warn(const char *const *words, const char *advice) {
    static struct map warned;
    char command[160] = "";
    for (size_t used = 0; *words && used < sizeof command; words++)
        used += (size_t)snprintf(command + used, sizeof command - used, " %s", *words);
    for (char *at = command; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    uint64_t key = mix_bytes(0, command, strlen(command));
    if (warned.count == MOST_WARNINGS || map_get(&warned, key).number != 0)
        return;
    map_put_number(&warned, key, 1);
    fprintf(stderr, "jitstat: the child `%s` is not recorded: %s%s\n", command + 1, advice,
            warned.count == MOST_WARNINGS ? "; further children will not be named" : "");
}

static void check(PyObject *paths, PyObject *command, PyObject *environment) {
    if (!is_sequence(command))
        return;
    const char *words[MOST_WORDS_READ + 1] = {0};
    for (Py_ssize_t i = 0; i < Py_MIN(PySequence_Fast_GET_SIZE(command), MOST_WORDS_READ); i++)
        words[i] = text_in(PySequence_Fast_GET_ITEM(command, i));
    if (!words[0])
        return;
    bool is_interpreter = is_python(words[0]);
    const char *advice =
        remedy(is_interpreter ? read_options(words) : (struct options){0}, environment);
    if (advice && (is_interpreter || is_python_script(paths)))
        warn(words, advice);
}

static bool is_watching;

void children_check_exec(PyObject *const *arguments, size_t count) {
    if (is_watching && count >= 2)
        check(arguments[0], arguments[1], count > 2 ? arguments[2] : Py_None);
}

typedef PyObject *fast_function(PyObject *, PyObject *const *, Py_ssize_t);
static fast_function *original_fork_exec;

static PyObject *fork_exec(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    enum { COMMAND = 0, PATHS = 1, ENVIRONMENT = 5 };
    if (is_watching && count > ENVIRONMENT)
        check(arguments[PATHS], arguments[COMMAND], arguments[ENVIRONMENT]);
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
