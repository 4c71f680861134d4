"""Each process has a file of its own, with its own counts."""

import os
import re
import signal

import pytest

from host_support import complete, host, without_sanitizers, work_in
from naive import GAUGE, Trace
from support import BUILD, by, jitview, report

# LeakSanitizer complains of the parent's threads in a forked child.
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}


def processes(folder, scenario):
    """The host's output, its trace, and all the other traces in order of starting."""
    result = host(folder, "host_processes", scenario, trace=folder / "trace.mp",
                  env=NO_LEAK_CHECK)
    assert result.stderr == ""
    others = {path: complete(path) for path in folder.iterdir() if path.name != "trace.mp"}
    assert all(path.name == f"trace.{trace.pid}.mp" for path, trace in others.items())
    return (result.stdout, complete(folder / "trace.mp"),
            sorted(others.values(), key=lambda trace: trace.start))


def test_fork_while_other_threads_record(tmp_path):
    output, parent, children = processes(tmp_path, "fork_while_recording")
    assert work_in(parent).keys() == {"parent", "background"}
    assert parent.named()["parent"] == 1020
    assert {child.pid: work_in(child) for child in children} == {
        int(pid): {"child": number} for pid, number in zip(output.split(), range(1, 21))}
    assert len(children) == 20


def test_children_keep_open_phases_and_gauges_but_no_counts(tmp_path):
    _, parent, children = processes(tmp_path, "fork_twice_inside_a_phase")
    assert parent.named() == {"parent": 5} and parent.begun == {"serve": 1}
    assert [work_in(child) for child in children] == [{"child": 10}, {"child": 11}]
    assert [child.begun for child in children] == [{"serve/child": 10}, {"serve/child": 11}]
    assert [trace.named(GAUGE)["heap"] for trace in (parent, *children)] == [100, 101, 102]
    assert all(child.spans[-1][1:3] == ("serve", 0) for child in children)


def test_child_that_only_runs_compiled_code(tmp_path):
    _, parent, [child] = processes(tmp_path, "fork_with_compiled_code_alone")
    assert (parent.named(), child.named()) == ({"compiled": 103}, {"compiled": 3})


def test_children_that_record_nothing_leave_no_file(tmp_path):
    _, parent, children = processes(tmp_path, "fork_idle_children")
    assert (work_in(parent), children) == ({"parent": 10}, [])


def test_child_made_without_fork_handlers_leaves_the_trace_alone(tmp_path):
    _, parent, children = processes(tmp_path, "fork_without_handlers")
    assert (work_in(parent), children) == ({"parent": 20}, [])


@without_sanitizers
def test_child_ends_with_its_last_thread(tmp_path):
    _, parent, [child] = processes(tmp_path, "fork_on_a_thread")
    assert (work_in(parent), work_in(child)) == ({"parent": 10}, {"child": 30})


def test_child_that_inherits_the_variable(tmp_path):
    _, parent, [child] = processes(tmp_path, "spawn")
    assert (work_in(parent), work_in(child)) == ({"parent": 20}, {"child": 30})


@pytest.mark.parametrize("scenario", ["exec", "exec_with_its_own_environment"])
def test_exec_leaves_the_first_programs_trace_alone(tmp_path, scenario):
    host(tmp_path, "host_processes", scenario, trace=tmp_path / "trace.mp")
    first = Trace(tmp_path / "trace.mp")
    assert work_in(first) == {"parent": 10}
    assert work_in(complete(tmp_path / f"trace.{first.pid}.mp")) == {"child": 30}


def test_exec_keeps_both_traces_when_the_name_has_the_pid(tmp_path):
    host(tmp_path, "host_processes", "exec", trace=tmp_path / "%p.mp")
    first, second = sorted(tmp_path.iterdir(), key=lambda path: len(path.name))
    assert second.name == f"{Trace(first).pid}-2.mp"
    assert work_in(Trace(first)) == {"parent": 10} and not Trace(first).complete
    assert work_in(complete(second)) == {"child": 30}


def test_an_announced_exec_loses_nothing_though_the_first_try_fails(tmp_path):
    host(tmp_path, "host_processes", "announced_exec", trace=tmp_path / "%p.mp")
    first, second = sorted(tmp_path.iterdir(), key=lambda path: len(path.name))
    assert (work_in(complete(first)), work_in(complete(second))) == ({"parent": 15}, {"child": 30})
    shown = report("counters", first, second)
    assert shown["trace"]["complete"] and by("name", shown["counters"])["parent"]["count"] == 15
    assert jitview("--print", "phases", first).stderr == ""


def test_a_handler_can_end_the_trace(tmp_path):
    host(tmp_path, "host_processes", "terminated", status=-signal.SIGTERM)
    assert work_in(complete(tmp_path / "trace.mp")) == {"worker": 10}


def test_a_handler_can_end_the_trace_wherever_it_interrupts_the_recorder(tmp_path):
    for _ in range(30):
        host(tmp_path, "host_processes", "terminated_at_any_moment", trace=tmp_path / "trace.mp",
             status=-signal.SIGALRM)
        trace = complete(tmp_path / "trace.mp")
        assert work_in(trace) == {"worker": 10} and trace.begun["serve"] == 1
    assert jitview("--print", "phases", tmp_path / "trace.mp").stderr == ""


def test_quick_exit_leaves_a_complete_trace(tmp_path):
    _, trace, _ = processes(tmp_path, "exit_quickly")
    assert work_in(trace) == {"worker": 10}


def test_a_child_that_cannot_share_a_pipe_is_named(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)):
        result = host(tmp_path, "host_processes", "fork_with_compiled_code_alone",
                      trace=tmp_path / "pipe", env=NO_LEAK_CHECK)
    assert re.fullmatch(r"jitstat: .*/pipe: another process is writing to it, so to record "
                        r"process \d+ too, name a file; recording stops\n", result.stderr)


def test_a_handler_that_calls_exit_leaves_a_complete_trace(tmp_path):
    for _ in range(5):
        _, trace, _ = processes(tmp_path, "exit_in_a_handler")
        assert work_in(trace) == {"worker": 10}


@without_sanitizers
def test_child_whose_first_thread_ends_before_it_records(tmp_path):
    _, parent, [child] = processes(tmp_path, "fork_and_end_the_first_thread")
    assert (work_in(parent), work_in(child)) == ({"parent": 10}, {"child": 30})


@without_sanitizers
def test_the_flush_thread_does_not_outlive_a_thread_that_it_never_saw_end(tmp_path):
    host(tmp_path, "host_processes", "end_the_last_thread_unseen")
    assert work_in(Trace(tmp_path / "trace.mp")) == {"parent": 10}


def test_late_descendants_leave_the_first_trace_alone(tmp_path):
    _, parent, others = processes(tmp_path, "outlive_the_parent")
    assert [work_in(trace) for trace in (parent, *others)] == [
        {"parent": 10}, {"orphan": 20}, {"child": 30}]


def test_a_new_run_replaces_a_trace_however_fresh(tmp_path):
    program = BUILD / "bin/host_processes"
    host(tmp_path, "/bin/sh", "-c", f'for run in $(seq 30); do "{program}" child; done',
         trace=tmp_path / "trace.mp")
    assert [work_in(complete(path)) for path in tmp_path.iterdir()] == [{"child": 30}]


def test_unwinding_after_longjmp_needs_no_repair(tmp_path):
    _, trace, _ = processes(tmp_path, "jump_out_of_phases")
    assert [span.path for span in trace.spans] == ["try/throw", "try/catch", "try"]
    assert jitview("--print", "phases", tmp_path / "trace.mp").stderr == ""


@pytest.mark.parametrize("name", ["trace.mp", "trace-%p.mp", "no_extension"])
def test_relative_name_stays_put_when_the_host_changes_directory(tmp_path, name):
    host(tmp_path, "host_processes", "fork_twice_inside_a_phase", trace=name)
    assert len({complete(path).pid for path in tmp_path.iterdir()}) == 3


def test_children_share_dev_null_in_silence(tmp_path):
    result = host(tmp_path, "host_processes", "fork_twice_inside_a_phase", trace="/dev/null",
                  env=NO_LEAK_CHECK)
    assert result.stderr == ""
