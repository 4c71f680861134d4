"""YJIT's side exits and fallbacks by site, with the library preloaded."""

import collections
import os

import pytest

from ruby_support import DOUBLE, counters, exits, exits_of, own_report, record, write
from support import TRACES, by, view

BUSY = {"JITSTAT_FLUSH_MS": 1}

# A site with one reason, a site with two, and a bytecode that YJIT cannot compile.
EXITING = DOUBLE + """
    def byte(index) = "ab".getbyte(index)
    def teach(object) = (def object.trick = 1)
    100.times { byte(0) }
    700.times { double(HUGE) }
    800.times { byte(it % 8 < 5 ? 9 : -1) }
    (29 + 50).times { teach(Object.new) }
"""


def summed(counts, field):
    sums = collections.Counter()
    for place, count in counts.items():
        sums[place[field]] += count
    return sums


def test_each_exit_has_its_site_and_reason(tmp_path):
    record("yjit sites", tmp_path, write(tmp_path, EXITING), env={"JITSTAT_FLUSH_MS": 0})
    assert exits(tmp_path / "trace.mp") == {
        ("double", 4, "opt_plus", 1, "opt_plus_overflow"): 700,
        ("byte", 4, "opt_send_without_block", 5, "getbyte_idx_out_of_bounds"): 500,
        ("byte", 4, "opt_send_without_block", 5, "getbyte_idx_negative"): 300,
        ("teach", 2, "definesmethod", 6, "not_compiled"): 50}
    assert sorted(os.listdir(tmp_path)) == ["program.rb", "trace.mp"]


def test_exits_add_up_to_yjits_own_counts_by_bytecode_and_by_reason(tmp_path):
    extra = write(tmp_path, EXITING)
    result = record("yjit sites", tmp_path, f"-r./{extra}", TRACES / "stdlib.rb", 0.3, env=BUSY)
    ours, theirs = exits(tmp_path / "trace.mp"), counters(tmp_path / "trace.mp")
    assert sum(ours.values()) == own_report(result)["side_exit_count"] > 1500
    assert summed(ours, 2) == {path.removeprefix("exit/"): count for path, count in theirs.items()
                               if path.startswith("exit/") and count}
    by_reason = summed(ours, 4)
    del by_reason["not_compiled"]
    assert len(by_reason) > 3
    assert by_reason == {reason: theirs[reason.replace("guard_send_", "guard_send/")]
                         for reason in by_reason}


def fallbacks(trace):
    return {(row["method"], row["line"], row["bytecode"], cause["cause"]): row["slow"]
            for cause in view("causes", trace)["rows"] for row in cause["rows"] if row["slow"]}


def test_each_fallback_has_its_site_and_reason(tmp_path):
    record("yjit sites", tmp_path, write(tmp_path, """
        def ask(thing) = thing.size
        def give = yield(1)
        def pass = yield(1)
        things = Array.new(8) { Class.new { def size = 1 }.new }
        100.times { ask(things[0]); give {} }
        800.times { ask(things[it % 8]) }
        50.times { give(&:succ) }
        inner = proc { ask(things[7]) }
        (29 + 70).times { pass(&inner) }
    """))
    found = fallbacks(tmp_path / "trace.mp")
    assert found["ask", 1, "opt_size", "send_megamorphic"] == 300 + 99  # five are compiled
    assert found["pass", 3, "invokeblock", "invokeblock_proc"] == 70
    assert found["give", 2, "invokeblock", "invokeblock_symbol"] == 50


def test_fallbacks_add_up_to_yjits_own_counts_in_the_same_run_as_exits(tmp_path):
    result = record("yjit sites", tmp_path, TRACES / "stdlib.rb", 0.3, env=BUSY)
    own, theirs = own_report(result), counters(tmp_path / "trace.mp")
    ours = fallbacks(tmp_path / "trace.mp")
    assert sum(ours.values()) == own["num_send_dynamic"] > 10_000
    assert sum(exits(tmp_path / "trace.mp").values()) == own["side_exit_count"] > 0
    by_reason = summed(ours, 3)
    other = by_reason.pop("send_other", 0)
    assert other < own["num_send_dynamic"] / 20
    # YJIT counts the reason of a call that ends in an exception, but not the call. And a reason is
    # not always found in the machine code, whose layout differs from run to run.
    for reason, count in by_reason.most_common(4):
        counted = theirs[reason.replace("_", "_fallback/", 1)]
        assert 0.99 * counted - other <= count <= counted
    code = view("code", tmp_path / "trace.mp")
    assert code["total"]["invalidations"] == own["invalidation_count"] > 0


@pytest.mark.parametrize("work", [
    "8.times.map { Thread.new { 500.times { double(HUGE); Thread.pass } } }.each(&:join)",
    "GC.auto_compact = true\n"
    "8.times { 500.times { double(HUGE) }; GC.verify_compaction_references(toward: :empty) }",
    "2000.times { double(HUGE) }; RubyVM::YJIT.reset_stats!; 2000.times { double(HUGE) }",
    "8.times { 500.times { double(HUGE) }; eval('->(x) { x + x }').then { |f| "
    "50.times { f.(it < 40 ? 1 : HUGE) } }; GC.start }",
], ids=["threads", "compaction", "reset", "code that dies"])
def test_no_exit_is_lost(work, tmp_path):
    record("yjit sites", tmp_path, write(tmp_path, DOUBLE + work),
           env={**BUSY, "JITSTAT_EXIT_STACKS": 1})
    trace = tmp_path / "trace.mp"
    assert exits_of("double", trace) == 4000
    assert view("exits", trace)["total"]["count"] == counters(trace)["exit"]


def test_exits_in_a_ractor_are_counted_with_no_site(tmp_path):
    record("yjit sites", tmp_path, write(tmp_path, DOUBLE + """
    Ractor.new { 4000.times { double(HUGE) } }.join
    """))
    unknown = by("reason", view("exits", tmp_path / "trace.mp"))["(unknown)"]
    assert unknown["count"] == counters(tmp_path / "trace.mp")["exit"] >= 4000
