"""The sampler, against the host's own clocks."""

from collections import Counter

import pytest

from host_support import OWN_TIME, complete, host, without_sanitizers, work_in
from naive import METHOD, SITE, STACK
from support import by, view

CPU_TIME, TIME, SAMPLES, LOST_TIME, LOST_SAMPLES = range(21, 26)
CUT = 2
MS = 10**6


def sampled(folder, scenario, **env):
    """The nanoseconds that the host burnt under each name, and its trace."""
    result = host(folder, "host_sampling", scenario, env=env)
    assert result.stderr == ""
    burnt = Counter()
    for line in result.stdout.splitlines():
        burnt[line.split()[0]] += int(line.split()[1])
    return burnt, complete(folder / "trace.mp")


def total(trace, kind):
    return sum(trace.named(kind).values())


def times(trace):
    """Sampled nanoseconds by innermost method."""
    found = Counter()
    for ref, cell in trace.cells.items():
        if cell and cell.kind == TIME:
            found[trace.defined[METHOD][trace.defined[SITE][cell.owner][0]][2]] += trace.values[ref]
    return +found


def near(nanoseconds, edges):
    """At each edge of a stretch, the one sample that spans it goes wholly to one side."""
    return pytest.approx(nanoseconds, abs=edges * 12 * MS)


def assert_adds_up(trace):
    """But for the time after the last sample."""
    cpu_time = total(trace, CPU_TIME)
    accounted = total(trace, TIME) + total(trace, LOST_TIME) + total(trace, OWN_TIME)
    assert 0.9 * cpu_time - 12 * MS <= accounted <= cpu_time + 5 * MS


@pytest.mark.parametrize("env", [{}, {"JITSTAT_SAMPLE_HZ": 200}, {"JITSTAT_FLUSH_MS": 0}], ids=str)
def test_samples_weigh_cpu_time_whatever_the_rate(tmp_path, env):
    burnt, trace = sampled(tmp_path, "shares", **env)
    assert times(trace)["small"] == near(burnt["small"], 4)
    assert total(trace, TIME) == near(burnt["large"] + burnt["small"], 3)
    assert total(trace, SAMPLES) <= 1.3 * 0.48 * env.get("JITSTAT_SAMPLE_HZ", 1000)
    assert total(trace, LOST_SAMPLES) == 0
    assert_adds_up(trace)


def test_threads_that_never_call_the_recorder_are_sampled(tmp_path):
    burnt, trace = sampled(tmp_path, "threads_come_and_go")
    for name in ("left", "right"):
        assert burnt[name] / 2 < times(trace)[name] <= burnt[name] + 10 * MS
    assert_adds_up(trace)


@pytest.mark.parametrize("scenario", ["threads_too_short_to_find", "thread_that_blocks_signals"])
def test_time_that_no_sample_can_weigh_is_counted_as_lost(tmp_path, scenario):
    burnt, trace = sampled(tmp_path, scenario)
    assert total(trace, LOST_TIME) > burnt.total() / 2
    assert_adds_up(trace)


def test_the_timers_of_dead_threads_are_deleted_with_no_flush(tmp_path):
    sampled(tmp_path, "many_threads_and_few_timers", JITSTAT_FLUSH_MS=0)


def test_a_thread_that_is_renamed_gets_its_new_name(tmp_path):
    sampled(tmp_path, "thread_that_is_renamed")
    for name, other in ("before", "after"), ("after", "before"):
        methods = by("name", view("time", "--thread", name, tmp_path / "trace.mp"))
        assert name in methods and other not in methods


def test_no_sleep_ends_early(tmp_path):
    _, trace = sampled(tmp_path, "sleeps", JITSTAT_SAMPLE_HZ=10000)
    assert times(trace)["sleeper"] > 0


@pytest.mark.parametrize("scenario", ["own_handlers_first", "own_handler_later", "handlers_reset"])
def test_the_hosts_handlers_are_its_own(tmp_path, scenario):
    burnt, trace = sampled(tmp_path, scenario)
    assert times(trace)["work"] > burnt["work"] / 2
    assert_adds_up(trace)


def test_a_sample_may_be_dropped_lost_or_deferred(tmp_path):
    burnt, trace = sampled(tmp_path, "verdicts")
    assert times(trace).keys() - {"idle"} == {"taken"}
    assert times(trace)["taken"] == near(burnt["deferred"] + burnt["taken"], 2)
    assert total(trace, LOST_TIME) == near(burnt["lost"], 3) and total(trace, LOST_SAMPLES) > 0


def test_a_stack_that_fills_the_sample_is_marked_as_cut(tmp_path):
    burnt, trace = sampled(tmp_path, "deep")
    assert times(trace)["work"] == near(burnt["work"], 2)
    assert {cell.flags & CUT for cell in trace.cells.values() if cell and cell.subject} == {CUT}
    assert len(trace.defined[STACK]) == 511 and len(trace.defined[METHOD]) <= 3


@without_sanitizers
def test_each_process_has_its_own_samples_and_cpu_time(tmp_path):
    burnt, _ = sampled(tmp_path, "fork_and_exec")
    traces = sorted(map(complete, tmp_path.iterdir()), key=lambda trace: trace.start)
    assert len(traces) == 3
    for name, trace in zip(["parent", "child", "after_exec"], traces):
        assert times(trace).keys() - {"idle"} == {name}
        assert total(trace, CPU_TIME) == near(burnt[name], 2)
        assert_adds_up(trace)


def test_sampling_stops_and_follows_the_recording(tmp_path):
    burnt, trace = sampled(tmp_path, "stopped")
    later = complete(tmp_path / "later.mp")
    assert times(trace).keys() - {"idle"} == {"first"}
    assert times(later)["later"] == near(burnt["later"], 2)
    assert total(later, CPU_TIME) == near(burnt["later"], 2)


def test_a_timer_that_cannot_be_had_costs_one_warning(tmp_path):
    assert host(tmp_path, "host_sampling", "no_timer").stderr == (
        "jitstat: cannot sample: no timer: Resource temporarily unavailable; counting goes on\n")
    assert work_in(complete(tmp_path / "trace.mp")) == {"counted": 5}


def test_the_example_interpreter_is_sampled(tmp_path):
    host(tmp_path, "example_interpreter", 10**7)
    trace = complete(tmp_path / "trace.mp")
    assert any(cell and cell.kind == TIME and cell.owner for cell in trace.cells.values())
    assert trace.named(26) == {"a float is added to an integer": 10**7 // 4}
