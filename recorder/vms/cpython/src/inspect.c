/* The rules for operators and calls, and the table that picks the rule for each opcode. */
#include "inspect.h"

#include "inspect_attributes.h"
#include "lookup.h"
#include "opcodes.h"
#include "types.h"

/* A set is no faster than a search of fewer items than this. */
enum {
    SHORTEST_COSTLY_SEARCH = 8,
    NS_PER_NUMBER = 5,
    NS_PER_OTHER_ITEM = 7,
    NS_PER_PYTHON_EQ = 60
};
enum {
    NS_TO_PACK_KEYWORDS = 50,
    NS_TO_PACK_POSITIONALS = 20,
    NS_TO_UNPACK_KEYWORDS = 80,
    NS_TO_UNPACK_POSITIONALS = 30
};

static const char *type_name(PyObject *object) {
    return class_name(Py_TYPE(object));
}

static bool is_big(PyObject *object) {
    return PyLong_CheckExact(object) && !PyUnstable_Long_IsCompact((PyLongObject *)object);
}

static long small_value(PyObject *object) {
    return PyLong_CheckExact(object) && !is_big(object)
               ? PyUnstable_Long_CompactValue((PyLongObject *)object)
               : 0;
}

static bool is_counter(PyObject *object) {
    return PyDict_Check(object) && derives_from(Py_TYPE(object), "Counter") &&
           lookup_hook(Py_TYPE(object), "__missing__");
}

static void inspect_item(const struct occasion *occasion, struct clue *clue) {
    PyObject *container = operand(occasion, 1);
    const struct instruction *instruction = occasion->instruction;
    bool is_written = instruction->opcode == STORE_SUBSCR || instruction[-1].opcode == COPY;
    if (is_written && is_counter(container))
        clue_set(clue, COUNTER_UPDATE, NULL, "a `%s` is updated one item at a time",
                 type_name(container));
    else if (small_value(operand(occasion, 0)) < 0 && !PyDict_Check(container))
        clue_set(clue, NO_FAST_FORM, NULL, "a negative index into %s", type_name(container));
}

static const char *const operators[] = {[NB_ADD] = "+",
                                        [NB_AND] = "&",
                                        [NB_FLOOR_DIVIDE] = "//",
                                        [NB_LSHIFT] = "<<",
                                        [NB_MATRIX_MULTIPLY] = "@",
                                        [NB_MULTIPLY] = "*",
                                        [NB_REMAINDER] = "%",
                                        [NB_OR] = "|",
                                        [NB_POWER] = "**",
                                        [NB_RSHIFT] = ">>",
                                        [NB_SUBTRACT] = "-",
                                        [NB_TRUE_DIVIDE] = "/",
                                        [NB_XOR] = "^"};

static void inspect_arithmetic(const struct occasion *occasion, struct clue *clue) {
    PyObject *left = operand(occasion, 1);
    PyObject *right = operand(occasion, 0);
    uint32_t operator= occasion->instruction->argument;
    if (operator> NB_INPLACE_XOR)
        inspect_item(occasion, clue);
    else if (operator% NB_INPLACE_ADD == NB_POWER && small_value(right) == 2 &&
             (PyFloat_CheckExact(left) || (PyLong_CheckExact(left) && !is_big(left))))
        clue_set(clue, SQUARE_BY_POWER, NULL, "a number (%s) is squared with `** 2`",
                 type_name(left));
    else if (is_big(left) || is_big(right))
        clue_set(clue, BIG_INTEGERS, NULL, "%s %s %s", type_name(left),
                 operators[operator % NB_INPLACE_ADD], type_name(right));
}

static void inspect_comparison(const struct occasion *occasion, struct clue *clue) {
    PyObject *left = operand(occasion, 1);
    PyObject *right = operand(occasion, 0);
    if ((PyFloat_CheckExact(left) && PyLong_CheckExact(right)) ||
        (PyLong_CheckExact(left) && PyFloat_CheckExact(right)))
        clue_set(clue, FLOAT_AGAINST_INT, NULL, "a float is compared with an int");
    else if (is_big(left) || is_big(right))
        clue_set(clue, BIG_INTEGERS, NULL, "%s compared with %s", type_name(left),
                 type_name(right));
}

static bool compares_in_c(PyObject *object) {
    return PyLong_CheckExact(object) || PyUnicode_CheckExact(object) || PyFloat_CheckExact(object);
}

/* An item that could run code to compare itself is taken to differ. */
static Py_ssize_t items_compared(PyObject *sequence, PyObject *wanted) {
    Py_ssize_t count = PySequence_Fast_GET_SIZE(sequence);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = PySequence_Fast_GET_ITEM(sequence, i);
        if (item == wanted || (compares_in_c(item) && compares_in_c(wanted) &&
                               PyObject_RichCompareBool(item, wanted, Py_EQ) == 1))
            return i + 1;
    }
    return count;
}

static void inspect_search(const struct occasion *occasion, struct clue *clue) {
    PyObject *sequence = operand(occasion, 0);
    PyObject *wanted = operand(occasion, 1);
    if (!(PyList_CheckExact(sequence) || PyTuple_CheckExact(sequence)) ||
        PySequence_Fast_GET_SIZE(sequence) < SHORTEST_COSTLY_SEARCH ||
        Py_TYPE(wanted)->tp_hash == PyObject_HashNotImplemented)
        return;
    clue_set(clue, LINEAR_SEARCH, NULL, "`in` searches a %s of %zd items", type_name(sequence),
             PySequence_Fast_GET_SIZE(sequence));
    uint64_t each = lookup_hook(Py_TYPE(wanted), "__eq__") ? NS_PER_PYTHON_EQ
                    : PyLong_Check(wanted)                 ? NS_PER_NUMBER
                                                           : NS_PER_OTHER_ITEM;
    clue->ns_per_hit = each * (uint64_t)items_compared(sequence, wanted);
}

static void inspect_truth(const struct occasion *occasion, struct clue *clue) {
    PyTypeObject *class = Py_TYPE(operand(occasion, 0));
    const char *hook = lookup_in_class(class, "__bool__") ? "__bool__" : "__len__";
    if (lookup_hook(class, hook))
        clue_set(clue, TRUTH_HOOK, class_name(class), "testing a `%s` calls its `%s`",
                 class_name(class), hook);
}

static void inspect_unpacking(const struct occasion *occasion, struct clue *clue) {
    PyObject *sequence = operand(occasion, 0);
    if (PyTuple_Check(sequence) && lookup_in_class(Py_TYPE(sequence), "_fields"))
        clue_set(clue, NAMEDTUPLE_UNPACKED, type_name(sequence), "the namedtuple `%s` is unpacked",
                 type_name(sequence));
}

static void inspect_closure(const struct occasion *occasion, struct clue *clue) {
    PyObject *code = operand(occasion, 0);
    if (PyCode_Check(code))
        clue_set(clue, CLOSURE_MADE, NULL, "the closure `%s` is made anew each time",
                 plain_text(((PyCodeObject *)code)->co_name));
}

#define PASSES_STARS "`%s` passes arguments on with `*` or `**`"

/* f(*pair) is as cheap as any other way to spread a pair, so only forwarding counts. */
static bool passes_stars(const struct occasion *occasion, struct clue *clue) {
    const PyCodeObject *code = occasion->method->code;
    bool has_keywords = PYTHON_AT_LEAST(14) ? PyDict_Check(operand(occasion, 0))
                                            : (occasion->instruction->argument & 1);
    if (occasion->instruction->opcode != CALL_FUNCTION_EX ||
        !(has_keywords || code->co_flags & CO_VARARGS))
        return false;
    clue_set(clue, STAR_ARGUMENTS, plain_text(code->co_qualname), PASSES_STARS,
             plain_text(code->co_qualname));
    PyObject *keywords = operand(occasion, 0);
    bool has_any = has_keywords && PyDict_Check(keywords) && PyDict_GET_SIZE(keywords) > 0;
    clue->ns_per_hit = has_any ? NS_TO_UNPACK_KEYWORDS : NS_TO_UNPACK_POSITIONALS;
    return clue->is_origin = true;
}

/* The packing is grouped with the unpacking in the callee, since one change cures both. */
static void inspect_callee(PyObject *function, bool has_keywords, struct clue *clue) {
    const PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(function);
    const char *name = plain_text(code->co_qualname);
    if (code->co_flags & (CO_VARARGS | CO_VARKEYWORDS) &&
        outline_of(function).passes_star_arguments) {
        clue_set(clue, STAR_ARGUMENTS, name, PASSES_STARS, name);
        clue->ns_per_hit = has_keywords ? NS_TO_PACK_KEYWORDS : NS_TO_PACK_POSITIONALS;
    } else if (code->co_flags & CO_VARKEYWORDS) {
        clue_set(clue, KEYWORD_DICT, name, "`%s` takes `**kwargs`", name);
    } else if (!PYTHON_AT_LEAST(13) &&
               (code->co_flags & CO_VARARGS || code->co_kwonlyargcount > 0)) {
        clue_set(clue, NO_FAST_FORM, NULL, "a call of `%s`, which has a `*` among its parameters",
                 name);
    }
}

/* The x of x.method(), or NULL. If that goes to several functions, x's classes are the cause. */
static PyObject *receiver_of_call(const struct occasion *occasion) {
    const struct instruction *call = occasion->instruction;
    PyObject *self = operand(occasion, call->argument + (call->opcode != CALL));
    return call->opcode == CALL_FUNCTION_EX || self == Py_None || self == occasion->callable ? NULL
                                                                                             : self;
}

/* Closures of one `def` are one function to CPython, and C functions differ only by their flags. */
static void inspect_call(const struct occasion *occasion, struct clue *clue, struct kind *kind) {
    PyObject *callable = occasion->callable ? occasion->callable : Py_None;
    if (PyMethod_Check(callable))
        callable = PyMethod_GET_FUNCTION(callable);
    bool is_python = PyFunction_Check(callable);
    PyTypeObject *class = PyType_Check(callable) ? (PyTypeObject *)callable : Py_TYPE(callable);
    const char *name =
        is_python ? plain_text(((PyCodeObject *)PyFunction_GET_CODE(callable))->co_qualname)
        : PyCFunction_Check(callable)  ? ((PyCFunctionObject *)callable)->m_ml->ml_name
        : class == &PyMethodDescr_Type ? plain_text(PyDescr_NAME(callable))
                                       : class_name(class);
    kind->if_many = SEVERAL_FUNCTIONS;
    snprintf(kind->name, sizeof kind->name, "%s", name);
    if (receiver_of_call(occasion))
        kind_of_receiver(receiver_of_call(occasion), kind);
    kind->key =
        is_python ? (uintptr_t)PyFunction_GET_CODE(callable) : mix_bytes(0, name, strlen(name));
    if (passes_stars(occasion, clue))
        return;
    bool has_keywords = occasion->instruction->opcode != CALL;
#ifdef KW_NAMES
    has_keywords |= occasion->instruction[-1].opcode == KW_NAMES;
#endif
    if (is_python)
        inspect_callee(callable, has_keywords, clue);
    if (clue->cause == NO_CLUE && (!is_python || (has_keywords && !PYTHON_AT_LEAST(14))))
        clue_set(clue, NO_FAST_FORM, NULL, "a call of `%s`%s", name,
                 has_keywords ? " with keywords" : "");
}

/* For each operator: where its one or two operands are, how it is written, and its rule. */
static const struct operation {
    uint8_t opcode;
    uint8_t first;  /* from the top of the stack */
    uint8_t second; /* the same as `first` if there is only one */
    const char *before, *between, *after;
    void (*rule)(const struct occasion *, struct clue *);
} operations[] = {
    {BINARY_OP, 1, 0, "", "[", "]", inspect_arithmetic},
#ifdef BINARY_SUBSCR
    {BINARY_SUBSCR, 1, 0, "", "[", "]", inspect_item},
#endif
    {STORE_SUBSCR, 1, 0, "", "[", "] = ...", inspect_item},
    {COMPARE_OP, 1, 0, "", " compared with ", "", inspect_comparison},
    {CONTAINS_OP, 1, 0, "", " in ", "", inspect_search},
    {UNPACK_SEQUENCE, 0, 0, "unpacking ", "", "", inspect_unpacking},
    {MAKE_FUNCTION, 0, 0, "", "", "", inspect_closure},
    {FOR_ITER, PYTHON_AT_LEAST(15), PYTHON_AT_LEAST(15), "a loop over ", "", "", NULL},
    {GET_ITER, 0, 0, "a loop over ", "", "", NULL},
    {SEND, 1 + PYTHON_AT_LEAST(15), 1 + PYTHON_AT_LEAST(15), "awaiting ", "", "", NULL},
    {LOAD_SUPER_ATTR, 0, 0, "super() of ", "", "", NULL},
};

static struct operation operation_of(uint8_t opcode) {
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        if (operations[i].opcode == opcode)
            return operations[i];
    return opcode_tests_truth(opcode)
               ? (struct operation){opcode, 0, 0, "the truth of ", "", "", inspect_truth}
               : (struct operation){opcode, 0, 0, "", "", "", NULL};
}

static void inspect_operator(const struct occasion *occasion, struct clue *clue,
                             struct kind *kind) {
    const struct instruction *instruction = occasion->instruction;
    struct operation operation = operation_of(instruction->opcode);
    char symbol[8];
    if (instruction->opcode == BINARY_OP && instruction->argument <= NB_INPLACE_XOR) {
        snprintf(symbol, sizeof symbol, " %s ", operators[instruction->argument % NB_INPLACE_ADD]);
        operation.between = symbol;
        operation.after = "";
    }
    PyObject *first = operand(occasion, operation.first);
    PyObject *second = operand(occasion, operation.second);
    kind->key = mix(mix(0, (uintptr_t)Py_TYPE(first)), (uintptr_t)Py_TYPE(second));
    kind->if_many = TYPES_VARY;
    snprintf(kind->name, sizeof kind->name, "%s%s%s%s%s", operation.before, type_name(first),
             operation.between, operation.first == operation.second ? "" : type_name(second),
             operation.after);
    if (operation.rule)
        operation.rule(occasion, clue);
}

void inspect(const struct occasion *occasion, struct clue *clue, struct kind *kind) {
    uint8_t opcode = occasion->instruction->opcode;
    if (opcode == LOAD_ATTR || opcode == STORE_ATTR)
        inspect_attribute(occasion, clue, kind);
    else if (opcode == LOAD_GLOBAL || opcode == DELETE_GLOBAL)
        inspect_global(occasion, clue, kind);
    else if (opcode_is_call(opcode))
        inspect_call(occasion, clue, kind);
    else
        inspect_operator(occasion, clue, kind);
    PyErr_Clear();
}
