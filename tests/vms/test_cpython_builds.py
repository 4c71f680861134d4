"""CPython's JIT, and its free-threaded build."""

import json

import pytest

from cpython_support import PROGRAMS, findings, launch, line_of, named, profile, seconds
from support import by, jitview, report, view

with_the_jit = pytest.mark.parametrize("version", ["3.14", "3.15"])
JIT = {"PYTHON_JIT": 1}
EXECUTORS = """
    import _opcode, contextlib, json
    from clocks import run_for
    def executors(function):
        found = {}
        for offset in range(0, len(function.__code__.co_code), 2):
            with contextlib.suppress(ValueError):
                found[offset] = _opcode.get_executor(function.__code__, offset)
        return found
"""


@with_the_jit
def test_compiled_time_is_a_tier_and_profiling_keeps_the_executors(version, tmp_path):
    trace, printed = profile(version, tmp_path, EXECUTORS + """
    def kernel(x=0.0):
        for i in range(100_000):
            x = x * 0.5 + 1.5
    kernel()
    early = executors(kernel)
    run_for(0.4, kernel)
    print(json.dumps([len(early), all(executor.is_valid() for executor in early.values())]))
    """, env=JIT)
    views = report("tiers,time,code", trace)
    assert json.loads(printed) == [1, True] and seconds("kernel", views["time"], "self") > 0.3
    assert by("kind", views["tiers"])["compiled"]["share"] > 75
    assert named("kernel", views["code"])["invalidations"] == 0
    assert named("kernel", views["code"])["rows"][0]["reason"] == "hot loop"
    assert findings(trace) == []


@with_the_jit
def test_exits_are_those_of_the_executor_and_its_end_is_seen(version, tmp_path):
    trace, printed = profile(version, tmp_path, EXECUTORS + """
    import sys, time
    class Disc:
        def __init__(self): self.size = 1
    class Tile(Disc): pass
    def total(shapes):
        for shape in shapes:
            shape.size
    def let_a_tick_come(): run_for(0.03, int), time.sleep(0.2), run_for(0.03, int)
    total([Disc()] * 20_000)
    [executor] = executors(total).values()
    total(([Disc()] * 3 + [Tile()]) * 700)
    time.sleep(0.2), int(), time.sleep(0.2)
    print(json.dumps([(name.rpartition("_r")[0] or name, 2 * target)
                      for name, _, target, _ in executor]))
    sys.monitoring.use_tool_id(0, "debugger")
    sys.monitoring.set_local_events(0, total.__code__, sys.monitoring.events.LINE)
    let_a_tick_come()
    """, env=JIT)
    [(guard, site)] = [(reason["reason"], site) for reason in view("exits", trace)["rows"]
                       for site in reason["rows"]
                       if site["method"] == "total" and site["count"] > 9]
    assert (site["count"], site["line"]) == (700, line_of("shape.size", tmp_path))
    operations = json.loads(printed)
    assert guard in dict(operations) and ["_EXIT_TRACE", site["bcIndex"]] in operations
    assert named("total", view("code", trace))["invalidations"] == 1


@pytest.mark.parametrize("body, cause, instruction", [
    ("for item in (x for x in range(9999)):\n            item + item * item - item // 3 + item % 5",
     "loop never compiled", "FOR_ITER_GEN"),
    ("for item in range(9999):\n            item + max(*items) * item - item // 3",
     "loop keeps leaving its trace", "CALL_FUNCTION_EX")])
def test_a_loop_that_stays_in_the_interpreter_names_its_instruction(body, cause, instruction,
                                                                    tmp_path):
    trace, _ = profile("3.14", tmp_path, f"""
    from clocks import run_for
    def work(items=(1, 2)):
        {body}
    run_for(0.5, work)
    """, env=JIT)
    first = findings(trace)[0]
    assert (first["cause"], first["method"]) == (cause, "work") and instruction in first["evidence"]


def test_without_the_gil_every_thread_is_sampled_and_one_line_says_what_is_left_out(tmp_path):
    trace, printed = profile("3.14t", tmp_path, """
        import sys, threading, jitstat
        from clocks import spin
        shared = jitstat.phase("request")
        def serve():
            for _ in range(20):
                with shared: spin(0.005)
        threads = [threading.Thread(target=serve) for _ in range(4)]
        for thread in threads: thread.start()
        for thread in threads: thread.join()
        print(sys._is_gil_enabled())
    """)
    assert printed == "False\n" and named("request", view("phases", trace))["count"] == 80
    assert 0.2 < seconds("spin", view("time", trace)) < 0.45  # one thread alone has 0.1
    assert "gil" not in by("kind", view("waits", trace))
    [notice] = jitview("--print", "time", trace).stderr.splitlines()
    assert "free-threaded" in notice


@pytest.mark.parametrize("version, env", [("3.14t", {}), ("3.14", JIT), ("3.15", JIT)])
def test_a_moment_of_the_stress_run(version, env, tmp_path):
    result = launch(version, tmp_path, "--profile", PROGRAMS / "stress.py", 0.5, env=env)
    assert result.stdout.endswith("every result was right\n")
    jitview("--validate", tmp_path / "trace.mp")
