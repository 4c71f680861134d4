#include "viewer/import/output.h"

#include <errno.h>

#include "viewer/import/destination.h"
#include "viewer/import/gathered.h"

enum { MOST_NUMBERED_THREADS = 64, MOST_LABELS = 256 };

struct section {
    uint64_t time;
    uint64_t offset;
    uint64_t size;
};

static bool check(struct output *output, bool done) {
    if (!done && output->error == 0)
        output->error = errno ? errno : EIO;
    return output->error == 0;
}

static struct section *last_section(const struct output *output) {
    return &g_array_index(output->sections, struct section, output->sections->len - 1);
}

static bool write_to_spool(void *context, const char *bytes, size_t size) {
    struct output *output = context;
    output->spooled += size;
    last_section(output)->size += size;
    return output->error == 0 && check(output, fwrite(bytes, 1, size, output->spool) == size);
}

static bool write_to_trace(void *context, const char *bytes, size_t size) {
    struct output *output = context;
    return output->error == 0 && check(output, fwrite(bytes, 1, size, output->trace) == size);
}

static void start_process(struct output *output) {
    trace_catalog_clear(&output->catalog);
    trace_catalog_clear(&output->site_names);
    g_array_set_size(output->sections, 0);
    g_array_set_size(output->sections, 1);
    for (int kind = 0; kind < TRACE_KINDS; kind++)
        g_ptr_array_set_size(output->definitions[kind], 0);
    output->spooled = 0;
    memset(output->stacks, 0, sizeof output->stacks);
    if (output->error == 0)
        check(output, fseeko(output->spool, 0, SEEK_SET) == 0);
    trace_writer_init(&output->writer, write_to_spool, output);
}

struct output *output_new(void) {
    struct output *output = g_new0(struct output, 1);
    output->sections = g_array_new(false, true, sizeof(struct section));
    output->bytecodes = g_string_chunk_new(1024);
    for (int kind = 0; kind < TRACE_KINDS; kind++)
        output->definitions[kind] = g_ptr_array_new();
    output->gathered = gathered_new();
    output->trace = tmpfile();
    output->spool = tmpfile();
    check(output, output->trace && output->spool);
    start_process(output);
    return output;
}

void output_free(struct output *output) {
    trace_catalog_clear(&output->catalog);
    trace_catalog_clear(&output->site_names);
    g_array_unref(output->sections);
    g_string_chunk_free(output->bytecodes);
    for (int kind = 0; kind < TRACE_KINDS; kind++)
        g_ptr_array_unref(output->definitions[kind]);
    gathered_free(output->gathered);
    g_clear_pointer(&output->trace, fclose);
    g_clear_pointer(&output->spool, fclose);
    g_free(output->refusal);
    g_free(output);
}

void output_refuse(struct output *output, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_free(output->refusal);
    output->refusal = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

struct trace_entry *output_define_in(struct output *output, struct trace_catalog *catalog,
                                     const struct trace_event *event) {
    size_t size = output->catalog.size;
    struct trace_entry *entry = trace_catalog_define(catalog, event);
    if (output->catalog.size > size)
        g_ptr_array_add(output->definitions[event->kind], &entry->event);
    if (entry)
        return entry;
    check(output, false);
    output->refused = (struct trace_entry){0};
    return &output->refused;
}

uint32_t output_define(struct output *output, const struct trace_event *event) {
    return output_define_in(output, &output->catalog, event)->event.ref;
}

const struct trace_event *output_event(const struct output *output, enum trace_kind kind,
                                       uint32_t ref) {
    static const struct trace_event blank;
    const GPtrArray *events = output->definitions[kind];
    return ref > 0 && ref <= events->len ? events->pdata[ref - 1] : &blank;
}

struct trace_entry *output_cell(struct output *output, const struct trace_cell *cell) {
    return output_define_in(output, &output->catalog,
                            &(struct trace_event){.kind = TRACE_CELL, .cell = *cell});
}

uint32_t output_type(struct output *output, struct trace_type type) {
    return output_define(output, &(struct trace_event){.kind = TRACE_TYPE, .type = type});
}

uint32_t output_phase(struct output *output, struct trace_text name, enum trace_role role) {
    return output_define(output, &(struct trace_event){.kind = TRACE_PHASE, .phase = {name, role}});
}

uint32_t output_site(struct output *output, uint32_t method, struct trace_optional bc_index) {
    struct trace_site site = {.method = method, .bc_index = bc_index};
    return output_define(output, &(struct trace_event){.kind = TRACE_SITE, .site = site});
}

uint32_t output_stack(struct output *output, uint32_t site, uint32_t callers) {
    struct trace_stack stack = {site, callers};
    size_t slot = (site * 40503U + callers * 7U) % REMEMBERED_STACKS;
    if (memcmp(&output->stacks[slot].stack, &stack, sizeof stack) != 0) {
        output->stacks[slot].stack = stack;
        output->stacks[slot].ref =
            output_define(output, &(struct trace_event){.kind = TRACE_STACK, .stack = stack});
    }
    return output->stacks[slot].ref;
}

uint32_t output_tier(struct output *output, const char *name, enum trace_tier_kind kind) {
    struct trace_tier tier = {trace_text_of(name), kind};
    return output_define(output, &(struct trace_event){.kind = TRACE_TIER, .tier = tier});
}

uint32_t output_wait_tier(struct output *output, enum trace_tier_kind kind) {
    return output_tier(output, trace_wait_name(kind), kind);
}

uint32_t output_native_site(struct output *output, struct trace_text name) {
    struct trace_method method = {.unit = trace_text_of(""), .name = name};
    return output_site(
        output,
        output_define(output, &(struct trace_event){.kind = TRACE_METHOD, .method = method}),
        (struct trace_optional){0});
}

char *without_numbers(const char *name) {
    GString *out = g_string_new(NULL);
    for (const char *at = name; *at; at++)
        if (!g_ascii_isdigit(*at) || !g_ascii_isdigit(at[1]))
            g_string_append_c(out, g_ascii_isdigit(*at) ? '*' : *at);
    return g_string_free(out, false);
}

uint32_t output_labels(struct output *output, const char *thread, const char *phase) {
    struct trace_text phases[] = {trace_text_of(phase)};
    struct trace_event event = {.kind = TRACE_LABELS,
                                .labels = {trace_text_of(thread), {phases, phase != NULL}}};
    const struct trace_entry *known = trace_catalog_find(&output->catalog, &event);
    uint32_t count = output->catalog.refs[TRACE_LABELS];
    if (known || count < MOST_NUMBERED_THREADS)
        return known ? known->event.ref : output_define(output, &event);
    g_autofree char *pool = without_numbers(thread);
    event.labels.thread = trace_text_of(pool);
    if (count >= MOST_LABELS && !trace_catalog_find(&output->catalog, &event))
        event.labels.thread = trace_text_of("(other threads)");
    return output_define(output, &event);
}

void output_notice(struct output *output, const char *sentence) {
    trace_write(&output->writer,
                &(struct trace_event){.kind = TRACE_NOTICE, .notice = {trace_text_of(sentence)}});
}

void output_source(struct output *output, struct trace_source source) {
    struct trace_text rest = source.text.size > 0 ? source.text : trace_text_of("");
    do {
        size_t size = MIN(rest.size, TRACE_MAX_NAME);
        for (int back = 0; back < 3 && size < rest.size && (rest.data[size] & 0xc0) == 0x80; back++)
            size--; /* a part ends between two characters */
        source.text = (struct trace_text){rest.data, size};
        trace_write(&output->writer, &(struct trace_event){.kind = TRACE_SOURCE, .source = source});
        rest = (struct trace_text){rest.data + size, rest.size - size};
        source.part++;
    } while (rest.size > 0);
}

void output_name_site(struct output *output, uint32_t method, uint64_t bc_index,
                      struct trace_text bytecode, uint32_t line) {
    struct trace_site site = {.method = method, .bc_index = trace_known(bc_index), .line = line};
    struct trace_entry *entry = output_define_in(
        output, &output->site_names, &(struct trace_event){.kind = TRACE_SITE, .site = site});
    if (entry->event.site.line == 0)
        entry->event.site.line = line;
    if (entry->note.pointer || bytecode.size == 0)
        return;
    g_autofree char *name = g_strndup(bytecode.data, bytecode.size);
    entry->note.pointer = g_string_chunk_insert_const(output->bytecodes, name);
}

static void write_amounts(struct output *output, uint64_t end, bool keep_latest_flush) {
    g_autoptr(GArray) amounts = gathered_take_amounts(output->gathered, keep_latest_flush);
    for (guint i = 0; i < amounts->len; i++) {
        struct amount amount = g_array_index(amounts, struct amount, i);
        output_start_section(output, MIN(amount.time, end));
        trace_write_count(&output->writer, MIN(amount.time, end), amount.cell, amount.value);
    }
}

void output_add(struct output *output, uint64_t time, const struct trace_cell *cell,
                uint64_t amount) {
    struct amount added = {time_after(time - time % FLUSH_NS, FLUSH_NS), amount,
                           output_cell(output, cell)->event.ref};
    if (!gathered_add(output->gathered, added))
        return;
    uint64_t section = output_section(output);
    write_amounts(output, TRACE_MAX_TIME, true);
    output_start_section(output, section);
}

void output_add_time(struct output *output, uint64_t time, enum trace_cell_kind kind,
                     const char *name, uint64_t nanoseconds) {
    struct trace_cell cell = {kind, .unit = TRACE_UNIT_NANOSECONDS, .name = trace_text_of(name)};
    if (nanoseconds > 0)
        output_add(output, time, &cell, nanoseconds);
}

void output_sample(struct output *output, uint64_t time, struct trace_cell stack,
                   uint64_t nanoseconds) {
    stack.kind = TRACE_CELL_SAMPLES;
    stack.flags |= TRACE_SAMPLED;
    output_add(output, time, &stack, 1);
    if (nanoseconds > 0)
        output_measure(output, time, TRACE_CELL_TIME, stack, nanoseconds);
}

void output_measure(struct output *output, uint64_t time, enum trace_cell_kind kind,
                    struct trace_cell stack, uint64_t amount) {
    stack.kind = kind;
    stack.flags |= TRACE_SAMPLED;
    stack.unit = kind == TRACE_CELL_TIME || kind == TRACE_CELL_WAITING ? TRACE_UNIT_NANOSECONDS
                                                                       : TRACE_UNIT_BYTES;
    output_add(output, time, &stack, amount);
}

void output_code(struct output *output, struct trace_code code) {
    struct trace_cell cell = {.owner = code.method};
    if (code.method == 0)
        return;
    gathered_add_event(output->gathered, code);
    if (code.change == TRACE_COMPILED) {
        cell.context = code.tier;
        cell.kind = TRACE_CELL_COMPILES;
        output_add(output, code.time, &cell, 1);
        cell.kind = TRACE_CELL_CODE_BYTES;
        cell.unit = TRACE_UNIT_BYTES;
        output_add(output, code.time, &cell, code.bytes);
    } else if (code.change == TRACE_INVALIDATED) {
        cell.kind = TRACE_CELL_INVALIDATIONS;
        cell.name = code.reason;
        cell.subject = code.site;
        output_add(output, code.time, &cell, 1);
    } else {
        cell = (struct trace_cell){TRACE_CELL_ABORTS, .name = code.reason, .owner = code.site};
        output_add(output, code.time, &cell, 1);
    }
}

static void write_histories(struct output *output) {
    g_autoptr(GArray) events = gathered_take_events(output->gathered);
    for (guint i = 0; i < events->len; i++) {
        struct trace_code code = g_array_index(events, struct trace_code, i);
        output_start_section(output, code.time - code.time % FLUSH_NS);
        trace_write(&output->writer, &(struct trace_event){.kind = TRACE_CODE, .code = code});
    }
}

void output_count(struct output *output, uint64_t time, const char *group, const char *name,
                  enum trace_unit unit, uint64_t amount) {
    g_autoptr(GString) path = g_string_append_c(g_string_new(group), '/');
    for (; *name; name++) {
        if (*name == '/' || *name == '\\')
            g_string_append_c(path, '\\');
        g_string_append_c(path, *name);
    }
    struct trace_cell cell = {TRACE_CELL_COUNTER, .unit = unit, .name = trace_text_of(path->str)};
    trace_write_count(&output->writer, time, output_cell(output, &cell)->event.ref, amount);
}

void output_set_text(struct output *output, struct trace_lane *lane, uint64_t time, uint64_t span,
                     const char *key, struct trace_text text) {
    struct trace_detail detail = {.span = span, .key = trace_text_of(key), .text = text};
    trace_write_step(&output->writer, lane, time, TRACE_STEP_SET_TEXT, &detail);
}

void output_set_number(struct output *output, struct trace_lane *lane, uint64_t time, uint64_t span,
                       const char *key, uint64_t number) {
    struct trace_detail detail = {
        .span = span, .key = trace_text_of(key), .number = (int64_t)MIN(number, INT64_MAX)};
    trace_write_step(&output->writer, lane, time, TRACE_STEP_SET_NUMBER, &detail);
}

void output_start_section(struct output *output, uint64_t time) {
    if (last_section(output)->time == time)
        return;
    trace_writer_flush(&output->writer);
    struct section section = {time, output->spooled, 0};
    g_array_append_val(output->sections, section);
}

uint64_t output_section(const struct output *output) {
    return last_section(output)->time;
}

static void write_definition(struct output *output, struct trace_event event) {
    const struct trace_entry *named =
        event.kind == TRACE_SITE ? trace_catalog_find(&output->site_names, &event) : NULL;
    if (named) {
        event.site.bytecode = trace_text_of(named->note.pointer);
        event.site.line = named->event.site.line;
    }
    trace_write(&output->writer, &event);
}

/* Kind by kind, so that an amended definition may refer to one that was made after it. */
static void write_definitions(struct output *output) {
    static const enum trace_kind kinds[] = {TRACE_METHOD, TRACE_SITE,  TRACE_STACK, TRACE_TYPE,
                                            TRACE_TUPLE,  TRACE_TIER,  TRACE_CAUSE, TRACE_LABELS,
                                            TRACE_CELL,   TRACE_RATIO, TRACE_PHASE, TRACE_THREAD};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        for (uint32_t ref = 1; ref <= output->definitions[kinds[i]]->len; ref++)
            write_definition(output, *output_event(output, kinds[i], ref));
}

static int by_time(const void *left, const void *right) {
    const struct section *a = left;
    const struct section *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

/* GLib's sort is stable, which keeps each thread's spans in order. */
static void write_sections(struct output *output) {
    g_array_sort(output->sections, by_time);
    for (guint i = 0; i < output->sections->len && output->error == 0; i++) {
        struct section section = g_array_index(output->sections, struct section, i);
        check(output, copy_bytes(output->spool, section.offset, section.size, output->trace));
    }
}

void output_end_process(struct output *output, const struct process *process) {
    struct trace_writer *writer = &output->writer;
    struct trace_description description = {trace_text_of(process->vm),
                                            trace_text_of(process->meaning)};
    write_amounts(output, process->end, false);
    write_histories(output);
    trace_writer_flush(writer);
    trace_writer_init(writer, write_to_trace, output);
    trace_write(writer, &(struct trace_event){.kind = TRACE_HEADER, .header = process->header});
    trace_write(writer,
                &(struct trace_event){.kind = TRACE_DESCRIPTION, .description = description});
    write_definitions(output);
    trace_writer_flush(writer);
    write_sections(output);
    if (process->complete)
        trace_write(writer, &(struct trace_event){.kind = TRACE_END, .end = {process->end}});
    trace_writer_flush(writer);
    output->processes++;
    output->incomplete += !process->complete;
    start_process(output);
}
