#include "recorder/src/store/places.h"

#include "recorder/src/store/code.h"

/* Code that only samples know is never retired, so there is a limit on it. */
enum { MOST_SITES = 128 * 1024, TEXTS = 5, ALIGNMENT = sizeof(uint64_t) };

/* Equal places have equal bytes, so there is no padding. Its texts follow it, each terminated. */
struct place {
    uint64_t id;
    uint32_t method_line;
    uint32_t bc_index;
    uint32_t line;
    uint32_t column;
    uint32_t has_bytecode;
    uint32_t is_library;
};

static size_t sites_made;

uint32_t places_pack(struct places *places, const jitstat_method_info *method,
                     const jitstat_site_info *site) {
    const struct trace_text texts[TEXTS] = {
        trace_text_of(method->unit), trace_text_of(method->name), trace_text_of(method->label),
        trace_text_of(site->bytecode), trace_text_of(site->operand)};
    size_t size = sizeof(struct place);
    for (size_t i = 0; i < TEXTS; i++)
        size += texts[i].size + 1;
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    size_t offset = places->size;
    places->is_full |= size > PLACES_BYTES - offset;
    if (places->is_full)
        return 0;
    char *at = memset(places->bytes + offset, 0, size);
    memcpy(at,
           &(struct place){method->id, method->line, site->bc_index, site->line, site->column,
                           site->bytecode != NULL, method->is_library},
           sizeof(struct place));
    at += sizeof(struct place);
    for (size_t i = 0; i < TEXTS; at += texts[i++].size + 1)
        memcpy(at, texts[i].data, texts[i].size);
    places->size += size;
    return PLACE_BIT | (uint32_t)offset;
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
uint32_t places_define(const char *bytes, size_t size, uint32_t site) {
    size_t at = (site & ~PLACE_BIT) + sizeof(struct place);
    if (at > size)
        return 0;
    struct place place;
    memcpy(&place, bytes + at - sizeof place, sizeof place);
    const char *texts[TEXTS];
    for (size_t i = 0; i < TEXTS; i++) {
        const char *end = memchr(bytes + at, '\0', size - at);
        if (!end)
            return 0;
        texts[i] = bytes + at;
        at = (size_t)(end + 1 - bytes);
    }
    return define(&(jitstat_method_info){texts[0], place.id, texts[1], place.method_line, texts[2],
                                         place.is_library},
                  (jitstat_site_info){.bc_index = place.bc_index,
                                      .bytecode = place.has_bytecode ? texts[3] : NULL,
                                      .line = place.line,
                                      .column = place.column,
                                      .operand = texts[4]});
}
