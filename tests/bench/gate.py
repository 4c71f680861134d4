"""How often --gate and --compare are wrong about a program that is unchanged, faster or slower."""

import json
import os
import subprocess
import time

from cpython import PROGRAMS
from measure import row
from support import jitview, run, setting

# `changed` does a fifth of the work, so half as much again of it is a tenth more in all.
TWO_JOBS = """import sys
def steady(count):
    total = 0
    for number in range(count):
        total += number & 7
def changed(count):
    total = 0
    for number in range(count):
        total += number & 7
steady(int(sys.argv[1]))
changed(int(sys.argv[2]))
"""


def gate(folder):
    def recorded(mode, way, name):
        jitview(mode, "-o", folder / name, "--", setting("pythons")[0], PROGRAMS / "gate.py", way)
        return folder / name

    for mode in "--record", "--profile":
        baseline = recorded(mode, "base", "baseline.mp")
        for way, runs, right in ("base", 50, 0), ("faster", 5, 0), ("slower", 5, 1):
            statuses = [jitview("--gate", "--baseline", baseline, recorded(mode, way, "new.mp"),
                                status=None).returncode for _ in range(runs)]
            row(f"wrong verdicts in {runs} runs of `gate.py {way}`, `{mode}`",
                sum(status != right for status in statuses), 1, "", 0)


def two_jobs(folder, seconds, more=0):
    """A command that takes about so long, and `more` of that longer."""
    (folder / "jobs.py").write_text(TWO_JOBS)
    words = [setting("pythons")[0], folder / "jobs.py"]

    def cpu(count):
        before = os.times()
        for _ in range(10):
            run([*words, count, 0])
        return (sum(os.times()[2:4]) - sum(before[2:4])) / 10

    start = cpu(0)
    pace = (cpu(2 * 10**6) - start) / (2 * 10**6)
    count = (seconds - start) / pace
    return [f"{words[0]} {words[1]} {0.8 * count:.0f} {0.2 * count + extra * seconds / pace:.0f}"
            for extra in (0, more)]


def compared(old, new):
    return json.loads(jitview("--compare", "--format", "json", old, new,
                              status=None).stdout)["comparison"]


def compare_when_quiet(folder):
    old, new = two_jobs(folder, 1, 0.1)
    for name, command in ("unchanged", old), ("10% slower", new):
        start = time.perf_counter()
        result = compared(old, command)
        row(f"time to call a one-second command, {name}, {result['verdict']}",
            time.perf_counter() - start, 60, "s", 1)
    run(["hyperfine", "-N", "--warmup=1", "--export-json", folder / "h.json", old])
    row("its wall time, against hyperfine's median", result["old"] / 1e9,
        json.loads((folder / "h.json").read_text())["results"][0]["median"], "s")


def compare_when_busy(folder, burners=os.cpu_count(), seconds=0.1):
    old, new = two_jobs(folder, seconds, 0.1)
    load = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(burners)]
    try:
        slower = [compared(old, new) for _ in range(20)]
        row("10% more time is not called slower, in 20",
            sum(result["verdict"] != "slower" for result in slower), 1, "", 1)
        row("the changed function is not named first",
            sum([method["name"] for method in result["rows"][:1]] != ["changed"]
                for result in slower), 1, "", 1)
        verdicts = [compared(old, old)["verdict"] for _ in range(50)]
        row("an unchanged command is called faster or slower, in 50",
            verdicts.count("faster") + verdicts.count("slower"), 1, "", 1)
        row("it is called unsure", verdicts.count("unsure"), 1, "")
    finally:
        for process in load:
            process.kill()
            process.wait()
