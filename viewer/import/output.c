#include "viewer/import/output.h"

#include <errno.h>

#include "viewer/import/destination.h"
#include "viewer/import/gathered.h"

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
    gathered_free(output->gathered);
    g_clear_pointer(&output->trace, fclose);
    g_clear_pointer(&output->spool, fclose);
    g_free(output);
}

struct trace_entry *output_define_in(struct output *output, struct trace_catalog *catalog,
                                     const struct trace_event *event) {
    struct trace_entry *entry = trace_catalog_define(catalog, event);
    if (entry)
        return entry;
    check(output, false);
    output->refused = (struct trace_entry){0};
    return &output->refused;
}

uint32_t output_define(struct output *output, const struct trace_event *event) {
    return output_define_in(output, &output->catalog, event)->event.ref;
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
                                            TRACE_TUPLE,  TRACE_TIER,  TRACE_CAUSE, TRACE_CELL,
                                            TRACE_RATIO,  TRACE_PHASE, TRACE_THREAD};
    GPtrArray *of_kind[TRACE_KINDS] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        of_kind[kinds[i]] = g_ptr_array_sized_new(output->catalog.refs[kinds[i]]);
    for (struct trace_entry *entry = output->catalog.first; entry; entry = entry->next)
        g_ptr_array_add(of_kind[entry->event.kind], &entry->event);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GPtrArray) events = of_kind[kinds[i]];
        for (guint j = 0; j < events->len; j++)
            write_definition(output, *(struct trace_event *)events->pdata[j]);
    }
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
    gathered_write(output, process->end);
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
