"""Counters, gauges and collections equal Ruby's own figures."""

import collections
import json
import re

import pytest

from ruby_support import MODES, SQUARE, counters, exits_of, own_report, record, write
from support import JITVIEW, TRACES, by, report, view

# Our path, and the name in Ruby's report.
ZJIT_TOTALS = {
    "exit": "side_exit_count",
    "exit/compile_error": "compile_error",
    "exit/unhandled_yarv_insn": "unhandled_yarv_insn",
    "exit/unhandled_hir_insn": "unhandled_hir_insn",
    "exit/guard_type_failure": "guard_type_failure",
    "send": "send_count",
    "send/dynamic": "dynamic_send_count",
    "send/dynamic/uncategorized": "uncategorized",
    "send/optimized": "optimized_send_count",
    "getivar_fallback": "dynamic_getivar_count",
    "setivar_fallback": "dynamic_setivar_count",
    "definedivar_fallback": "dynamic_definedivar_count",
    "zjit_insn_count": "zjit_insn_count",
    "compiled_iseq_count": "compiled_iseq_count",
}
YJIT_TOTALS = {
    "exit": "side_exit_count",
    "invalidate": "invalidation_count",
    "num_send": "num_send",
    "yjit_insns_count": "yjit_insns_count",
    "compiled_iseq_count": "compiled_iseq_count",
}

# What stdlib.rb does not reach.
DEFINED_IVAR = """
    class Box
      def initialize(name) = instance_variable_set(name, 1)
      def full? = defined?(@a)
    end
    [Box.new(:@a), Box.new(:@b)].cycle(100) { it.full? }
"""


@pytest.mark.parametrize("mode", ["zjit", "exits", "yjit"])
def test_totals_equal_rubys_report_at_exit(mode, tmp_path):
    extra = write(tmp_path, DEFINED_IVAR)
    result = record(mode, tmp_path, f"-r./{extra}", TRACES / "stdlib.rb", 0.2)
    own, trace = own_report(result), tmp_path / "trace.mp"
    totals = YJIT_TOTALS if mode == "yjit" else ZJIT_TOTALS
    expected = {path: own[key] for path, key in totals.items()}
    assert all(expected.values())
    ours = counters(trace)
    assert {path: ours[path] for path in totals} == expected

    views = report("gauges,ratios,exits", trace)
    assert views["trace"]["complete"]
    assert views["trace"]["vm"].endswith("YJIT" if mode == "yjit" else "ZJIT")
    gauge = "code_region_size" if mode == "yjit" else "code_region_bytes"
    assert by("name", views["gauges"])[gauge]["last"] == own[gauge]
    if mode != "yjit":
        assert views["exits"]["total"]["count"] == own["side_exit_count"]
        ratio = by("name", views["ratios"])["sends dynamic"]
        assert (ratio["part"], ratio["whole"]) == (own["dynamic_send_count"], own["send_count"])
        assert ours["time/compile"] // 10**6 == int(
            re.search(r"compile_time: +([\d,]+)ms", result.stderr)[1].replace(",", ""))


@pytest.mark.parametrize("mode", ["zjit", "yjit"])
def test_every_key_is_in_the_trace(mode, tmp_path):
    """Whatever a key is renamed to, the leaves of the tree have the values of the keys."""
    result = record(mode, tmp_path, write(tmp_path, f"""
        ARGV.replace(["0.1"])
        load {str(TRACES / "stdlib.rb")!r}
        Jitstat.mark("read")
        stats = RubyVM::{"YJIT.runtime_stats" if mode == "yjit" else "ZJIT.stats"}
        puts JSON.generate(stats.select {{ |_, value| value.is_a?(Integer) }})
    """))
    own = json.loads(result.stdout.splitlines()[-1])
    ours = counters(tmp_path / "trace.mp", "--to", "read")
    gauges = by("name", view("gauges", tmp_path / "trace.mp"))
    # Reading the statistics takes time, and total_exit_count sums across groups.
    wanted = collections.Counter(value for key, value in own.items() if value and key not in gauges
                                 and key not in ("total_exit_count", "yjit_active_ns"))
    assert sum(wanted.values()) > 40
    assert wanted - collections.Counter(ours.values()) == {}


def test_counters_arrive_while_the_program_runs(tmp_path):
    record("zjit", tmp_path, write(tmp_path, SQUARE + """
    300.times { square(BIG) }
    sleep 0.02 until system(*ARGV, out: File::NULL, err: File::NULL)
    Process.kill(:KILL, $$)
    """), JITVIEW, "--allow-incomplete", "--check", "counters[exit][fixnum_mult_*].count >= 300",
           status=-9, timeout=60)
    assert counters(tmp_path / "trace.mp")["exit/fixnum_mult_overflow"] == 300


@pytest.mark.parametrize("ending, status", [("exit!(4)", 4), ("raise 'no'", 1),
                                            ("Process.kill(:TERM, $$); sleep", -15),
                                            ("Process.kill(:INT, $$); sleep", -2)])
def test_an_abrupt_end_loses_no_count(ending, status, tmp_path):
    record("zjit", tmp_path, write(tmp_path, SQUARE + f"    300.times {{ square(BIG) }}; {ending}"),
           status=status)
    assert report("marks", tmp_path / "trace.mp")["trace"]["complete"]
    assert counters(tmp_path / "trace.mp")["exit/fixnum_mult_overflow"] == 300


def test_a_reset_of_rubys_statistics_loses_nothing(tmp_path):
    record("exits", tmp_path, write(tmp_path, SQUARE + """
    300.times { square(BIG) }
    RubyVM::ZJIT.reset_stats!
    400.times { square(BIG) }
    """))
    assert counters(tmp_path / "trace.mp")["exit/fixnum_mult_overflow"] == 700
    assert exits_of("square", tmp_path / "trace.mp") == 700


def test_basic_level_leaves_out_the_counters_of_c_functions(tmp_path):
    groups = {}
    for level in "basic", "detailed":
        record("zjit", tmp_path, TRACES / "planted.rb", 100, env={"JITSTAT_LEVEL": level})
        groups[level] = by("name", view("counters", tmp_path / "trace.mp")).keys()
    assert "ccall" in groups["detailed"] - groups["basic"] and "exit" in groups["basic"]


@pytest.mark.parametrize("mode", MODES)
def test_cycles_equal_gc_stat(mode, tmp_path):
    result = record(mode, tmp_path, write(tmp_path, """
        def figures(name)
          GC.start
          Jitstat.mark(name)
          puts GC.stat.values_at(:minor_gc_count, :major_gc_count, :total_freed_objects).join(" ")
        end

        figures("go")
        kept = []
        400_000.times { |i| i % 3 == 0 ? kept << "x#{i}" : [i] }
        GC.start(full_mark: false)
        GC.compact
        figures("done")
    """))
    before, after = ([int(word) for word in line.split()] for line in result.stdout.splitlines())
    minors, majors, freed = (new - old for old, new in zip(before, after))
    cycles = view("gc", tmp_path / "trace.mp", "--from", "go", "--to", "done")["rows"]
    assert collections.Counter(row["kind"] for row in cycles) == {"minor": minors, "major": majors}
    assert sum(row["freed_objects"] for row in cycles) == freed
    assert {"newobj", "method"} <= {row["reason"] for row in cycles}
    assert max(row["slices"] for row in cycles) > 1
    assert list(by("name", cycles[-1]["rows"][0])) == ["mark", "sweep"]


def test_marks_and_phases(tmp_path):
    result = record("zjit", tmp_path, write(tmp_path, SQUARE + """
    300.times { square(BIG) }
    Jitstat.mark(:warm)
    p(Jitstat.phase("outer") do
      2.times { Jitstat.phase(:inner) { raise "no" } rescue nil }
      400.times { square(BIG) }
    end)
    fibers = %w[first second].map { |name| Fiber.new { Jitstat.phase(name) { Fiber.yield } } }
    2.times { fibers.each(&:resume) }
    """))
    assert result.stdout == "400\n"
    trace = tmp_path / "trace.mp"
    assert counters(trace, "--to", "warm")["exit/fixnum_mult_overflow"] == 300
    assert counters(trace, "--from", "warm")["exit/fixnum_mult_overflow"] == 400
    views = report("phases", trace)
    phases = by("name", views["phases"])
    assert [phases[name]["count"] for name in ["outer", "first", "second"]] == [1, 1, 1]
    assert by("name", phases["outer"])["inner"]["count"] == 2
    assert not any(views["trace"]["repairs"].values())
