"""When the trace cannot be written, the host runs on as if nothing had happened."""

import os
import subprocess

import pytest

from host_support import assert_warned_once, complete, host, without_sanitizers, work_in
from naive import Trace
from support import BUILD, jitview

with_and_without_a_thread = pytest.mark.parametrize("flush_ms", [0, 1])


def faults(folder, *arguments, flush_ms=100, **options):
    result = host(folder, "host_faults", *arguments, env={"JITSTAT_FLUSH_MS": flush_ms}, **options)
    assert result.stdout.endswith("done\n")
    return result


@pytest.mark.parametrize("path, cause", [
    ("missing/trace.mp", "missing/trace.mp: No such file or directory"),
    (".", "Is a directory"),
    ("x" * 300, "File name too long"),
    ("/dev/full", "/dev/full: No space left on device"),
], ids=["missing", "directory", "long", "full"])
def test_unwritable_path(tmp_path, path, cause):
    result = faults(tmp_path, "steady", trace=path)
    assert result.stdout == "done\n"
    assert_warned_once(result, cause)
    assert not list(tmp_path.iterdir())


@with_and_without_a_thread
@pytest.mark.parametrize("scenario, cause", [
    ("full_disk", "No space left on device"),
    ("size_limit", "File too large"),
    ("signals_for_the_process", "File too large"),
    ("signals_for_the_thread", "File too large"),
])
def test_what_fitted_still_opens(tmp_path, scenario, cause, flush_ms):
    assert_warned_once(faults(tmp_path, scenario, 100000, flush_ms=flush_ms), cause)
    trace = Trace(tmp_path / "trace.mp")
    assert not trace.complete and trace.marks
    assert 5000 * len(trace.marks) <= trace.named()["steady"] <= 5000 * (len(trace.marks) + 1)


@with_and_without_a_thread
def test_size_limit_met_by_the_flush_thread_or_at_exit(tmp_path, flush_ms):
    assert_warned_once(faults(tmp_path, "size_limit_unflushed", 1000, flush_ms=flush_ms),
                       "File too large")
    assert not Trace(tmp_path / "trace.mp").complete


def test_short_and_interrupted_writes_lose_nothing(tmp_path):
    assert faults(tmp_path, "stuttering_writes").stderr == ""
    assert work_in(complete(tmp_path / "trace.mp")) == {"steady": 100000}


def test_the_monotonic_clock_stands_in_for_an_untrusted_cycle_counter(tmp_path):
    before, after, _ = faults(tmp_path, "untrusted_cycle_counter", trace="").stdout.split()
    trace = complete(tmp_path / "trace.mp")
    assert work_in(trace) == {"steady": 100000, "timed": 1}
    assert int(before) <= trace.spans[-1].start <= trace.spans[-1].end <= int(after)


def through_pipe(folder, reader, **options):
    os.mkfifo(folder / "pipe")
    with open(folder / "read.mp", "wb") as output:
        with subprocess.Popen([*reader, "pipe"], cwd=folder, stdout=output):
            return faults(folder, "steady", trace="pipe", **options)


def test_pipe(tmp_path):
    assert through_pipe(tmp_path, ["cat"]).stderr == ""
    assert work_in(complete(tmp_path / "read.mp")) == {"steady": 100000}


@with_and_without_a_thread
def test_pipe_whose_reader_left(tmp_path, flush_ms):
    result = through_pipe(tmp_path, ["head", "-c", "50000"], flush_ms=flush_ms)
    assert_warned_once(result, "Broken pipe")
    assert Trace(tmp_path / "read.mp").named()["steady"] > 0


def test_pipe_that_nobody_opens(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert_warned_once(faults(tmp_path, "steady", trace="pipe"), "no reader opened the pipe")


def test_pipe_whose_reader_is_stuck(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)):
        result = faults(tmp_path, "steady", trace="pipe")
    assert_warned_once(result, "the reader took nothing for 5 seconds")


def test_defining_and_counting_do_not_wait_for_a_stalled_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen([BUILD / "bin/host_faults", "reader_waits_for_us"], cwd=tmp_path,
                          env={"JITSTAT_TRACE": "pipe", "JITSTAT_FLUSH_MS": "1"},
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        with open(tmp_path / "pipe", "rb") as pipe:
            assert process.stdout.readline() == b"through\n"
            (tmp_path / "read.mp").write_bytes(pipe.read())
        assert process.communicate() == (b"done\n", b"")
    trace = complete(tmp_path / "read.mp")
    assert trace.hits()["f", 0, "OP"] == (40000, 0) and work_in(trace) == {"steady": 40}


@without_sanitizers
def test_a_clock_that_steps_back_is_repaired(tmp_path):
    assert faults(tmp_path, "clock_steps_back", flush_ms=10).stderr == ""
    assert work_in(complete(tmp_path / "trace.mp")) == {"after": 9, "awaited": 2}
    shown = jitview("--print", "gc", tmp_path / "trace.mp")
    assert "major" in shown.stdout and "steps back of the clock levelled" in shown.stderr
    assert "damaged" not in shown.stderr


def test_warning_on_a_broken_stderr(tmp_path):
    read, write = os.pipe()
    os.close(read)
    with open(write) as stderr:
        assert faults(tmp_path, "steady", trace=".", stderr=stderr).stdout == "done\n"


@without_sanitizers
def test_each_allocation_failing_in_turn(tmp_path):
    path = tmp_path / "trace.mp"
    for nth in range(1, 1000):
        path.unlink(missing_ok=True)
        result = faults(tmp_path, "failing_allocation", nth, trace="")
        failed, was_counted, _ = result.stdout.split()
        if failed == "0":
            break
        in_libc = "flush thread" in result.stderr
        assert_warned_once(result, "temporarily unavailable" if in_libc else "allocate memory")
        trace = Trace(path)
        assert not trace.complete and not trace.cut
        assert was_counted == "0" or trace.named()["early"] == 7
    assert 150 < nth < 999
    assert result.stderr == "" and complete(path).named()["early"] == 7
