"""Waits, short bursts and the recorder's budget, against the host's own clocks."""

from collections import Counter

import pytest

from host_support import OWN_TIME, host, without_sanitizers
from naive import Trace
from support import by, sampling_error, view, was_starved

MS = 10**6


def timed(folder, scenario):
    """The nanoseconds that the host gave to each name."""
    result = host(folder, "host_measures", scenario)
    assert result.stderr == ""
    own = Counter()
    for name, nanoseconds in map(str.split, result.stdout.splitlines()):
        own[name] += int(nanoseconds)
    return own


def times(folder, *options):
    return {row["name"]: row["self"] for row in view("time", folder / "trace.mp", *options)["rows"]}


def test_bursts_shorter_than_a_tick_get_their_own_time(tmp_path):
    """A thread that has to wait for a core often gets it at a tick, and is done before the next."""
    own = timed(tmp_path, "bursts")
    sampled = times(tmp_path)
    assert sampled["burst"] == pytest.approx(
        own["burst"], rel=0.25 if was_starved(tmp_path / "trace.mp") else 0.1)
    assert sampled["burst"] + sampled["long"] == pytest.approx(own.total(), rel=0.05)


def test_each_wait_has_its_stack_kind_thread_and_phase(tmp_path):
    own = timed(tmp_path, "waits")
    trace = tmp_path / "trace.mp"
    kinds = by("kind", view("waits", trace))
    wall = times(tmp_path, "--measure", "wall")
    for name, length in own.items():
        assert wall[name] == pytest.approx(length, abs=80 * MS)
        assert by("method", kinds[name])[name]["time"] == pytest.approx(length, abs=80 * MS)
    for label in ["--thread", "waiter"], ["--phase", "request"]:
        assert times(tmp_path, "--measure", "wall", *label).keys() - {"idle"} == {
            "sleep", "io", "lock"}


def test_an_idle_threads_stack_is_read_once(tmp_path):
    own = timed(tmp_path, "idle_threads")
    assert times(tmp_path)["work"] == pytest.approx(own["work"], abs=sampling_error(2))


@without_sanitizers
def test_waiting_for_the_recorders_lock_is_no_wait_of_the_programs(tmp_path):
    timed(tmp_path, "recorders_lock")
    assert "lock" not in by("kind", view("waits", tmp_path / "trace.mp"))


@pytest.mark.parametrize("scenario", ["signals_blocked", "signals_handled", "user_changed"])
def test_the_programs_signals_are_its_own_and_cost_no_samples(tmp_path, scenario):
    own = timed(tmp_path, scenario)
    assert times(tmp_path)["work"] > 0.7 * own["work"]


@without_sanitizers
def test_costly_samples_grow_rarer_and_their_cost_is_in_no_method(tmp_path):
    """At the full rate, they would take half of the time."""
    own = timed(tmp_path, "costly_samples")
    cost = Trace(tmp_path / "trace.mp").named(OWN_TIME)["samples"]
    assert 10 * MS < cost < 0.06 * own["all"]
    assert own["all"] - cost - 250 * MS < times(tmp_path)["work"] <= own["all"] - cost


def test_probes_are_refused_past_the_budget_and_shown_under_their_name(tmp_path):
    own = timed(tmp_path, "costly_probes")
    assert 10 * MS < own["probe"] < own["work"] / 20 + 25 * MS
    shown = Trace(tmp_path / "trace.mp").named(OWN_TIME)["watching"]
    assert own["probe"] <= shown < 1.5 * own["probe"]
    sampled = times(tmp_path)
    assert "probe" not in sampled and sampled["work"] == pytest.approx(own["work"], rel=0.1)


@without_sanitizers
def test_chores_run_on_the_recorders_thread_in_forked_children_too(tmp_path):
    assert timed(tmp_path, "chores") == {}
    assert len(list(tmp_path.iterdir())) == 2
