#include "viewer/vms/spidermonkey/cycle.h"

#include "viewer/import/output.h"
#include "viewer/import/pattern.h"

enum { FIELD_INDENT = 2, PHASE_INDENT = 6, LEVEL_INDENT = 2, ARENA_BYTES = 4096 };

void gc_cycle_init(struct gc_cycle *cycle) {
    *cycle = (struct gc_cycle){.facts = g_array_new(false, false, sizeof(struct gc_fact)),
                               .slices = g_array_new(false, false, sizeof(struct gc_slice)),
                               .slice_facts = g_array_new(false, false, sizeof(struct gc_fact)),
                               .texts = g_string_chunk_new(16384)};
}

void gc_cycle_destroy(struct gc_cycle *cycle) {
    g_array_unref(cycle->facts);
    g_array_unref(cycle->slices);
    g_array_unref(cycle->slice_facts);
    g_string_chunk_free(cycle->texts);
}

void gc_cycle_reset(struct gc_cycle *cycle) {
    gc_cycle_destroy(cycle);
    gc_cycle_init(cycle);
}

uint64_t gc_cycle_length(const struct gc_cycle *cycle) {
    if (cycle->slices->len == 0)
        return 0;
    struct gc_slice last = g_array_index(cycle->slices, struct gc_slice, cycle->slices->len - 1);
    return time_after(last.offset, last.pause);
}

static void add_fact(struct gc_cycle *cycle, struct gc_fact fact) {
    bool of_slice = cycle->part == GC_SLICE_FIELDS || cycle->part == GC_SLICE_PHASES;
    if (fact.text.data)
        fact.text.data =
            g_string_chunk_insert_len(cycle->texts, fact.text.data, (gssize)fact.text.size);
    g_array_append_val(of_slice ? cycle->slice_facts : cycle->facts, fact);
    if (cycle->part == GC_SLICE_PHASES)
        cycle->whole_facts = cycle->slice_facts->len;
}

static void add_text(struct gc_cycle *cycle, const char *key, struct trace_text text) {
    add_fact(cycle, (struct gc_fact){.key = key, .text = text});
}

static void add_number(struct gc_cycle *cycle, const char *key, uint64_t number) {
    add_fact(cycle, (struct gc_fact){.key = key, .number = number});
}

static uint64_t bytes_of(uint64_t millionths_of_mebibyte) {
    return (uint64_t)((double)millionths_of_mebibyte * 1.048576 + 0.5);
}

/* Lines whose numbers are attributes as they stand. */
static bool read_numbers(struct gc_cycle *cycle, struct trace_text line) {
    static const struct {
        const char *pattern;
        const char *keys[3];
    } forms[] = {
        {"Zones Collected: %u of %u (-%u)", {"zones_collected", "zones_total", "zones_swept"}},
        {"Compartments Collected: %u of %u (-%u)",
         {"compartments_collected", "compartments_total", "compartments_swept"}},
        {"MinorGCs since last GC: %u", {"minor_collections"}},
        {"Store Buffer Overflows: %u", {"store_buffer_overflows"}},
        {"SCC Sweep Total (MaxPause): %fms (%fms)", {"scc_total_ns", "scc_max_ns"}},
    };
    uint64_t numbers[3] = {0};
    for (size_t form = 0; form < G_N_ELEMENTS(forms); form++) {
        if (!match(line, forms[form].pattern, &numbers[0], &numbers[1], &numbers[2]))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(numbers) && forms[form].keys[i]; i++)
            add_number(cycle, forms[form].keys[i], numbers[i]);
        return true;
    }
    return false;
}

/* The VM prints the difference and the sum of the chunks made and destroyed. */
static bool read_chunks(struct gc_cycle *cycle, struct trace_text line) {
    uint64_t difference = 0;
    uint64_t sum = 0;
    bool grew = match(line, "Chunk Delta (magnitude): +%u %*(%u)", &difference, &sum);
    if (!grew && !match(line, "Chunk Delta (magnitude): -%u %*(%u)", &difference, &sum))
        return false;
    if (difference > sum)
        return false;
    uint64_t made = (grew ? sum + difference : sum - difference) / 2;
    add_number(cycle, "chunks_made", made);
    add_number(cycle, "chunks_destroyed", sum - made);
    return true;
}

static bool read_heading(struct gc_cycle *cycle, struct trace_text line) {
    struct trace_text text;
    uint64_t size = 0;
    if (match(line, "Invocation Kind: %s", &text)) {
        add_text(cycle, "kind", text);
    } else if (match(line, "Reason: %s", &text)) {
        add_text(cycle, "reason", text);
        cycle->shuts_down = text_is(text, "DESTROY_RUNTIME");
    } else if (match(line, "Incremental: no - %s", &text)) {
        add_text(cycle, "nonincremental_reason", text);
    } else if (match(line, "HeapSize: %f MiB", &size)) {
        add_number(cycle, "heap_bytes", bytes_of(size));
    } else if (match(line, "Arenas Relocated: %f MiB", &size)) {
        add_number(cycle, "arenas_relocated", (bytes_of(size) + ARENA_BYTES / 2) / ARENA_BYTES);
    } else {
        return text_is(line, "Incremental: yes") || match(line, "MMU 20ms:%*") ||
               read_numbers(cycle, line) || read_chunks(cycle, line);
    }
    return true;
}

/* Firefox puts words around the time, as in "INTERRUPTED 6.5ms (idle)". */
static void add_budget(struct gc_cycle *cycle, struct trace_text budget) {
    uint64_t nanoseconds = 0;
    struct trace_text from_number = budget;
    for (; from_number.size > 0 && !g_ascii_isdigit(*from_number.data); from_number.size--)
        from_number.data++;
    if (match(from_number, "%fms%*", &nanoseconds))
        add_number(cycle, "budget_ns", nanoseconds);
    if (!text_is(budget, "unlimited") && !match(budget, "%fms", &nanoseconds))
        add_text(cycle, "budget_text", budget);
}

/* Offsets and pauses are rounded apart, so a slice can seem to start 1 us inside the last one. */
static void add_slice(struct gc_cycle *cycle, uint64_t offset, uint64_t pause) {
    uint64_t earliest = gc_cycle_length(cycle);
    struct gc_slice slice = {MAX(offset, earliest), pause, cycle->whole_facts};
    g_array_append_val(cycle->slices, slice);
    cycle->whole_facts = cycle->slice_facts->len;
    cycle->part = GC_SLICE_PHASES;
}

static bool read_slice_field(struct gc_cycle *cycle, struct trace_text line) {
    struct trace_text text;
    struct trace_text last;
    uint64_t first = 0;
    uint64_t second = 0;
    if (match(line, "Reason: %s", &text)) {
        add_text(cycle, "reason", text);
    } else if (match(line, "Trigger: %f MiB of %f MiB threshold", &first, &second)) {
        add_number(cycle, "trigger_bytes", bytes_of(first));
        add_number(cycle, "threshold_bytes", bytes_of(second));
    } else if (match(line, "Reset: yes - %s", &text)) {
        add_text(cycle, "reset_reason", text);
    } else if (match(line, "State: %s -> %s", &text, &last)) {
        add_text(cycle, "first_state", text);
        add_text(cycle, "last_state", last);
    } else if (match(line, "Page Faults: %u", &first)) {
        add_number(cycle, "page_faults", first);
    } else if (match(line, "Pause: %fms of %s budget (@ %fms)", &first, &text, &second)) {
        take_indent(&text);
        add_budget(cycle, text);
        add_slice(cycle, second, first);
    } else {
        return text_is(line, "Trigger: n/a") || text_is(line, "Reset: no");
    }
    return true;
}

/* These run between slices, though the VM lists them under the slice before. */
static bool is_outside_slices(struct trace_text phase) {
    return text_is(phase, "All Minor GCs") || text_is(phase, "Minor GCs to Evict Nursery") ||
           text_is(phase, "Trace Heap");
}

static bool read_phase(struct gc_cycle *cycle, struct trace_text line, size_t indent) {
    struct gc_fact phase = {.level = (uint32_t)(indent - PHASE_INDENT) / LEVEL_INDENT};
    const char *colon = memrchr(line.data, ':', line.size);
    if (!colon)
        return false;
    phase.text = (struct trace_text){line.data, (size_t)(colon - line.data)};
    if (!match((struct trace_text){colon, line.size - phase.text.size}, ": %fms", &phase.number))
        return false;
    bool in_totals = cycle->part == GC_TOTALS;
    if (phase.level == 0)
        cycle->outside_slices = is_outside_slices(phase.text);
    if (phase.level == 0 && text_is(phase.text, "All Minor GCs"))
        add_number(cycle, in_totals ? "minor_collections_ns" : "minor_collections_after_ns",
                   phase.number);
    /* Only the totals have all the time outside slices, and the rest of them is a sum of slices. */
    if (cycle->outside_slices != in_totals)
        return true;
    /* "Other" is the parent's own time, which the viewer works out. */
    if (phase.level > 0 && text_is(phase.text, "Other"))
        return true;
    if (phase.level > cycle->deepest_level) /* its parent's line was lost */
        return false;
    cycle->deepest_level = MIN(phase.level + 1, TRACE_MAX_DEPTH / 2);
    add_fact(cycle, phase);
    return true;
}

static bool read_divider(struct gc_cycle *cycle, struct trace_text line) {
    if (match(line, "---- Slice %* ----"))
        cycle->part = GC_SLICE_FIELDS;
    else if (text_is(line, "---- Totals ----"))
        cycle->part = GC_TOTALS;
    else
        return false;
    g_array_set_size(cycle->slice_facts, cycle->whole_facts);
    cycle->deepest_level = 0;
    cycle->outside_slices = false;
    return true;
}

bool gc_cycle_read(struct gc_cycle *cycle, struct trace_text line) {
    size_t indent = take_indent(&line);
    if (indent < FIELD_INDENT)
        return false;
    if (cycle->part != GC_TOTALS && read_divider(cycle, line))
        return true;
    if (cycle->part == GC_HEADING)
        return read_heading(cycle, line);
    if (cycle->part == GC_SLICE_FIELDS)
        return read_slice_field(cycle, line);
    if (indent >= PHASE_INDENT)
        return read_phase(cycle, line, indent);
    return cycle->part == GC_TOTALS &&
           (match(line, "Total Time: %*ms") || match(line, "Max Pause: %*ms"));
}
