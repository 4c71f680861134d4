"""--gate, on runs whose counts and CPU times are given."""

import pytest

from made_up import MIB, Run
from producer import MS, NANOSECONDS, NATIVE, SAMPLED, Producer, with_hits
from support import jitview


@pytest.fixture
def run(tmp_path):
    def make(cpu, fast=10**6, slow=0, cost=0, native=0):
        trace = Producer()
        site = trace.site(trace.method("parse"), 0)
        cells = trace.cpu(cpu * MS)
        if cost:
            cells[trace.miss(site, trace.cause("list search", "Use a set.", cost))] = slow
        if native:
            trace.events[1].append(SAMPLED)
            cells.update(trace.sampled({(trace.site(trace.method("compress", ""), 0),): native}))
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.mp"
        return trace.flush(MS, {site: (fast, slow)}, cells).save(path)
    return make


def gate(new, *baselines, status=0, options=()):
    pairs = [word for path in baselines for word in ("--baseline", path)]
    result = jitview("--gate", *pairs, *options, new, status=status)
    return result.stdout + result.stderr


def named_in(said):
    return [line.split()[2] for line in said.splitlines() if " under it " in line]


def test_noise_in_cpu_time_passes_and_more_work_does_not(run):
    assert "FAIL" not in gate(run(1500), run(1000))
    said = gate(run(950, 1_100_000), run(1000), status=1)
    assert "FAIL  work: +10.0%" in said and "ok    CPU time" in said
    assert "method parse in app.x: hits went from 1,000,000 to 1,100,000" in said
    gate(run(950, 1_100_000), run(1000), options=["--tolerance", "12%"])


def test_a_faster_run_passes_whatever_its_counts(run):
    assert "but the run is faster" in gate(run(500, 10**6, 10**6), run(1000))
    gate(run(20, 100, 9000), run(1000))


def test_a_costly_cause_fails_with_few_hits_and_is_named(run):
    said = gate(run(1200, 990_000, 10_000, cost=20_000), run(1000), status=1)
    assert "cause list search: misses went from 0 to 10,000" in said


def test_time_in_c_calls_fails_with_the_same_counts(run):
    assert "--profile" in gate(run(2000), run(1000), status=1)
    said = gate(run(2000, native=1900), run(1000, native=900), status=1)
    assert "method compress: own time went from 900ms to 1.90s" in said and "not compared" in said


def test_several_baselines_are_runs_of_their_own_and_tighten_it(run):
    baselines = [run(cpu) for cpu in (1000, 1020, 990, 1010)]
    gate(run(1400), baselines[0])
    gate(run(1400), *baselines, status=1)
    gate(run(1100), *baselines)


def test_what_cannot_be_judged_does_not_pass(run, tmp_path):
    empty = Producer().save(tmp_path / "empty.mp")
    cut = Producer().save(tmp_path / "cut.mp", complete=False)
    assert "needs CPU time or exact hits" in gate(empty, run(1000), status=2)
    assert "incomplete" in gate(run(1000), cut, status=2)
    assert "--record with a --profile" in gate(run(1000, native=5), run(1000), status=2)
    assert "usage" in gate(run(1000), status=2)


def test_a_baseline_with_no_cpu_time_is_judged_by_its_counts(run, tmp_path):
    old = with_hits(tmp_path / "old.mp", {"parse": {0: (10**6, 0)}})
    gate(run(9000), old)
    gate(run(1, 2 * 10**6), old, status=1)


def test_each_threshold_of_cpu_time_and_work(run):
    base = run(1000)
    gate(run(1669), base)
    gate(run(1671), base, status=1)
    gate(run(1359), base, run(900))
    gate(run(1361), base, run(900), status=1)
    gate(run(1000, 1_049_000), base)
    gate(run(1000, 1_051_000), base, status=1)
    gate(run(869, 2 * 10**6), base)
    gate(run(871, 2 * 10**6), base, status=1)


@pytest.fixture
def profile(tmp_path):
    """Times are in milliseconds, and memory in MiB. The user's `report` calls a library."""
    def make(cpu=1000, native=100, asleep=200, allocated=100, peak=100, unit="app.x"):
        trace = Run()
        main, report = trace.line("main", 3, unit), trace.line("report", 12, unit, first=10)
        inside = trace.library("helper"), trace.library("render"), report, main
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.mp"
        return trace.until(
            cpu + asleep, trace.cpu(cpu * MS), trace.ran(cpu - native, main),
            trace.ran(native, trace.line("deflate", 0, ""), *inside[1:],
                      tier=trace.tier("native", NATIVE)),
            trace.waited("sleep", {inside: asleep}), trace.peak(peak * MIB),
            {trace.cell("asleep", unit=NANOSECONDS): asleep * MS},
            trace.bytes("allocated", allocated * MIB, report, main)).save(path)
    return make


@pytest.mark.parametrize("figure, noun, most, more", [
    ("native_time", "time in C", {"cpu": 1300, "native": 349}, {"cpu": 1300, "native": 351}),
    ("native_time", "time in C", {"cpu": 1049, "native": 900}, {"cpu": 1051, "native": 900}),
    ("waiting_time", "waiting", {"asleep": 509}, {"asleep": 511}),
    ("waiting_time", "waiting", {"cpu": 500, "asleep": 759}, {"cpu": 500, "asleep": 761}),
    ("allocated", "allocated", {"allocated": 123}, {"allocated": 125}),
    ("peak_memory", "peak memory", {"peak": 137}, {"peak": 139})])
def test_each_figure_has_its_limit_and_can_be_ignored(profile, figure, noun, most, more):
    gate(profile(**most), profile())
    assert f"FAIL  {noun}: " in gate(profile(**more), profile(), status=1)
    assert noun not in gate(profile(**more), profile(), options=["--ignore", figure])


@pytest.mark.parametrize("old_unit", ["app.x", "old/app.x", "before.x"])
def test_the_users_line_is_blamed_and_then_the_library(profile, old_unit):
    said = gate(profile(cpu=1800, native=900), profile(unit=old_unit), status=1)
    assert [line.strip() for line in said.splitlines() if " under it " in line] == [
        "your method report at app.x:12: CPU time under it went from 100ms to 900ms, mostly in "
        "render",
        "library method render at lib.x:2: CPU time under it went from 100ms to 900ms, mostly in "
        "deflate"]


@pytest.mark.parametrize("helper, other, named", [
    (410, 49, {"report", "helper", "render"}), (390, 51, {"report", "render", "other"})])
def test_a_method_is_named_only_for_a_fair_part_of_the_move(tmp_path, helper, other, named):
    def sampled(name, in_helper, in_render, in_other):
        trace = Run()
        render = trace.library("render"), trace.line("report")
        return trace.until(
            1, trace.cpu((in_helper + in_render + in_other) * MS), trace.ran(in_other),
            trace.ran(in_helper, trace.library("helper"), *render),
            trace.ran(in_render, *render)).save(tmp_path / name)

    said = gate(sampled("new", 1 + helper, 1001 - helper, 1 + other), sampled("old", 1, 1, 1),
                status=1)
    assert set(named_in(said)) == named


def test_waits_and_allocations_are_blamed_too(profile):
    said = gate(profile(asleep=900, allocated=300), profile(), status=1)
    assert "your method report at app.x:12: wall time under it went from 300ms to 1.00s" in said
    assert "library method helper at lib.x:2: wall time under it went from 200ms to 900ms" in said
    assert "went from 100MiB to 300MiB" in said and "method main" not in said


def test_a_librarys_hits_are_blamed_on_its_callers_by_their_calls(tmp_path):
    def counted(name, calls):
        trace = Run()
        lines = {caller: trace.line(caller, 5, hits=True) for caller in ("steady", "eager")}
        outer, inner = (trace.line(callee, unit="lib.x", hits=True) for callee in ("get", "parse"))
        edges = {(lines["steady"], "get"): 10, (lines["eager"], "get"): calls,
                 (outer, "parse"): 10 + calls, (inner, "parse"): 10**6}
        return trace.until(1, {
            trace.cell("callee", "", site, 0, trace.method(callee, "lib.x")): count
            for (site, callee), count in edges.items()},
            hits={inner: (1000 * (10 + calls), 0)}).save(tmp_path / name)

    said = gate(counted("new", 30), counted("old", 10), status=1)
    assert said.index("your method eager at app.x:5: hits under it went from 10,000 to 30,000, "
                      "mostly in get") < said.index("method parse in lib.x")
    assert "steady" not in said


def test_exact_counts_show_time_in_c_as_stretches_with_few_hits(tmp_path):
    def counted(name, paces):
        trace = Producer()
        site = trace.site(trace.method("parse"), 0)
        for tenth, hits in enumerate(paces, 1):
            trace.flush(tenth * 100 * MS, {site: (hits, 0)}, trace.cpu(100 * MS))
        return trace.save(tmp_path / name)

    old = counted("old", [6000] * 10)
    assert "FAIL  time in C: 300ms, against 0ns" in gate(counted("c", [6000] * 10 + [0] * 3), old,
                                                         status=1)
    assert "time in C: 0ns" in gate(counted("noisy", [6000] * 8 + [2000] * 6), old)
    assert "time in C: 100ms" in gate(counted("mixed", [6000] * 9 + [1500] * 4), old)


def test_the_usual_pace_is_that_of_the_median_hit(tmp_path):
    def counted(name, stretches):
        trace = Producer()
        site = trace.site(trace.method("parse"), 0)
        for second, (cpu, hits) in enumerate(stretches, 1):
            trace.flush(second * 1000 * MS, {site: (hits, 0)}, trace.cpu(cpu * MS))
        return trace.save(tmp_path / name)

    new = counted("new", [(300, 1000), (300, 1000), (100, 1500), (100, 1500), (500, 10)])
    assert "time in C: 698ms" in gate(new, counted("old", [(1000, 5010)]), status=1)


def test_a_slow_hit_is_twice_the_work_in_either_run(run):
    said = gate(run(1000, 600_000, 300_000), run(1000, 800_000, 100_000), status=1)
    assert "FAIL  work: +20.0%" in said


def with_times(path, stacks):
    """`stacks` has milliseconds by the names of the user's methods, or of lib.x's if in capitals,
    from the innermost."""
    trace = Run()
    return trace.until(1, trace.cpu(sum(stacks.values()) * MS), *(
        trace.ran(time, *(trace.library(name) if name.isupper() else trace.line(name)
                          for name in names.split())) for names, time in stacks.items())).save(path)


@pytest.mark.parametrize("gain, is_named", [(99, False), (101, True)])
def test_a_method_is_named_only_for_a_hundredth_of_the_run(tmp_path, gain, is_named):
    old = with_times(tmp_path / "old", {"large": 1, "small": 1, "rest": 8198 - gain})
    new = with_times(tmp_path / "new", {"large": 1801, "small": 1 + gain, "rest": 8198 - gain})
    assert ("small" in named_in(gate(new, *[old] * 4, status=1))) == is_named


def test_a_library_that_calls_itself_does_not_hide_the_others(tmp_path):
    said = gate(with_times(tmp_path / "new", {"A A A A main": 1000, "B other": 1000}),
                with_times(tmp_path / "old", {"A A A A main": 1, "B other": 1}), status=1)
    assert {"A", "B"} <= set(named_in(said))


@pytest.mark.parametrize("depth, is_blamed", [(200, True), (201, False)])
def test_a_librarys_hits_reach_the_user_through_200_calls(tmp_path, depth, is_blamed):
    def counted(name, hits):
        trace = Run()
        sites = [trace.line("caller", hits=True),
                 *(trace.line(f"m{level}", unit="lib.x", hits=True) for level in range(depth))]
        calls = {trace.cell("callee", "", sites[level], 0, trace.method(f"m{level}", "lib.x")): 1
                 for level in range(depth)}
        return trace.until(1, calls, hits={sites[-1]: (hits, 0)}).save(tmp_path / name)

    said = gate(counted("new", 20_000), counted("old", 10_000), status=1)
    assert ("caller" in named_in(said)) == is_blamed


def test_hits_are_matched_with_those_of_a_method_that_calls_nothing(tmp_path):
    def counted(name, grown):
        trace = Run()
        return trace.until(1, hits={trace.line("steady", hits=True): (10**5, 0),
                                    trace.line("grown", hits=True): (grown, 0)}
                           ).save(tmp_path / name)

    assert named_in(gate(counted("new", 10**5), counted("old", 10), status=1)) == ["grown"]
