/* Keeps the dashboard's models up to date, in steps short enough to take keys between them. */
#ifndef VIEWER_TUI_LOADER_H
#define VIEWER_TUI_LOADER_H

#include "viewer/model/selection.h"
#include "viewer/views/report.h"

struct dashboard_options {
    GPtrArray *traces;    /* of struct source */
    GPtrArray *baselines; /* or NULL */
    struct selection selection;
    struct report_options report;
    struct unit_rules units;
    bool follow;
};

/* Called before a model changes or is freed, so that pages drop their pointers into it.
 * `whole_too` is false if the model of the whole run stays, and only the window's goes. */
typedef void loader_warning(void *context, bool whole_too);

struct loader;
struct loader *loader_new(const struct dashboard_options *options, loader_warning *warn,
                          void *context);
void loader_free(struct loader *loader);

/* Does one step of any work that is due. False on a failure that leaves nothing to show. */
bool loader_work(struct loader *loader, GError **error);

/* Microseconds until loader_work has more to do, or -1; and a pipe that would bring it sooner. */
gint64 loader_idle_time(const struct loader *loader);
int loader_pipe(const struct loader *loader);

/* Each is NULL until it can be read. The last two cover the window. */
const struct model *loader_whole(const struct loader *loader);
const struct model *loader_model(const struct loader *loader);
const struct model *loader_baseline(const struct loader *loader);

/* Whether only the first quick pass is done: the whole run has exact totals, but no spans and only
 * a coarse history. */
bool loader_has_only_sketch(const struct loader *loader);

/* From 0 to 1, or below 0 when nothing is being read. */
double loader_progress(const struct loader *loader);

/* The whole run must be loaded. On failure the window stays as it was. */
bool loader_select(struct loader *loader, struct selection selection, GError **error);
struct selection loader_selection(const struct loader *loader);
struct window loader_window(const struct loader *loader);

bool loader_follows(const struct loader *loader);
void loader_follow(struct loader *loader, bool follow);

/* What went wrong while following, until the file is next replaced; or NULL. */
const char *loader_problem(const struct loader *loader);

/* Spaces out a followed trace's updates, so that drawing takes a small part of the time. */
void loader_note_drawing_time(struct loader *loader, gint64 microseconds);

#endif
