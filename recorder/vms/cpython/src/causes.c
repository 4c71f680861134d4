/* A finding reads "About 75 ms (4%), at FILE:LINE in METHOD: DETAIL. EXPLANATION ADVICE".
 *
 * A cost is what one hit takes over the cured form, on CPython 3.14. A saving is that cost as a
 * percentage of all the time in the cause's reach. tests/bench/cpython.py checks both. */
#include "causes.h"

enum {
    SITE = 0,
    LINE = JITSTAT_REACH_LINE,
    HOOKS = JITSTAT_REACH_HOOKS,
    CALLEES = JITSTAT_REACH_CALLEES
};

#define CURABLE(name_, cost, saving_, reach_, explanation_, advice_)                               \
    .info = {.name = (name_),                                                                      \
             .ns_per_hit = (cost),                                                                 \
             .saving = (saving_),                                                                  \
             .reach = (reach_),                                                                    \
             .explanation = (explanation_),                                                        \
             .advice = (advice_)}
#define INCURABLE(name_, explanation_) .info = {.name = (name_), .explanation = (explanation_)}

/* clang-format off */
const struct cause_row causes[CAUSE_COUNT] = {
    [SEVERAL_CLASSES] = {CURABLE("several classes", 13, 85, SITE,
        "CPython specialises a site for one class at a time, and looks the others up by name.",
        "Use one class here, or handle the objects one class at a time.")},
    [SEVERAL_FUNCTIONS] = {CURABLE("several functions", 12, 55, SITE,
        "CPython specialises a call for one function at a time.",
        "Give each function a call of its own, or make the calls one function at a time.")},
    [CLASS_WRITTEN] = {CURABLE("class attribute written", 25, 95, SITE,
        "Each write discards all that CPython has cached for the class and its instances.",
        "Keep the changing value in a variable, an instance or a list, and not on the class.")},
    [DICT_MADE] = {CURABLE("instance dict made", 12, 80, SITE,
        "Once vars(), __dict__, copy or pickle has made that dict, attributes go through it.",
        "Leave __dict__ alone and build the objects with __init__, or give the class __slots__."),
        .traits = IS_SLIGHT},
    [MANY_ATTRIBUTES] = {CURABLE("too many attributes", 16, 85, SITE,
        "Past 30, each instance needs a dict of its own, and each use is a lookup in it.",
        "Give the class __slots__, or split it."), .traits = IS_SLIGHT},
    [GETATTR_HOOK] = {CURABLE("__getattr__", 67, 95, HOOKS,
        "Each read first fails, and then calls Python code.",
        "Make it a plain attribute, or read it once before the loop.")},
    [GETATTRIBUTE_HOOK] = {CURABLE("__getattribute__", 66, 95, HOOKS,
        "Every read of every attribute calls Python code.",
        "Remove the hook, or read the attribute once before the loop."), .traits = COSTS_EVERY_HIT},
    [SETATTR_HOOK] = {CURABLE("__setattr__", 102, 95, HOOKS,
        "Every store of every attribute calls Python code.",
        "Remove the hook, or work in a variable and store once after the loop.")},
    [PYTHON_DESCRIPTOR] = {CURABLE("Python descriptor", 47, 95, HOOKS,
        "Each use calls the descriptor's Python code.",
        "Make it a plain attribute, or use it once outside the loop.")},
    [PROPERTY_READ] = {CURABLE("property", 13, 85, HOOKS,
        "Each read is a call of a Python function.",
        "Make it a plain attribute, or read it once before the loop."), .traits = COSTS_EVERY_HIT | IS_SLIGHT},
    [PROPERTY_SETTER] = {CURABLE("property setter", 39, 90, HOOKS,
        "Each store is a call of a Python function.",
        "Make it a plain attribute, or store once after the loop.")},
    [ENUM_VALUE] = {CURABLE("Enum.value", 82, 100, CALLEES,
        "It is a descriptor that makes two Python calls.",
        "Keep the plain value instead of the member, or read it once before the loop.")},
    [ENUM_MEMBER] = {CURABLE("Enum member", 9, 80, SITE,
        "Before 3.15, CPython has no fast way to read a member from its Enum class.",
        "Bind the member to a global or a local, and use that.")},
    [CLASS_DEFAULT] = {CURABLE("class default", 14, 85, SITE,
        "CPython does not specialise an attribute that the class has as well.",
        "Remove the default from the class and set it in __init__, or use __slots__."),
        .traits = IS_SLIGHT},
    [CACHED_PROPERTY] = {CURABLE("cached_property", 11, 80, SITE,
        "Even once it is cached, each read is a full lookup.",
        "Set it in __init__, or read it once before the loop."), .traits = IS_SLIGHT},
    [SIMPLE_NAMESPACE] = {CURABLE("SimpleNamespace", 16, 85, SITE,
        "CPython does not specialise its attributes.",
        "Use an instance of a small class of your own.")},
    [METHOD_WITHOUT_SELF] = {CURABLE("classmethod or staticmethod", 18, 90, SITE,
        "CPython specialises only plain methods of an instance.",
        "Make it a plain method, or a function of the module."), .traits = IS_SLIGHT},
    [MODULE_HOOK] = {CURABLE("module with __getattr__", 15, 85, SITE,
        "Before 3.15, that slows every attribute of the module.",
        "Import the name with `from ... import`, or remove the hook.")},
    [GLOBALS_CHANGE] = {CURABLE("globals added and deleted", 8, 85, SITE,
        "Each time, CPython forgets where every global of the module is.",
        "Rebind the global, say to None, instead of deleting it, or use a local."),
        .traits = COSTS_EVERY_HIT},
    [FLOAT_AGAINST_INT] = {CURABLE("float compared with int", 14, 85, SITE,
        "CPython has a fast comparison only for two floats or two ints.",
        "Make both floats: write 2.0 for 2, or convert once where the value comes from.")},
    [SQUARE_BY_POWER] = {CURABLE("x ** 2", 39, 85, SITE,
        "That calls the general power function.",
        "Write x * x.")},
    [TRUTH_HOOK] = {CURABLE("truth by __len__ or __bool__", 41, 95, HOOKS,
        "Each test calls Python code.",
        "Write `is not None` if that is what is meant, or test the underlying value."),
        .traits = COSTS_EVERY_HIT},
    [LINEAR_SEARCH] = {CURABLE("search of a list", 400, 95, CALLEES,
        "It compares the items one by one.",
        "Keep them in a set or a dict."), .traits = COSTS_EVERY_HIT},
    [COUNTER_UPDATE] = {CURABLE("Counter update", 28, 70, SITE,
        "Items of a Counter take the slow way to its dict.",
        "Count in a plain dict, or pass all the keys to Counter() at once.")},
    [NAMEDTUPLE_UNPACKED] = {CURABLE("namedtuple unpacked", 22, 90, SITE,
        "CPython unpacks only a plain tuple or list without an iterator.",
        "Use a plain tuple.")},
    [NAMEDTUPLE_FIELD] = {CURABLE("namedtuple field", 9, 80, SITE,
        "CPython does not specialise the fields of a namedtuple.",
        "Use a class with __slots__, or read the field once before the loop."), .traits = IS_SLIGHT},
    [STAR_ARGUMENTS] = {CURABLE("*args and **kwargs passed on", 80, 75, LINE,
        "Each call packs its arguments into a tuple or a dict, and unpacks them again.",
        "Name the parameters, and pass them one by one."), .traits = COSTS_EVERY_HIT},
    [KEYWORD_DICT] = {CURABLE("**kwargs parameter", 50, 70, SITE,
        "Each call builds a dict for it.",
        "Name the parameters."), .traits = COSTS_EVERY_HIT},
    [CLOSURE_MADE] = {CURABLE("closure made", 51, 75, LINE,
        "Each time, CPython builds a function object and a tuple of cells.",
        "Define it once, outside, and pass it what it needs."), .traits = COSTS_EVERY_HIT},
    [BIG_INTEGERS] = {INCURABLE("big integers",
        "CPython's fast forms are for integers below 2**30.")},
    [TYPES_VARY] = {INCURABLE("operand types vary",
        "CPython specialises for one pair of types at a time, and a miss costs next to nothing.")},
    [NO_FAST_FORM] = {INCURABLE("no fast form",
        "This CPython has no specialised form of the operation, and a rewrite seldom gains.")},
    [UNKNOWN_CAUSE] = {INCURABLE("unknown", "A probe saw nothing that explains it.")},
};
/* clang-format on */

jitstat_cause cause_handle(enum cause cause) {
    return jitstat_define_cause_as(&causes[cause].info);
}

bool clue_set(struct clue *clue, enum cause cause, const char *group, const char *detail, ...) {
    *clue = (struct clue){.cause = cause};
    snprintf(clue->group, sizeof clue->group, "%s", group ? group : "");
    va_list arguments;
    va_start(arguments, detail);
    vsnprintf(clue->detail, sizeof clue->detail, detail, arguments);
    va_end(arguments);
    if (Py_ISLOWER(*detail)) /* a word of ours starts a sentence, but a name keeps its case */
        *clue->detail = (char)Py_TOUPPER(*detail);
    return true;
}
