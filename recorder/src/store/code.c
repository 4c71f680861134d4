#include "recorder/src/store/code.h"

#include "recorder/src/store/retirement.h"
#include "recorder/src/store/sources.h"

static struct trace_event method_event(const jitstat_method_info *info) {
    return (struct trace_event){.kind = TRACE_METHOD,
                                .method = {.unit = trace_text_of(info->unit),
                                           .id = trace_known(info->id),
                                           .name = trace_text_of(info->name),
                                           .line = info->line,
                                           .label = trace_text_of(info->label)}};
}

uint32_t code_find_method(const jitstat_method_info *info) {
    struct trace_event event = method_event(info);
    return id_of(definitions_find(&event));
}

uint32_t code_add_method(const jitstat_method_info *info) {
    struct trace_event event = method_event(info);
    size_t before = definitions_count(TRACE_METHOD);
    struct definition *method = definitions_add(&event);
    if (definitions_count(TRACE_METHOD) > before) {
        retirement_consider(method);
        sources_add_method(method);
    }
    if (info->is_library)
        sources_set_library(info->unit);
    return id_of(method);
}

static struct trace_event site_event(const jitstat_site_info *info) {
    bool has_bytecode = info->bytecode != NULL;
    return (struct trace_event){.kind = TRACE_SITE,
                                .site = {.method = info->method.index,
                                         .line = info->line,
                                         .bc_index = {info->bc_index, has_bytecode},
                                         .bytecode = trace_text_of(info->bytecode),
                                         .fast_cell = has_bytecode,
                                         .column = info->column,
                                         .operand = trace_text_of(info->operand)}};
}

uint32_t code_find_site(const jitstat_site_info *info) {
    struct trace_event event = site_event(info);
    return info->method.index != 0 ? id_of(definitions_find(&event)) : 0;
}

uint32_t code_add_site(const jitstat_site_info *info) {
    struct trace_event event = site_event(info);
    return info->method.index != 0 ? id_of(definitions_add(&event)) : 0;
}

uint32_t code_add_stack(uint32_t site, uint32_t caller) {
    struct trace_event event = {.kind = TRACE_STACK, .stack = {site, caller}};
    bool has_room = definitions_count(TRACE_STACK) < MOST_STACKS;
    return id_of(has_room ? definitions_add(&event) : definitions_find(&event));
}
