"""There is nothing to start or shut down, however the host's code and threads come and go."""

import os
import shutil

import pytest

from host_support import complete, host, without_sanitizers, work_in
from naive import THREAD
from support import BUILD

AROUND_MAIN = {"constructor": 1, "destructor": 2, "atexit": 3}
either_library = pytest.mark.parametrize("program", ["host_lifetime", "host_lifetime_static"])


def lifetime(folder, scenario, program="host_lifetime"):
    assert host(folder, program, scenario).stderr == ""
    return complete(folder / "trace.mp")


@either_library
def test_calls_from_constructors_and_destructors(tmp_path, program):
    assert work_in(lifetime(tmp_path, "plain", program)) == AROUND_MAIN


def test_threads_that_end_early(tmp_path):
    trace = lifetime(tmp_path, "short_threads")
    assert work_in(trace) == {"brief": 5000, "thread destructor": 500, **AROUND_MAIN}
    assert len({fields[0] for fields in trace.defined[THREAD].values()}) == 501


@without_sanitizers
def test_cancelled_thread(tmp_path):
    assert work_in(lifetime(tmp_path, "cancelled_thread")) == {"cancelled": 8, **AROUND_MAIN}


@either_library
def test_threads_still_running_at_exit(tmp_path, program):
    for _ in range(10):
        work = work_in(lifetime(tmp_path, "threads_running_at_exit", program))
        assert work.pop("background") >= 4 and work == AROUND_MAIN


def test_the_process_ends_with_the_hosts_last_thread(tmp_path):
    assert work_in(lifetime(tmp_path, "main_thread_ends_first")) == {"last": 5, **AROUND_MAIN}


def test_the_flush_thread_can_be_stopped_for_a_moment(tmp_path):
    work = work_in(lifetime(tmp_path, "single_threaded_moment"))
    assert work == {"alone": 40000, "awaited": 2, **AROUND_MAIN}


def test_stopping_the_flush_thread_often_does_not_put_flushes_off(tmp_path):
    assert work_in(lifetime(tmp_path, "frequent_stops")) == {"awaited": 2, **AROUND_MAIN}


def test_dlopen_and_dlclose(tmp_path):
    result = host(tmp_path, "host_loader", BUILD / "lib/libplugin_jitstat.so",
                  env={"JITSTAT_FLUSH_MS": 1})
    assert result.stderr == ""
    assert work_in(complete(tmp_path / "trace.mp")) == {"load": 3, "plugin": 300, "unload": 3}


def test_dlclose_of_a_plugin_with_the_static_library_inside(tmp_path):
    """Each load is a recording of its own, whose memory stays behind for threads still in it."""
    result = host(tmp_path, "host_loader", BUILD / "lib/libplugin_jitstat_static.so", trace="%p.mp",
                  env={"JITSTAT_FLUSH_MS": 1, "ASAN_OPTIONS": "detect_leaks=0"})
    assert result.stderr == ""
    assert [work_in(complete(path)) for path in tmp_path.iterdir()] == [
        {"load": 1, "plugin": 100, "unload": 1}] * 3


@without_sanitizers
def test_a_set_uid_host_ignores_the_variables(tmp_path):
    if os.geteuid() != 0:
        pytest.skip("only root can make a program that runs as another user")
    program = shutil.copy(BUILD / "bin/host_lifetime_static", tmp_path / "host")
    os.chown(program, 65534, -1)
    os.chmod(program, 0o4700)
    result = host(tmp_path, program, "plain", env={"JITSTAT_FLUSH_MS": "bad"})
    if result.stdout.startswith("secure 0"):
        pytest.skip("this file system ignores the set-uid bit")
    assert (result.stdout, result.stderr) == ("secure 1, recording 0, threads 1\n", "")
    assert os.listdir(tmp_path) == ["host"]


@pytest.mark.parametrize("env, output, warning", [
    ({"JITSTAT_TRACE": ""}, "recording 0, threads 1", ""),
    ({"JITSTAT_FLUSH_MS": "0"}, "recording 1, threads 1", ""),
    ({"JITSTAT_FLUSH_MS": "1s"}, "recording 1, threads 2",
     "jitstat: JITSTAT_FLUSH_MS: not a number from 0 to 86400000; using 100\n"),
    ({"JITSTAT_LEVEL": "3"}, "recording 1, threads 2",
     "jitstat: JITSTAT_LEVEL: neither basic nor detailed; using detailed\n"),
], ids=["off", "no thread", "bad interval", "bad level"])
def test_variables(tmp_path, env, output, warning):
    result = host(tmp_path, "host_lifetime", "plain", env=env)
    assert (result.stdout, result.stderr) == (f"secure 0, {output}\n", warning)
    assert (tmp_path / "trace.mp").exists() == ("recording 1" in output)


def test_stress_totals_reach_the_trace(tmp_path):
    host(tmp_path, "stress")
    trace = complete(tmp_path / "trace.mp")
    assert trace.named() == {"rounds": 240000, "shared": 240000, "watched": 2400}
    assert list(trace.hits().values()) == [(1200, 0)] * 200
    assert trace.begun == {"round": 240000, "round/gc slice": 2400}
    exits, skipped, calls, types = (sum(trace.named(kind).values()) for kind in (5, 6, 7, 10))
    assert exits + skipped == calls == types == 240000
    assert [sum(trace.named(kind).values()) for kind in (26, 27)] == [24000, 24000]
