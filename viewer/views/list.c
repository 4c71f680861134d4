#include "viewer/views/view.h"

const struct view all_views[] = {
    {"findings", view_findings, 0, NEED_HISTORY | NEED_GC, "what to look at first, and why"},
    {"methods", view_methods, HAS_METHODS, 0, "each method's bytecodes, with fast and slow hits"},
    {"opcodes", view_opcodes, HAS_HITS, 0, "fast and slow hits by bytecode"},
    {"typedops", view_typedops, HAS_TYPED_OPS, 0, "specialised operations"},
    {"exits", view_exits, HAS_EXITS, 0, "side exits by reason, site and stack"},
    {"types", view_types, HAS_TYPES, 0, "what each site saw, and its shape"},
    {"calls", view_calls, HAS_CALLS, 0, "calls by signature and argument types"},
    {"inlining", view_inlining, HAS_INLINING, 0, "inlining decisions by caller"},
    {"inlining-reasons", view_inlining_reasons, HAS_INLINING, 0, "inlining decisions by reason"},
    {"counters", view_counters, HAS_COUNTERS, 0, "counters and timers, in their groups"},
    {"gauges", view_gauges, HAS_GAUGES, 0, "values that go up and down"},
    {"ratios", view_ratios, HAS_RATIOS, 0, "ratios of counters that the VM declares"},
    {"histograms", view_histograms, HAS_HISTOGRAMS, 0, "values counted in buckets"},
    {"gc", view_gc, HAS_CYCLES, NEED_GC, "collections by cycle, slice and phase"},
    {"gc-reasons", view_gc_reasons, HAS_PAUSES, NEED_GC, "pauses by reason, the nursery's too"},
    {"gc-pauses", view_gc_pauses, HAS_PAUSES, NEED_GC, "pause histogram, percentiles and MMU"},
    {"phases", view_phases, HAS_PHASES, 0, "the tree of phases"},
    {"phases-flat", view_phases_flat, HAS_PHASES, 0, "each phase over all its parents"},
    {"spans", view_spans, HAS_SPANS, NEED_LONGEST, "the 100 longest spans, with attributes"},
    {"marks", view_marks, HAS_MARKS, 0, "the moments that the program named"},
    {"timeline", view_timeline, HAS_SPANS | HAS_CYCLES, NEED_LANES | NEED_GC,
     "lanes of spans over time"},
    {0},
};

const struct view *view_named(const char *name) {
    for (const struct view *view = all_views; view->name; view++)
        if (g_ascii_strcasecmp(view->name, name) == 0)
            return view;
    return NULL;
}
