/* Methods, their sources, sites, and the slow path of a hit. */
#include "recorder/src/api/sized.h"
#include "recorder/src/run/flush.h"
#include "recorder/src/run/session.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/code.h"
#include "recorder/src/store/retirement.h"
#include "recorder/src/store/sources.h"

jitstat_method jitstat_define_method_v1(const jitstat_method_info *info, size_t size) {
    jitstat_method method = {0};
    if (!info || !session_enter())
        return method;
    method.index = code_add_method(SIZED(jitstat_method_info, info, size));
    if (method.index != 0)
        retirement_revoke(definitions_get(TRACE_METHOD, method.index));
    session_leave();
    return method;
}

jitstat_method jitstat_define_method(const char *unit, uint64_t id, const char *name,
                                     uint32_t line) {
    return jitstat_define_method_as(
        &(jitstat_method_info){.unit = unit, .id = id, .name = name, .line = line});
}

void jitstat_retire(jitstat_method method) {
    if (method.index == 0 || !session_enter())
        return;
    struct definition *definition = definitions_get(TRACE_METHOD, method.index);
    if (definition)
        retirement_retire(definition);
    bool sweeps = retirement_is_due();
    if (sweeps)
        flush_retired();
    session_leave();
    if (sweeps)
        session_pass_on_output(false);
}

void jitstat_set_library(const char *unit) {
    if (session_enter()) {
        sources_set_library(unit);
        session_leave();
    }
}

void jitstat_set_source(const char *unit, const char *text, size_t size) {
    if (text && session_enter()) {
        sources_set_text(unit, text, size);
        session_leave();
    }
}

jitstat_site jitstat_define_site_v1(const jitstat_site_info *info, size_t size) {
    const jitstat_site_info *whole = SIZED(jitstat_site_info, info, size);
    jitstat_site site = {0};
    if (whole->method.index != 0 && session_enter()) {
        site.index = code_add_site(whole);
        session_leave();
    }
    return site;
}

jitstat_site jitstat_define_site(jitstat_method method, uint32_t bc_index, const char *bytecode,
                                 uint32_t line) {
    return jitstat_define_site_as(&(jitstat_site_info){.method = method,
                                                       .bc_index = bc_index,
                                                       .bytecode = bytecode ? bytecode : "",
                                                       .line = line});
}

jitstat_site jitstat_define_line(jitstat_method method, uint32_t line) {
    return jitstat_define_site_as(&(jitstat_site_info){.method = method, .line = line});
}

jitstat_site jitstat_define_opcode(const char *bytecode) {
    return (jitstat_site){session_define(&(struct trace_event){
        .kind = TRACE_SITE, .site = {.bytecode = trace_text_of(bytecode), .fast_cell = 1}})};
}

void jitstat_add_hits(jitstat_site site, uint64_t fast, uint64_t slow) {
    jitstat_add((jitstat_counter){site.index}, fast);
    jitstat_add((jitstat_counter){site.index + 1}, slow);
}

jitstat_counter jitstat_define_typed_op(const char *name) {
    return (jitstat_counter){session_define(&(struct trace_event){
        .kind = TRACE_CELL, .cell = {.kind = TRACE_CELL_TYPED_OP, .name = trace_text_of(name)}})};
}

void jitstat_add_slowly_v1(uint32_t cell, uint64_t amount) {
    if (!session_enter_to_record()) {
        session_rest();
        return;
    }
    cells_add(cell, amount);
    struct thread *thread = session_join();
    if (thread)
        cells_reach(thread, cell);
    session_leave();
}
