/* A view turns a model into one tree table. To add one, write its file and list it in list.c. */
#ifndef VIEWER_VIEWS_VIEW_H
#define VIEWER_VIEWS_VIEW_H

#include "viewer/model/samples.h"
#include "viewer/table/sort.h"

enum { MOST_MMU_WINDOWS = 100 };

/* The first screen leaves out what has less of the run than this, and has at most so many lines. */
enum { FIRST_SCREEN_PERCENT = 2, FIRST_SCREEN_LINES = 8 };

/* All zero, these give the whole of any view. */
struct view_options {
    const char *reason; /* these two are patterns, as text_matches has them */
    const char *tuple;
    uint64_t min_duration;
    const GArray *mmu_windows;

    struct lens lens;     /* for views with VIEW_HAS_MEASURE */
    bool is_first_screen; /* so findings and lines are only those worth a first look */

    char *const *source_roots;
    const GArray *quoted_lines; /* of struct site: `source` lists these, however cold */
    bool is_baseline;           /* so `source` lists only the lines that have figures */
    bool is_for_people;         /* so methods go by their labels, and tabs in source are spaces */

    /* Hints: a view may skip building rows that the caller will not show. */
    size_t first_rows;
    bool top_rows_only;
    GHashTable *methods_with_sites; /* their names */
    const struct method *only_method;
};

/* The table borrows texts from the model. */
typedef struct table *view_builder(const struct model *model, const struct view_options *options);

enum view_trait {
    VIEW_OPENS_ROWS = 1 << 0,  /* Enter goes to a row's subject, even if it could unfold the row */
    VIEW_PLOTS_ROWS = 1 << 1,  /* each row has a chart of its history */
    VIEW_HAS_NO_BARS = 1 << 2, /* its rows are not to be compared by size */
    VIEW_BARS_BY_SHARE = 1 << 3, /* its rows are in different units, so only shares compare */
    VIEW_HAS_LONG_ROWS = 1 << 4, /* the selected row needs more lines to be read in full */
    VIEW_HAS_MEASURE = 1 << 5,   /* it shows the samples of any measure */
};

/* The question that a view answers. The dashboard groups its tabs by these. */
enum view_group {
    GROUP_OVERVIEW,
    GROUP_FINDINGS, /* what to change */
    GROUP_TIME,     /* where the time goes */
    GROUP_JIT,      /* what the JIT did */
    GROUP_TIMELINE, /* what happened when */
    GROUP_MEMORY,
    GROUP_FIGURES, /* what else was counted */
    VIEW_GROUPS
};

/* How the dashboard shows it. */
enum view_page { PAGE_TABLE, PAGE_TIMELINE, PAGE_FLAME_AND_TABLE, PAGE_PLOT_AND_TABLE };

enum { ALL_LEVELS = INT32_MAX, ANY_CONTENTS = INT32_MAX };

/* All that differs between views. No other code tells one from another. */
struct view {
    const char *name;
    view_builder *build;
    unsigned contents; /* it has data if the model has any of these */
    unsigned needs;
    const char *summary;
    enum view_group group;

    /* The rest may be left out. */
    unsigned traits;
    unsigned needs_for_all_rows; /* without these, a long run has only its first rows */
    enum view_page page;
    uint32_t unfolded_depth;              /* on screen, rows down to this depth start unfolded */
    const char *how_to_get;               /* said when the trace has no data for it */
    const char *when_empty;               /* said when it has data, but no row */
    void (*shorten)(struct table *table); /* hides what people need not read, and says so */
    void (*retotal)(struct table *table); /* for topN, after the other rows are dropped */
};

/* Ends with one whose name is NULL. */
extern const struct view all_views[];

/* The first screen has wall time without idle waits, if the run mostly waits. */
struct lens first_screen_lens(const struct model *model, struct lens lens);

const struct view *view_named(const char *name);

static inline bool view_has_data(const struct view *view, const struct model *model) {
    return view->contents == 0 || model->contents & view->contents;
}

view_builder view_growth, view_findings, view_summary, view_time, view_stacks, view_callers,
    view_tiers, view_causes, view_code, view_source, view_methods, view_opcodes, view_typedops,
    view_counters, view_gauges, view_ratios, view_histograms, view_exits, view_types, view_calls,
    view_inlining, view_inlining_reasons, view_phases, view_phases_flat, view_spans, view_marks,
    view_timeline, view_gc, view_gc_reasons, view_gc_pauses, view_lines, view_threads, view_waits,
    view_allocations;

void shorten_findings(struct table *table);
void shorten_by_share(struct table *table);
void shorten_source(struct table *table);
void shorten_counters(struct table *table);

/* Makes the total of `methods`, or of its diff, that of the rows that are left. */
void view_methods_retotal(struct table *table);

#endif
