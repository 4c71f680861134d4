/* A trace with more spans than the lanes keep, against a plain list of those spans. */
#include <criterion/criterion.h>

#include "tests/viewer/draft.h"
#include "viewer/model/attributes.h"
#include "viewer/model/zoom.h"

enum { SPANS = 700000, RARE_EVERY = 50021, COLUMNS = 100 };

static struct draft *draft;
static struct model *model;
static struct window *spans;
static const struct track *track;

static void record_spans(void) {
    draft = draft_new();
    spans = g_new(struct window, SPANS);
    GRand *random = g_rand_new_with_seed(7);
    uint32_t phases[] = {draft_phase(draft, "common"), draft_phase(draft, "rare")};
    uint64_t time = 0;
    for (int i = 0; i < SPANS; i++) {
        bool is_rare = i % RARE_EVERY == 9;
        spans[i].from = time += (uint64_t)g_rand_int_range(random, 1, 90);
        trace_write_begin(&draft->writer, &draft->lane, time, phases[is_rare]);
        if (is_rare)
            trace_write_step(&draft->writer, &draft->lane, time, TRACE_STEP_SET_NUMBER,
                             &(struct trace_detail){.key = trace_text_of("nth"), .number = i});
        spans[i].to = time += i % 9973 == 0 ? 20000 : (uint64_t)g_rand_int_range(random, 1, 90);
        trace_write_end(&draft->writer, &draft->lane, time, phases[is_rare]);
    }
    g_rand_free(random);
    model = draft_replay(draft, time, NEED_LANES | NEED_ZOOM);
    track = model->tracks->pdata[0];
    cr_assert_gt(model->grain, 0);
}

static void free_spans(void) {
    model_free(model);
    draft_free(draft);
    g_free(spans);
}

TestSuite(zoom, .init = record_spans, .fini = free_spans);

Test(zoom, close_up_every_column_holds_exactly_its_spans) {
    for (int first = 0; first + COLUMNS * 20 < SPANS; first += 9973 * 3 + 1) {
        struct slot slots[COLUMNS];
        struct canvas canvas = {spans[first].from + 3, 20, COLUMNS, 0, 1, slots};
        zoom_paint(model, track, &canvas);
        for (int column = 0; column < COLUMNS; column++) {
            struct window window = {canvas.from + 20U * column, canvas.from + 20U * (column + 1)};
            uint64_t busy = 0;
            for (int i = first; spans[i].from < window.to; i++)
                busy += window_overlap(window, spans[i].from, spans[i].to);
            cr_assert_eq(slots[column].busy, busy);
            cr_assert_eq(slots[column].phase != NULL, busy > 0);
        }
    }
}

Test(zoom, from_afar_a_spike_is_the_longest_of_its_column) {
    struct slot slots[COLUMNS];
    struct canvas canvas = {0, model->end / COLUMNS + 1, COLUMNS, 0, 1, slots};
    zoom_paint(model, track, &canvas);
    for (int i = 0; i < SPANS; i += 9973)
        cr_assert_eq(slots[spans[i].from / canvas.step].longest, 20000, "span %d", i);
}

Test(zoom, stepping_visits_each_span_of_a_phase_with_its_attributes) {
    const struct phase *rare = model->phases->pdata[1];
    uint64_t time = 0;
    for (int i = 9; i < SPANS; i += RARE_EVERY) {
        uint64_t earlier = time;
        time = zoom_neighbour(model, rare, time, true).start;
        struct span span = zoom_span_at(track, 0, time, (struct window){time, time + 100000});
        cr_assert(span.phase == rare && span.start == spans[i].from && span.end == spans[i].to);
        cr_assert_eq(zoom_neighbour(model, rare, time, false).start, earlier);
        GArray *attributes = zoom_attributes(&span);
        cr_assert_eq(attributes_find(attributes, "nth")->number, i);
        attributes_drop(attributes);
    }
    cr_assert_null(zoom_neighbour(model, rare, time, true).phase);
}
