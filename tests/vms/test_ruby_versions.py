"""Each version of Ruby, against its own RubyVM::YJIT.runtime_stats and its own clock."""

import json

import pytest

from ruby_support import (ADAPTER, DOUBLE, SPEND, counters, executable, exits_of, jitview_on,
                          on_every_ruby, profile, write)
from support import by, report, run, sampling_error, view

pytestmark = on_every_ruby


def test_time_and_tiers(version, tmp_path):
    result = profile(tmp_path, "--yjit", """
    NUMBERS = Array.new(3000) { |n| n * 7919 % 3001 }
    def heavy = spend(0.3) { count }
    def light = spend(0.15) { NUMBERS.sort }
    def litter = spend(0.2) { Array.new(50_000) { [] } }
    before = GC.count
    heavy; light; litter
    puts GC.total_time, GC.count - before
    """, version=version)
    collecting, collections = map(int, result.stdout.split())
    views = report("time,tiers,gc", tmp_path / "trace.mp")
    methods, tiers = by("name", views["time"]), by("tier", views["tiers"])
    # The recorder's own work, which is in no method, may take a twentieth.
    assert methods["heavy"]["total"] == pytest.approx(3e8, abs=sampling_error(2) + 0.05 * 3e8)
    assert methods["Array#sort"]["self"] == pytest.approx(1.5e8, abs=sampling_error(4))
    assert tiers["YJIT"]["time"] > 2e8
    assert tiers["collector"]["time"] == pytest.approx(collecting, abs=sampling_error(60))
    assert len(views["gc"]["rows"]) == pytest.approx(collections, abs=1) and collections > 3


def test_counters_and_exits(version, tmp_path):
    program = write(tmp_path, DOUBLE + """
    require "json"
    700.times { double(HUGE) }
    Jitstat.stop
    puts RubyVM::YJIT.runtime_stats.select { |_, value| Integer === value }.to_json
    """)
    own = json.loads(jitview_on(tmp_path, "--record", "--", executable(version), "--yjit",
                                program).stdout)
    trace = tmp_path / "trace.mp"
    recorded = counters(trace)
    assert recorded["opt_plus_overflow"] == own["opt_plus_overflow"] == 700
    assert recorded["exit/opt_plus"] == own["exit_opt_plus"]
    assert recorded["exit"] == own["side_exit_count"]
    assert recorded["compiled_iseq_count"] == own["compiled_iseq_count"]
    assert exits_of("double", trace) == 700


def test_a_block_is_profiled_many_times(version, tmp_path):
    (tmp_path / "scratch").mkdir()
    program = write(tmp_path, SPEND + """
    def first = spend(0.1) { count }
    def second = spend(0.1) { count }
    p Jitstat.profile { first; Jitstat.profile { 7 } }
    p((Jitstat.profile("kept.mp") { second; raise IOError } rescue $!.class))
    """)
    result = run([executable(version), "--yjit", "-I", ADAPTER, "-rjitstat", program],
                 cwd=tmp_path, env={"TMPDIR": tmp_path / "scratch"})
    assert result.stdout == "7\nIOError\n" and result.stderr.count("program.rb") >= 2
    assert by("name", view("time", tmp_path / "kept.mp")).keys() & {"first", "second"} == {"second"}
    assert list((tmp_path / "scratch").iterdir()) == []
