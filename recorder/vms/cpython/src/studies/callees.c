#include "studies/callees.h"

#include <fnmatch.h>
#include <stdio.h>

#define CALLS(name, unit) .info.callee = (name), .info.callee_unit = (unit)
#define ONCE(name, unit)                                                                           \
    CALLS(name, unit), .traits = IF_REPEATED, .info.kind = JITSTAT_CAUSE_REPEAT,                   \
                       .info.reach = JITSTAT_REACH_LINE | JITSTAT_REACH_CALLEES, .info.saving = 95
#define COSTLY(name, unit)                                                                         \
    CALLS(name, unit), .info.kind = JITSTAT_CAUSE_CALL,                                            \
                       .info.reach = JITSTAT_REACH_CALLEES | JITSTAT_REACH_AT_MOST

/* clang-format off */
static const struct cause_row rows[] = {
    CAUSE("regular expression compiled again",
        "`re` keeps only the latest 512 patterns, and even finding one there takes time.",
        "Compile each pattern once, and keep it.",
        ONCE("compile|_compile", "*/re/__init__.py")),
    CAUSE("template compiled again",
        "Each time, the template is parsed and compiled anew.",
        "Make the template and its environment once, and only render it here.",
        ONCE("Environment.from_string|Environment.compile|Template.__new__|Template.__init__|Engine.from_string",
             "*/jinja2/environment.py|*/django/template/*|*/mako/template.py")),
    CAUSE("package metadata read again",
        "Each time, the files of the installed packages are read from disk.",
        "Read it once, or put `functools.cache` on a function that does.",
        ONCE("entry_points|version|metadata|distribution|packages_distributions",
             "*/importlib/metadata/__init__.py|*/importlib_metadata/__init__.py")),
    CAUSE("signature inspected again",
        "Each time, the function's parameters and annotations are worked out anew.",
        "Inspect each function once, and keep the result.",
        ONCE("signature|getfullargspec|get_type_hints", "*/inspect.py|*/typing.py")),
    CAUSE("deepcopy in a loop",
        "`copy.deepcopy` visits every object in Python, and notes each in a dict.",
        "Copy only the part that will change, or build the new value directly.",
        COSTLY("deepcopy", "*/copy.py"), .traits = IF_FREQUENT),
    CAUSE("concat in a loop",
        "Each `concat` copies all the rows so far.",
        "Gather the pieces in a list, and call `concat` once after the loop.",
        COSTLY("concat", "*/pandas/core/reshape/concat.py"), .traits = IF_FREQUENT),
    CAUSE("rows added one by one",
        "Each new row copies the whole DataFrame.",
        "Gather the rows in a list, and make the DataFrame once after the loop.",
        COSTLY("*._setitem_with_indexer_missing", "*/pandas/core/indexing.py")),
    CAUSE("iterrows",
        "`iterrows` builds a Series for each row.",
        "Work on whole columns, or loop over `itertuples()`.",
        COSTLY("DataFrame.iterrows", "*/pandas/core/frame.py")),
    CAUSE("apply by row",
        "`apply` fills a Series and calls Python for each row.",
        "Write it as operations on whole columns, or `zip` the columns that it needs.",
        CALLS("FrameApply.apply_series_generator", "*/pandas/core/apply.py"), .info.kind = JITSTAT_CAUSE_CALL,
        .info.reach = JITSTAT_REACH_CALLEES | JITSTAT_REACH_HOOKS | JITSTAT_REACH_AT_MOST),
    CAUSE("import",
        "A module runs, with all that it imports, even if this run has no use for it.",
        "Import it inside the function that needs it, if some runs do not.",
        COSTLY("_find_and_load", "<frozen importlib._bootstrap>")),
};
/* clang-format on */

void callees_start(void) {
    for (const struct cause_row *row = rows; row < rows + CAUSE_COUNT_OF(rows); row++)
        if (row->traits == 0)
            jitstat_define_cause_as(&row->info);
}

static bool matches(const char *alternatives, const char *text) {
    char pattern[256];
    snprintf(pattern, sizeof pattern, "@(%s)", alternatives);
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

const struct cause_row *callees_find(const char *name, const char *unit) {
    for (const struct cause_row *row = rows; row < rows + CAUSE_COUNT_OF(rows); row++)
        if (row->traits != 0 && matches(row->info.callee, name) &&
            matches(row->info.callee_unit, unit))
            return row;
    return NULL;
}

/* With its callee, the cause would apply to every call, and not only where it was seen to. */
jitstat_cause callees_cause(const struct cause_row *row) {
    jitstat_cause_info info = row->info;
    info.callee = info.callee_unit = NULL;
    info.reach |= JITSTAT_REACH_LINE;
    return jitstat_define_cause_as(&info);
}
