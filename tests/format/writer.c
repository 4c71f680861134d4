#include <stdlib.h>
#include <unistd.h>

#include "tests/format/fixture.h"

TestSuite(writer, .init = fixture_start, .fini = fixture_end, .timeout = 60);

static struct trace_lane lane = {.thread = 1};

Test(writer, bytes_are_those_of_the_specification) {
    struct trace_text command = TEXT("vm");
    WRITE(.kind = TRACE_HEADER,
          .header = {.pid = 42, .start_unix_ns = 7, .command = {&command, 1}});
    WRITE(.kind = TRACE_METHOD, .ref = 1, .method = {TEXT("u"), {0, false}, TEXT("f"), 9});
    WRITE(.kind = TRACE_SITE, .ref = 1, .site = {1, 3, {4, true}, TEXT("+"), 1});
    trace_write_count(&writer, 100, 2, 90);
    trace_write_count(&writer, 100, 1, 10);
    trace_write_begin(&writer, &lane, 20, 5);
    trace_write_end(&writer, &lane, 23, 5);
    WRITE(.kind = TRACE_END, .end.time = 101);
    static const char expected[] = "\x96\xa7jitstat\x01\x02\x2a\x07\x91\xa2vm"
                                   "\x96\x01\x01\xa1u\xc0\xa1\x66\x09"
                                   "\x97\x02\x01\x01\x04\xa1+\x03\x01"
                                   "\x93\x0b\x64\xdc\x00\x04\x02\x5a\xff\x0a"
                                   "\x95\x0c\x01\x14\x90\xdc\x00\x03\x05\x00\xfc"
                                   "\x92\x0e\x65";
    char bytes[sizeof expected] = "";
    cr_assert_eq(start_reading(), sizeof expected - 1);
    cr_assert_eq(pread(file, bytes, sizeof bytes, 0), sizeof expected - 1);
    cr_assert_arr_eq(bytes, expected, sizeof expected);
}

Test(writer, definitions_come_back_as_written) {
    const uint32_t types[] = {2, 0, 1};
    const struct trace_text whole[] = {TEXT("a"), TEXT("b")};
    WRITE(.kind = TRACE_HEADER);
    WRITE(.kind = TRACE_METHOD, .ref = 1,
          .method = {TEXT("u"), {UINT64_MAX, true}, TEXT("\xff"), 0});
    WRITE(.kind = TRACE_SITE, .ref = 1, .site = {.method = 1});
    WRITE(.kind = TRACE_STACK, .ref = 1, .stack = {1, 0});
    WRITE(.kind = TRACE_TYPE, .ref = 1, .type = {TEXT("Int"), 0, 0});
    WRITE(.kind = TRACE_TYPE, .ref = 2, .type = {TEXT("Scalar"), TRACE_TYPE_READ_WRITE, 1});
    WRITE(.kind = TRACE_TUPLE, .ref = 1, .tuple.types = {types, 3});
    WRITE(.kind = TRACE_CELL, .ref = 1,
          .cell = {.kind = TRACE_CELL_SEEN_TYPE, .owner = 1, .context = 1, .subject = 2});
    WRITE(.kind = TRACE_RATIO, .ref = 1, .ratio = {TEXT("share"), TEXT("a"), {whole, 2}});
    WRITE(.kind = TRACE_MARK, .mark = {TRACE_MAX_TIME, TEXT("warm")});
    start_reading();

    struct trace_method method = next_event(TRACE_METHOD).method;
    cr_assert(method.id.known && method.id.value == UINT64_MAX && text_is(method.name, "\xff"));
    cr_assert_not(next_event(TRACE_SITE).site.bc_index.known);
    cr_assert_eq(next_event(TRACE_STACK).stack.site, 1);
    next_event(TRACE_TYPE);
    struct trace_type type = next_event(TRACE_TYPE).type;
    cr_assert(text_is(type.name, "Scalar") && type.flags == 2 && type.inner == 1);
    struct trace_refs refs = next_event(TRACE_TUPLE).tuple.types;
    cr_assert(refs.size == 3 && memcmp(refs.items, types, sizeof types) == 0);
    struct trace_cell cell = next_event(TRACE_CELL).cell;
    cr_assert(cell.kind == 10 && cell.owner == 1 && cell.context == 1 && cell.subject == 2);
    struct trace_ratio ratio = next_event(TRACE_RATIO).ratio;
    cr_assert(ratio.whole.size == 2 && text_is(ratio.whole.items[1], "b"));
    cr_assert_eq(next_event(TRACE_MARK).mark.time, TRACE_MAX_TIME);
    cr_assert_eq(read_to_end(), TRACE_NO_MORE);
}

Test(writer, counts_and_readings_keep_all_64_bits) {
    write_preamble();
    trace_write_count(&writer, 5, 3, UINT64_MAX);
    trace_write_reading(&writer, 5, 1, INT64_MIN);
    start_reading();
    struct trace_counts counts = next_event(TRACE_COUNTS).counts;
    cr_assert_eq(counts.size, 2);
    cr_assert(counts.items[0].cell == 3 && counts.items[0].value == UINT64_MAX);
    cr_assert(counts.items[1].cell == 1 && (int64_t)counts.items[1].value == INT64_MIN);
}

Test(writer, a_large_flush_is_split_into_batches_of_one_time) {
    write_preamble();
    for (uint64_t i = 0; i < 100000; i++)
        trace_write_count(&writer, 5, 1 + i % 3, i);
    start_reading();
    for (uint64_t i = 0; i < 100000;) {
        struct trace_counts counts = next_event(TRACE_COUNTS).counts;
        cr_assert(counts.time == 5 && counts.size <= 2048);
        for (size_t at = 0; at < counts.size; at++, i++)
            if (counts.items[at].cell != 1 + i % 3 || counts.items[at].value != i)
                cr_assert_fail("item %zu", (size_t)i);
    }
}

/* Gaps of every size, so that each width of integer is met at both of its bounds. */
static uint64_t gap(uint64_t step) {
    return (UINT64_C(1) << step / 6 % 36) - 1 + step % 3;
}

Test(writer, every_batch_of_spans_can_be_read_alone) {
    write_preamble();
    trace_write_begin(&writer, &lane, 7, 3);
    uint64_t time = 7;
    for (uint64_t step = 0; step < 200000; step += 2) {
        trace_write_begin(&writer, &lane, time += gap(step), 1 + step / 2 % 2);
        trace_write_end(&writer, &lane, time += gap(step + 1), 1 + step / 2 % 2);
    }
    start_reading();
    time = 7;
    for (uint64_t step = 0; step < 200000;) {
        struct trace_spans spans = next_event(TRACE_SPANS).spans;
        cr_assert_leq(spans.size, 4096);
        if (step > 0) {
            cr_assert_eq(spans.depth, 1 + step % 2);
            cr_assert(spans.stack[0].phase == 3 && spans.stack[0].start == 7);
            cr_assert(step % 2 == 0 || spans.stack[1].start == time);
        }
        for (size_t at = step == 0; at < spans.size; at++, step++) {
            const struct trace_step *read = &spans.steps[at];
            bool fits = step % 2
                            ? read->kind == TRACE_STEP_END_INNERMOST
                            : read->kind == TRACE_STEP_BEGIN && read->phase == 1 + step / 2 % 2;
            time += gap(step);
            if (!fits || read->time != time)
                cr_assert_fail("step %zu", (size_t)step);
        }
    }
}

Test(writer, a_clock_that_steps_back_starts_a_new_batch) {
    write_preamble();
    trace_write_begin(&writer, &lane, 100, 1);
    trace_write_end(&writer, &lane, 60, 1);
    start_reading();
    cr_assert_eq(next_event(TRACE_SPANS).spans.time, 100);
    struct trace_spans second = next_event(TRACE_SPANS).spans;
    cr_assert(second.depth == 1 && second.steps[0].time == 60);
}

Test(writer, ending_an_outer_phase_ends_those_inside) {
    write_preamble();
    for (uint32_t phase = 1; phase <= 3; phase++)
        trace_write_begin(&writer, &lane, phase, phase);
    trace_write_end(&writer, &lane, 9, 2);
    cr_assert_eq(lane.depth, 1);
    trace_write_end(&writer, &lane, 9, 3);
    cr_assert_eq(lane.depth, 1);
    start_reading();
    struct trace_step step = next_event(TRACE_SPANS).spans.steps[3];
    cr_assert(step.kind == TRACE_STEP_END_OUTER && step.detail->phase == 2);
}

static void nest_too_deep(void) {
    write_preamble();
    trace_write_begin(&writer, &lane, 0, 1);
    for (int depth = 1; depth < TRACE_MAX_DEPTH + 10; depth++)
        trace_write_begin(&writer, &lane, 0, 2);
}

Test(writer, spans_past_the_depth_limit_are_counted_and_their_ends_absorbed) {
    nest_too_deep();
    for (int i = 0; i < 11; i++)
        trace_write_end(&writer, &lane, 1, 2);
    cr_assert_eq(lane.depth, TRACE_MAX_DEPTH - 1);
    start_reading();
    size_t left_out = 0;
    for (struct trace_event event; trace_read(reader, &event) == TRACE_OK;)
        for (size_t i = 0; event.kind == TRACE_SPANS && i < event.spans.size; i++)
            left_out += event.spans.steps[i].kind == TRACE_STEP_TOO_DEEP;
    cr_assert_eq(left_out, 10);
}

Test(writer, a_longjmp_from_past_the_depth_limit_empties_the_stack) {
    nest_too_deep();
    trace_write_end(&writer, &lane, 1, 1);
    cr_assert(lane.depth == 0 && lane.too_deep == 0);
}

Test(writer, the_largest_events_fit_wherever_they_start) {
    static char name[TRACE_MAX_NAME + 10];
    const struct trace_text text = {name, sizeof name};
    nest_too_deep();
    for (size_t round = 0; round < 20; round++) {
        WRITE(.kind = TRACE_MARK, .mark.name = {name, round * 3000});
        trace_write_step(&writer, &lane, TRACE_MAX_TIME, TRACE_STEP_SET_TEXT,
                         &(struct trace_detail){.key = text, .text = text});
        cr_assert_leq(writer.used, sizeof writer.bytes);
    }
    start_reading();
    for (int round = 0; round < 20; round++) {
        next_event(TRACE_MARK);
        cr_assert_eq(next_event(TRACE_SPANS).spans.steps[0].detail->text.size, TRACE_MAX_NAME);
    }
}

static bool refuse(void *calls, const char *bytes, size_t size) {
    (void)bytes, (void)size;
    ++*(int *)calls;
    return false;
}

Test(writer, nothing_follows_a_failed_write) {
    int calls = 0;
    trace_writer_init(&writer, refuse, &calls);
    for (int round = 0; round < 2; round++) {
        write_preamble();
        cr_assert_not(trace_writer_flush(&writer));
    }
    cr_assert_eq(calls, 1);
}
