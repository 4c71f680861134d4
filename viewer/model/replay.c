/* A replay goes through each file in turn, and each process in it.
 *
 * Methods match across processes by order of line, so every process but the first is read twice:
 * once ahead, for its methods alone, and then for good.
 *
 * Where no view needs spans or history, the replay leaps over flushes to the totals that the writer
 * has left in the trace: at a process's start, to the last totals before the window or, if that
 * starts with the process, before its end; and again once the window has passed. */
#include "viewer/model/replay.h"

#include "viewer/base/error.h"
#include "viewer/model/idle.h"
#include "viewer/model/intake.h"
#include "viewer/model/route.h"

enum { BYTES_BETWEEN_CLOCK_READS = 16 * 1024, HOPS_IN_A_SKETCH = 24 };

struct replay {
    GPtrArray *sources;
    struct replay_options options;
    struct model *model;
    struct definitions definitions;
    bool surveyed;
    bool distrusts_indexes;
    uint64_t earliest;
    uint64_t total_bytes;
    uint64_t finished_bytes;

    guint source_index;
    struct route *route;
    struct trace_reader *reader; /* the route's */
    uint64_t header_at;
    bool is_reading_ahead;
    enum trace_status status;

    struct process *process; /* NULL before a trace's header, and once the process is finished */
    struct intake intake;
    unsigned hops;
    bool has_left_window;
    size_t incomplete;
    const char *first_problem;
};

static struct source *current_source(const struct replay *replay) {
    return replay->sources->pdata[replay->source_index];
}

/* A short trace takes no time either way, and its spans may need repairs that should be told. */
static bool reads_spans(const struct replay *replay) {
    const struct model *model = replay->model;
    return !model_needs(model, NEED_ONLY_OUTLINE) &&
           (model_needs(model, NEED_SPANS) || model->observer ||
            replay->total_bytes <= LONG_TRACE_BYTES);
}

static void close_source(struct replay *replay) {
    g_clear_pointer(&replay->route, route_free);
    replay->reader = NULL;
}

static bool open_source(struct replay *replay, GError **error) {
    replay->route = route_new(current_source(replay), error);
    replay->reader = replay->route ? route_reader(replay->route) : NULL;
    if (replay->reader && !reads_spans(replay))
        trace_reader_skip_steps(replay->reader);
    return replay->route;
}

static void keep_merged_sources(struct model *model, GPtrArray *sources,
                                struct replay_options options) {
    if (sources->len == 1 || options.window.from > 0 || options.window.to < UINT64_MAX ||
        options.may_be_empty || options.needs & NEED_ONLY_SKETCH)
        return;
    options = (struct replay_options){options.needs & (NEED_HISTORY | NEED_GC), WHOLE_RUN,
                                      .units = options.units, .narrowing = options.narrowing};
    model->merged_sources = g_ptr_array_ref(sources);
    model->merged_options =
        memcpy(arena_allocate(&model->arena, sizeof options), &options, sizeof options);
}

static void start_over(struct replay *replay) {
    *replay = (struct replay){.sources = replay->sources,
                              .options = replay->options,
                              .surveyed = replay->surveyed,
                              .earliest = replay->earliest,
                              .total_bytes = replay->total_bytes,
                              .distrusts_indexes = replay->distrusts_indexes};
    replay->model =
        model_new(replay->options.needs, replay->options.window, replay->options.observer);
    replay->model->origin = replay->earliest;
    replay->model->span_filter = replay->options.span_filter;
    keep_merged_sources(replay->model, replay->sources, replay->options);
    definitions_init(&replay->definitions, replay->model, replay->options.units,
                     replay->options.narrowing);
}

static void clear(struct replay *replay) {
    close_source(replay);
    if (replay->process)
        intake_clear(&replay->intake);
    definitions_clear(&replay->definitions);
    model_free(replay->model);
}

struct replay *replay_new(GPtrArray *sources, const struct replay_options *options) {
    struct replay *replay = g_new(struct replay, 1);
    *replay = (struct replay){.sources = sources, .options = *options, .earliest = options->origin};
    start_over(replay);
    return replay;
}

void replay_free(struct replay *replay) {
    if (replay)
        clear(replay);
    g_free(replay);
}

struct model *replay_model(const struct replay *replay) {
    return replay->model;
}

double replay_progress(const struct replay *replay) {
    uint64_t offset = replay->reader ? trace_reader_offset(replay->reader) : 0;
    uint64_t done =
        replay->finished_bytes + (replay->is_reading_ahead ? replay->header_at : offset);
    return MIN((double)done / (double)MAX(replay->total_bytes, 1), 1);
}

/* A file that is no trace, or is past a limit, is refused. Of a damaged one, the start is shown. */
static bool accept(const struct replay *replay, enum trace_status status, GError **error) {
    const char *name = current_source(replay)->name;
    const char *problem = trace_reader_problem(replay->reader);
    uint64_t offset = trace_reader_offset(replay->reader);
    bool may_come =
        replay->options.may_be_empty && replay->source_index + 1 == replay->sources->len;
    switch (status) {
    case TRACE_OK:
        return true;
    case TRACE_NO_MORE:
        return offset > 0 || may_come || FAIL(error, "%s: the file is empty", name);
    case TRACE_CUT:
        return offset > 0 || may_come ||
               FAIL(error, "%s: the trace is cut short inside its header", name);
    case TRACE_DAMAGED:
        return offset > 0 || FAIL(error, "%s: the header is damaged at byte 0: %s", name, problem);
    case TRACE_PAST_LIMIT:
        return FAIL(error, "%s: at byte %" G_GUINT64_FORMAT ": %s", name, offset, problem);
    default:
        return FAIL(error, "%s: %s", name, problem);
    }
}

static void note_start(struct replay *replay, uint64_t start) {
    if (start != 0 && (replay->earliest == 0 || start < replay->earliest))
        replay->earliest = start;
}

/* Times count from the earliest start, so the headers are read first. */
static bool survey(struct replay *replay, GError **error) {
    for (; replay->source_index < replay->sources->len; replay->source_index++) {
        struct trace_event header;
        if (!open_source(replay, error))
            return false;
        enum trace_status status = trace_read(replay->reader, &header);
        if (!accept(replay, status, error))
            return false;
        if (status == TRACE_OK)
            note_start(replay, header.header.start_unix_ns);
        replay->total_bytes += source_size(current_source(replay));
        close_source(replay);
    }
    replay->source_index = 0;
    replay->surveyed = true;
    return true;
}

static const char *describe_problem(const struct replay *replay) {
    struct arena *arena = &replay->model->arena;
    const char *name = replay->process->source->name;
    uint64_t offset = trace_reader_offset(replay->reader);
    if (replay->status == TRACE_DAMAGED)
        return arena_printf(arena,
                            "%s: incomplete: damaged at byte %" G_GUINT64_FORMAT
                            " (%s); showing what came before",
                            name, offset, trace_reader_problem(replay->reader));
    if (replay->status == TRACE_CUT)
        return arena_printf(arena,
                            "%s: incomplete: cut short in the event at byte %" G_GUINT64_FORMAT,
                            name, offset);
    return arena_printf(
        arena, "%s: incomplete: the program is still running, or did not exit normally", name);
}

static void settle(struct replay *replay, bool finished) {
    struct model *model = replay->model;
    struct process *process = replay->process;
    if (!process)
        return;
    intake_settle(&replay->intake, finished);
    process->complete &= replay->status == TRACE_OK || replay->status == TRACE_NO_MORE;
    model->end = MAX(model->end, process->end);
    model->incomplete = replay->incomplete + !process->complete;
    model->first_problem = replay->first_problem || process->complete ? replay->first_problem
                                                                      : describe_problem(replay);
    if (finished) {
        replay->incomplete = model->incomplete;
        replay->first_problem = model->first_problem;
        intake_clear(&replay->intake);
        replay->process = NULL;
    }
}

static void start_process(struct replay *replay, const struct trace_header *header) {
    struct model *model = replay->model;
    const GArray *windows = replay->options.process_windows;
    g_autoptr(GString) command = g_string_new(NULL);
    for (size_t i = 0; i < header->command.size; i++)
        g_string_append_len(g_string_append(command, i > 0 ? " " : ""),
                            header->command.items[i].data, (gssize)header->command.items[i].size);
    note_start(replay, header->start_unix_ns);
    if (model->processes->len + model->accounts->len == 0)
        model->origin = replay->earliest;
    struct process *process = arena_allocate(&model->arena, sizeof *process);
    *process = (struct process){
        .source = current_source(replay),
        .index = model->processes->len,
        .pid = header->pid,
        .is_account = header->flags & TRACE_ACCOUNT,
        .is_of_1_0 = header->minor == 0,
        .first_flush = model->is_recent->len,
        .command = model_intern(model, (struct trace_text){command->str, command->len}),
        .start = header->start_unix_ns > model->origin ? header->start_unix_ns - model->origin : 0};
    process->end = process->start;
    model->has_account |= header->minor >= 2;
    process->window = windows && !process->is_account && process->index < windows->len
                          ? g_array_index(windows, struct window, process->index)
                          : model->window;
    g_ptr_array_add(process->is_account ? model->accounts : model->processes, process);
    definitions_start_process(&replay->definitions, process);
    intake_init(&replay->intake, &replay->definitions, reads_spans(replay));
    replay->process = process;
    replay->hops = 0;
    replay->has_left_window = false;
}

/* Format 1.0 has no indexes, and it would take a search of the whole file to learn that. */
static bool may_leap(const struct replay *replay) {
    const struct model *model = replay->model;
    return !replay->process->is_of_1_0 && !replay->distrusts_indexes && !reads_spans(replay) &&
           (!model_needs(model, NEED_HISTORY) || model_needs(model, NEED_ONLY_SKETCH));
}

static void begin_totals(struct replay *replay, const struct trace_index *index) {
    if (index)
        counts_begin_totals(&replay->intake.counting, index);
}

/* A sketch takes its history from a few totals, evenly spread through the file. */
static void hop(struct replay *replay) {
    const struct trace_index *index = NULL;
    while (!index && replay->hops < HOPS_IN_A_SKETCH)
        index = route_hop(replay->route, replay->header_at, ++replay->hops, HOPS_IN_A_SKETCH);
    begin_totals(replay, index);
}

static void consider_leaping(struct replay *replay, const struct trace_event *event) {
    const struct process *process = replay->process;
    if (!may_leap(replay))
        return;
    uint64_t from = process->window.from - MIN(process->start, process->window.from);
    uint64_t to = process->window.to - MIN(process->start, process->window.to);
    if (model_needs(replay->model, NEED_ONLY_SKETCH)) {
        if (event->kind == TRACE_HEADER || event->kind == TRACE_INDEX)
            hop(replay);
    } else if (event->kind == TRACE_HEADER) {
        begin_totals(replay, route_leap(replay->route, replay->header_at, from > 0 ? from : to));
    } else if (event->kind == TRACE_COUNTS && event->counts.time >= to &&
               !replay->has_left_window) {
        replay->has_left_window = true;
        begin_totals(replay, route_leap(replay->route, replay->header_at, UINT64_MAX));
    }
}

static void take_header(struct replay *replay, const struct trace_event *event) {
    settle(replay, true);
    struct definitions *definitions = &replay->definitions;
    replay->header_at = trace_reader_event_offset(replay->reader);
    replay->is_reading_ahead = replay->model->methods->len > 0 || replay->model->sites->len > 0;
    if (!replay->is_reading_ahead) {
        start_process(replay, &event->header);
        consider_leaping(replay, event);
        return;
    }
    if (!definitions->matching)
        definitions->matching = matching_new(replay->model);
    if (event->header.minor > 0 && !replay->distrusts_indexes && !replay->model->observer &&
        replay->total_bytes > LONG_TRACE_BYTES)
        route_leap(replay->route, replay->header_at, UINT64_MAX);
}

/* Announces methods up to the end of the process, then goes back to its header. */
static void read_ahead(struct replay *replay, struct trace_event *event) {
    struct definitions *definitions = &replay->definitions;
    if (replay->status == TRACE_OK && event->kind == TRACE_METHOD)
        matching_announce(definitions->matching,
                          unit_define(replay->model, &definitions->rules, event->method.unit)->name,
                          &event->method);
    if (replay->status == TRACE_OK && event->kind != TRACE_HEADER)
        return;
    bool follows_in_same_file = replay->header_at > 0;
    matching_match(definitions->matching, follows_in_same_file);
    trace_reader_seek(replay->reader, replay->header_at);
    replay->is_reading_ahead = false;
    replay->status = trace_read(replay->reader, event);
    if (replay->status == TRACE_OK && event->kind == TRACE_HEADER) {
        start_process(replay, &event->header);
        consider_leaping(replay, event);
    }
}

static bool take(struct replay *replay, const struct trace_event *event, GError **error) {
    uint64_t offset = trace_reader_event_offset(replay->reader);
    if (!replay->process)
        return FAIL(error, "%s: the file changed while it was read", current_source(replay)->name);
    if (!intake_event(&replay->intake, event, offset))
        return FAIL(error, "%s: at byte %" G_GUINT64_FORMAT ": past the limit of %d nested phases",
                    current_source(replay)->name, offset, TRACE_MAX_DEPTH);
    if (event->kind == TRACE_COUNTS || event->kind == TRACE_INDEX)
        consider_leaping(replay, event);
    return true;
}

/* Returns whether there is more to do. */
static bool reach_end_of_source(struct replay *replay) {
    bool is_last = replay->source_index + 1 == replay->sources->len;
    settle(replay, !is_last);
    if (!is_last) {
        replay->finished_bytes += source_size(current_source(replay));
        close_source(replay);
        replay->source_index++;
        return true;
    }
    /* The first header of each file was read beforehand, so only a later process can turn out to
     * have started before the origin. */
    if (replay->model->processes->len > 0 && replay->earliest != replay->model->origin) {
        clear(replay);
        start_over(replay);
        return true;
    }
    loose_arrange(replay->model);
    counts_release_ended(replay->model);
    idle_mark(replay->model);
    return false;
}

enum replay_state replay_advance(struct replay *replay, gint64 deadline, GError **error) {
    if (!replay->surveyed && !survey(replay, error))
        return REPLAY_FAILED;
    for (uint64_t work = 0;;) {
        if (work >= BYTES_BETWEEN_CLOCK_READS) {
            if (g_get_monotonic_time() >= deadline)
                return REPLAY_BUSY;
            work = 0;
        }
        if (!replay->reader && !open_source(replay, error))
            return REPLAY_FAILED;
        struct trace_event event;
        uint64_t offset = trace_reader_offset(replay->reader);
        replay->status = route_read(replay->route, &event);
        work += trace_reader_offset(replay->reader) - offset;
        uint64_t skipped = trace_reader_take_skipped(replay->reader);
        replay->model->skipped += replay->is_reading_ahead ? 0 : skipped;
        if (replay->status != TRACE_OK && route_is_leaping(replay->route)) {
            clear(replay);
            replay->distrusts_indexes = true;
            start_over(replay);
        } else if (replay->is_reading_ahead)
            read_ahead(replay, &event);
        else if (replay->status == TRACE_OK && event.kind == TRACE_HEADER)
            take_header(replay, &event);
        else if (replay->status == TRACE_OK ? !take(replay, &event, error)
                                            : !accept(replay, replay->status, error))
            return REPLAY_FAILED;
        else if (replay->status != TRACE_OK && !reach_end_of_source(replay))
            return REPLAY_CAUGHT_UP;
    }
}

struct model *replay_all(GPtrArray *sources, const struct replay_options *options, GError **error) {
    struct replay *replay = replay_new(sources, options);
    struct model *model = NULL;
    if (replay_advance(replay, G_MAXINT64, error) == REPLAY_CAUGHT_UP) {
        settle(replay, true);
        model = g_steal_pointer(&replay->model);
    }
    replay_free(replay);
    return model;
}

struct model *replay_alone(const struct model *merged, struct source *source) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    g_ptr_array_add(sources, source);
    return replay_all(sources, merged->merged_options, &error);
}

bool replay_can_sketch(GPtrArray *sources) {
    struct source *largest = sources->pdata[0];
    for (guint i = 1; i < sources->len; i++)
        largest =
            source_size(sources->pdata[i]) > source_size(largest) ? sources->pdata[i] : largest;
    struct route *route = source_size(largest) > LONG_TRACE_BYTES ? route_new(largest, NULL) : NULL;
    struct trace_event header;
    bool can = route && route_read(route, &header) == TRACE_OK && header.header.minor > 0 &&
               route_has_index(route);
    g_clear_pointer(&route, route_free);
    return can;
}
