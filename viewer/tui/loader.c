#include "viewer/tui/loader.h"

#include <poll.h>

enum { STEP_MICROSECONDS = 6000, LEAST_INTERVAL = 250 * 1000, RESTS_TO_A_DRAWING = 8 };

/* In the order in which they are replayed. A long trace is first sketched from its totals. */
enum slot_name { SKETCH, WHOLE, BASELINE, WINDOW, BASELINE_WINDOW, SLOTS };

struct slot {
    struct replay *replay;
    GArray *process_windows;
    bool busy;
    bool readable;
};

struct loader {
    const struct dashboard_options *options;
    loader_warning *warn;
    void *context;
    struct slot slots[SLOTS];
    struct selection selection; /* with texts that last, from g_intern_string */
    bool is_resolved;
    struct window window;
    bool follows;
    uint64_t size_read;
    gint64 next_look;
    gint64 interval;
    GError *problem;
};

static struct source *last_source(const struct loader *loader) {
    return loader->options->traces->pdata[loader->options->traces->len - 1];
}

static void clear_slot(struct slot *slot) {
    replay_free(slot->replay);
    g_clear_pointer(&slot->process_windows, g_array_unref);
    *slot = (struct slot){0};
}

static struct selection lasting(struct selection selection) {
    return (struct selection){g_intern_string(selection.from), g_intern_string(selection.to),
                              g_intern_string(selection.phase), g_intern_string(selection.thread)};
}

static const struct model *model_in(const struct loader *loader, enum slot_name name) {
    return loader->slots[name].readable ? replay_model(loader->slots[name].replay) : NULL;
}

/* Takes `process_windows`, which may be NULL. */
static void start(struct loader *loader, enum slot_name name, struct window window,
                  GArray *process_windows) {
    const struct dashboard_options *options = loader->options;
    bool is_baseline = name == BASELINE || name == BASELINE_WINDOW;
    struct replay_options replay = {
        .needs = NEED_HISTORY | (name == SKETCH ? NEED_ONLY_SKETCH : NEED_GC | NEED_LONGEST) |
                 (name == WHOLE ? NEED_ZOOM : 0),
        .window = window,
        .process_windows = process_windows,
        .units = options->units,
        .span_filter = options->report.filter,
        .may_be_empty = !is_baseline && (loader->follows || last_source(loader)->pipe >= 0)};
    if (name == WINDOW || name == BASELINE_WINDOW)
        replay.narrowing =
            narrowing_for(is_baseline ? model_in(loader, BASELINE) : loader_whole(loader),
                          loader->selection.phase, loader->selection.thread);
    clear_slot(&loader->slots[name]);
    loader->slots[name] =
        (struct slot){replay_new(is_baseline ? options->baselines : options->traces, &replay),
                      process_windows, true, false};
}

static void start_over(struct loader *loader) {
    loader->warn(loader->context, true);
    g_clear_error(&loader->problem);
    clear_slot(&loader->slots[SKETCH]);
    clear_slot(&loader->slots[WINDOW]);
    start(loader, WHOLE, WHOLE_RUN, NULL);
    loader->size_read = source_size(last_source(loader));
    loader->is_resolved = selection_is_whole(loader->selection);
}

struct loader *loader_new(const struct dashboard_options *options, loader_warning *warn,
                          void *context) {
    struct loader *loader = g_new(struct loader, 1);
    *loader = (struct loader){.options = options,
                              .warn = warn,
                              .context = context,
                              .selection = lasting(options->selection),
                              .window = WHOLE_RUN,
                              .follows = options->follow,
                              .interval = LEAST_INTERVAL};
    start_over(loader);
    if (options->baselines)
        start(loader, BASELINE, WHOLE_RUN, NULL);
    else if (loader->is_resolved && replay_can_sketch(options->traces))
        start(loader, SKETCH, WHOLE_RUN, NULL);
    return loader;
}

void loader_free(struct loader *loader) {
    for (int name = 0; name < SLOTS; name++)
        clear_slot(&loader->slots[name]);
    g_clear_error(&loader->problem);
    g_free(loader);
}

const struct model *loader_whole(const struct loader *loader) {
    return model_in(loader, loader_has_only_sketch(loader) ? SKETCH : WHOLE);
}

bool loader_has_only_sketch(const struct loader *loader) {
    return loader->slots[SKETCH].readable;
}

const struct model *loader_baseline(const struct loader *loader) {
    return model_in(loader, selection_is_whole(loader->selection) ? BASELINE : BASELINE_WINDOW);
}

const struct model *loader_model(const struct loader *loader) {
    if (!loader_whole(loader) || (loader->options->baselines && !loader_baseline(loader)))
        return NULL;
    return selection_is_whole(loader->selection) ? loader_whole(loader) : model_in(loader, WINDOW);
}

bool loader_select(struct loader *loader, struct selection selection, GError **error) {
    struct window windows[2] = {WHOLE_RUN, WHOLE_RUN};
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(struct window));
    g_autoptr(GArray) baseline = g_array_new(FALSE, FALSE, sizeof(struct window));
    bool compares = model_in(loader, BASELINE);
    if (!selection_resolve(selection, loader_whole(loader), &windows[0], own, error) ||
        (compares &&
         !selection_resolve(selection, model_in(loader, BASELINE), &windows[1], baseline, error)))
        return false;
    loader->selection = lasting(selection);
    loader->warn(loader->context, false);
    loader->window = windows[0];
    loader->is_resolved = !loader->options->baselines || compares;
    clear_slot(&loader->slots[WINDOW]);
    clear_slot(&loader->slots[BASELINE_WINDOW]);
    if (!selection_is_whole(selection))
        start(loader, WINDOW, windows[0], g_steal_pointer(&own));
    if (!selection_is_whole(selection) && compares)
        start(loader, BASELINE_WINDOW, windows[1], g_steal_pointer(&baseline));
    return true;
}

struct selection loader_selection(const struct loader *loader) {
    return loader->selection;
}

struct window loader_window(const struct loader *loader) {
    return loader->window;
}

static bool is_live(const struct loader *loader) {
    return loader->follows || last_source(loader)->pipe >= 0;
}

static enum slot_name first_busy(const struct loader *loader) {
    enum slot_name name = SKETCH;
    while (name < SLOTS && !loader->slots[name].busy)
        name++;
    return name;
}

/* Only the last trace may still be arriving when the replay starts. */
static struct source *open_pipe(const struct loader *loader) {
    const GPtrArray *lists[] = {loader->options->baselines, loader->options->traces};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; lists[list] && i < lists[list]->len; i++)
            if (((struct source *)lists[list]->pdata[i])->pipe >= 0)
                return lists[list]->pdata[i];
    return NULL;
}

int loader_pipe(const struct loader *loader) {
    return open_pipe(loader) ? open_pipe(loader)->pipe : -1;
}

static bool waits_for_pipe(const struct loader *loader) {
    return open_pipe(loader) && open_pipe(loader) != last_source(loader);
}

static void read_on(struct loader *loader) {
    loader->size_read = source_size(last_source(loader));
    loader->slots[WHOLE].busy = loader->slots[WHOLE].replay;
    loader->slots[WINDOW].busy = loader->slots[WINDOW].replay;
}

static bool pump(struct loader *loader, gint64 deadline, GError **error) {
    struct source *source = open_pipe(loader);
    while (source->pipe >= 0 && g_get_monotonic_time() < deadline &&
           poll(&(struct pollfd){source->pipe, POLLIN, 0}, 1, 0) > 0)
        if (!source_pump(source, error))
            return false;
    if (source->pipe < 0 && source == last_source(loader))
        (loader_whole(loader) ? read_on : start_over)(loader);
    return true;
}

static void look_for_more(struct loader *loader) {
    loader->next_look = g_get_monotonic_time() + loader->interval;
    if (source_was_replaced(last_source(loader)))
        start_over(loader);
    else if (source_size(last_source(loader)) > loader->size_read)
        read_on(loader);
}

static bool advance(struct loader *loader, enum slot_name name, gint64 deadline, GError **error) {
    struct slot *slot = &loader->slots[name];
    bool is_behind_sketch = name == WHOLE && loader_has_only_sketch(loader);
    if (!is_behind_sketch)
        loader->warn(loader->context, name == WHOLE);
    enum replay_state state = replay_advance(slot->replay, deadline, error);
    if (is_behind_sketch && state != REPLAY_BUSY) {
        loader->warn(loader->context, true);
        clear_slot(&loader->slots[SKETCH]);
    }
    slot->busy = state == REPLAY_BUSY;
    slot->readable =
        (slot->readable || !slot->busy) && replay_model(slot->replay)->processes->len > 0;
    if (state == REPLAY_FAILED) {
        clear_slot(slot);
        /* The file that is followed may yet be replaced by a good one. */
        if (!loader->follows || name == BASELINE)
            return false;
        g_clear_error(&loader->problem);
        loader->problem = g_steal_pointer(error);
    }
    if (loader->is_resolved || first_busy(loader) < SLOTS || !loader_whole(loader) ||
        loader_select(loader, loader_selection(loader), error))
        return true;
    /* A mark may still come. */
    if (!is_live(loader))
        return false;
    g_clear_error(error);
    return true;
}

bool loader_work(struct loader *loader, GError **error) {
    gint64 now = g_get_monotonic_time();
    if (open_pipe(loader) && !pump(loader, now + STEP_MICROSECONDS / 2, error))
        return false;
    if (is_live(loader) && first_busy(loader) == SLOTS && now >= loader->next_look)
        look_for_more(loader);
    return waits_for_pipe(loader) || first_busy(loader) == SLOTS ||
           advance(loader, first_busy(loader), now + STEP_MICROSECONDS, error);
}

gint64 loader_idle_time(const struct loader *loader) {
    if (first_busy(loader) < SLOTS)
        return waits_for_pipe(loader) ? -1 : 0;
    bool has_more = loader->follows || (last_source(loader)->pipe >= 0 &&
                                        source_size(last_source(loader)) > loader->size_read);
    return has_more ? MAX(loader->next_look - g_get_monotonic_time(), 0) : -1;
}

double loader_progress(const struct loader *loader) {
    enum slot_name name = first_busy(loader);
    return name < SLOTS ? replay_progress(loader->slots[name].replay) : -1;
}

bool loader_follows(const struct loader *loader) {
    return is_live(loader);
}

void loader_follow(struct loader *loader, bool follow) {
    loader->follows = follow;
    loader->next_look = 0;
}

const char *loader_problem(const struct loader *loader) {
    return loader->problem ? loader->problem->message : NULL;
}

void loader_note_drawing_time(struct loader *loader, gint64 microseconds) {
    loader->interval = MAX(LEAST_INTERVAL, RESTS_TO_A_DRAWING * microseconds);
}
