/* A page draws itself and answers actions. It asks the dashboard for anything beyond itself. */
#ifndef VIEWER_TUI_PAGE_H
#define VIEWER_TUI_PAGE_H

#include "viewer/model/call_tree.h"
#include "viewer/tui/keys.h"
#include "viewer/tui/loader.h"
#include "viewer/tui/pen.h"
#include "viewer/tui/terminal.h"

/* Where a row or a finding leads. It is valid until a model changes. */
struct subject_ref {
    enum subject kind;
    const void *subject;
};

/* What all pages share. */
struct desk {
    const struct dashboard_options *options;
    struct loader *loader;
    GString *message;          /* shown in the status line until the next key */
    struct subject_ref wanted; /* set by a page, to go there */
    const char *wanted_tab;
    struct lens lens;
    struct call_tree *calls; /* see desk_calls */
};

/* The call tree of the window, built when it is first asked for. */
struct call_tree *desk_calls(struct desk *desk);

void desk_say(struct desk *desk, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A weight of the desk's lens: a time, a size, or a share of `whole` where it has no unit. */
struct value desk_weight(const struct desk *desk, uint64_t weight, uint64_t whole);

/* These change what every view covers, or say why they cannot. desk_set_window leaves the phase and
 * the thread as they are. */
void desk_select(struct desk *desk, struct selection selection);
void desk_set_window(struct desk *desk, const char *from, const char *to);

/* Keeps only the samples of a phase or a thread, and asks for the flame graph. */
void desk_narrow_to(struct desk *desk, struct subject_ref chosen);

struct page;

struct page_kind {
    enum context context;
    bool uses_whole_run; /* then it can be shown while a window is still being read */
    void (*draw)(struct page *page, struct area area);
    bool (*act)(struct page *page, enum action action, const char *text); /* true if handled */
    void (*click)(struct page *page, struct input input);
    void (*forget)(struct page *page); /* drop every pointer into a model */
    void (*free)(struct page *page);
    bool (*has_data)(const struct model *whole); /* gives it a tab, even if its view has none */
};

struct page {
    const struct page_kind *kind;
    struct desk *desk;
    const char *title;
    const struct view *view; /* the page has a tab while this view has data; may be NULL */
    enum view_group group;   /* of a page with no view */
};

static inline enum view_group page_group(const struct page *page) {
    return page->view ? page->view->group : page->group;
}

struct page *overview_page_new(struct desk *desk);
struct page *table_page_new(struct desk *desk, const struct view *view);
struct page *flame_page_new(struct desk *desk, const struct view *view);
struct page *plot_page_new(struct desk *desk, const struct view *view);
struct page *help_page_new(struct desk *desk, enum context first);
struct page *memory_page_new(struct desk *desk);
struct page *timeline_page_new(struct desk *desk);
void timeline_page_show(struct page *page, struct subject_ref wanted);

/* `site` may be NULL, for the site with the most time, or else the most slow hits. */
struct page *method_page_new(struct desk *desk, const struct method *method,
                             const struct site *site);

/* Where an action moves the selection in a list of `size`, of which `page` can be seen. Returns
 * whether it was a move. */
bool move_selection(int *selected, enum action action, int size, int page);

/* Scrolls `top` as little as it takes to show the selection. */
void keep_in_sight(int *top, int selected, int size, int page);

#endif
