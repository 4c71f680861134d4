#include <unistd.h>

#include "tests/format/fixture.h"

TestSuite(reader, .init = fixture_start, .fini = fixture_end, .timeout = 60);

static void write_sample(void) {
    static struct trace_lane lane = {.thread = 1};
    write_preamble();
    trace_write_begin(&writer, &lane, 1000, 1);
    trace_write_step(&writer, &lane, 2000, TRACE_STEP_SET_TEXT,
                     &(struct trace_detail){.key = TEXT("key"), .text = TEXT("text")});
    trace_write_count(&writer, 3000, 2, 1234567);
    trace_write_end(&writer, &lane, 4000, 1);
    WRITE(.kind = TRACE_END, .end.time = 5000);
}

Test(reader, a_trace_cut_at_any_byte_gives_every_whole_event) {
    write_sample();
    uint64_t size = start_reading();
    uint64_t ends[16] = {0};
    size_t events = 0;
    for (struct trace_event event; trace_read(reader, &event) == TRACE_OK;)
        ends[++events] = trace_reader_offset(reader);
    cr_assert(events == 12 && ends[events] == size);
    while (size-- > 0) {
        cr_assert_eq(ftruncate(file, (off_t)size), 0);
        events -= ends[events] > size;
        start_reading();
        cr_assert_eq(read_to_end(), ends[events] == size ? TRACE_NO_MORE : TRACE_CUT);
        cr_assert_eq(trace_reader_offset(reader), ends[events]);
    }
}

Test(reader, a_file_that_grows_is_read_on) {
    write_preamble();
    RAW("\x93\x0d\x05\xa4wa");
    start_reading();
    cr_assert_eq(read_to_end(), TRACE_CUT);
    RAW("rm");
    cr_assert(text_is(next_event(TRACE_MARK).mark.name, "warm"));
}

Test(reader, unknown_kinds_and_extra_fields_are_passed_over) {
    write_preamble();
    RAW("\x92\x63\x81\x01\x02");                             /* event 99, with a map */
    RAW("\x94\x0d\x05\xc4\x01m\x92\x01\x02");                /* a mark in bin, with a field more */
    RAW("\x9a\x06\x04\x63\x09\x09\x00\xa0\x09\x09\x09");     /* a cell of kind 99 */
    RAW("\x95\x0c\x01\x0a\x90\x93\x93\x63\x05\xc0\x01\x02"); /* step 99, then a begin */
    start_reading();
    cr_assert(text_is(next_event(TRACE_MARK).mark.name, "m"));
    cr_assert_eq(next_event(TRACE_CELL).ref, 4);
    struct trace_spans spans = next_event(TRACE_SPANS).spans;
    cr_assert(spans.size == 2 && spans.steps[1].time == 10 + 5 + 2);
}

Test(reader, an_empty_text_points_somewhere) {
    write_preamble();
    RAW("\x93\x0d\x05\xa0"
        "\x93\x0d\x06\xc4\x00");
    start_reading();
    cr_assert_not_null(next_event(TRACE_MARK).mark.name.data);
    cr_assert_not_null(next_event(TRACE_MARK).mark.name.data);
}

Test(reader, a_newer_minor_version_is_read_and_a_newer_major_refused_by_name) {
    RAW("\x96\xa7jitstat\x01\x09\x00\x00\x90"
        "\x92\xa7jitstat\x02");
    start_reading();
    cr_assert_eq(next_event(TRACE_HEADER).header.minor, 9);
    cr_assert_eq(read_to_end(), TRACE_TOO_NEW);
    cr_assert_not_null(strstr(trace_reader_problem(reader), "version 2"));
}

Test(reader, foreign_files_are_named_as_such) {
    const struct trace_text files[] = {TEXT("hello\n"), TEXT("\0\0\0\0"), TEXT("\x92\x0e\x01"),
                                       TEXT("\xc1"), TEXT("\xdb\x10\x00\x00\x00")};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        append_raw(files[i].data, files[i].size);
        start_reading();
        cr_assert_eq(read_to_end(), TRACE_FOREIGN, "file %zu", i);
        fixture_end();
        fixture_start();
    }
}

Test(reader, damage_is_reported_with_its_offset_and_cause) {
    const struct {
        struct trace_text bytes;
        const char *cause;
    } cases[] = {
        {TEXT("\xc1"), "not valid msgpack"},
        {TEXT("\x00"), "expected an event"},
        {TEXT("\x91\x0e"), "expected more fields"},
        {TEXT("\x92\x0e\xff"), "expected an unsigned integer in range"},
        {TEXT("\x93\x0d\x01\x01"), "expected a string"},
        {TEXT("\x94\x08\x05\xa0\x00"), "phase 5 is defined out of order"},
        {TEXT("\x93\x0b\x01\x92\x04\x01"), "cell 4 is not defined"},
        {TEXT("\x93\x0b\x01\x91\x01"), "expected whole pairs"},
        {TEXT("\x95\x0c\x02\x01\x90\x90"), "thread 2 is not defined"},
        {TEXT("\x95\x0c\x01\x01\x90\x92\x04\x01"), "phase 4 is not defined"},
        {TEXT("\x95\x0c\x01\x01\x90\x91\x01"), "expected a time after a phase"},
        {TEXT("\x95\x0c\x01\x01\x90\x91\xd3\x80\0\0\0\0\0\0\0"), "expected a time in range"},
        {TEXT("\x9a\x06\x04\x05\x00\x00\x00\xa0\x01\x00\x00"), "site 1 is not defined"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_preamble();
        uint64_t offset = start_reading();
        append_raw(cases[i].bytes.data, cases[i].bytes.size);
        cr_assert_eq(read_to_end(), TRACE_DAMAGED, "%s", cases[i].cause);
        cr_assert_str_eq(trace_reader_problem(reader), cases[i].cause);
        cr_assert_eq(trace_reader_offset(reader), offset);
        fixture_end();
        fixture_start();
    }
}

Test(reader, a_name_past_the_limit_is_refused) {
    static const char name[TRACE_MAX_NAME + 1];
    write_preamble();
    RAW("\x93\x0d\x01\xdb\x00\x01\x00\x01");
    append_raw(name, sizeof name);
    start_reading();
    cr_assert_eq(read_to_end(), TRACE_PAST_LIMIT);
    cr_assert_str_eq(trace_reader_problem(reader), "past the limit of 65536 bytes in a name");
}

Test(reader, a_second_header_starts_refs_again) {
    write_preamble();
    write_preamble();
    WRITE(.kind = TRACE_HEADER);
    uint64_t offset = start_reading();
    RAW("\x93\x0b\x01\x92\x01\x01");
    cr_assert_eq(read_to_end(), TRACE_DAMAGED);
    cr_assert_eq(trace_reader_offset(reader), offset);
}

Test(reader, a_batch_can_be_read_again_by_its_offset) {
    write_sample();
    start_reading();
    next_event(TRACE_COUNTS);
    uint64_t offset = trace_reader_event_offset(reader);
    start_reading();
    trace_reader_seek(reader, offset);
    cr_assert_eq(next_event(TRACE_COUNTS).counts.items[0].value, 1234567);
    cr_assert_eq(next_event(TRACE_SPANS).spans.stack[0].start, 1000);
}
