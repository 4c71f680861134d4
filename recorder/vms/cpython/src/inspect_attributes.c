/* The rules for attributes and globals. They are tried in the order in which CPython itself looks
 * an attribute up, so the first that fits is what keeps the site from being specialised. */
#include "inspect_attributes.h"

#include "lookup.h"
#include "types.h"

/* A longer getter does work of its own, which no plain attribute could replace. */
enum { LONGEST_PLAIN_GETTER = 10, VERSIONS_OF_A_CLASS = 1000 };

struct access {
    PyObject *owner;
    PyTypeObject *class; /* the owner's or, where the owner is a class, itself */
    const char *class_name;
    const char *name;
    PyObject *in_class; /* what the class has under that name, or NULL */
    struct class_note *notes;
    bool is_store;
    bool is_method_call;
};

static bool has_run_out_of_versions(const PyTypeObject *class) {
#if PYTHON_AT_LEAST(13)
    return class->tp_versions_used >= VERSIONS_OF_A_CLASS;
#else
    (void)class;
    return false;
#endif
}

/* A write takes the class's version tag away, and the next look-up gives it a new one. */
static bool is_being_written(const struct access *access, PyTypeObject *class) {
    struct class_note *note = access->notes;
    while (note < access->notes + MOST_CLASS_NOTES - 1 && note->class && note->class != class)
        note++;
    if (note->class != class)
        *note = (struct class_note){.class = class, .version = class->tp_version_tag};
    else if (class->tp_version_tag == 0 || class->tp_version_tag != note->version)
        note->was_written = true;
    return note->was_written || has_run_out_of_versions(class);
}

/* Writes can be too rare for one probe to see, yet each slows dozens of hits. */
static bool has_been_written(const struct access *Py_UNUSED(access), PyTypeObject *class) {
    struct class_history *history = class_history(class);
    history->has_changed |= history->version != 0 && history->version != class->tp_version_tag;
    history->version = class->tp_version_tag;
    return history->has_changed || history->stores > 1;
}

static bool blame_class(PyTypeObject *class, struct clue *clue) {
    return clue_set(clue, CLASS_WRITTEN, class_name(class),
                    "an attribute of the class `%s` is written again and again", class_name(class));
}

/* A write reaches every subclass too, so the topmost class that shows one is to blame. */
static bool blame_topmost(const struct access *access, struct clue *clue,
                          bool (*shows_write)(const struct access *, PyTypeObject *)) {
    PyObject *bases = access->class->tp_mro;
    for (Py_ssize_t i = bases ? PyTuple_GET_SIZE(bases) - 1 : -1; i >= 0; i--) {
        PyTypeObject *base = (PyTypeObject *)PyTuple_GET_ITEM(bases, i);
        if (is_written_in_python(base) && shows_write(access, base))
            return blame_class(base, clue);
    }
    return false;
}

static bool class_is_written(const struct access *access, struct clue *clue) {
    return blame_topmost(access, clue, is_being_written);
}

static bool attribute_of_class(const struct access *access, struct clue *clue) {
    const char *class = access->class_name;
    if (access->is_store && ++class_history(access->class)->stores > 1)
        return clue->is_origin = blame_class(access->class, clue);
    if (!access->is_store && class_is_written(access, clue))
        return true;
    if (!PYTHON_AT_LEAST(15) && access->in_class &&
        derives_from(Py_TYPE(access->owner), "EnumType"))
        return clue_set(clue, ENUM_MEMBER, class, "`%s.%s` is read from its class each time", class,
                        access->name);
    bool is_computed = !access->in_class || Py_TYPE(access->in_class)->tp_descr_get;
    bool is_plain_function = access->in_class && PyFunction_Check(access->in_class);
    if (access->is_store || (is_computed && !is_plain_function) ||
        !PyType_CheckExact(access->owner))
        return clue_set(clue, NO_FAST_FORM, NULL, "`%s` of the class `%s` itself", access->name,
                        class);
    return false;
}

static bool calls_hook(const struct access *access, struct clue *clue) {
    const char *class = access->class_name;
    if (access->is_store)
        return lookup_hook(access->class, "__setattr__") &&
               clue_set(clue, SETATTR_HOOK, class, "`%s.%s` is stored through `__setattr__`", class,
                        access->name);
    if (lookup_hook(access->class, "__getattribute__"))
        return clue_set(clue, GETATTRIBUTE_HOOK, class,
                        "`%s.%s` is read through `__getattribute__`", class, access->name);
    return !access->in_class && lookup_hook(access->class, "__getattr__") &&
           !has_own_attribute(access->owner, access->name) &&
           clue_set(clue, GETATTR_HOOK, class, "`%s.%s` is found by `__getattr__`", class,
                    access->name);
}

static bool is_property(const struct access *access, struct clue *clue) {
    if (!access->in_class || !Py_IS_TYPE(access->in_class, &PyProperty_Type))
        return false;
    const char *class = access->class_name;
    if (access->is_store)
        return clue_set(clue, PROPERTY_SETTER, class, "`%s.%s` is stored through a property", class,
                        access->name);
    PyObject *getter = PyObject_GetAttrString(access->in_class, "fget");
    bool is_plain = getter && PyFunction_Check(getter) && !outline_of(getter).calls &&
                    outline_of(getter).instructions <= LONGEST_PLAIN_GETTER;
    Py_XDECREF(getter);
    return clue_set(clue, is_plain ? PROPERTY_READ : NO_FAST_FORM, class,
                    "`%s.%s` is a property that %s", class, access->name,
                    is_plain ? "does next to nothing" : "does work of its own");
}

static bool is_descriptor(const struct access *access, struct clue *clue) {
    PyTypeObject *kind = access->in_class ? Py_TYPE(access->in_class) : &PyBaseObject_Type;
    const char *class = access->class_name;
    const char *name = access->name;
    if (kind == &PyFunction_Type || kind == &PyMethodDescr_Type)
        return !access->is_store && !access->is_method_call &&
               clue_set(clue, NO_FAST_FORM, NULL, "the method `%s.%s` is bound as an object", class,
                        name);
    if (!kind->tp_descr_get ||
        (kind == &PyMemberDescr_Type && is_written_in_python(PyDescr_TYPE(access->in_class))))
        return false;
    if (kind == &PyClassMethod_Type || kind == &PyStaticMethod_Type)
        return clue_set(clue, METHOD_WITHOUT_SELF, class,
                        "the %s `%s.%s` is reached through an instance", kind->tp_name, class,
                        name);
    if (derives_from(kind, "cached_property") && !kind->tp_descr_set)
        return clue_set(clue, CACHED_PROPERTY, class, "`%s.%s` is a cached_property", class, name);
    if (derives_from(kind, "DynamicClassAttribute") && derives_from(access->class, "Enum"))
        return clue_set(clue, ENUM_VALUE, class, "`.%s` is read from members of the Enum `%s`",
                        name, class);
    if (lookup_hook(kind, access->is_store ? "__set__" : "__get__"))
        return clue_set(clue, PYTHON_DESCRIPTOR, class,
                        "`%s.%s` is a `%s`, a descriptor written in Python", class, name,
                        class_name(kind));
    if (strstr(kind->tp_name, "._tuplegetter"))
        return clue_set(clue, NAMEDTUPLE_FIELD, class, "`%s.%s` is a field of a namedtuple", class,
                        name);
    return kind != &PyMemberDescr_Type && strcmp(name, "__class__") != 0 &&
           clue_set(clue, NO_FAST_FORM, NULL, "`%s.%s` is a `%s`", class, name, class_name(kind));
}

static bool has_own_lookup(const struct access *access, struct clue *clue) {
    const PyTypeObject *class = access->class;
    if (strcmp(class->tp_name, "types.SimpleNamespace") == 0)
        return clue_set(clue, SIMPLE_NAMESPACE, NULL, "`%s` is an attribute of a SimpleNamespace",
                        access->name);
    bool is_generic = access->is_store ? class->tp_setattro == PyObject_GenericSetAttr
                                       : class->tp_getattro == PyObject_GenericGetAttr ||
                                             lookup_hook(access->class, "__getattr__");
    return !is_generic && clue_set(clue, NO_FAST_FORM, NULL, "`%s` looks `%s` up in its own way",
                                   access->class_name, access->name);
}

static bool has_class_default(const struct access *access, struct clue *clue) {
    if (!access->in_class || Py_TYPE(access->in_class)->tp_descr_get)
        return false;
    if (access->is_store ||
        (!PYTHON_AT_LEAST(14) && has_own_attribute(access->owner, access->name)))
        return clue_set(clue, CLASS_DEFAULT, access->class_name,
                        "`%s.%s` has a default on the class", access->class_name, access->name);
    return (!PYTHON_AT_LEAST(13) || is_written_in_python(Py_TYPE(access->in_class))) &&
           clue_set(clue, NO_FAST_FORM, NULL,
                    "the class attribute `%s.%s` is read through an instance", access->class_name,
                    access->name);
}

/* Slots are not in the dict. Some versions keep a plain load fast. */
static bool goes_through_dict(const struct access *access, struct clue *clue) {
    PyObject *dict = made_dict(access->owner);
    bool is_slot = access->in_class && Py_IS_TYPE(access->in_class, &PyMemberDescr_Type);
    bool is_plain_load = !access->is_store && !access->in_class;
    bool is_full = false;
    Py_ssize_t count = shared_name_count(access->class, &is_full);
    const char *class = access->class_name;
    if (!dict || is_slot)
        return false;
    /* A subclass of dict or of Exception has a dict from the start. */
    const PyTypeObject *base = access->class;
    while (is_written_in_python(base))
        base = base->tp_base;
    if (base != &PyBaseObject_Type)
        return clue_set(clue, NO_FAST_FORM, NULL, "`%s` of `%s`, which derives from `%s`",
                        access->name, class, base->tp_name);
    if (is_full)
        return (PYTHON_AT_LEAST(14) || !is_plain_load) &&
               clue_set(clue, MANY_ATTRIBUTES, class, "instances of `%s` have %zd attributes%s",
                        class, Py_MAX(count, PyDict_GET_SIZE(dict)),
                        count > PyDict_GET_SIZE(dict) ? " or more between them" : "");
    bool stays_fast = !has_left_compact_form(access->owner) && !access->is_store &&
                      (PY_MINOR_VERSION == 13 || !is_plain_load);
    return !stays_fast && clue_set(clue, DICT_MADE, class,
                                   "instances of `%s` have been given a `__dict__`", class);
}

static const char *module_name(PyObject *globals) {
    return plain_text(lookup_in_dict(globals, "__name__"));
}

static bool blame_globals(PyObject *globals, struct clue *clue) {
    return clue_set(clue, GLOBALS_CHANGE, module_name(globals),
                    "globals of `%s` are added or deleted again and again", module_name(globals));
}

static bool globals_change(PyObject *globals, struct clue *clue) {
    return keys_version(globals) == 0 && blame_globals(globals, clue);
}

static void inspect_module(const struct access *access, struct clue *clue) {
    PyObject *globals = PyModule_GetDict(access->owner);
    const char *module = module_name(globals);
    if (access->is_store)
        clue_set(clue, NO_FAST_FORM, NULL, "a store to `%s.%s`", module, access->name);
    else if (lookup_in_dict(globals, "__getattr__") &&
             (!PYTHON_AT_LEAST(15) || !lookup_in_dict(globals, access->name)))
        clue_set(clue, MODULE_HOOK, module, "`%s.%s` is read from a module that has `__getattr__`",
                 module, access->name);
    else
        globals_change(globals, clue);
}

void kind_of_receiver(PyObject *receiver, struct kind *kind) {
    bool is_class = PyType_Check(receiver);
    PyTypeObject *class = is_class ? (PyTypeObject *)receiver : Py_TYPE(receiver);
    PyTypeObject *family = class;
    while (family->tp_base && is_written_in_python(family->tp_base) &&
           strcmp(family->tp_base->tp_name, "ABC") != 0)
        family = family->tp_base;
    kind->key = (uintptr_t) class + is_class;
    kind->if_many = SEVERAL_CLASSES;
    snprintf(kind->name, sizeof kind->name, "%s%s", class_name(class),
             is_class ? " (the class)" : "");
    snprintf(kind->family, sizeof kind->family, "%s", class_name(family));
}

void inspect_attribute(const struct occasion *occasion, struct clue *clue, struct kind *kind) {
    static bool (*const rules[])(const struct access *, struct clue *) = {
        class_is_written, calls_hook,        is_property,      is_descriptor,
        has_own_lookup,   has_class_default, goes_through_dict};
    PyObject *owner = operand(occasion, 0);
    struct access access = {.owner = owner,
                            .class = PyType_Check(owner) ? (PyTypeObject *)owner : Py_TYPE(owner),
                            .name = plain_text(occasion->name),
                            .notes = occasion->notes,
                            .is_store = occasion->instruction->opcode == STORE_ATTR};
    access.is_method_call = !access.is_store && (occasion->instruction->argument & 1);
    access.class_name = class_name(access.class);
    access.in_class = lookup_in_class(access.class, access.name);
    kind_of_receiver(owner, kind);
    if (PyModule_CheckExact(owner))
        inspect_module(&access, clue);
    else if (PyType_Check(owner))
        attribute_of_class(&access, clue);
    else
        for (size_t i = 0; i < sizeof rules / sizeof *rules && !rules[i](&access, clue); i++)
            continue;
    if (clue->cause == NO_CLUE)
        clue->is_guess = blame_topmost(&access, clue, has_been_written);
}

/* Code that is run with new globals each time has nothing to cure in them. */
void inspect_global(const struct occasion *occasion, struct clue *clue, struct kind *kind) {
    PyObject *globals = occasion->frame->f_globals;
    PyObject *builtins = occasion->frame->f_builtins;
    kind->key = (uintptr_t)globals;
    snprintf(kind->name, sizeof kind->name, "a global of %s", module_name(globals));
    if (!PyDict_CheckExact(globals) || !PyDict_CheckExact(builtins)) {
        clue_set(clue, NO_FAST_FORM, NULL, "globals that are not in a plain dict");
    } else if (!lookup_in_dict(globals, "__name__")) {
        return;
    } else if (occasion->instruction->opcode == DELETE_GLOBAL) {
        clue->is_origin = blame_globals(globals, clue);
    } else if (!globals_change(globals, clue) &&
               !lookup_in_dict(globals, plain_text(occasion->name))) {
        globals_change(builtins, clue);
    }
}
