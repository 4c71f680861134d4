#include "tests/viewer/draft.h"

#include <criterion/criterion.h>
#include <unistd.h>

static bool write_bytes(void *file, const char *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

static uint32_t define(struct draft *draft, struct trace_event event) {
    event.ref = ++draft->refs[event.kind];
    trace_write(&draft->writer, &event);
    return event.ref;
}

struct draft *draft_new(void) {
    struct draft *draft = g_new0(struct draft, 1);
    draft->file = fdopen(g_file_open_tmp("jitstat-test-XXXXXX", &draft->path, NULL), "wb");
    cr_assert_not_null(draft->file);
    draft->sources = g_ptr_array_new_with_free_func(source_free);
    trace_writer_init(&draft->writer, write_bytes, draft->file);
    trace_write(&draft->writer, &(struct trace_event){.kind = TRACE_HEADER});
    draft->lane.thread = define(
        draft, (struct trace_event){.kind = TRACE_THREAD, .thread = {1, trace_text_of("main")}});
    return draft;
}

void draft_free(struct draft *draft) {
    fclose(draft->file);
    unlink(draft->path);
    g_ptr_array_unref(draft->sources);
    g_free(draft->path);
    g_free(draft);
}

uint32_t draft_method(struct draft *draft, const char *name) {
    return define(draft,
                  (struct trace_event){.kind = TRACE_METHOD,
                                       .method = {.unit = trace_text_of("app.x"),
                                                  .id = trace_known(draft->refs[TRACE_METHOD]),
                                                  .name = trace_text_of(name)}});
}

uint32_t draft_site(struct draft *draft, uint32_t method, uint32_t bc_index, const char *bytecode) {
    uint32_t fast_cell = draft->refs[TRACE_CELL] + 1;
    draft->refs[TRACE_CELL] += 2;
    define(draft, (struct trace_event){.kind = TRACE_SITE,
                                       .site = {method, 0, trace_known(bc_index),
                                                trace_text_of(bytecode), fast_cell}});
    return fast_cell;
}

uint32_t draft_phase(struct draft *draft, const char *name) {
    return define(draft,
                  (struct trace_event){.kind = TRACE_PHASE, .phase = {trace_text_of(name), 0}});
}

struct model *draft_replay(struct draft *draft, uint64_t end, unsigned needs) {
    trace_write(&draft->writer, &(struct trace_event){.kind = TRACE_END, .end = {end}});
    cr_assert(trace_writer_flush(&draft->writer) && fflush(draft->file) == 0);
    g_ptr_array_add(draft->sources, source_new(draft->path, NULL));
    struct model *model = selection_load((struct selection){0}, draft->sources,
                                         (struct replay_options){.needs = needs}, NULL);
    cr_assert_not_null(model);
    return model;
}
