"""CPython: whether each piece of advice pays, and how near its estimate is to what it gains."""

import json
import os
import re
import statistics
from pathlib import Path

from cpython_servers import feed, numbered, postgresql, shop
from cpython_support import PROGRAMS, executable, findings
from measure import row
from support import jitview, run

AILMENTS = PROGRAMS / "ailments.py"
CURES = Path(__file__).parent / "programs/cures.py"


def is_chosen(name):
    """Set CURES to a pattern to try only some jobs."""
    return re.search(os.environ.get("CURES", ""), name)


def finding_of(trace, cause):
    return next((one for one in findings(trace) if one["what"] == cause), None)


def compare(label, finding, saved):
    """Prints the row, and gives the factor by which a promised gain is off, or None."""
    if not finding:
        print(f"<!-- {label}: NOT FOUND; the cure saves {saved / 1e6:.0f} ms -->", flush=True)
        return None
    is_bound = finding.get("at_most")
    row(f"saved in {label}, against {'at most' if is_bound else 'about'} what is promised",
        saved / 1e6, finding["gain"] / 1e6, "ms")
    ratio = max(saved, 1) / finding["gain"]
    return None if is_bound else max(ratio, 1 / ratio)


def summarise(label, factors):
    factors = [factor for factor in factors if factor] or [1]
    row(f"median factor of error in {len(factors)} gains, {label}", statistics.median(factors), 1,
        "times", 2)
    row("the largest", max(factors), 1, "times", 2)


def cpython_cures(folder):
    """These programs were written after the estimates. Estimates are taken as they are printed."""
    factors = []
    for name, (cause, needs) in json.loads(run([executable("3.14"), CURES]).stdout).items():
        if not is_chosen(name):
            continue
        command = [executable("applications" if needs else "3.14"), CURES, name]
        before, after = (min(int(run([*command, *words]).stdout) for _ in range(2))
                         for words in ([], ["cured"]))
        jitview("--profile", "--", *command, cwd=folder)
        factors.append(compare(f"`{name}` ({cause})", finding_of(folder / "trace.mp", cause),
                               before - after))
    summarise("`cures.py`", factors)


def cpython_slow_paths(folder):
    """The costs in the table of causes were measured on these programs."""
    python = executable("3.14")
    listing = run([python, "-Bc", "import ailments\nfor name, (_, cause, _) in "
                   "ailments.JOBS.items(): cause and print(name, cause)"], cwd=PROGRAMS).stdout
    factors = {"--profile": [], "--record": []}
    for name, cause in (line.split(" ", 1) for line in listing.splitlines() if is_chosen(line)):
        command = [python, AILMENTS, "--times", "--scale", 2, "--only", name]
        before, after = (min(float(run([*command, *words]).stdout.split()[-1]) for _ in range(3))
                         for words in ([], ["all"]))
        for mode in factors:
            jitview(mode, "--", *command, cwd=folder, env={"JITSTAT_TYPES": 0})
            factors[mode].append(compare(f"`{name}` ({cause}) by `{mode}`",
                                         finding_of(folder / "trace.mp", cause),
                                         (before - after) * 1e6))
    for mode in factors:
        summarise(f"`ailments.py`, `{mode}`", factors[mode])


def cpython_servers(folder):
    with postgresql() as database:
        for server, fault, paths, at_once in ((shop, "query", numbered("/books", 300), 1),
                                              (feed, "block", numbered("/items", 200), 8)):
            seconds = []
            for planted, options in (fault, []), ("none", []), (fault, ["--profile"]):
                with server(folder, database, planted, *options) as client:
                    seconds.append(client.get_all(paths, at_once))
            first = findings(folder / "trace.mp")[0]
            compare(f"`{server.__name__}.py` ({first['what']})", first,
                    (seconds[0] - seconds[1]) * 1e9)
        with shop(folder, database, "none", "--profile") as client:
            seconds = client.get_all(numbered("/books", 6000), 2)
    row("trace of a busy `shop.py`, start-up included",
        (folder / "trace.mp").stat().st_size / seconds / 1e3, 20, "kB a second", 1)
