"""Every ordinary way to start and end a process keeps its counts, or a warning names it."""

import signal

import pytest

from cpython_support import (executable, hits, launch, library_python, named, on_every_python,
                             record, record_source, write)
from support import report, run, view

POOLS = {
    "Pool": "multiprocessing.get_context(method).Pool(2)",
    "executor": "ProcessPoolExecutor(2, multiprocessing.get_context(method))",
}


def is_complete(*traces):
    return report("marks", *traces)["trace"]["complete"]


@pytest.mark.parametrize("version", ["3.12", "3.14"])
@pytest.mark.parametrize("pool", POOLS)
def test_leaving_a_pool_under_each_start_method(version, pool, tmp_path):
    result = launch(version, tmp_path, "--record", write(tmp_path, f"""
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        def square(x): return x * x

        if __name__ == "__main__":
            for method in "fork", "spawn", "forkserver":
                with {POOLS[pool]} as pool:
                    list(pool.map(square, range(100)))
    """))
    assert len(result.stderr.splitlines()) == 1
    assert hits(tmp_path / "trace.mp", "square", "BINARY_OP") == 300
    assert is_complete(tmp_path / "trace.mp")


AGAIN = """
    import os, sys

    def square(x): return x * x

    again = int(os.environ.get("AGAIN", 0))
    for i in range(10 ** again): square(i)
    try:
        os.execv("/no/such/program", ["absent"])
    except OSError:
        square(0)
    if again < 2:
        os.environ["AGAIN"] = str(again + 1)
        os.execv(sys.executable, sys.orig_argv)
"""


@on_every_python
def test_exec_overwrites_nothing(version, tmp_path):
    assert record(version, tmp_path, write(tmp_path, AGAIN)).stderr == ""
    traces = list(tmp_path.glob("*.mp"))
    assert sorted(hits(trace, "square", "BINARY_OP") for trace in traces) == [2, 11, 101]
    assert is_complete(*traces)


def test_exec_under_record(tmp_path):
    launch("3.14", tmp_path, "--record", write(tmp_path, AGAIN))
    assert hits(tmp_path / "trace.mp", "square", "BINARY_OP") == 114
    assert is_complete(tmp_path / "trace.mp")


def test_a_child_that_outlives_its_parent(tmp_path):
    launch("3.14", tmp_path, "--record", write(tmp_path, """
        import os, time
        def square(x): return x * x
        if os.fork() == 0:
            time.sleep(0.3)
            for i in range(70): square(i)
    """))
    assert hits(tmp_path / "trace.mp", "square", "BINARY_OP") == 70


@on_every_python
@pytest.mark.parametrize("before", ["", "signal.signal(15, signal.signal(15, print))"])
def test_sigterm_still_ends_the_process_and_leaves_a_whole_trace(version, before, tmp_path):
    result = record(version, tmp_path, write(tmp_path, f"""
        import os, signal, time
        {before}
        def square(x): return x * x
        for i in range(100): square(i)
        print(signal.getsignal(signal.SIGTERM).name, flush=True)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(60)
    """), status=-signal.SIGTERM)
    assert result.stdout == "SIG_DFL\n"
    assert hits(tmp_path / "trace.mp", "square", "BINARY_OP") == 100
    assert is_complete(tmp_path / "trace.mp")


@pytest.mark.parametrize("handler, output", [("signal.SIG_IGN", ""),
                                             ("lambda *_: print('handled')", "handled\n")])
def test_the_programs_own_choice_for_sigterm_stands(handler, output, tmp_path):
    _, printed = record_source("3.14", tmp_path, f"""
        import signal
        signal.signal(signal.SIGTERM, {handler})
        signal.raise_signal(signal.SIGTERM)
        print("alive")
    """)
    assert printed == output + "alive\n"


@pytest.mark.parametrize("version, start, advice", [
    *[(version, "subprocess.run(child, env={})", "pass PYTHONPATH, JITSTAT_TRACE")
      for version in ["3.12", "3.13", "3.14", "3.15"]],
    ("3.14", "subprocess.run(child, env={**os.environ, 'PYTHONPATH': '.'})", "pass PYTHONPATH"),
    ("3.14", "os.environ.clear(); subprocess.run(child)", "pass PYTHONPATH"),
    ("3.14", "os.waitpid(os.posix_spawn(child[0], child, {}), 0)", "pass PYTHONPATH"),
    ("3.14", "os.execve(child[0], child, {})", "pass PYTHONPATH"),
    ("3.14", "subprocess.run(['./worker.py'], env={})", "pass PYTHONPATH"),
    ("3.14", "subprocess.run([child[0], '-X', 'dev', '-uI', child[1]])", "without -E, -I and -S"),
    ("3.14", "subprocess.run([*child, '-I'], env={**os.environ, 'MORE': '1'})", None),
    ("3.14", "subprocess.run(['/bin/echo', 'worked'], env={})", None),
])
def test_a_child_that_is_not_recorded_is_named(version, start, advice, tmp_path):
    worker = write(tmp_path, f"#!{executable(version)}\nprint('worked')", "worker.py")
    (tmp_path / worker).chmod(0o755)
    result = launch(version, tmp_path, "--record", write(tmp_path, f"""
        import os, subprocess, sys
        child = [sys.executable, "worker.py"]
        {start}
    """))
    assert result.stdout == "worked\n"
    warnings = [line for line in result.stderr.splitlines() if "is not recorded" in line]
    assert len(warnings) == bool(advice)
    assert all("worker.py`" in line and advice in line for line in warnings)


def test_the_module_says_how_to_follow_children(tmp_path):
    result = record("3.14", tmp_path, "-c",
                    "import subprocess, sys; subprocess.run([sys.executable, '-c', 'pass'])")
    assert "-c pass` is not recorded: use jitview --record" in result.stderr


@on_every_python
def test_another_tools_data_on_code_objects_is_left_alone(version, tmp_path):
    _, output = record_source(version, tmp_path, """
        import ctypes
        Free = ctypes.CFUNCTYPE(None, ctypes.c_voidp)
        request_index = ctypes.pythonapi.PyUnstable_Eval_RequestCodeExtraIndex
        request_index.argtypes = (Free,)
        calls = []
        free = Free(calls.append)
        request_index(free)
        for _ in range(100):
            eval("lambda: 1")()
        print(len(calls))
    """)
    assert output == "0\n"


def test_cythons_profiled_functions_take_nothing_from_their_caller(tmp_path):
    write(tmp_path, """
        # cython: profile=True
        def scale(factor, count):
            if count == 0:
                raise ValueError
            return factor * count
    """, "profiled.pyx")
    run([library_python(), "-m", "Cython.Build.Cythonize", "-i", "profiled.pyx"], cwd=tmp_path,
        env={"CFLAGS": "-O0 -DCYTHON_PROFILE=1"})
    trace, _ = record_source("3.14", tmp_path, """
        import profiled
        def caller(text, count):
            try:
                return profiled.scale(2.5, count) + 1
            except ValueError:
                pass
        for i in range(1000): caller("a", i % 2)
    """, "--types")
    calls = view("calls", trace)
    assert named("scale", calls)["hits"] == named("caller", calls)["hits"] == 1000
    assert "str" in str(named("caller", calls)) and "str" not in str(named("scale", calls))
    assert hits(trace, "caller", "BINARY_OP") == 500
