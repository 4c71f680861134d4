"""CPython: what profiling costs, how true its figures are, and whether its advice pays."""

import statistics
import subprocess
from functools import partial
from pathlib import Path

from measure import best, cost, row
from support import BUILD, JITVIEW, ROOT, TRACES, run, setting, view

PROGRAMS = ROOT / "tests/vms/cpython"
PLANTED = PROGRAMS / "planted.py"
AILMENTS = PROGRAMS / "ailments.py"
LIBRARIES = PROGRAMS / "libraries.py"
PLANTED_CURES = {
    "several classes": "many_classes", "class attribute written": "class_written",
    "instance dict made": "dict_materialised", "__getattr__": "getattr_hook",
    "__setattr__": "setattr_hook", "globals added and deleted": "globals_churn",
    "search of a list": "list_search", "float compared with int": "float_against_int",
    "Enum.value": "enum_value", "*args and **kwargs passed on": "star_arguments"}


def library_python():
    return run(["bash", "-c", "source tests/tools.sh && library_python"], cwd=ROOT).stdout.strip()


def environment(folder, mode, **more):
    return {"JITSTAT_TRACE": folder / f"{mode}.mp", "JITSTAT_MODE": mode, "PYTHONHASHSEED": 0,
            "PYTHONPATH": BUILD / "lib/jitstat/python/autostart", **more}


def plainly(command):
    return partial(cost, command, {"PYTHONHASHSEED": 0})


def cpython_cost(folder):
    python = library_python()
    for program in [TRACES / "stdlib.py"], [PLANTED], [LIBRARIES, "pygments"]:
        command = [python, *program]
        plain, profiled = best(plainly(command),
                               partial(cost, command, environment(folder, "profile")))
        row(f"`--profile`, `{' '.join([program[0].name, *program[1:]])}`", profiled.cpu, plain.cpu,
            "s of CPU", 1.15)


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


def gains(folder, program, cures):
    """Sets the estimate of each finding beside what its cure gains."""
    command = [library_python(), program]
    runs = [(times(command), times([*command, "all"])) for _ in range(4)]
    before, after = map(least, zip(*runs))
    for mode in "profile", "record":
        recorded = times(command, environment(folder, mode))
        estimates = dict.fromkeys(cures, 0)
        for finding in view("findings", folder / f"{mode}.mp")["rows"]:
            if finding["cause"] in cures:
                estimates[finding["cause"]] += finding["gain"] / 1e6
        if mode == "profile":  # sampled time stretches with the load, so take that out
            estimates = {cause: estimates[cause] * before[name] / recorded[name]
                         for cause, name in cures.items()}
        errors = [abs(estimates[cause] / max(before[name] - after[name], 1) - 1)
                  for cause, name in cures.items()]
        row(f"median error of {len(cures)} estimated gains, `--{mode}`, `{program.name}`",
            100 * statistics.median(errors), 25, "%", 1)


def cpython_gains(folder):
    listing = run([library_python(), "-c", "import ailments\nfor name, (_, cause, _) in "
                   "ailments.JOBS.items(): cause and print(cause, name, sep='\\t')"], cwd=PROGRAMS,
                  env={"PYTHONDONTWRITEBYTECODE": 1})
    gains(folder, PLANTED, PLANTED_CURES)
    gains(folder, AILMENTS, dict(line.split("\t") for line in listing.stdout.splitlines()))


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
    row("growth of a profile after 12 s, `stdlib.py`", (sizes[1] - sizes[0]) / 12e3, 10,
        "kB a second", 1)


CPYTHON_GROUPS = (cpython_cost, cpython_probes, cpython_peers, cpython_truth,
                  cpython_gains, cpython_growth)
