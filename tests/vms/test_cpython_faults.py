"""Programs that a profiler is apt to harm, and whose time or names it is apt to get wrong."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile

import pytest

from cpython_support import (CLOCKS, executable, findings, hits, launch, named, on_every_python,
                             profile, python, seconds, write)
from support import by, jitview, run, view


def summary(trace):
    return {row["name"]: row["value"] for row in view("summary", trace)["rows"]}


@on_every_python
def test_the_process_ends_though_its_main_thread_left_first(version, tmp_path):
    _, printed = profile(version, tmp_path, """
        import ctypes, threading, time
        threading.Thread(target=lambda: (time.sleep(0.2), print("done", flush=True))).start()
        ctypes.CDLL(None).pthread_exit(None)
    """, timeout=60)
    assert printed == "done\n"


@pytest.mark.parametrize("wait", ["signal.sigtimedwait(everything, 0.1)",
                                  "signal.sigpending() or None"])
def test_a_program_that_waits_for_any_signal_never_gets_ours(wait, tmp_path):
    _, printed = profile("3.14", tmp_path, f"""
        import signal
        from clocks import spin
        everything = signal.valid_signals()
        spin(0.05), signal.pthread_sigmask(signal.SIG_BLOCK, everything), spin(0.05)
        print({wait})
    """)
    assert printed == "None\n"


def test_a_long_function_is_not_slowed_by_probes_or_blamed(tmp_path):
    """Probing each of its sites took 40 times the work itself."""
    source = """
        import time
        exec("def long(o):\\n x = 0\\n" + " x += abs(o.real)\\n" * 2000 + " return x")
        start = time.process_time()
        for _ in range(2500): long(1)
        print(time.process_time() - start)
    """
    trace, printed = profile("3.14", tmp_path, source)
    plain = float(python("3.14", tmp_path, "program.py").stdout)
    assert float(printed) < 5 * plain and findings(trace, "jit") == []


def test_bursts_between_sleeps_get_their_own_clocks_time(tmp_path):
    trace, printed = profile("3.14", tmp_path, """
        import json, random, time
        from clocks import spin
        def quick(): spin(0.001)
        def slow(): spin(0.005)
        taken = {"quick": 0, "slow": 0}
        for _ in range(400):
            for work in quick, slow:
                start = time.thread_time()
                work()
                taken[work.__name__] += time.thread_time() - start
                time.sleep(random.random() * 0.004)
        print(json.dumps(taken))
    """)
    # A tick hits quick in one turn of four, so this is 4.5 deviations. The fault halved its time.
    table, taken = view("time", trace), json.loads(printed)
    assert {name: seconds(name, table) for name in taken} == pytest.approx(taken, rel=0.39)


def test_children_of_a_few_milliseconds_all_count(tmp_path):
    trace, printed = profile("3.14", tmp_path, """
        import os, resource
        from clocks import spin
        for _ in range(60):
            os.wait() if os.fork() else os._exit(spin(0.008) or 0)
        print(sum(sum(resource.getrusage(who)[:2])
                  for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)))
    """)
    figures = summary(trace)
    accounted = (figures["sampled_time"] + figures["unsampled_time"]) / 1e9
    assert float(printed) - 0.01 <= accounted <= 1.1 * float(printed)
    assert seconds("spin", view("time", trace)) > 0.2


def test_a_worker_that_gives_up_root_is_recorded(tmp_path):
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    trace, _ = profile("3.14", tmp_path, """
        import os
        from clocks import spin
        def worker(): os.setgid(65534), os.setuid(65534), spin(0.1)
        def helper(): spin(0.1)
        if os.fork() == 0:
            worker()
            os.wait() if os.fork() else helper()
            os._exit(0)
        os.wait()
    """)
    table = view("time", trace)
    assert seconds("worker", table) > 0.05 and seconds("helper", table) > 0.05


def test_numpys_functions_and_threads_have_their_names(tmp_path):
    trace, _ = profile("applications", tmp_path, """
        import numpy
        from clocks import run_for
        x, matrix, source = numpy.ones(999_999), numpy.ones((600, 600)), numpy.random.default_rng()
        for work in (lambda: numpy.concatenate([x, x]), lambda: numpy.where(x, x, x),
                     lambda: numpy.exp(x), lambda: numpy.sin(x), lambda: source.random(999_999),
                     lambda: matrix @ matrix):
            run_for(0.1, work)
    """, env={"OPENBLAS_NUM_THREADS": 2})
    names = {name.split(".")[-1] for name in by("name", view("time", trace))}
    assert {"concatenate", "where", "exp", "sin", "random"} <= names and "(no method)" not in names
    assert "(native thread)" in names or len(os.sched_getaffinity(0)) == 1


def test_one_long_operation_is_no_slow_path(tmp_path):
    trace, _ = profile("3.14", tmp_path, """
        kept = []
        for i in range(1000):
            kept.append(b"x" * 300_000)
    """)
    assert summary(trace).get("slow_path_share", 0) < 10 and findings(trace, "jit") == []


@on_every_python
def test_a_call_with_stars_is_counted_or_has_no_count(version, tmp_path):
    launch(version, tmp_path, "--record", write(tmp_path, """
        def area(width, height): return width * height
        def forward(**sizes): return area(**sizes)
        for _ in range(500): forward(width=2, height=3)
    """))
    sites = by("bytecode", named("forward", view("methods", tmp_path / "trace.mp")))
    assert {site["count"] for site in sites.values()} - {None} == {500}
    assert hits(tmp_path / "trace.mp", "area", "BINARY_OP") == 500


def test_a_cell_compiled_before_the_recording_has_its_text(tmp_path):
    python("3.14", tmp_path, write(tmp_path, r"""
        import linecache, jitstat
        name, text = "/absent/42.py", "def work():\n    for i in range(3_000_000): i + 17\n"
        linecache.cache[name] = len(text), None, text.splitlines(True), name
        exec(compile(text, name, "exec"))
        with jitstat.start(profile=True): work()
    """))
    assert "i + 17" in jitview("--print", "source", tmp_path / "trace.mp").stdout


@contextlib.contextmanager
def running(folder, source, *launcher):
    """Yields a 3.14 that has printed a line. Closing its input must end it, with no error."""
    command = [*launcher, executable("3.14"), "-c",
               f"import os, select, time\nexec({CLOCKS!r}.replace('\\n    ', '\\n'))\n{source}"]
    with subprocess.Popen(command, cwd=folder, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            yield process
            assert process.communicate("", timeout=60) == ("", "")
        finally:
            process.kill()


SERVE = """
def nap(): time.sleep(0.02)
def serve():
    print(flush=True)
    while not select.select([0], [], [], 0)[0]: spin(0.02), nap()
"""


def attach(process, folder, **options):
    return jitview("--attach", process.pid, "--duration", "700ms", "-o", folder / "trace.mp",
                   **options)


def test_attaching_to_a_master_samples_the_work_and_waits_of_its_workers(tmp_path):
    with running(tmp_path, SERVE + "os.wait() if os.fork() else serve()") as master:
        attach(master, tmp_path)
    trace = tmp_path / "trace.mp"
    assert seconds("spin", view("time", trace)) > 0
    assert "nap" in by("method", by("kind", view("waits", trace))["sleep"])


def test_attaching_to_a_process_with_a_private_temporary_folder(tmp_path):
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    with tempfile.TemporaryDirectory() as folder:
        mount = f"mount -t tmpfs none {folder}"
        if not shutil.which("unshare") or run([*private, mount], status=None).returncode != 0:
            pytest.skip("this machine allows no mount namespace")
        with running(tmp_path, SERVE + "serve()", *private, mount + ' && exec "$@"', "-") as target:
            attach(target, tmp_path, env={"TMPDIR": folder})
            assert os.listdir(folder) == os.listdir(f"/proc/{target.pid}/root{folder}") == []
    assert seconds("spin", view("time", tmp_path / "trace.mp")) > 0


def test_attaching_to_a_process_that_is_exiting_says_so(tmp_path):
    """It waits in C's exit, when the interpreter has gone."""
    with running(tmp_path, """
import ctypes
libc = ctypes.CDLL(None)
libc.__cxa_atexit(libc.getchar, None, None), libc.__cxa_atexit(libc.putchar, 10, None)
""", "stdbuf", "-o0") as process:
        said = attach(process, tmp_path, status=2).stderr
    assert "exiting" in said and "PYTHON_DISABLE_REMOTE_DEBUG" not in said
