"""No byte of the recorder's lands in a file of the host's, and it closes none of them."""

import os

from host_support import assert_warned_once, complete, host, work_in
from naive import Trace


def descriptors(folder, scenario, numbers):
    result = host(folder, "host_descriptors", scenario)
    assert sorted((folder / "own.txt").read_bytes()) == sorted(b"pc" * numbers)
    return result


def test_the_trace_goes_on_after_its_descriptor_is_reused(tmp_path):
    assert descriptors(tmp_path, "reuse", 948).stderr == ""
    assert work_in(complete(tmp_path / "trace.mp")) == {"before": 100, "after": 200}


def test_recording_stops_if_the_trace_has_gone_too(tmp_path):
    result = descriptors(tmp_path, "reuse_and_move_the_trace", 948)
    assert_warned_once(result, "the program closed the trace's descriptor")
    assert work_in(Trace(tmp_path / "moved.mp")) == {"before": 100}


def test_no_warning_goes_to_a_reused_stderr(tmp_path):
    assert descriptors(tmp_path, "reuse_stderr_too", 951).stderr == ""
    assert work_in(Trace(tmp_path / "moved.mp")) == {"before": 100}


def test_the_trace_does_not_take_the_place_of_a_closed_stdout(tmp_path):
    host(tmp_path, "host_descriptors", "print_to_closed_stdout", preexec_fn=lambda: os.close(1))
    assert work_in(complete(tmp_path / "trace.mp")) == {"after": 200}
