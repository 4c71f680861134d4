"""Recording a part of a run, by jitstat.start or jitview --attach, and code that comes and goes."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from cpython_support import (PROGRAMS, executable, hits, launch, named, on_every_python, python,
                             record, record_source, write)
from support import JITVIEW, by, jitview, report, until, view

STATE = """
    import gc, os, sys
    def state():
        handled = [line for line in open("/proc/self/status") if line.startswith("SigCgt")]
        return ([sys.monitoring.get_tool(id) for id in range(6)], gc.callbacks[:], sys.path[:],
                len(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd")),
                int(handled[0].split()[1], 16) >> 14 & 1)
"""


@on_every_python
def test_start_and_stop_count_exactly_what_lies_between(version, tmp_path):
    result = python(version, tmp_path, write(tmp_path, STATE + """
    import jitstat, pathlib, time
    def square(x, odd=False): return x * x if odd else x
    early = jitstat.phase("made early")
    def run(count, path=None, **options):
        if path: jitstat.start(path, **options)
        with early:
            for i in range(count):
                square(i, i % 2) is None
        jitstat.stop()
    before = state()
    run(10)
    run(2000, "first.mp")
    run(300, pathlib.Path("second.mp"), types=True)
    jitstat.start("profile.mp", profile=True)
    end = time.thread_time() + 0.25
    while time.thread_time() < end: [square(i) for i in range(100_000)]
    jitstat.stop()
    run(40)
    run(5000, b"third.mp")
    print(state() == before)
    """))
    assert (result.stdout, result.stderr) == ("True\n", "")
    for name, count in ("first", 2000), ("second", 300), ("third", 5000):
        views = report("methods,phases", tmp_path / f"{name}.mp")
        assert views["trace"]["complete"]
        assert not views["trace"]["sampled_hits"]
        assert hits(tmp_path / f"{name}.mp", "square", "BINARY_OP") == count // 2
        assert hits(tmp_path / f"{name}.mp", "run", "BINARY_OP") == count
        assert list(by("name", views["phases"])) == ["made early"]
    assert named("square", view("calls", tmp_path / "second.mp"))["hits"] == 300
    assert named("<module>", view("time", tmp_path / "profile.mp"))["total"] > 0.1e9


def test_start_says_why_it_cannot(tmp_path):
    result = python("3.14", tmp_path, write(tmp_path, """
        import jitstat
        for path in "absent/trace.mp", "trace.mp", "other.mp":
            try:
                jitstat.start(path)
            except (OSError, RuntimeError) as error:
                print(type(error).__name__, error)
    """))
    assert result.stdout.splitlines() == [
        "FileNotFoundError [Errno 2] No such file or directory: 'absent/trace.mp'",
        "RuntimeError this process is being recorded already"]
    assert report("marks", tmp_path / "trace.mp")["trace"]["complete"]
    assert not (tmp_path / "other.mp").exists()


SERVER = STATE + """
    import select
    class Options:
        def __getattr__(self, name): return 1
    def serve(options=Options()):
        before = state(), set(sys.modules)
        print("ready", flush=True)
        while True:
            for _ in range(2000): options.level
            if select.select([0], [], [], 0)[0]:
                command = input()
                if command == "sleep": print(input("asleep\\n"), flush=True)
                if command == "state": print((state(), set(sys.modules)) == before, flush=True)
                if command == "end": return
    serve()
"""


@contextlib.contextmanager
def server(version, folder, *options):
    """Gives the process and a way to send it a line. It must end well, having printed no error."""
    command = [executable(version), *options, write(folder, SERVER)]
    with subprocess.Popen(command, cwd=folder, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process, lambda line: print(line, file=process.stdin, flush=True)
            assert process.communicate("end\n", timeout=30) == ("", "") and process.returncode == 0
        finally:
            process.kill()


def attach(process, folder, duration="300ms", **options):
    (folder / "temporary").mkdir(exist_ok=True)
    return jitview("--attach", process.pid, "--duration", duration, "-o", "trace.mp", cwd=folder,
                   env={"TMPDIR": folder / "temporary"}, **options)


def put_to_sleep(process, send):
    send("sleep")
    assert process.stdout.readline() == "asleep\n"
    until(lambda: "State:\tS" in Path(f"/proc/{process.pid}/status").read_text())


def wake(process, send):
    send("awake")
    assert process.stdout.readline() == "awake\n"


def becomes_as_it_was(process, send):
    for _ in range(100):
        send("state")
        if process.stdout.readline() == "True\n":
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize("version", ["3.14", "3.15"])
def test_attach_sees_running_frames_leaves_no_sign_and_can_be_repeated(version, tmp_path):
    with server(version, tmp_path) as (process, send):
        for _ in range(2):
            attach(process, tmp_path, "600ms")
            views = report("time,methods,causes", tmp_path / "trace.mp")
            assert views["trace"]["complete"] and named("serve", views["time"])["total_share"] > 90
            assert named("serve", views["methods"])["slow"] > 0
            assert "__getattr__" in by("cause", views["causes"])
            assert becomes_as_it_was(process, send)
    assert os.listdir(tmp_path / "temporary") == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_recording_ends_with_jitview_even_if_the_program_sleeps(number, tmp_path):
    with server("3.14", tmp_path) as (process, send):
        command = [JITVIEW, "--attach", str(process.pid), "-o", "trace.mp"]
        # A suite that was started in the background would pass on an ignored SIGINT.
        with subprocess.Popen(["env", "--default-signal=INT", *command], cwd=tmp_path,
                              stderr=subprocess.PIPE, env={"TMPDIR": tmp_path}) as viewer:
            assert b"until Ctrl-C" in viewer.stderr.readline()
            put_to_sleep(process, send)
            viewer.send_signal(number)
            viewer.communicate()
        if number == signal.SIGINT:
            assert report("marks", tmp_path / "trace.mp")["trace"]["complete"]
        wake(process, send)
        assert becomes_as_it_was(process, send)


def test_a_process_that_does_not_wake_is_not_troubled_later(tmp_path):
    with server("3.14", tmp_path) as (process, send):
        put_to_sleep(process, send)
        assert "did not wake" in attach(process, tmp_path, status=2).stderr
        wake(process, send)
        assert becomes_as_it_was(process, send)
    assert os.listdir(tmp_path / "temporary") == []


@pytest.mark.parametrize("version, options, words", [
    ("3.13", [], "it is Python 3.13, and attaching needs 3.14"),
    ("3.14", ["-X", "disable-remote-debug"], "start it without PYTHON_DISABLE_REMOTE_DEBUG")])
def test_a_python_that_cannot_be_attached_to(version, options, words, tmp_path):
    with server(version, tmp_path, *options) as (process, _):
        assert words in attach(process, tmp_path, status=2).stderr
    assert os.listdir(tmp_path / "temporary") == []


def test_dead_code_is_retired_with_its_counts(tmp_path):
    record("3.14", tmp_path, PROGRAMS / "generated.py", 9000)
    made = [row for row in view("methods", tmp_path / "trace.mp")["rows"]
            if row["unit"] == "<string>" or row["name"] == "(short-lived code)"]
    assert len(made) < 6500 and "(short-lived code)" in by("name", {"rows": made})
    assert sum(site["count"] for row in made for site in row["rows"]
               if site["bytecode"] == "LOAD_ATTR") == 9000


def test_an_eval_in_a_long_loop_stays_one_method(tmp_path):
    trace, _ = record_source("3.14", tmp_path, "for i in range(6000): eval('lambda x: x * x')(i)")
    assert hits(trace, "<lambda>", "BINARY_OP") == 6000


def source_lines(trace):
    return {unit["unit"]: [line["text"] for line in unit["rows"] if line["count"]]
            for unit in view("source", trace)["rows"]}


@on_every_python
def test_the_text_of_code_with_no_file_is_handed_over_unless_its_name_is_shared(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        import ast, linecache
        x = 2
        exec(compile("pass\\ny = x * x", "<named>", mode="exec"))
        linecache.cache["<cell>"] = (0, None, ["y = x + x\\n"], "<cell>")
        exec(compile(ast.parse("y = x + x"), "<cell>", "exec"))
        for text in "y = x - x", "y = x / x":
            exec(compile(text, "<shared>", "exec"))
    """)
    lines = source_lines(trace)
    assert (lines["<named>"], lines["<cell>"]) == (["y = x * x"], ["y = x + x"])
    assert not any(lines.get("<shared>", []))


@on_every_python
def test_the_text_of_a_command_is_handed_over(version, tmp_path):
    launch(version, tmp_path, "--record", "-c", "x = 2\nx * x")
    assert source_lines(tmp_path / "trace.mp")["<string>"] == ["x * x"]
