#include "recorder/src/store/writing.h"

#include "format/ledger.h"
#include "format/schema.h"
#include "recorder/src/file/output.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/definitions.h"
#include "recorder/src/store/sources.h"

static volatile bool writer_is_out;
static uint32_t refs[TRACE_KINDS]; /* the highest of each kind */
static uint32_t admitted_second;

static struct definition *last_seen; /* NULL starts from the first */
static struct definition *before_waiting;
static bool has_waiting;

static uint32_t new_refs(enum trace_kind kind, uint32_t count) {
    uint32_t ref = refs[kind] + 1;
    refs[kind] += count;
    return ref;
}

static bool has_room(enum trace_kind kind) {
    bool fits = refs[kind] < trace_ref_limit(kind) && refs[TRACE_CELL] + 2 <= TRACE_MAX_REFS;
    if (!fits)
        state_give_up("past the format's limit on definitions");
    return fits;
}

/* False if it must wait. */
static bool write_definition(struct trace_writer *writer, struct definition *definition) {
    if (definition->held_until > admitted_second || !has_room(definition->event.kind))
        return false;
    struct trace_event event = definition->event;
    struct links links = links_of(&event);
    for (size_t i = 0; i < links.count; i++) {
        if (links.items[i].target->event.ref == 0)
            return false;
        link_set(&event, links.items[i], links.items[i].target->event.ref);
    }
    definition->event.ref = event.ref = new_refs(event.kind, 1);
    if (event.kind == TRACE_CELL) {
        cells_set_ref(definition->id, event.ref);
    } else if (event.kind == TRACE_SITE && event.site.fast_cell != 0) {
        event.site.fast_cell = new_refs(TRACE_CELL, 2);
        cells_set_ref(definition->id, event.site.fast_cell);
        cells_set_ref(definition->id + 1, event.site.fast_cell + 1);
    } else if (event.kind == TRACE_METHOD) {
        definition->held_until = 0;
        sources_method_written(definition);
    }
    /* Only a want of memory makes a definition close the ledger, which keeps the trace's totals. */
    bool was_closed = writer->ledger->is_closed;
    trace_write(writer, &event);
    if (writer->ledger->is_closed && !was_closed)
        state_give_up(OUT_OF_MEMORY);
    return true;
}

static void write_definitions(struct trace_writer *writer) {
    for (struct definition *next; (next = last_seen ? last_seen->next : definitions_first());
         last_seen = next) {
        if (!next->is_private && next->event.ref == 0 && !write_definition(writer, next) &&
            !has_waiting) {
            has_waiting = true;
            before_waiting = last_seen;
        }
    }
    admitted_second = 0;
}

struct trace_writer *writing_borrow(void) {
    if (writer_is_out)
        return NULL;
    signals_hold();
    writer_is_out = true;
    CRASH_FENCE();
    write_definitions(output_writer());
    return output_writer();
}

void writing_return(void) {
    CRASH_FENCE();
    writer_is_out = false;
    signals_release();
}

void writing_admit(uint32_t second) {
    admitted_second = second;
    if (has_waiting)
        last_seen = before_waiting;
    has_waiting = false;
}

void writing_rewind(void) {
    last_seen = NULL;
    has_waiting = false;
}

void writing_restart(void) {
    FOR_EACH_DEFINITION (each)
        each->event.ref = 0;
    memset(refs, 0, sizeof refs);
    writing_rewind();
}
