#include "viewer/vms/moarvm/statistics.h"

#include "viewer/import/pattern.h"

/* The VM drops a frame's figures once this many updates in a row have not listed it. */
enum { AGEING_UPDATES = 6 };

/* What a line's indent says that it is about. */
enum { FRAME = 0, NAMED = 2, CALLSITE = 4, TUPLE = 8, OFFSET = 12, SEEN = 16, PASSED = 20 };

/* One cell. Several lines of a block add to it where two types or callsites print alike. */
struct tally {
    uint32_t cell;
    const struct trace_cell *definition;
    bool is_depth;
    bool is_remainder; /* worked out here, so its fall says nothing about ageing */
    bool listed;       /* in its frame's tallies */
    uint64_t block;    /* the last one to hold it */
    uint64_t figure;   /* in that block */
    uint64_t written;
};

struct calls {
    uint64_t hits;
    uint64_t osr_hits;
    uint64_t depth;
};

/* The frame, a callsite or a tuple: the VM's figures, and how much of them its parts explain. */
struct level {
    bool open;
    struct calls own;
    struct calls parts;
};

struct statistics {
    struct frames *frames;
    struct output *output;
    GPtrArray *tallies;
    uint64_t update;
    const struct frame *root; /* the first frame of the main thread, listed in all its updates */
    bool threaded;

    uint64_t block;
    struct frame *frame;
    GPtrArray *block_tallies;
    struct level whole;
    struct level callsite;
    struct level tuple;
    GString *signature;
    GString *named;
    uint64_t arguments;
    GArray *types;    /* of the tuple being read */
    uint32_t context; /* the running frame's tuple, once all its types are read */
    uint32_t site;
    uint64_t passed; /* how often `types` was passed at the site */
};

struct statistics *statistics_new(struct frames *frames) {
    struct statistics *statistics = g_new(struct statistics, 1);
    *statistics = (struct statistics){.frames = frames,
                                      .output = frames->output,
                                      .tallies = g_ptr_array_new_with_free_func(g_free),
                                      .block_tallies = g_ptr_array_new(),
                                      .signature = g_string_new(NULL),
                                      .named = g_string_new(NULL),
                                      .types = g_array_new(false, true, sizeof(uint32_t))};
    return statistics;
}

void statistics_free(struct statistics *statistics) {
    g_ptr_array_unref(statistics->tallies);
    g_ptr_array_unref(statistics->block_tallies);
    g_string_free(statistics->signature, true);
    g_string_free(statistics->named, true);
    g_array_unref(statistics->types);
    g_free(statistics);
}

static void add_figure(struct statistics *statistics, struct trace_cell cell, uint64_t figure) {
    bool is_depth = cell.kind == TRACE_CELL_CALL_DEPTH;
    if (figure == 0 && !is_depth)
        return;
    cell.flags = TRACE_SAMPLED;
    struct trace_entry *entry = output_cell(statistics->output, &cell);
    struct tally *tally = entry->note.pointer;
    if (!tally) {
        tally = entry->note.pointer = g_new(struct tally, 1);
        *tally = (struct tally){entry->event.ref, &entry->event.cell, is_depth,
                                .is_remainder = cell.context == 0};
        g_ptr_array_add(statistics->tallies, tally);
    }
    if (tally->block != statistics->block) {
        tally->block = statistics->block;
        tally->figure = 0;
        g_ptr_array_add(statistics->block_tallies, tally);
    }
    tally->figure = is_depth ? MAX(tally->figure, figure) : saturating_add(tally->figure, figure);
}

static void add_seen(struct statistics *statistics, enum trace_cell_kind kind, uint64_t subject,
                     uint64_t count) {
    struct trace_cell cell = {kind, .owner = statistics->site, .context = statistics->context,
                              .subject = subject};
    add_figure(statistics, cell, count);
}

static uint32_t take_tuple(struct statistics *statistics) {
    struct trace_refs types = {(const uint32_t *)statistics->types->data, statistics->types->len};
    struct trace_event event = {.kind = TRACE_TUPLE, .tuple.types = types};
    struct output *output = statistics->output;
    uint32_t tuple = output_define_in(output, &output->catalog, &event)->event.ref;
    g_array_set_size(statistics->types, 0);
    return tuple;
}

/* The log gives only the arguments that are objects, so the callsite says how many there are. */
static void settle_context(struct statistics *statistics) {
    if (statistics->context != 0)
        return;
    if (statistics->types->len < statistics->arguments)
        g_array_set_size(statistics->types, (guint)statistics->arguments);
    statistics->context = take_tuple(statistics);
}

static void end_passed_tuple(struct statistics *statistics) {
    if (statistics->passed > 0)
        add_seen(statistics, TRACE_CELL_SEEN_ARGUMENTS, take_tuple(statistics), statistics->passed);
    statistics->passed = 0;
}

static uint64_t less(uint64_t whole, uint64_t part) {
    return whole > part ? whole - part : 0;
}

/* The viewer adds upward, so a level's cells hold only what its parts leave over. */
static void end_level(struct statistics *statistics, struct level *level, struct level *parent) {
    struct trace_cell cell = {TRACE_CELL_CALLS, .name = trace_text_of(statistics->signature->str),
                              .owner = statistics->frame->method, .context = statistics->context};
    uint64_t hits = less(level->own.hits, level->parts.hits);
    add_figure(statistics, cell, hits);
    cell.kind = TRACE_CELL_OSR_ENTRIES;
    add_figure(statistics, cell, less(level->own.osr_hits, level->parts.osr_hits));
    if (parent) {
        cell.kind = TRACE_CELL_CALL_DEPTH;
        if (hits > 0 || level->own.depth > level->parts.depth)
            add_figure(statistics, cell, level->own.depth);
        parent->parts.hits = saturating_add(parent->parts.hits, level->own.hits);
        parent->parts.osr_hits = saturating_add(parent->parts.osr_hits, level->own.osr_hits);
        parent->parts.depth = MAX(parent->parts.depth, level->own.depth);
    }
    *level = (struct level){0};
}

static void end_tuple(struct statistics *statistics) {
    if (!statistics->tuple.open)
        return;
    end_passed_tuple(statistics);
    settle_context(statistics);
    end_level(statistics, &statistics->tuple, &statistics->callsite);
    statistics->context = 0;
    statistics->site = 0;
}

static void end_callsite(struct statistics *statistics) {
    end_tuple(statistics);
    if (statistics->callsite.open)
        end_level(statistics, &statistics->callsite, &statistics->whole);
    g_string_truncate(statistics->signature, 0);
    g_string_truncate(statistics->named, 0);
    statistics->arguments = 0;
}

static void append_text(GString *string, const char *prefix, struct trace_text text) {
    if (string->len < TRACE_MAX_NAME)
        g_string_append_len(g_string_append(string, prefix), text.data, (gssize)text.size);
}

static bool read_figure(struct level *level, struct trace_text line) {
    return match(line, "OSR hits: %u", &level->own.osr_hits) ||
           match(line, "Maximum stack depth: %u", &level->own.depth);
}

static bool read_frame_line(struct statistics *statistics, struct trace_text line) {
    struct trace_text text;
    uint64_t arguments = 0;
    if (match(line, "Callsite %* (%u args, %s pos)", &arguments, &text)) {
        end_callsite(statistics);
        statistics->arguments = MIN(arguments, TRACE_MAX_LIST);
        append_text(statistics->signature, "", text);
        g_string_append(statistics->signature, " positional");
    } else if (match(line, "Positional flags: %s", &text) && !statistics->callsite.open) {
        append_text(statistics->signature, " (", text);
        append_text(statistics->signature, ")", trace_text_of(""));
    } else if (text_is(line, "No interned callsite")) {
        end_callsite(statistics);
    } else {
        return match(line, "Total hits: %u", &statistics->whole.own.hits) ||
               read_figure(&statistics->whole, line) || match(line, "No spesh stats %*");
    }
    return true;
}

static bool read_named(struct statistics *statistics, struct trace_text line) {
    struct trace_text name;
    if (statistics->callsite.open || !match(line, "- %s", &name))
        return false;
    append_text(statistics->named, statistics->named->len > 0 ? ", " : ", named: ", name);
    return true;
}

static bool read_callsite_line(struct statistics *statistics, struct trace_text line) {
    struct level *callsite = &statistics->callsite;
    if (!callsite->open) {
        callsite->open = match(line, "Callsite hits: %u", &callsite->own.hits);
        if (callsite->open)
            g_string_append(statistics->signature, statistics->named->str);
        return callsite->open;
    }
    if (!match(line, "Type tuple %*"))
        return read_figure(callsite, line);
    end_tuple(statistics);
    statistics->tuple.open = true;
    return true;
}

static bool parse_plain_type(struct trace_text text, struct trace_type *type) {
    if (match(text, "%s (Conc)", &type->name))
        return true;
    type->flags |= TRACE_TYPE_OBJECT;
    return match(text, "%s (TypeObj)", &type->name);
}

/* "[RW ]T (Conc|TypeObj)[ of T (Conc|TypeObj)]". 0 for any other text. */
static uint32_t define_type(struct output *output, struct trace_text text) {
    struct trace_type type = {0};
    struct trace_type inner = {0};
    struct trace_text outer;
    struct trace_text contents;
    if (match(text, "RW %s", &text))
        type.flags = TRACE_TYPE_READ_WRITE;
    if (match(text, "%s) of %s", &outer, &contents) && parse_plain_type(contents, &inner)) {
        type.inner = output_type(output, inner);
        text.size = outer.size + 1;
    }
    return parse_plain_type(text, &type) ? output_type(output, type) : 0;
}

static bool read_argument(struct statistics *statistics, struct trace_text line) {
    struct trace_text text;
    uint64_t index = 0;
    if (!match(line, "Type %u: %s", &index, &text) || index >= TRACE_MAX_LIST)
        return false;
    if (index >= statistics->types->len)
        g_array_set_size(statistics->types, (guint)index + 1);
    uint32_t type = define_type(statistics->output, text);
    g_array_index(statistics->types, uint32_t, index) = type;
    return type != 0;
}

static bool read_tuple_line(struct statistics *statistics, struct trace_text line) {
    return (statistics->context == 0 && read_argument(statistics, line)) ||
           match(line, "Hits: %u", &statistics->tuple.own.hits) ||
           read_figure(&statistics->tuple, line) || text_is(line, "Logged at offset:");
}

static bool read_offset(struct statistics *statistics, struct trace_text line) {
    uint64_t offset = 0;
    if (!match(line, "%u:", &offset))
        return false;
    end_passed_tuple(statistics);
    settle_context(statistics);
    statistics->site =
        output_site(statistics->output, statistics->frame->method, trace_known(offset));
    return true;
}

static bool read_seen(struct statistics *statistics, struct trace_text line) {
    struct trace_text text;
    uint64_t count = 0;
    uint64_t number = 0;
    uint64_t outer = 0;
    if (!match(line, "%u x %s", &count, &line))
        return false;
    end_passed_tuple(statistics);
    if (text_is(line, "type tuple:")) {
        statistics->passed = count;
    } else if (match(line, "type %s", &text)) {
        uint32_t type = define_type(statistics->output, text);
        if (type == 0)
            return false;
        add_seen(statistics, TRACE_CELL_SEEN_TYPE, type, count);
    } else if (match(line, "dispatch result index %u", &number)) {
        add_seen(statistics, TRACE_CELL_SEEN_DISPATCH, number, count);
    } else if (match(line, "static frame '%s' (%u) (caller is outer: %u)", &text, &number,
                     &outer)) {
        uint32_t alias = frames_alias(statistics->frames, text, number);
        add_seen(statistics, TRACE_CELL_SEEN_CALLEE, alias, count);
        add_seen(statistics, TRACE_CELL_SEEN_OUTER, alias, outer);
    } else {
        return false;
    }
    return true;
}

bool statistics_read(struct statistics *statistics, struct trace_text line) {
    switch (take_indent(&line)) {
    case FRAME:
        return read_frame_line(statistics, line);
    case NAMED:
        return read_named(statistics, line);
    case CALLSITE:
        return read_callsite_line(statistics, line);
    case TUPLE:
        return statistics->tuple.open && read_tuple_line(statistics, line);
    case OFFSET:
        return statistics->tuple.open && read_offset(statistics, line);
    case SEEN:
        return statistics->site != 0 && read_seen(statistics, line);
    case PASSED:
        return statistics->passed > 0 && read_argument(statistics, line);
    default:
        return false;
    }
}

void statistics_begin_update(struct statistics *statistics) {
    if (statistics->root && statistics->root->update != statistics->update)
        statistics->threaded = true;
    statistics->update++;
}

void statistics_begin_block(struct statistics *statistics, struct frame *frame) {
    if (statistics->frame)
        end_callsite(statistics);
    if (!statistics->root)
        statistics->root = frame;
    statistics->frame = frame;
    statistics->block++;
    statistics->whole = (struct level){0};
    g_ptr_array_set_size(statistics->block_tallies, 0);
}

/* How much more has been written than the block shows. */
static uint64_t excess_of(const struct statistics *statistics, const struct tally *tally) {
    uint64_t figure = tally->block == statistics->block ? tally->figure : 0;
    return tally->is_depth ? 0 : less(tally->written, figure);
}

static bool has_excess(const struct statistics *statistics, bool counting_remainders) {
    const GPtrArray *tallies = statistics->frame->tallies;
    for (guint i = 0; i < tallies->len; i++) {
        const struct tally *tally = tallies->pdata[i];
        if ((counting_remainders || !tally->is_remainder) && excess_of(statistics, tally) > 0)
            return true;
    }
    return false;
}

/* Fresh figures can be as high as the old ones, so a long absence counts as well as a fall. Not
 * with threads, though: the VM keeps the figures of a frame on the stack of a thread that waits. */
static bool was_aged_out(const struct statistics *statistics) {
    const struct frame *frame = statistics->frame;
    return statistics->whole.own.hits < frame->hits ||
           (statistics->update - frame->update > AGEING_UPDATES &&
            (!statistics->threaded || has_excess(statistics, false)));
}

/* The cells that may be one cell under another name, from the likeliest to the least. */
enum heirs { NEW_WITH_SAME_SUBJECT, NEW, ANY };

static uint64_t *pool_of(struct statistics *statistics, struct trace_catalog *pools,
                         const struct tally *tally, enum heirs heirs) {
    const struct trace_cell *cell = tally->definition;
    struct trace_event key = {
        .kind = TRACE_CELL,
        .cell = {cell->kind, .owner = cell->owner,
                 .subject = heirs == NEW_WITH_SAME_SUBJECT ? cell->subject : 0}};
    return &output_define_in(statistics->output, pools, &key)->note.number;
}

static uint64_t draw(uint64_t *pool, uint64_t wanted) {
    uint64_t drawn = MIN(*pool, wanted);
    *pool -= drawn;
    return drawn;
}

/* A program can rename a type, and the VM then prints the old counts under the new name. What has
 * left one cell of a site or frame is already written, so it is no growth in the others. */
static void hand_over_excess(struct statistics *statistics, enum heirs heirs) {
    const GPtrArray *tallies = statistics->frame->tallies;
    struct trace_catalog pools = {0};
    for (guint i = 0; i < tallies->len; i++) {
        uint64_t *pool = pool_of(statistics, &pools, tallies->pdata[i], heirs);
        *pool = saturating_add(*pool, excess_of(statistics, tallies->pdata[i]));
    }
    for (guint i = 0; i < statistics->block_tallies->len; i++) {
        struct tally *tally = statistics->block_tallies->pdata[i];
        if (heirs == ANY || !tally->listed)
            tally->written += draw(pool_of(statistics, &pools, tally, heirs),
                                   less(tally->figure, tally->written));
    }
    for (guint i = 0; i < tallies->len; i++) {
        struct tally *tally = tallies->pdata[i];
        uint64_t excess = excess_of(statistics, tally);
        tally->written -= excess - draw(pool_of(statistics, &pools, tally, heirs), excess);
    }
    trace_catalog_clear(&pools);
}

static void forget_figures(struct frame *frame) {
    for (guint i = 0; i < frame->tallies->len; i++) {
        struct tally *tally = frame->tallies->pdata[i];
        tally->listed = false;
        tally->written = 0;
    }
    g_ptr_array_set_size(frame->tallies, 0);
}

static void write_growth(struct statistics *statistics, struct tally *tally, uint64_t time) {
    if (tally->listed && tally->figure <= tally->written)
        return;
    if (!tally->listed)
        g_ptr_array_add(statistics->frame->tallies, tally);
    trace_write_count(&statistics->output->writer, time, tally->cell,
                      tally->is_depth ? tally->figure : tally->figure - tally->written);
    tally->listed = true;
    tally->written = tally->figure;
}

void statistics_end_block(struct statistics *statistics, uint64_t time) {
    struct frame *frame = statistics->frame;
    end_callsite(statistics);
    if (was_aged_out(statistics))
        forget_figures(frame);
    frame->update = statistics->update;
    frame->hits = statistics->whole.own.hits;
    end_level(statistics, &statistics->whole, NULL);
    for (enum heirs heirs = 0; heirs <= ANY && has_excess(statistics, true); heirs++)
        hand_over_excess(statistics, heirs);
    for (guint i = 0; i < statistics->block_tallies->len; i++)
        write_growth(statistics, statistics->block_tallies->pdata[i], time);
    statistics->frame = NULL;
}
