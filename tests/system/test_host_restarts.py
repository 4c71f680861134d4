"""A host starts and stops recording as it runs, and keeps its handles."""

import pytest

from host_support import complete, host
from naive import DESCRIPTION, GAUGE
from support import jitview

SITE = ("f", 0, "OP")


def restarts(folder, scenario, warning=""):
    assert host(folder, "host_restarts", scenario, trace="").stderr == warning
    return {path.name: complete(path) for path in folder.iterdir()}


def test_each_trace_has_what_every_thread_did_in_its_time(tmp_path):
    traces = restarts(tmp_path, "twice")
    assert traces.keys() == {"first.mp", "second.mp"}
    for name, runs, heap in [("first.mp", 12, 5), ("second.mp", 1002, 10)]:
        assert traces[name].hits() == {SITE: (runs, 1)} and traces[name].begun == {"run": runs}
        assert traces[name].named(GAUGE) == {"heap": heap}
        assert [DESCRIPTION, "restarts", ""] in traces[name].events


def test_starting_and_stopping_inside_phases_needs_no_repair(tmp_path):
    trace = restarts(tmp_path, "inside_phases")["trace.mp"]
    assert [span.path for span in trace.spans] == ["run", "run"]
    assert jitview("--print", "phases", tmp_path / "trace.mp").stderr == ""


def test_a_start_that_fails_says_why_to_the_caller_alone(tmp_path):
    traces = restarts(tmp_path, "after_failures")
    assert {name: trace.hits() for name, trace in traces.items()} == {"trace.mp": {SITE: (3, 0)}}


def test_a_child_forked_on_standby_can_start(tmp_path):
    traces = restarts(tmp_path, "fork_on_standby")
    assert {name: trace.hits()[SITE][0] for name, trace in traces.items()} == {
        "parent.mp": 1, "child.mp": 2}


def test_a_thread_that_cannot_be_turned_on_is_warned_of(tmp_path):
    traces = restarts(tmp_path, "without_standing_by", "jitstat: threads that counted before "
                      "jitstat_stand_by are left out until they define something\n")
    assert traces["trace.mp"].hits() == {SITE: (4, 0)}


def test_many_traces_while_another_thread_records(tmp_path):
    traces = restarts(tmp_path, "under_load")
    assert [trace.named()["round"] for trace in traces.values()] == [7] * 20


@pytest.mark.parametrize("seed, flush_ms", [(1, 0), (2, 5)])
def test_totals_are_exact_as_code_comes_and_goes_at_random(tmp_path, seed, flush_ms):
    result = host(tmp_path, "host_wander", seed, trace="", env={"JITSTAT_FLUSH_MS": flush_ms})
    expected = dict(map(str.split, result.stdout.splitlines()))
    assert result.stderr == "" and sum(map(int, expected.values())) > 10000
    for name, runs in expected.items():
        trace = complete(tmp_path / name)
        totals = [sum(trace.named(kind).values()) for kind in (5, 7, 8, 10, 11, 16, 22, 26, 29)]
        assert {*totals, *map(sum, zip(*trace.hits().values()))} == {int(runs)}


def test_handles_of_retired_code_leave_the_trace_valid(tmp_path):
    result = host(tmp_path, "host_wander", 3, "dead", trace="", env={"JITSTAT_FLUSH_MS": 5})
    assert result.stderr == "" and result.stdout
    for path in tmp_path.iterdir():
        jitview("--validate", path)
