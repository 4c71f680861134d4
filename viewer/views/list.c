#include "viewer/views/view.h"

/* In the order of the help and of the dashboard's tabs. */
const struct view all_views[] = {
    {"findings", view_findings, 0, NEED_HISTORY | NEED_GC, "what to change first, and why",
     GROUP_FINDINGS, VIEW_HAS_LONG_ROWS | VIEW_OPENS_ROWS, .when_empty = "No findings.",
     .shorten = shorten_findings},
    {"causes", view_causes, HAS_CAUSES, 0, "why sites are slow, and what cures it", GROUP_FINDINGS,
     VIEW_HAS_LONG_ROWS},
    {"source", view_source, HAS_FIGURES_BY_LINE, 0, "source code, with figures beside each line",
     GROUP_FINDINGS, .shorten = shorten_source},

    {"growth", view_growth, HAS_SIZES, 0, "how each method's time grows with the input", GROUP_TIME,
     VIEW_OPENS_ROWS, .shorten = shorten_by_share, .page = PAGE_PLOT_AND_TABLE,
     .how_to_get = "To get sizes, run: jitview --scale 1000,2000,4000 -- COMMAND {}"},
    {"lines", view_lines, HAS_ANY_MEASURE, 0, "your own lines, by the time under them", GROUP_TIME,
     VIEW_OPENS_ROWS | VIEW_HAS_MEASURE, .how_to_get = HOW_TO_SAMPLE,
     .when_empty = "No sample has any of your own code on its stack; see the time view.",
     .shorten = shorten_by_share},
    {"stacks", view_stacks, HAS_ANY_MEASURE, 0, "the tree of calls, from the outermost", GROUP_TIME,
     VIEW_HAS_MEASURE, .page = PAGE_FLAME_AND_TABLE, .unfolded_depth = 2,
     .how_to_get = HOW_TO_SAMPLE, .shorten = shorten_by_share},
    {"time", view_time, HAS_ANY_MEASURE, 0, "sampled time by method and line", GROUP_TIME,
     VIEW_OPENS_ROWS | VIEW_HAS_MEASURE, .how_to_get = HOW_TO_SAMPLE, .shorten = shorten_by_share},
    {"callers", view_callers, HAS_ANY_MEASURE, 0, "the tree of calls, from the innermost",
     GROUP_TIME, VIEW_HAS_MEASURE, .how_to_get = HOW_TO_SAMPLE, .shorten = shorten_by_share},
    {"waits", view_waits, HAS_WAITS, 0, "waiting by its kind, and the lines that wait", GROUP_TIME,
     .unfolded_depth = 1, .how_to_get = HOW_TO_SAMPLE, .shorten = shorten_by_share},
    {"threads", view_threads, HAS_ANY_MEASURE, 0, "each thread's CPU time and waiting", GROUP_TIME,
     VIEW_OPENS_ROWS, .how_to_get = HOW_TO_SAMPLE},

    {"methods", view_methods, HAS_METHODS, 0, "each method's bytecodes, with fast and slow hits",
     GROUP_JIT, VIEW_OPENS_ROWS, .retotal = view_methods_retotal},
    {"tiers", view_tiers, HAS_SAMPLES, 0, "sampled time in each tier, native code and GC",
     GROUP_JIT, .how_to_get = HOW_TO_SAMPLE},
    {"code", view_code, HAS_CODE, 0, "when each method was compiled and thrown away", GROUP_JIT,
     VIEW_OPENS_ROWS},
    {"opcodes", view_opcodes, HAS_HITS, 0, "fast and slow hits by bytecode", GROUP_JIT},
    {"typedops", view_typedops, HAS_TYPED_OPS, 0, "specialised operations", GROUP_JIT,
     VIEW_PLOTS_ROWS},
    {"exits", view_exits, HAS_EXITS, 0, "side exits by reason, site and stack", GROUP_JIT,
     .unfolded_depth = 1},
    {"types", view_types, HAS_TYPES, 0, "what each site saw, and its shape", GROUP_JIT},
    {"calls", view_calls, HAS_CALLS, 0, "calls by signature and argument types", GROUP_JIT},
    {"inlining", view_inlining, HAS_INLINING, 0, "inlining decisions by caller", GROUP_JIT},
    {"inlining-reasons", view_inlining_reasons, HAS_INLINING, 0, "inlining decisions by reason",
     GROUP_JIT},

    {"timeline", view_timeline, HAS_SPANS | HAS_CYCLES, NEED_LANES | NEED_GC,
     "lanes of spans over time", GROUP_TIMELINE, .page = PAGE_TIMELINE},
    {"phases", view_phases, HAS_PHASES, NEED_SPANS, "the tree of phases", GROUP_TIMELINE,
     .unfolded_depth = ALL_LEVELS},
    {"phases-flat", view_phases_flat, HAS_PHASES, NEED_SPANS, "each phase over all its parents",
     GROUP_TIMELINE},
    {"spans", view_spans, HAS_SPANS, NEED_LONGEST, "the 100 longest spans, with attributes",
     GROUP_TIMELINE, VIEW_HAS_LONG_ROWS},
    {"marks", view_marks, HAS_MARKS, 0, "the moments that the program named", GROUP_TIMELINE,
     VIEW_HAS_NO_BARS},

    {"allocations", view_allocations, HAS_ALLOCATED | HAS_LIVE, 0,
     "bytes allocated and still live, by method and line", GROUP_MEMORY, .unfolded_depth = 1,
     .how_to_get = HOW_TO_SAMPLE_BYTES, .shorten = shorten_by_share},
    {"gc", view_gc, HAS_CYCLES, NEED_GC, "collections by cycle, slice and phase", GROUP_MEMORY,
     VIEW_HAS_LONG_ROWS, .needs_for_all_rows = NEED_ALL_GC},
    {"gc-reasons", view_gc_reasons, HAS_PAUSES, NEED_GC, "pauses by reason, the nursery's too",
     GROUP_MEMORY},
    {"gc-pauses", view_gc_pauses, HAS_PAUSES, NEED_GC, "pause histogram, percentiles and MMU",
     GROUP_MEMORY},

    {"summary", view_summary, ANY_CONTENTS, 0, "the run's main figures", GROUP_FIGURES,
     VIEW_HAS_NO_BARS},
    {"counters", view_counters, HAS_COUNTERS, 0, "counters and timers, in their groups",
     GROUP_FIGURES, VIEW_PLOTS_ROWS | VIEW_BARS_BY_SHARE, .shorten = shorten_counters},
    {"gauges", view_gauges, HAS_GAUGES, 0, "values that go up and down", GROUP_FIGURES,
     VIEW_PLOTS_ROWS | VIEW_HAS_NO_BARS},
    {"ratios", view_ratios, HAS_RATIOS, 0, "ratios of counters that the VM declares",
     GROUP_FIGURES},
    {"histograms", view_histograms, HAS_HISTOGRAMS, 0, "values counted in buckets", GROUP_FIGURES,
     .unfolded_depth = 1},
    {0},
};

const struct view *view_named(const char *name) {
    for (const struct view *view = all_views; view->name; view++)
        if (g_ascii_strcasecmp(view->name, name) == 0)
            return view;
    return NULL;
}
