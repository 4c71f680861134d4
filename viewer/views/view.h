/* A view turns a model into one tree table. To add one, write its file and list it in list.c. */
#ifndef VIEWER_VIEWS_VIEW_H
#define VIEWER_VIEWS_VIEW_H

#include "viewer/model/model.h"
#include "viewer/table/table.h"

enum { MOST_MMU_WINDOWS = 100 };

/* Zero it for the whole of any view. */
struct view_options {
    const char *reason; /* these two are patterns, as text_matches has them */
    const char *tuple;
    uint64_t min_duration;
    const GArray *mmu_windows;

    /* Permission to leave out what would be dropped anyway. */
    size_t first_rows;
    bool top_rows_only;
    GHashTable *methods_with_sites; /* their names */
    const struct method *only_method;
};

/* What a row's subject points to. */
enum subject {
    SUBJECT_NONE,
    SUBJECT_METHOD,
    SUBJECT_SITE,
    SUBJECT_CELL,
    SUBJECT_PHASE,
    SUBJECT_SPAN,
    SUBJECT_MARK
};

/* The table borrows texts from the model. */
typedef struct table *view_builder(const struct model *model, const struct view_options *options);

struct view {
    const char *name;
    view_builder *build;
    unsigned contents; /* it has data if the model has any of these */
    unsigned needs;
    const char *summary;
};

/* Ends with one whose name is NULL. */
extern const struct view all_views[];

const struct view *view_named(const char *name);

static inline bool view_has_data(const struct view *view, const struct model *model) {
    return view->contents == 0 || model->contents & view->contents;
}

view_builder view_findings, view_methods, view_opcodes, view_typedops, view_counters, view_gauges,
    view_ratios, view_histograms, view_exits, view_types, view_calls, view_inlining,
    view_inlining_reasons, view_phases, view_phases_flat, view_spans, view_marks, view_timeline,
    view_gc, view_gc_reasons, view_gc_pauses;

/* Makes the total of `methods`, or of its diff, that of the rows that are left. */
void view_methods_retotal(struct table *table);

#endif
