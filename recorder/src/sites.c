/* Methods, sites and typed ops. */
#include "recorder/src/cells.h"
#include "recorder/src/definitions.h"

jitstat_method jitstat_define_method(const char *unit, uint64_t id, const char *name,
                                     uint32_t line) {
    struct trace_method method = {trace_text_of(unit), trace_known(id), trace_text_of(name), line};
    return (jitstat_method){
        define_ref(&(struct trace_event){.kind = TRACE_METHOD, .method = method})};
}

static jitstat_site define_site(struct trace_site site) {
    site.fast_cell = 1;
    uint32_t fast_cell = define_ref(&(struct trace_event){.kind = TRACE_SITE, .site = site});
    return (jitstat_site){fast_cell ? cell_index(fast_cell) : 0};
}

jitstat_site jitstat_define_site(jitstat_method method, uint32_t bc_index, const char *bytecode,
                                 uint32_t line) {
    if (method.index == 0)
        return (jitstat_site){0};
    return define_site((struct trace_site){.method = method.index,
                                           .line = line,
                                           .bc_index = trace_known(bc_index),
                                           .bytecode = trace_text_of(bytecode)});
}

jitstat_site jitstat_define_opcode(const char *bytecode) {
    return define_site((struct trace_site){.bytecode = trace_text_of(bytecode)});
}

void jitstat_add_hits(jitstat_site site, uint64_t fast, uint64_t slow) {
    jitstat_add((jitstat_counter){site.index}, fast);
    jitstat_add((jitstat_counter){site.index + 1}, slow);
}

jitstat_counter jitstat_define_typed_op(const char *name) {
    return (jitstat_counter){
        define_cell((struct trace_cell){.kind = TRACE_CELL_TYPED_OP, .name = trace_text_of(name)})};
}
