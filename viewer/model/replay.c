#include "viewer/model/replay.h"

#include <unistd.h>

#include "format/reader.h"
#include "viewer/base/error.h"
#include "viewer/model/code.h"
#include "viewer/model/counts.h"
#include "viewer/model/tracks.h"

enum { BYTES_BETWEEN_CLOCK_READS = 16 * 1024 };

struct replay {
    GPtrArray *sources;
    struct replay_options options;
    struct model *model;
    struct definitions definitions;
    bool surveyed;
    uint64_t earliest;
    uint64_t total_bytes;
    uint64_t finished_bytes;

    guint source_index;
    int file;
    struct trace_reader *reader;
    uint64_t resume_at; /* not 0 while reading ahead for a further process's methods */
    enum trace_status status;

    struct process *process; /* NULL before a trace's header, and once the process is finished */
    struct loose_spans spans;
    uint64_t flush_time;
    size_t incomplete;
    const char *first_problem;
};

static struct source *current_source(const struct replay *replay) {
    return replay->sources->pdata[replay->source_index];
}

static void close_source(struct replay *replay) {
    g_clear_pointer(&replay->reader, trace_reader_free);
    if (replay->file >= 0)
        close(replay->file);
    replay->file = -1;
}

static bool open_source(struct replay *replay, GError **error) {
    replay->file = source_open(current_source(replay), error);
    if (replay->file < 0)
        return false;
    replay->reader = trace_reader_new(replay->file);
    return replay->reader || FAIL(error, "%s: out of memory", current_source(replay)->name);
}

static void start_over(struct replay *replay) {
    *replay = (struct replay){.sources = replay->sources,
                              .options = replay->options,
                              .surveyed = replay->surveyed,
                              .earliest = replay->earliest,
                              .total_bytes = replay->total_bytes,
                              .file = -1};
    replay->model =
        model_new(replay->options.needs, replay->options.window, replay->options.observer);
    replay->model->origin = replay->earliest;
    replay->model->span_filter = replay->options.span_filter;
    definitions_init(&replay->definitions, replay->model, replay->options.units);
}

static void clear(struct replay *replay) {
    close_source(replay);
    if (replay->process)
        loose_clear(&replay->spans);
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
    uint64_t done = replay->finished_bytes + (replay->resume_at ? replay->resume_at : offset);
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

static void settle_spans(struct replay *replay, bool finished) {
    const GPtrArray *tracks = replay->definitions.by_ref[TRACE_THREAD];
    for (guint ref = 1; ref < tracks->len; ref++)
        track_settle(&replay->spans, tracks->pdata[ref], finished);
    loose_settle(&replay->spans, finished);
}

static void settle(struct replay *replay, bool finished) {
    struct model *model = replay->model;
    struct process *process = replay->process;
    if (!process)
        return;
    settle_spans(replay, finished);
    process->complete &= replay->status == TRACE_OK || replay->status == TRACE_NO_MORE;
    model->end = MAX(model->end, process->end);
    model->incomplete = replay->incomplete + !process->complete;
    model->first_problem = replay->first_problem || process->complete ? replay->first_problem
                                                                      : describe_problem(replay);
    if (finished) {
        replay->incomplete = model->incomplete;
        replay->first_problem = model->first_problem;
        loose_clear(&replay->spans);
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
    if (model->processes->len == 0)
        model->origin = replay->earliest;
    struct process *process = arena_allocate(&model->arena, sizeof *process);
    *process = (struct process){
        .source = current_source(replay),
        .index = model->processes->len,
        .pid = header->pid,
        .may_redefine = header->minor > 0,
        .first_flush = model->is_recent->len,
        .command = model_intern(model, (struct trace_text){command->str, command->len}),
        .start = header->start_unix_ns > model->origin ? header->start_unix_ns - model->origin : 0};
    process->end = process->start;
    process->window = windows && process->index < windows->len
                          ? g_array_index(windows, struct window, process->index)
                          : model->window;
    g_ptr_array_add(model->processes, process);
    definitions_start_process(&replay->definitions, process);
    loose_init(&replay->spans, model, process);
    replay->process = process;
    replay->flush_time = NO_FLUSH_YET;
}

static void take_header(struct replay *replay, const struct trace_header *header, uint64_t offset) {
    settle(replay, true);
    struct definitions *definitions = &replay->definitions;
    if (replay->model->methods->len == 0 && replay->model->sites->len == 0) {
        start_process(replay, header);
        return;
    }
    if (!definitions->matching)
        definitions->matching = matching_new(replay->model);
    replay->resume_at = offset + 1;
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
    bool follows_in_same_file = replay->resume_at > 1;
    matching_match(definitions->matching, follows_in_same_file);
    trace_reader_seek(replay->reader, replay->resume_at - 1);
    replay->resume_at = 0;
    replay->status = trace_read(replay->reader, event);
    if (replay->status == TRACE_OK && event->kind == TRACE_HEADER)
        start_process(replay, &event->header);
}

static void take_mark(struct replay *replay, const struct trace_mark *event) {
    struct model *model = replay->model;
    struct mark mark = {model_intern(model, event->name), replay->process->start + event->time,
                        replay->process};
    g_array_append_val(model->marks, mark);
    model->contents |= HAS_MARKS;
}

static void take_description(struct model *model, const struct trace_description *description) {
    model->vm = model_intern(model, description->vm);
    model->meaning = model_intern(model, description->meaning);
    model->contents |= description->flags & TRACE_SAMPLED ? HAS_SAMPLED_HITS : 0;
}

static void take_code(struct definitions *definitions, const struct trace_code *code) {
    code_add(definitions->model, definitions->process,
             definitions_look_up(definitions, TRACE_METHOD, code->method),
             (struct code_event){.time = definitions->process->start + code->time,
                                 .change = code->change,
                                 .tier = definitions_look_up(definitions, TRACE_TIER, code->tier),
                                 .site = definitions_look_up(definitions, TRACE_SITE, code->site),
                                 .reason = model_intern(definitions->model, code->reason),
                                 .bytes = code->bytes});
}

/* What an outline leaves out. False past the limit of nested phases. */
static bool take_measurement(struct replay *replay, const struct trace_event *event,
                             uint64_t offset) {
    struct definitions *definitions = &replay->definitions;
    if (trace_defines(event->kind))
        definitions_add(definitions, event);
    else if (event->kind == TRACE_COUNTS)
        counts_replay(definitions, &event->counts, replay->flush_time);
    else if (event->kind == TRACE_CODE)
        take_code(definitions, &event->code);
    else if (event->kind == TRACE_SOURCE)
        unit_add_source(replay->model,
                        unit_define(replay->model, &definitions->rules, event->source.unit),
                        &event->source);
    else if (event->kind == TRACE_SPANS)
        return track_replay(&replay->spans,
                            definitions_look_up(definitions, TRACE_THREAD, event->spans.thread),
                            &event->spans, offset);
    return true;
}

static uint64_t time_of(const struct trace_event *event) {
    return event->kind == TRACE_END      ? event->end.time
           : event->kind == TRACE_MARK   ? event->mark.time
           : event->kind == TRACE_COUNTS ? event->counts.time
           : event->kind == TRACE_CODE   ? event->code.time
                                         : 0;
}

static bool take(struct replay *replay, const struct trace_event *event, uint64_t offset,
                 GError **error) {
    struct process *process = replay->process;
    if (!process)
        return FAIL(error, "%s: the file changed while it was read", current_source(replay)->name);
    process->complete = event->kind == TRACE_END;
    if (event->kind == TRACE_MARK)
        take_mark(replay, &event->mark);
    else if (event->kind == TRACE_DESCRIPTION)
        take_description(replay->model, &event->description);
    else if (!(replay->model->needs & NEED_ONLY_OUTLINE) &&
             !take_measurement(replay, event, offset))
        return FAIL(error, "%s: at byte %" G_GUINT64_FORMAT ": past the limit of %d nested phases",
                    process->source->name, offset, TRACE_MAX_DEPTH);
    if (event->kind == TRACE_COUNTS)
        replay->flush_time = event->counts.time;
    process->end = MAX(process->end, process->start + time_of(event));
    if (process->complete)
        settle_spans(replay, true);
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
    /* Only a process in the middle of a file can have started before the origin. */
    if (replay->model->processes->len > 0 && replay->earliest != replay->model->origin) {
        clear(replay);
        start_over(replay);
        return true;
    }
    loose_arrange(replay->model);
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
        replay->status = trace_read(replay->reader, &event);
        work += trace_reader_offset(replay->reader) - offset;
        offset = trace_reader_event_offset(replay->reader);
        uint64_t skipped = trace_reader_take_skipped(replay->reader);
        replay->model->skipped += replay->resume_at == 0 ? skipped : 0;
        if (replay->resume_at != 0)
            read_ahead(replay, &event);
        else if (replay->status == TRACE_OK && event.kind == TRACE_HEADER)
            take_header(replay, &event.header, offset);
        else if (replay->status == TRACE_OK ? !take(replay, &event, offset, error)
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
