"""Ruby's allocations, against its own count of bytes."""

import pytest

from ruby_support import on_every_ruby, profile
from support import by, pick, report, view


@on_every_ruby
def test_bytes_by_method_and_what_stays_alive(version, tmp_path):
    result = profile(tmp_path, "--yjit", """
    require "objspace"
    Point = Struct.new(:x, :y)
    def small = Point.new(1, 2)
    def medium = "x" * 3000
    def huge = Array.new(500_000)
    def kept = "y" * 5000
    sizes = %i[small medium huge kept].to_h { |name| [name, ObjectSpace.memsize_of(send(name))] }
    calls = {small: 600_000, medium: 40_000, huge: 12, kept: 5000}
    calls[:small].times { small }
    calls[:medium].times { medium }
    calls[:huge].times { huge }
    KEPT = Array.new(calls[:kept]) { kept }
    GC.start
    calls.each { |name, count| puts "#{name} #{sizes[name] * (count + 1)}" }
    """, "--allocations", version=version)
    own = {name: int(size) for name, size in map(str.split, result.stdout.splitlines())}
    allocated, live = (by("name", view("time", tmp_path / "trace.mp", "--measure", measure))
                       for measure in ("allocated", "live"))
    for name, size in own.items():
        assert allocated[name]["total"] == pytest.approx(size, rel=0.15)
    assert live["kept"]["total"] == pytest.approx(own["kept"], rel=0.15)
    assert live.get("medium", {"total": 0})["total"] < own["medium"] / 100
    assert "small" in by("name", view("allocations", tmp_path / "trace.mp"))


def test_a_leak_is_the_first_finding_and_a_full_cache_is_none(tmp_path):
    def findings(bound):
        profile(tmp_path, "--yjit", f"""
        SEEN = {{}}
        def remember(n) = SEEN[n % {bound}] ||= "x" * 20_000
        n = 0
        spend(1.5) {{ count; 2.times {{ remember(n += 1) }}; sleep 0.0001 }}
        """, "--allocations")
        return view("findings", tmp_path / "trace.mp")["rows"]
    assert pick(findings(10**9)[0], "kind method") == ("allocation", "remember")
    assert "allocation" not in [row["kind"] for row in findings(300)]


def test_a_collector_that_holds_the_run_gets_rubys_own_advice(tmp_path):
    profile(tmp_path, "--yjit", "ROWS = Array.new(3_000_000) { [[it]] }")
    collector = by("what", view("findings", tmp_path / "trace.mp"))["collector"]
    assert "RUBY_GC_HEAP_0_INIT_SLOTS" in collector["advice"]


@pytest.mark.parametrize("work", [
    "4.times.map { Thread.new { litter } }.each(&:join)", "Process.wait(fork { litter }); litter",
    "litter; Ractor.new { litter }.join", "litter; GC.compact; litter",
    "require 'objspace'; ObjectSpace.trace_object_allocations { litter }"])
def test_nothing_breaks(work, tmp_path):
    profile(tmp_path, "--yjit", f"def litter = 50_000.times {{ [_1.to_s * 99] }}\n{work}",
            "--allocations")
    views = report("time", tmp_path / "trace.mp", "--measure", "allocated")
    assert views["trace"]["complete"] and by("name", views["time"])["litter"]["total"] > 1e7
