"""ZJIT's side exits by site, with the library preloaded."""

import os

import pytest

from ruby_support import (ADAPTER, PLANTED_EXITS, SQUARE, counters, executable, exits, exits_of,
                          own_report, record, write)
from support import TRACES, by, report, run, view

# Reading the counters every millisecond puts a read in the middle of everything.
BUSY = {"JITSTAT_FLUSH_MS": 1}


def assert_nothing_is_lost(result, trace):
    total = own_report(result)["side_exit_count"]
    assert counters(trace)["exit"] == sum(exits(trace).values()) == total


def test_planted_exits(tmp_path):
    # With no clock there is no interrupt, which would be an exit of its own.
    record("exits", tmp_path, TRACES / "planted.rb", 10_000, env={"JITSTAT_FLUSH_MS": 0})
    assert exits(tmp_path / "trace.mp") == PLANTED_EXITS
    assert os.listdir(tmp_path) == ["trace.mp"]
    views = report("top10,findings", tmp_path / "trace.mp")
    assert [(row["name"], row["exits"], row["fast"]) for row in views["top10"]["rows"]
            if row["exits"]] == [
        ("overflow", 10_000, None), ("sum", 10_000, None), ("late_poly", 5_000, None)]
    found = [(row["cause"], row["method"]) for row in views["findings"]["rows"] if row["cause"]]
    assert found[0] == ("fixnum_mult_overflow", "overflow") and set(found[1:]) == {
        ("guard_shape_failure", "sum"), ("guard_type_failure", "late_poly"),
        ("send/dynamic/send_without_block_polymorphic", None)}


def test_every_site_is_an_instruction_of_rubys_own_listing(tmp_path):
    record("exits", tmp_path, TRACES / "stdlib.rb", 0.1, env=BUSY)
    sites = [(reason["reason"], row) for reason in view("exits", tmp_path / "trace.mp")["rows"]
             for row in reason["rows"] if row["count"]]
    assert {reason for reason, row in sites if row["bcIndex"] is None} <= {"compile_error"}
    ours = {(row["unit"], row["method"], str(row["bcIndex"]), row["bytecode"], str(row["line"]))
            for _, row in sites if os.path.isfile(row["unit"] or "")}
    listing = record("interpreter", tmp_path, write(tmp_path, r"""
        def list(code)
          line = nil
          code.disasm.scan(/^(\d{4}) (\w+).*?(?:\( *(\d+)\)\S*|\S*)$/) do
            puts [code.path, code.label, $1.to_i, $2, line = $3 || line].join("\t")
          end
          code.each_child { list(it) }
        end
        ARGV.each { list(RubyVM::InstructionSequence.compile_file(it)) }
    """), *{place[0] for place in ours}, env={"JITSTAT_TRACE": ""}).stdout
    listed = {tuple(line.split("\t")) for line in listing.splitlines()}
    methods = {place[:2] for place in listed}  # which lack those that eval makes
    comparable = {place for place in ours if place[:2] in methods}
    assert len(comparable) > 20 and comparable - listed == set()


@pytest.mark.parametrize("work", [
    "8.times.map { Thread.new { 5000.times { square(BIG); Thread.pass if it % 50 == 0 } } }"
    ".each(&:join)",
    "fibers = 8.times.map { Fiber.new { loop { square(BIG); Fiber.yield } } }\n"
    "5000.times { fibers.each(&:resume) }",
    "GC.auto_compact = true\n"
    "8.times { 5000.times { square(BIG) }; "
    "GC.verify_compaction_references(expand_heap: it < 2, toward: :empty) }",
], ids=["threads", "fibers", "compaction"])
def test_no_exit_is_lost(work, tmp_path):
    result = record("exits", tmp_path, write(tmp_path, SQUARE + work),
                    env={**BUSY, "JITSTAT_EXIT_STACKS": 1})
    assert exits_of("square", tmp_path / "trace.mp") == 40_000
    assert_nothing_is_lost(result, tmp_path / "trace.mp")


def test_exits_in_ractors_keep_their_reason(tmp_path):
    result = record("exits", tmp_path, write(tmp_path, SQUARE + """
    2.times.map { Ractor.new { 5000.times { square(BIG) } } }.each(&:join)
    """), env=BUSY)
    assert_nothing_is_lost(result, tmp_path / "trace.mp")


@pytest.mark.parametrize("mode", ["zjit", "exits"])
def test_fork_gives_each_process_its_own_counts(mode, tmp_path):
    record(mode, tmp_path, write(tmp_path, SQUARE + """
    100.times { square(BIG) }
    (1..4).each { |count| Process.wait(fork { count.times { square(BIG) }; exit! if count.odd? }) }
    1000.times { square(BIG) }
    """))
    traces = [tmp_path / "trace.mp", *tmp_path.glob("trace.*.mp")]
    assert len(os.listdir(tmp_path)) == len(traces) + 1
    assert report("marks", *traces)["trace"]["complete"]
    expected = [1, 2, 3, 4, 1100]
    assert sorted(counters(trace)["exit/fixnum_mult_overflow"] for trace in traces) == expected
    if mode == "exits":
        assert sorted(exits_of("square", trace) for trace in traces) == expected


def test_stacks_name_the_callers(tmp_path):
    record("exits", tmp_path, write(tmp_path, SQUARE + """
    def left = square(BIG)
    def right = square(BIG)
    300.times { left }
    100.times { right }
    """), env={"JITSTAT_EXIT_STACKS": 1})
    [site] = by("reason", view("exits", tmp_path / "trace.mp"))["fixnum_mult_overflow"]["rows"]
    assert [("left" in row["stack"], "right" in row["stack"], row["count"])
            for row in site["rows"]] == [(True, False, 300), (False, True, 100)]


def test_without_the_preload_exits_have_reasons_and_the_trace_says_what_is_missing(tmp_path):
    record("zjit", tmp_path, TRACES / "planted.rb", 10_000)
    views = report("exits", tmp_path / "trace.mp")
    assert by("reason", views["exits"])["guard_type_failure"]["count"] == 5_000
    assert "preloaded" in views["trace"]["meaning"]


def preload_with(folder, source):
    """Makes Ruby seem different to the adapter, by replacing something that libruby exports."""
    run(["cc", "-shared", "-fPIC", "-o", "other.so", write(folder, source, "other.c")], cwd=folder)
    return {"LD_PRELOAD": f"{folder / 'other.so'}:{ADAPTER / 'jitstat.so'}"}


@pytest.mark.parametrize("difference", [
    "void *rb_iseqw_to_iseq(void) { return (void *)8; }",
    "const unsigned short rb_vm_insn_name_offset[1024];"], ids=["frames", "opcodes"])
def test_a_failed_self_test_turns_sites_off_and_keeps_the_counters(difference, tmp_path):
    result = record("exits", tmp_path, TRACES / "planted.rb", 10_000,
                    env=preload_with(tmp_path, difference))
    assert result.stderr.startswith("jitstat: exits by site are off: this Ruby's frames")
    trace = tmp_path / "trace.mp"
    assert_nothing_is_lost(result, trace)
    assert {place[1] for place in exits(trace)} == {None}
    assert "failed the self-test" in report("exits", trace)["trace"]["meaning"]
    assert list(tmp_path.glob("*.dump")) == []


USES_JITSTAT = 'Jitstat.mark("start"); puts Jitstat.phase("work") { "ran" }'


def test_another_version_of_ruby_runs_unrecorded(tmp_path):
    # Ruby itself checks the number while it starts, so it changes afterwards.
    env = preload_with(tmp_path, """int ruby_api_version[] = {4, 0, 0};
                                    void Init_other(void) { ruby_api_version[1] = 1; }""")
    result = run([executable(), "-I", ADAPTER, "-r./other", "-rjitstat", "-e", USES_JITSTAT],
                 cwd=tmp_path, env={**env, "JITSTAT_TRACE": "trace.mp"})
    assert result.stdout == "ran\n"
    assert result.stderr == ("jitstat: this is Ruby 4.1, and jitstat needs 3.3, 3.4 or 4.0; "
                             "nothing is recorded\n")
    assert not (tmp_path / "trace.mp").exists()


@pytest.mark.parametrize("trace", ["", "absent/trace.mp"])
def test_with_recording_off_nothing_is_written(trace, tmp_path):
    result = record("exits", tmp_path, "-e", USES_JITSTAT, env={"JITSTAT_TRACE": trace})
    assert result.stdout == "ran\n"
    assert os.listdir(tmp_path) == []
