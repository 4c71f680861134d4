#include "recorder/src/store/packed_sites.h"

#include "recorder/src/store/code.h"

/* Code that only samples know is never retired, so there is a limit on it. */
enum { MOST_SITES = 128 * 1024, TEXTS = 5, ALIGNMENT = sizeof(uint64_t) };

/* The start of a packed site. Its texts follow, each terminated. Equal sites must have equal bytes,
 * so there is no padding. */
struct numbers {
    uint64_t id;
    uint32_t method_line;
    uint32_t bc_index;
    uint32_t line;
    uint32_t column;
    uint32_t has_bytecode;
    uint32_t is_library;
};

static size_t sites_made;

uint32_t packed_sites_add(struct packed_sites *packed, const jitstat_method_info *method,
                          const jitstat_site_info *site) {
    const struct trace_text texts[TEXTS] = {
        trace_text_of(method->unit), trace_text_of(method->name), trace_text_of(method->label),
        trace_text_of(site->bytecode), trace_text_of(site->operand)};
    size_t size = sizeof(struct numbers);
    for (size_t i = 0; i < TEXTS; i++)
        size += texts[i].size + 1;
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    size_t offset = packed->size;
    packed->is_full |= size > PACKED_BYTES - offset;
    if (packed->is_full)
        return 0;
    char *at = memset(packed->bytes + offset, 0, size);
    memcpy(at,
           &(struct numbers){method->id, method->line, site->bc_index, site->line, site->column,
                             site->bytecode != NULL, method->is_library},
           sizeof(struct numbers));
    at += sizeof(struct numbers);
    for (size_t i = 0; i < TEXTS; at += texts[i++].size + 1)
        memcpy(at, texts[i].data, texts[i].size);
    packed->size += size;
    return PACKED_BIT | (uint32_t)offset;
}

static uint32_t define(const jitstat_method_info *method, jitstat_site_info site) {
    site.method.index = code_find_method(method);
    uint32_t id = code_find_site(&site);
    if (id != 0)
        return id;
    if (sites_made == MOST_SITES)
        return code_add_site(&(jitstat_site_info){
            .method = {code_add_method(&(jitstat_method_info){.name = "(other)"})}});
    sites_made++;
    site.method.index = code_add_method(method);
    return code_add_site(&site);
}

/* The bounds are checked because a VM may wrongly keep a site from an earlier sample. */
uint32_t packed_sites_define(const char *bytes, size_t size, uint32_t site) {
    size_t at = (site & ~PACKED_BIT) + sizeof(struct numbers);
    if (at > size)
        return 0;
    struct numbers numbers;
    memcpy(&numbers, bytes + at - sizeof numbers, sizeof numbers);
    const char *texts[TEXTS];
    for (size_t i = 0; i < TEXTS; i++) {
        const char *end = memchr(bytes + at, '\0', size - at);
        if (!end)
            return 0;
        texts[i] = bytes + at;
        at = (size_t)(end + 1 - bytes);
    }
    return define(&(jitstat_method_info){texts[0], numbers.id, texts[1], numbers.method_line,
                                         texts[2], numbers.is_library},
                  (jitstat_site_info){.bc_index = numbers.bc_index,
                                      .bytecode = numbers.has_bytecode ? texts[3] : NULL,
                                      .line = numbers.line,
                                      .column = numbers.column,
                                      .operand = texts[4]});
}
