"""Times programs, and prints rows of results."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections import namedtuple
from pathlib import Path

from support import BUILD, jitview, run, view

Cost = namedtuple("Cost", "seconds cpu megabytes")


def cost(command, env=None, **options):
    start = time.perf_counter()
    said = run(["/usr/bin/time", "-f", "%U %S %M", *command], env=env, stdout=subprocess.DEVNULL,
               **options).stderr
    user, system, kilobytes = map(float, said.splitlines()[-1].split())
    return Cost(time.perf_counter() - start, user + system, kilobytes / 1000)


def best(*jobs, rounds=5):
    """Runs the jobs in turn, and gives the least of each cost: other load only ever adds."""
    results = [[job() for job in jobs] for _ in range(rounds)]
    return [Cost(*map(min, zip(*costs))) for costs in zip(*results)]


def move_our_threads(session, core):
    for stat in Path("/proc").glob("[0-9]*/task/*/stat"):
        with contextlib.suppress(OSError):
            name, fields = stat.read_text().split("(", 1)[1].rsplit(")", 1)
            if name in ("jitstat", "jitview") and int(fields.split()[3]) == session:
                os.sched_setaffinity(int(stat.parent.name), [core])


def in_turns(*jobs, cwd=None):
    """The CPU seconds of each job, which is a command and its variables.

    A shared core's speed can double from one second to the next. So all the jobs run on one core,
    a tenth of a second at a time, while the others are stopped. That stretches the run, so what
    a profiler does by the clock is done more often, and its cost reads a little high. Its own
    threads get another core, as they would in use, and their time is counted.
    """
    def start(command, env, result):
        process = subprocess.Popen(
            ["taskset", "-c", str(max(os.sched_getaffinity(0))), "/usr/bin/time", "-qo", result,
             "-f", "%U %S", *map(str, command)], cwd=cwd, start_new_session=True,
            env={**os.environ, **{name: str(value) for name, value in env.items()}},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.killpg(process.pid, signal.SIGSTOP)
        return process

    with tempfile.TemporaryDirectory() as folder:
        results = [Path(folder, str(number)) for number in range(len(jobs))]
        processes = [start(*job, result) for job, result in zip(jobs, results)]
        turns = 0
        while running := [process for process in processes if process.poll() is None]:
            turns += 1
            for process in running:
                os.killpg(process.pid, signal.SIGCONT)
                time.sleep(0.1)
                os.killpg(process.pid, signal.SIGSTOP)
                if turns in (3, 20):  # by then jitview has started the program, on the same core
                    move_our_threads(process.pid, min(os.sched_getaffinity(0)))
        assert len({process.returncode for process in processes}) == 1, f"one failed: {jobs}"
        return [sum(map(float, result.read_text().split())) for result in results]


def record(path, events, sites=0):
    """Returns the nanoseconds that one begin and end took."""
    return float(
        run([BUILD / "bin/bench_workload", events, sites], env={"JITSTAT_TRACE": path}).stdout)


def row(work, measured, baseline, unit, most=None):
    """Where a target is a figure and not a ratio, that figure is the baseline."""
    ratio = measured / baseline
    verdict = "" if most is None else f"{most:g}" + (" **missed**" if ratio > most else "")
    figures = [
        f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}" for figure in (measured, baseline)]
    print(f"| {work} | {figures[0]} | {figures[1]} | {unit} | {ratio:.2f} | {verdict} |",
          flush=True)


def advice_rows(folder, label, modes, slow, cured):
    """Sets what a cure saves against the first finding. Both commands print their own CPU time."""
    before, after = map(min, zip(*([int(run(command).stdout) for command in (slow, cured)]
                                   for _ in range(5))))
    for mode in modes:
        jitview(mode, "--", *slow, cwd=folder)
        for first in view("findings", folder / "trace.mp")["rows"][:1]:
            if first["gain"]:
                row(f"saved in {label}, against {'at most ' if first.get('at_most') else ''}"
                    f"the gain of `{first['cause']}` by `{mode}`", (before - after) / 1e6,
                    first["gain"] / 1e6, "ms")
