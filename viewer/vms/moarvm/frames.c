#include "viewer/vms/moarvm/frames.h"

#include "viewer/import/pattern.h"

/* The frames that an alias fits: how many, and one of them. */
struct candidates {
    uint32_t count;
    uint32_t method;
};

struct alias {
    const struct trace_event *event;
    struct candidates any;
    struct candidates specialized;
};

static void free_frame(void *pointer) {
    struct frame *frame = pointer;
    g_ptr_array_unref(frame->tallies);
    g_free(frame);
}

void frames_init(struct frames *frames, struct output *output) {
    *frames = (struct frames){output, .all = g_ptr_array_new_with_free_func(free_frame)};
}

void frames_destroy(struct frames *frames) {
    g_ptr_array_unref(frames->all);
    trace_catalog_clear(&frames->aliases);
    trace_catalog_clear(&frames->decisions);
}

/* Splits at the last `separator`, which starts the second part. */
static bool split_last(struct trace_text text, char separator, struct trace_text *first,
                       struct trace_text *second) {
    const char *at = memrchr(text.data, separator, text.size);
    if (!at)
        return false;
    *first = (struct trace_text){text.data, (size_t)(at - text.data)};
    *second = (struct trace_text){at, text.size - first->size};
    return true;
}

/* A block has no name. This is what the VM's backtraces call it. */
static struct trace_text name_or_anon(struct trace_text name) {
    return name.size > 0 ? name : trace_text_of("<anon>");
}

struct frame *frames_find(struct frames *frames, struct trace_text description) {
    struct trace_method method = {.id.known = true};
    struct trace_text file;
    struct trace_text suffix;
    uint64_t line = 0;
    if (!match(description, "'%s' (cuid: %u, file: %s)", &method.name, &method.id.value, &file))
        return NULL;
    if (split_last(file, ':', &method.unit, &suffix) && match(suffix, ":%u", &line))
        method.line = line <= UINT32_MAX ? (uint32_t)line : 0;
    else
        method.unit = file;
    method.name = name_or_anon(method.name);
    struct trace_entry *entry =
        output_define_in(frames->output, &frames->output->catalog,
                         &(struct trace_event){.kind = TRACE_METHOD, .method = method});
    if (!entry->note.pointer) {
        struct frame *frame = g_new(struct frame, 1);
        *frame = (struct frame){entry->event.ref, .tallies = g_ptr_array_new()};
        g_ptr_array_add(frames->all, frame);
        entry->note.pointer = frame;
    }
    return entry->note.pointer;
}

static struct trace_event alias_event(struct trace_text name, uint64_t cuid) {
    return (struct trace_event){.kind = TRACE_METHOD,
                                .method = {.name = name_or_anon(name), .id = trace_known(cuid)}};
}

uint32_t frames_alias(struct frames *frames, struct trace_text name, uint64_t cuid) {
    struct trace_event event = alias_event(name, cuid);
    return output_define_in(frames->output, &frames->aliases, &event)->event.ref;
}

/* "NAME (CUID)", where the name may be empty or hold brackets. */
static bool parse_alias(struct trace_text text, struct trace_text *name, uint64_t *cuid) {
    struct trace_text suffix;
    return split_last(text, ' ', name, &suffix) && match(suffix, " (%u)", cuid);
}

bool decision_parse(struct trace_text line, struct decision *decision) {
    struct trace_text callee;
    struct trace_text caller;
    /* On stderr, the program's unfinished line may come first. */
    decision->inlined = match(line, "%*Can inline %s with bytecode size %u into %s", &callee,
                              &decision->size, &caller);
    if (decision->inlined) {
        bool unspecialized = match(callee, "unspecialized %s %*", &decision->reason);
        if (unspecialized)
            match(callee, "unspecialized %s", &callee);
        decision->reason = trace_text_of(unspecialized ? "unspecialized" : "specialized");
    } else if (match(line, "%*Can NOT inline %s with bytecode size %u into %s): %s", &callee,
                     &decision->size, &caller, &decision->reason)) {
        caller.size++;
    } else {
        return false;
    }
    return parse_alias(callee, &decision->callee, &decision->callee_cuid) &&
           parse_alias(caller, &decision->caller, &decision->caller_cuid);
}

void frames_add_decision(struct frames *frames, const struct decision *decision) {
    struct trace_event event = {.kind = TRACE_CELL,
                                .cell = {TRACE_CELL_INLINE_DECISIONS, .name = decision->reason,
                                         .context = decision->inlined}};
    event.cell.owner = frames_alias(frames, decision->caller, decision->caller_cuid);
    event.cell.subject = frames_alias(frames, decision->callee, decision->callee_cuid);
    output_define_in(frames->output, &frames->decisions, &event)->note.number++;
    event.cell.kind = TRACE_CELL_INLINE_SIZE;
    output_define_in(frames->output, &frames->decisions, &event)->note.number = decision->size;
}

static void add_candidate(struct candidates *candidates, uint32_t method) {
    *candidates = (struct candidates){candidates->count + 1, method};
}

/* Indexed by an alias's ref. */
static struct alias *list_aliases(const struct frames *frames) {
    struct alias *aliases = g_new0(struct alias, frames->aliases.size + 1);
    for (const struct trace_entry *entry = frames->aliases.first; entry; entry = entry->next)
        aliases[entry->event.ref].event = &entry->event;
    for (const struct trace_entry *entry = frames->output->catalog.first; entry;
         entry = entry->next) {
        if (entry->event.kind != TRACE_METHOD)
            continue;
        const struct frame *frame = entry->note.pointer;
        struct trace_event key =
            alias_event(entry->event.method.name, entry->event.method.id.value);
        const struct trace_entry *alias = trace_catalog_find(&frames->aliases, &key);
        if (alias)
            add_candidate(&aliases[alias->event.ref].any, frame->method);
        if (alias && frame->specialized)
            add_candidate(&aliases[alias->event.ref].specialized, frame->method);
    }
    return aliases;
}

/* An alias that fits no frame, or several, becomes a method with no unit rather than a guess. */
static uint32_t method_of(struct output *output, const struct alias *alias) {
    return alias->any.count == 1
               ? alias->any.method
               : output_define_in(output, &output->catalog, alias->event)->event.ref;
}

static void write_decisions(struct frames *frames, const struct alias *aliases, uint64_t time) {
    struct output *output = frames->output;
    for (const struct trace_entry *entry = frames->decisions.first; entry; entry = entry->next) {
        struct trace_cell cell = entry->event.cell;
        const struct alias *caller = &aliases[cell.owner];
        uint32_t method =
            caller->specialized.count == 1 ? caller->specialized.method : method_of(output, caller);
        cell.owner = output_site(output, method, (struct trace_optional){0});
        cell.subject = method_of(output, &aliases[cell.subject]);
        uint32_t ref = output_cell(output, &cell)->event.ref;
        if (cell.kind == TRACE_CELL_INLINE_SIZE)
            trace_write_reading(&output->writer, time, ref, (int64_t)entry->note.number);
        else
            trace_write_count(&output->writer, time, ref, entry->note.number);
    }
}

void frames_settle(struct frames *frames, uint64_t time) {
    if (frames->output->error != 0)
        return;
    struct alias *aliases = list_aliases(frames);
    write_decisions(frames, aliases, time);
    for (struct trace_entry *entry = frames->output->catalog.first; entry; entry = entry->next) {
        struct trace_cell *cell = &entry->event.cell;
        if (entry->event.kind == TRACE_CELL &&
            (cell->kind == TRACE_CELL_SEEN_CALLEE || cell->kind == TRACE_CELL_SEEN_OUTER))
            cell->subject = method_of(frames->output, &aliases[cell->subject]);
    }
    g_free(aliases);
}
