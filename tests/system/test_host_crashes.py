"""The trace of a VM that died is the one that matters most."""

from signal import SIGABRT, SIGALRM, SIGKILL, SIGSEGV

import pytest

from host_support import host, work_in
from naive import Trace
from support import by, report


def crash(folder, flushing, death, status, flush_ms):
    env = {"JITSTAT_FLUSH_MS": flush_ms, "ASAN_OPTIONS": "handle_segv=0"}
    assert host(folder, "host_crashes", flushing, death, status=status, env=env).stderr == ""
    trace = Trace(folder / "trace.mp")
    assert not trace.complete
    return trace


@pytest.mark.parametrize("death, status", [
    ("sigkill", -SIGKILL), ("abort", -SIGABRT), ("segfault", -SIGSEGV), ("quick_exit_0", 0)])
def test_everything_older_than_one_flush_survives(tmp_path, death, status):
    trace = crash(tmp_path, "periodic", death, status, flush_ms=10)
    assert trace.named()["old"] == trace.begun["dying/old"] == 1000
    shown = report("counters", tmp_path / "trace.mp")
    assert not shown["trace"]["complete"] and by("name", shown["counters"])["old"]["count"] == 1000


@pytest.mark.parametrize("flush_ms", [0, 100])
@pytest.mark.parametrize("death, status", [
    ("abort", -SIGABRT), ("segfault", -SIGSEGV), ("segfault_while_others_flush", -SIGSEGV),
    ("segfault_in_the_recorder", -SIGSEGV)])
def test_a_crash_flush_loses_nothing(tmp_path, death, status, flush_ms):
    work = work_in(crash(tmp_path, "handler", death, status, flush_ms))
    work.pop("background", None)
    assert work == {"old": 1000, "recent": 5, "other thread": 77}


def test_a_crash_flush_may_interrupt_the_recorder_anywhere(tmp_path):
    for _ in range(20):
        trace = crash(tmp_path, "handler", "alarm_at_any_moment", -SIGALRM, flush_ms=0)
        assert all(hits == (1, 0) for (method, _, _), hits in trace.hits().items() if method)
