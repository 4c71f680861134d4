"""CPython: what profiling costs, and how true its figures are."""

import subprocess
from functools import partial
from pathlib import Path

from cpython_advice import cpython_cures, cpython_servers, cpython_slow_paths
from cpython_fixes import profile_on_fixes
from cpython_support import PROGRAMS, executable, library_python
from measure import best, cost, in_turns, row
from support import BUILD, JITVIEW, TRACES, run, setting, view

PLANTED = PROGRAMS / "planted.py"
LIBRARIES = PROGRAMS / "libraries.py"
OWN_PROGRAMS = Path(__file__).parent / "programs"


def environment(folder, mode, **more):
    return {"JITSTAT_TRACE": folder / f"{mode}.mp", "JITSTAT_MODE": mode, "PYTHONHASHSEED": 0,
            "PYTHONPATH": BUILD / "lib/jitstat/python/autostart", **more}


def overhead(folder, label, command, most, **env):
    plain, profiled = in_turns((command, {"PYTHONHASHSEED": 0, **env}),
                               (command, environment(folder, "profile", **env)))
    row(label, profiled, plain, "s of CPU", most)


def cpython_cost(folder):
    python = library_python()
    for program in [TRACES / "stdlib.py", 15], [LIBRARIES, "pygments", 12]:
        overhead(folder, f"`--profile`, `{program[0].name}`", [python, *program], 1.1)
    overhead(folder, "`--profile`, a short run of `planted.py`", [python, PLANTED], None)


def cpython_builds(folder):
    program = [TRACES / "stdlib.py", 15]
    for version, jit in ("3.14", 1), ("3.15", 1), ("3.14t", 0):
        overhead(folder, f"`--profile` on {version}, `PYTHON_JIT={jit}`, `stdlib.py`",
                 [executable(version), *program], 1.1, PYTHON_JIT=jit)


def cpython_idle(folder):
    python = executable("3.14")
    for kind, count in ("threads", 2000), ("tasks", 10_000):
        command = [python, OWN_PROGRAMS / "idle.py", kind, count]
        plain, profiled = (float(run(command, env=env).stdout)
                           for env in ({}, environment(folder, "profile")))
        row(f"added by {count:,} idle {kind}", profiled - plain, 5, "% of a core", 1)
    for shape in "long", "crowded":
        command = [python, OWN_PROGRAMS / "awkward.py", shape]
        plain, profiled = (min(float(run(command, env=env).stdout) for _ in range(3))
                           for env in ({}, environment(folder, "profile")))
        row(f"`--profile`, `awkward.py {shape}`", profiled, plain, "s of CPU", 1.5)


def cpython_allocations(folder):
    python = executable("applications")
    env = environment(folder, "profile", JITSTAT_ALLOCATIONS=1)
    for program in [TRACES / "stdlib.py", 15], [LIBRARIES, "pygments", 12]:
        command = [python, *program]
        memray = [python, "-m", "memray", "run", "-qfo", folder / "memray", *program]
        seed = {"PYTHONHASHSEED": 0}
        plain, ours, theirs = in_turns((command, seed), (command, env), (memray, seed))
        row(f"`--allocations`, `{program[0].name}`", ours, plain, "s of CPU", 1.15)
        row("the same, against memray", ours, theirs, "s of CPU", 1)
    short, long = (cost([python, TRACES / "stdlib.py", scale], env) for scale in (1, 10))
    row("memory at ten times the length, `stdlib.py`", long.megabytes, short.megabytes, "MB", 1.1)


def cpython_probes(folder):
    command = [library_python(), TRACES / "stdlib.py"]
    for mode in "profile", "record":
        without, with_them = best(
            partial(cost, command, environment(folder, mode, JITSTAT_CAUSES=0)),
            partial(cost, command, environment(folder, mode)))
        row(f"probes in `--{mode}`, `stdlib.py`", with_them.cpu, without.cpu, "s of CPU", 1.03)


def cpython_peers(folder):
    """All ask for 250 samples a second, which a usual kernel gives to timers of CPU time."""
    python = library_python()
    [newest] = [path for path in setting("pythons") if "3.15" in run([path, "-V"]).stdout]
    work = [TRACES / "stdlib.py", 2]
    spy = [Path(python).with_name("py-spy"), "record", "-r", 250, "-f", "raw", "-o",
           folder / "spy", "--", python, *work]
    sampling = [newest, "-m", "profiling.sampling", "run", "-r", 250, "--collapsed", "-o",
                folder / "sampling", *work]
    for name, host, peer in ("py-spy", python, spy), ("`profiling.sampling`", newest, sampling):
        command = [JITVIEW, "--profile", "-o", folder / "t.mp", "--", host, *work]
        ours, theirs = best(partial(cost_with_orphans, command, {"JITSTAT_SAMPLE_HZ": 250}),
                            partial(cost_with_orphans, peer))
        row(f"`jitview --profile` in all, against {name}", ours.cpu, theirs.cpu, "s of CPU", 1)


REAPER = """import ctypes, os, subprocess, sys
ctypes.CDLL(None).prctl(36, 1)  # PR_SET_CHILD_SUBREAPER
subprocess.run(sys.argv[1:])
try:
    while os.wait(): pass
except ChildProcessError:
    pass"""


def cost_with_orphans(command, env=None):
    """A profiler that does not wait for its program would leave that program's time out."""
    return cost(["/usr/bin/python3", "-S", "-c", REAPER, *command], env)


def times(command, env=None):
    """Milliseconds of each function, by the program's own clock."""
    lines = run([*command, "--times"], env=env).stdout.splitlines()
    return {line.split()[0]: float(line.split()[-1]) for line in lines}


def least(runs):
    return {name: min(one[name] for one in runs) for name in runs[0]}


def site_rates(trace):
    return {(method["unit"], method["name"], method["line"], site["bcIndex"]): site
            for method in view("methods", trace)["rows"] for site in method["rows"]}


def cpython_truth(folder):
    python = library_python()
    plain = least([times([python, PLANTED]) for _ in range(4)])
    traces = [folder / f"{number}.mp" for number in range(4)]
    for trace in traces:
        times([python, PLANTED], environment(folder, "profile", JITSTAT_TRACE=trace))
    sampled = {method["name"]: method["total"] for method in view("time", *traces)["rows"]}
    whole = sum(sampled[name] for name in plain)
    worst = max(abs(sampled[name] / whole - plain[name] / sum(plain.values())) for name in plain)
    row("largest error in a function's share, `planted.py`", 100 * worst, 3, "points", 1)

    for mode in "profile", "record":
        run([python, TRACES / "stdlib.py", 4], env=environment(folder, mode))
    exact, sampled = site_rates(folder / "record.mp"), site_rates(folder / "profile.mp")
    total = sum(site["count"] for site in exact.values())
    errors = sorted(abs(site["typerate"] - sampled[key]["typerate"]) if key in sampled else 100
                    for key, site in exact.items() if site["count"] >= total / 1000)
    row(f"error in typerate at 95% of {len(errors)} hot sites, `stdlib.py`",
        errors[int(0.95 * len(errors))], 1, "points", 1)


def cpython_growth(folder):
    python = library_python()
    command = [python, PROGRAMS / "generated.py", 200_000]
    plain = cost(command)
    for mode in "record", "profile":
        recorded = cost(command, environment(folder, mode, JITSTAT_TYPES=1))
        row(f"memory under `--{mode}`, `generated.py 200000`", recorded.megabytes,
            plain.megabytes, "MB", 2)
        viewed = cost([JITVIEW, "--print", "top10", folder / f"{mode}.mp"])
        row("jitview's on that trace", viewed.megabytes, plain.megabytes, "MB", 2)

    trace = folder / "profile.mp"
    env = {name: str(value) for name, value in environment(folder, "profile").items()}
    with subprocess.Popen([python, TRACES / "stdlib.py", "1000"], env=env) as process:
        sizes = []
        for _ in range(2):
            try:
                process.wait(12)
            except subprocess.TimeoutExpired:
                sizes.append(trace.stat().st_size)
        process.terminate()
    row("growth of a profile after 12 s, `stdlib.py`", (sizes[1] - sizes[0]) / 12e3, 20,
        "kB a second", 1)


CPYTHON_GROUPS = (cpython_cost, cpython_builds, cpython_idle, cpython_allocations, cpython_probes,
                  cpython_peers, cpython_truth, cpython_cures, cpython_slow_paths, cpython_servers,
                  profile_on_fixes, cpython_growth)
