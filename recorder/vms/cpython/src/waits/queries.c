#include "waits/queries.h"

#include "lookup.h"
#include "monitoring.h"
#include "recorder/vms/common/causes.h"
#include "stacks.h"
#include "studies/digest.h"
#include "support.h"
#include "waits/statements.h"

enum { FEWEST_RUNS = 20, MOST_QUERIES = 4096, LONGEST_STATEMENT = 2048, LONGEST_SHOWN = 200 };

/* The loop may be a few calls above the query. One that lies beyond a whole framework, as a test
 * client's does, is the loop over requests. */
enum { MOST_FRAMES = 128, MOST_USER_FRAMES = 6, MOST_LIBRARY_FRAMES_BETWEEN = 4 };

#define QUERY                                                                                      \
    .info.kind = JITSTAT_CAUSE_WAIT, .info.reach = JITSTAT_REACH_LINE | JITSTAT_REACH_CALLEES

/* clang-format off */
static const struct cause_row
    reading = CAUSE("query in a loop",
        "It is run once for each item, with other values each time (N+1).",
        "Fetch all the rows at once: with a JOIN or IN, Django's `select_related` or `prefetch_related`, or SQLAlchemy's `selectinload`.",
        QUERY, .info.saving = 85),
    writing = CAUSE("write in a loop",
        "It is run once for each item, with other values each time.",
        "Send them together: with `executemany`, or Django's `bulk_create` or `bulk_update`.",
        QUERY | JITSTAT_REACH_AT_MOST);
/* clang-format on */

/* One statement, reached by one path through the user's code. */
struct query {
    const struct cause_row *cause; /* NULL if it can be no finding */
    uint64_t runs, changes;
    uint64_t latest_values;
    jitstat_miss miss;
};

static struct map queries;
static bool is_watching;

struct caller {
    struct method *method;
    uint32_t unit;
};

/* The frames that could hold the loop, innermost first. The first of the user's runs the query. */
struct path {
    struct caller callers[MOST_USER_FRAMES + 1];
    size_t count;
    size_t first_user;
    uint64_t key;
};

static bool is_loop_of_library(const struct method *method) {
    PyObject *name = method->code->co_qualname;
    return PyUnicode_CompareWithASCIIString(name, "ForNode.render") == 0 ||
           PyUnicode_CompareWithASCIIString(name, "ListSerializer.to_representation") == 0;
}

static bool find_path(struct path *path) {
    *path = (struct path){.count = 0};
    size_t between = 0;
    const vm_frame *frame = vm_running_frame();
    for (int steps = 0; frame && steps < MOST_FRAMES && path->count <= MOST_USER_FRAMES;
         steps++, frame = frame->previous) {
        struct caller caller = {vm_frame_is_entry(frame)
                                    ? NULL
                                    : method_of((PyCodeObject *)vm_frame_executable(frame))};
        if (!caller.method || !frame_unit(NULL, frame, caller.method->code, &caller.unit))
            continue;
        bool is_user = caller.method->owner == USER_CODE;
        between = is_user ? 0 : between + 1;
        if (path->count > path->first_user && between > MOST_LIBRARY_FRAMES_BETWEEN)
            break;
        if (!is_user && (path->count > 0 || !is_loop_of_library(caller.method)))
            continue;
        path->first_user += !is_user;
        path->callers[path->count++] = caller;
        path->key = mix(mix(path->key, (uintptr_t)caller.method->code), caller.unit);
    }
    return path->count > path->first_user;
}

/* Where the innermost loop starts. Its method is NULL if there is none. */
static struct caller find_loop(const struct path *path) {
    for (const struct caller *caller = path->callers; caller < path->callers + path->count;
         caller++) {
        const struct flow *flow = &caller->method->flow;
        uint32_t head = flow_for_loop_around(flow, flow_find(flow, caller->unit));
        if (head != NO_INSTRUCTION)
            return (struct caller){caller->method, flow->instructions[head].unit};
    }
    return (struct caller){0};
}

/* One that takes a list of values is a batch already. */
static const struct cause_row *cause_for(const char *statement) {
    if (strcasestr(statement, " IN (?)") || strcasestr(statement, "ANY(") ||
        strstr(statement, "), (?"))
        return NULL;
    if (strncasecmp(statement, "SELECT", 6) == 0 || strncasecmp(statement, "WITH", 4) == 0)
        return &reading;
    bool writes = strncasecmp(statement, "INSERT", 6) == 0 ||
                  strncasecmp(statement, "UPDATE", 6) == 0 ||
                  strncasecmp(statement, "DELETE", 6) == 0;
    return writes ? &writing : NULL;
}

/* An ORM lists every column, which would leave no room for the table and the condition. */
static void abridge(char *statement) {
    enum { LONGEST_COLUMNS = 40 };
    static const char start[] = "SELECT ...";
    const char *from =
        strncasecmp(statement, start, 7) == 0 ? strcasestr(statement, " FROM ") : NULL;
    if (from && from - statement > LONGEST_COLUMNS) {
        memmove(statement + strlen(start), from, strlen(from) + 1);
        memcpy(statement + 7, "...", 3);
    }
    if (strlen(statement) > LONGEST_SHOWN)
        memcpy(statement + LONGEST_SHOWN - sizeof "...", "...", sizeof "...");
}

static void report(struct query *query, const struct path *path, const char *sql) {
    char statement[LONGEST_STATEMENT];
    char detail[LONGEST_SHOWN + 256];
    statement_strip(sql, statement, sizeof statement);
    abridge(statement);
    struct caller loop = find_loop(path);
    const struct caller *caller = &path->callers[path->first_user];
    snprintf(detail, sizeof detail, "`%.200s` is run by the loop in `%.80s` (%.80s:%u)", statement,
             plain_text(loop.method->code->co_qualname),
             basename(plain_text(loop.method->code->co_filename)),
             decode_line(loop.method->code, loop.unit));
    query->miss = jitstat_define_miss_as(
        &(jitstat_miss_info){jitstat_define_line(method_handle(caller->method),
                                                 decode_line(caller->method->code, caller->unit)),
                             jitstat_define_cause_as(&query->cause->info), detail, statement});
    jitstat_add_misses(query->miss, query->runs);
}

/* Most programs pass the same few strings, whose hashes CPython keeps. */
static uint64_t key_of_statement(PyObject *text, const char *sql, uint64_t *hash) {
    static struct { uint64_t hash, key; } known[64];
    *hash = (uint64_t)(PyUnicode_Check(text) ? PyUnicode_Type : PyBytes_Type).tp_hash(text);
    size_t slot = *hash % (sizeof known / sizeof *known);
    if (known[slot].hash != *hash) {
        char statement[LONGEST_STATEMENT];
        statement_strip(sql, statement, sizeof statement);
        known[slot].hash = *hash;
        known[slot].key = mix_bytes(0, statement, strlen(statement));
    }
    return known[slot].key;
}

static struct query *query_of(const struct path *path, uint64_t statement_key, const char *sql) {
    uint64_t key = mix(path->key, statement_key);
    struct query *query = map_get(&queries, key).pointer;
    if (query || queries.count == MOST_QUERIES || !(query = map_add(&queries, key, sizeof *query)))
        return query;
    char statement[LONGEST_STATEMENT];
    statement_strip(sql, statement, sizeof statement);
    query->cause = find_loop(path).method ? cause_for(statement) : NULL;
    return query;
}

static void see_query(PyObject *text, PyObject *parameters) {
    struct path path;
    if (!is_watching || !text || !(PyUnicode_Check(text) || PyBytes_Check(text)) ||
        PyInterpreterState_Get() != PyInterpreterState_Main() || !find_path(&path))
        return;
    const char *sql = PyBytes_Check(text) ? PyBytes_AS_STRING(text) : plain_text(text);
    uint64_t hash;
    struct query *query = query_of(&path, key_of_statement(text, sql, &hash), sql);
    if (!query || !query->cause)
        return;
    if (query->miss.index != 0) {
        jitstat_add_misses(query->miss, 1);
        return;
    }
    uint64_t values = mix(hash, digest_of_result(parameters));
    query->changes += values != query->latest_values;
    query->latest_values = values;
    if (++query->runs >= FEWEST_RUNS && 2 * query->changes >= query->runs)
        report(query, &path, sql);
}

typedef PyObject *fast_function(PyObject *, PyObject *const *, Py_ssize_t);
static PyCFunction sqlite_execute, sqlite_shortcut, psycopg2_execute;

static PyObject *execute_in_sqlite(PyObject *cursor, PyObject *const *arguments, Py_ssize_t count) {
    see_query(count > 0 ? arguments[0] : NULL, count > 1 ? arguments[1] : NULL);
    return ((fast_function *)(void (*)(void))sqlite_execute)(cursor, arguments, count);
}

static PyObject *execute_in_sqlite_shortcut(PyObject *connection, PyObject *const *arguments,
                                            Py_ssize_t count) {
    see_query(count > 0 ? arguments[0] : NULL, count > 1 ? arguments[1] : NULL);
    return ((fast_function *)(void (*)(void))sqlite_shortcut)(connection, arguments, count);
}

static PyObject *execute_in_psycopg2(PyObject *cursor, PyObject *arguments, PyObject *keywords) {
    Py_ssize_t count = PyTuple_GET_SIZE(arguments);
    see_query(count > 0 ? PyTuple_GET_ITEM(arguments, 0) : NULL,
              count > 1 ? PyTuple_GET_ITEM(arguments, 1) : keywords);
    return ((PyCFunctionWithKeywords)(void (*)(void))psycopg2_execute)(cursor, arguments, keywords);
}

/* Each class has a method execute(statement, parameters). One in C is replaced for good, in its
 * table, which specialised calls read too. */
static struct driver {
    const char *module;
    const char *class;
    int flags;
    PyCFunction *original;
    void (*replacement)(void);
    const void *watched; /* its code or definition, only compared */
} drivers[] = {
    {"_sqlite3", "Cursor", METH_FASTCALL, &sqlite_execute, (void (*)(void))execute_in_sqlite},
    {"_sqlite3", "Connection", METH_FASTCALL, &sqlite_shortcut,
     (void (*)(void))execute_in_sqlite_shortcut},
    {"psycopg2._psycopg", "cursor", METH_VARARGS | METH_KEYWORDS, &psycopg2_execute,
     (void (*)(void))execute_in_psycopg2},
    {"psycopg.cursor", "Cursor"},
    {"psycopg.cursor_async", "AsyncCursor"},
};

enum { DRIVERS = sizeof drivers / sizeof *drivers };

static void watch_driver(struct driver *driver, PyObject *execute) {
    if (PyFunction_Check(execute)) {
        struct method *method = method_of((PyCodeObject *)PyFunction_GET_CODE(execute));
        if (method && method->code->co_argcount >= 3) {
            method_listen(method, FOR_WAITS, START_EVENT, false);
            driver->watched = method->code;
        }
    } else if (driver->original && Py_IS_TYPE(execute, &PyMethodDescr_Type)) {
        PyMethodDef *definition = ((PyMethodDescrObject *)execute)->d_method;
        if (!*driver->original && definition->ml_flags == driver->flags) {
            *driver->original = definition->ml_meth;
            definition->ml_meth = (PyCFunction)driver->replacement;
        }
        driver->watched = definition;
    }
}

void queries_look_for_drivers(void) {
    is_watching = true;
    for (struct driver *driver = drivers; driver < drivers + DRIVERS; driver++) {
        PyObject *class =
            driver->watched ? NULL : attribute_of_module(driver->module, driver->class);
        PyObject *execute =
            class && PyType_Check(class) ? lookup_in_class((PyTypeObject *)class, "execute") : NULL;
        if (execute)
            watch_driver(driver, execute);
    }
}

void queries_see_call(const struct method *method, const vm_frame *frame) {
    for (struct driver *driver = drivers; driver < drivers + DRIVERS; driver++)
        if (driver->watched == method->code)
            see_query(local_value(frame, 1), local_value(frame, 2));
}

void queries_clear(void) {
    is_watching = false;
    map_clear(&queries, free);
    for (struct driver *driver = drivers; driver < drivers + DRIVERS; driver++)
        driver->watched = NULL;
}
