#include <errno.h>

#include "format/catalog.h"
#include "tests/format/fixture.h"

static struct trace_catalog catalog;

static void end(void) {
    trace_catalog_clear(&catalog);
    fixture_end();
}

TestSuite(catalog, .init = fixture_start, .fini = end, .timeout = 60);

#define DEFINE(...) trace_catalog_define(&catalog, &(struct trace_event){__VA_ARGS__})

static uint32_t method(const char *unit, uint64_t id, const char *name, uint32_t line) {
    return DEFINE(.kind = TRACE_METHOD,
                  .method = {trace_text_of(unit), trace_known(id), trace_text_of(name), line})
        ->event.ref;
}

Test(catalog, each_identifying_field_tells_definitions_apart) {
    for (int round = 0; round < 2; round++) {
        cr_assert_eq(method("ab", 1, "c", 1), 1);
        cr_assert_eq(method("a", 1, "bc", 1), 2);
        cr_assert_eq(method("ab", 1 + (UINT64_C(1) << 40), "c", 1), 3);
        cr_assert_eq(method("ab", 1, "c", 2), 4);
    }
}

Test(catalog, refs_survive_growth) {
    for (int round = 0; round < 2; round++)
        for (uint32_t id = 1; id <= 20000; id++)
            if (method("unit", id, "name", 0) != id)
                cr_assert_fail("method %u", id);
    cr_assert_eq(catalog.size, 20000);
}

Test(catalog, texts_are_copied_and_terminated) {
    char name[] = "compiler";
    const struct trace_entry *entry = DEFINE(.kind = TRACE_PHASE, .phase.name = {name, 7});
    name[0] = 'X';
    cr_assert_str_eq(entry->event.phase.name.data, "compile");
}

Test(catalog, only_a_site_that_counts_hits_takes_cells) {
    cr_assert_eq(DEFINE(.kind = TRACE_CELL)->event.ref, 1);
    cr_assert_eq(DEFINE(.kind = TRACE_SITE, .site.fast_cell = 1)->event.site.fast_cell, 2);
    cr_assert_eq(DEFINE(.kind = TRACE_SITE, .site.bytecode = TEXT("x"))->event.site.fast_cell, 0);
    cr_assert_eq(DEFINE(.kind = TRACE_CELL, .cell.kind = TRACE_CELL_GAUGE)->event.ref, 4);
}

Test(catalog, each_definition_is_written_once) {
    WRITE(.kind = TRACE_HEADER);
    for (uint64_t id = 1; id <= 3; id++) {
        method("unit", 1, "name", 0);
        method("unit", id, "name", 0);
        trace_catalog_write(&catalog, &writer);
    }
    start_reading();
    for (uint64_t id = 1; id <= 3; id++)
        cr_assert_eq(next_event(TRACE_METHOD).method.id.value, id);
    cr_assert_eq(trace_read(reader, &(struct trace_event){0}), TRACE_NO_MORE);
}

Test(catalog, the_limit_on_refs_is_an_error_of_its_own) {
    catalog.refs[TRACE_CELL] = TRACE_MAX_REFS - 1;
    cr_assert_null(DEFINE(.kind = TRACE_SITE, .site.fast_cell = 1));
    cr_assert_eq(errno, EOVERFLOW);
    cr_assert_eq(DEFINE(.kind = TRACE_CELL)->event.ref, TRACE_MAX_REFS);
}
