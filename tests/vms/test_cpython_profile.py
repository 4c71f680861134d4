"""jitview --profile: where the time goes, and hits as samples."""

import resource
import signal

import pytest

from cpython_support import (CLOCKS, PROGRAMS, launch, named, on_every_python, python, record,
                             seconds, site, write)
from support import by, jitview, report, sampling_error, view


def profile(version, folder, source, **options):
    launch(version, folder, "--profile", write(folder, CLOCKS + source), **options)
    return folder / "trace.mp"


def callers_of(name, trace):
    return set(by("name", named(name, view("callers", trace))))


@on_every_python
def test_time_by_function_tier_and_name_in_c(version, tmp_path):
    trace = profile(version, tmp_path, """
    import gc, re, zlib
    def größe(): spin(0.4)
    def match(pattern=re.compile("(a|b)*c"), text="ab" * 5000): pattern.match(text)
    def compress(data=bytes(range(256)) * 800): zlib.compress(data)
    def order(items=range(2000)): sorted(items, key=lambda item: -item * 3 // 2 + 1)
    def collect(): gc.collect()
    größe()
    for work in match, compress, order, collect:
        run_for(0.2, work)
    time.sleep(0.1)
    """)
    views = report("time,tiers", trace)
    expected = {"größe": 0.4, "re.Pattern.match": 0.2, "zlib.compress": 0.2, "sorted": 0.2,
                "(garbage collection)": 0.2, "time.sleep": 0}
    assert {name: seconds(name, views["time"]) for name in expected} == pytest.approx(
        expected, abs=0.07)
    assert not named("re.Pattern.match", views["time"])["unit"]
    assert callers_of("re.Pattern.match", trace) == {"match"}
    assert callers_of("order.<locals>.<lambda>", trace) == {"sorted"}
    tiers = {row["kind"]: row["time"] / 1e9 for row in views["tiers"]["rows"]}
    assert tiers["gc"] == pytest.approx(0.2, abs=0.07)
    assert tiers["native"] > 0.3 and tiers["interpreted"] > 0.2


@on_every_python
def test_threads_tasks_generators_recursion_and_code_that_dies(version, tmp_path):
    trace = profile(version, tmp_path, """
    import asyncio, sys, threading
    sys.setrecursionlimit(5000)
    def in_thread(): spin(0.1)
    def generator():
        for _ in range(10):
            yield spin(0.01)
    async def task():
        for _ in range(5):
            await asyncio.sleep(0, spin(0.01))
    async def tasks(): await asyncio.gather(task(), task())
    def dive(depth): return dive(depth - 1) if depth else spin(0.1)
    threads = [threading.Thread(target=in_thread) for _ in range(2)]
    for thread in threads: thread.start()
    for thread in threads: thread.join()
    list(generator())
    asyncio.run(tasks())
    dive(3000)
    for _ in range(20):
        exec("def fleeting(): spin(0.005)\\nfleeting()", {"spin": spin})
    """)
    time = view("time", trace)
    expected = {"in_thread": 0.2, "generator": 0.1, "task": 0.1, "dive": 0.1, "fleeting": 0.1}
    assert {name: seconds(name, time) for name in expected} == pytest.approx(
        expected, abs=sampling_error(20) / 1e9)
    assert len([row for row in time["rows"] if row["name"] == "fleeting"]) == 1


def test_children_are_profiled_too(tmp_path):
    trace = profile("3.14", tmp_path, """
    import multiprocessing
    def worker(): spin(0.15)
    if __name__ == "__main__":
        for method in "fork", "spawn":
            child = multiprocessing.get_context(method).Process(target=worker)
            child.start()
            child.join()
    """, env={"PYTHONWARNINGS": "error"})
    assert seconds("worker", view("time", trace)) == pytest.approx(0.3, abs=0.05)
    spin = named("spin", view("methods", trace))
    assert len(report("marks", trace)["trace"]["processes"]) >= 3 and spin["count"] > 0


@on_every_python
def test_hits_are_samples_with_the_true_typerate_while_the_main_thread_waits(version, tmp_path):
    trace = profile(version, tmp_path, """
    import threading
    class B:
        def __init__(self): self.size = 1
    class C(B): pass
    runs = 0
    def loop(items=[B(), C()] * 500):
        global runs
        for _ in turns_for(0.4):
            runs += len(items)
            for item in items:
                item.size
    thread = threading.Thread(target=loop)
    thread.start()
    thread.join()
    open("runs", "w").write(str(runs))
    """)
    views = report("methods", trace)
    [load] = [row for row in named("loop", views["methods"])["rows"]
              if row["operand"] == "size"]
    assert 1000 < load["count"] < int((tmp_path / "runs").read_text()) / 5
    assert load["typerate"] == pytest.approx(49.5, abs=1)
    assert views["trace"]["sampled_hits"]


@on_every_python
def test_the_program_keeps_its_signals_sleeps_and_single_thread(version, tmp_path):
    result = record(version, tmp_path, write(tmp_path, CLOCKS + """
    import ctypes, os, signal
    ticks = []
    signal.signal(signal.SIGPROF, lambda *_: ticks.append(1))
    signal.setitimer(signal.ITIMER_PROF, 0.01, 0.01)
    spin(0.1)
    while len(ticks) <= 3 and time.thread_time() < 5: spin(0.01)  # a busy machine skips ticks
    signal.setitimer(signal.ITIMER_PROF, 0)
    usleep = ctypes.CDLL(None).usleep
    print(len(ticks) > 3, {usleep(500) or spin(0.001) for _ in range(100)})
    os.wait() if os.fork() else os._exit(0)
    """), env={"JITSTAT_MODE": "profile", "PYTHONWARNINGS": "always"})
    assert (result.stdout, result.stderr) == ("True {None}\n", "")
    assert seconds("spin", view("time", tmp_path / "trace.mp")) > 0.12


def test_one_long_call_of_c_that_is_terminated_still_shows(tmp_path):
    record("3.14", tmp_path, write(tmp_path, """
        import os, re, signal, threading, time, hashlib
        def terminate():
            while time.process_time() < 0.4:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGTERM)
        threading.Thread(target=terminate).start()
        hashlib.pbkdf2_hmac("sha256", b"", b"", 10 ** 9)
    """), env={"JITSTAT_MODE": "profile"}, status=-signal.SIGTERM)
    views = report("time", tmp_path / "trace.mp")
    assert views["trace"]["complete"] and views["time"]["rows"][0]["name"] == "_hashlib.pbkdf2_hmac"


@on_every_python
def test_a_moment_of_the_stress_run(version, tmp_path):
    result = launch(version, tmp_path, "--profile", PROGRAMS / "stress.py", 0.7)
    assert result.stdout.endswith("every result was right\n")
    assert report("time", tmp_path / "trace.mp")["trace"]["complete"]
    jitview("--validate", tmp_path / "trace.mp")


def test_a_site_has_its_operand(tmp_path):
    launch("3.14", tmp_path, "--record", "-c", "def part(number): return number.real\npart(1)")
    part = named("part", view("methods", tmp_path / "trace.mp"))
    assert site("LOAD_ATTR", part)["operand"] == "real"


def test_with_no_timer_there_is_one_warning_and_hits_are_still_counted(tmp_path):
    def allow_no_timers():
        resource.setrlimit(resource.RLIMIT_SIGPENDING, (0, 0))
    result = record("3.14", tmp_path, write(tmp_path, CLOCKS + "    spin(0.15)"),
                    env={"JITSTAT_MODE": "profile"}, preexec_fn=allow_no_timers)
    [warning] = result.stderr.splitlines()
    assert "timer" in warning and named("spin", view("methods", tmp_path / "trace.mp"))["count"] > 0


@on_every_python
def test_a_tracer_sees_every_line_while_windows_and_probes_come_and_go(version, tmp_path):
    program = write(tmp_path, """
        import collections, sys
        lines = collections.Counter()
        def trace(frame, event, _):
            lines[event, frame.f_lineno] += 1
            return trace
        def work(number):
            if number > 2.5:
                return number ** 2
        sys.settrace(trace)
        for number in range(60_000): work(number % 5)
        sys.settrace(None)
        print(sorted(lines.items()))
    """)
    plain = python(version, tmp_path, program).stdout
    for mode in "profile", "record":
        assert record(version, tmp_path, program, env={"JITSTAT_MODE": mode}).stdout == plain


def test_threads_of_a_few_milliseconds_are_sampled(tmp_path):
    trace = profile("3.14", tmp_path, """
    import threading
    def request(): spin(0.008)
    for _ in range(40):
        thread = threading.Thread(target=request)
        thread.start()
        thread.join()
    """)
    assert seconds("request", view("time", trace)) > 40 * 0.008 / 4
    assert "queue for the VM lock" not in by("what", view("findings", trace))  # they ran in turn
