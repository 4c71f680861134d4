"""--gate, on runs whose counts and CPU times are given."""

import pytest

from producer import MS, SAMPLED, Producer, with_hits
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
