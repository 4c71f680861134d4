"""Tries --scale and --compare on real performance fixes. fixes/README.md describes the cases.

Run as a group of tests/bench/run, or with FIXES set to a pattern to try only some workloads.
"""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

from measure import row
from support import jitview, run, setting, view

WORKLOADS = Path(__file__).resolve().parent / "fixes"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "jitstat"
NODE = CACHE / "nodejs-26/bin/node"


def cases(name="cases.json"):
    return [case for case in json.loads((WORKLOADS / name).read_text())
            if re.search(os.environ.get("FIXES", ""), case["workload"])]


def install(package):
    """The folder to import from, for `name=version` of conda-forge or `name@version` of npm."""
    prefix = CACHE / "fixes" / re.sub("[=@]", "-", package)
    if "@" in package:
        if not (prefix / "node_modules").exists():
            run([NODE.parent / "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund",
                 "--prefix", prefix, package], env={"PATH": f"{NODE.parent}:{os.environ['PATH']}"})
        return prefix / "node_modules"
    if not prefix.exists():
        run([shutil.which("micromamba"), "create", "-y", "-p", prefix, "--override-channels", "-c",
             "conda-forge", "--no-deps", package.replace("=", "==")])
    found = sorted(prefix.glob("lib/python*/site-packages"))
    if found:
        return found[-1]
    if not (prefix / "site-packages").exists():  # so that its code counts as a library's
        (prefix / "site-packages").symlink_to(".")
    return prefix / "site-packages"


def command(case, side, size=None):
    """The words that run a case's workload on its "old" or "new" packages."""
    is_node = case["workload"].endswith(".js")
    path = ":".join(str(install(package)) for package in case[side])
    return ["env", f"{'NODE_PATH' if is_node else 'PYTHONPATH'}={path}",
            str(NODE) if is_node else setting("pythons")[0], str(WORKLOADS / case["workload"]),
            str(size or case["n"])]


def is_changed(case, name):
    return any(name == changed or name.endswith("." + changed) for changed in case["functions"])


def near_the_fix(case, trace):
    """The names of the changed functions, their callers and their callees in a trace."""
    near = set()
    folded = jitview("--export", "folded", "--stacks", "time", trace).stdout
    for line in folded.splitlines():
        names = [re.sub(r" \([^()]*\)$", "", frame) for frame in line.rsplit(" ", 1)[0].split(";")]
        for position, name in enumerate(names):
            if is_changed(case, name):
                near.update(names[max(position - 1, 0):position + 2])
    return near


def scaled(case, side, trace):
    """The first finding, if it is of the kind growth and comes from the sizes."""
    sizes = ",".join(str(case["n"] // part) for part in (4, 2, 1))
    jitview("--scale", sizes, "-o", trace, "--", *command(case, side, "{}"))
    findings = view("findings", trace)["rows"]
    return findings[0] if findings and findings[0]["what"] == "work that grows" else None


def try_scaling(folder, name):
    found = growing = alarms = quiet = 0
    for case in cases(name):
        for side in ("old", "new") if "old" in case else ("new",):
            finding = scaled(case, side, folder / "t.mp")
            method = finding and finding["method"]
            if side == "old" and case["kind"] == "super-linear":
                growing += 1
                is_right = method in near_the_fix(case, folder / "t.mp")
                found += is_right
            else:
                is_right = not finding or side in case.get("grows", [])
                quiet += side not in case.get("grows", [])
                alarms += not is_right
            exponent = view("growth", folder / "t.mp")["total"]["exponent"]
            print(f"<!-- {case['workload']}, {side}: N^{exponent}, blames {method}"
                  f"{'' if is_right else ', which is WRONG'} -->", flush=True)
    row(f"fixes in `{name}` that grow, found within one call", found, growing or 1, "fixes")
    row("false alarms on its other runs", alarms, quiet or 1, "runs", 0)


def scale_on_fixes(folder):
    try_scaling(folder, "cases.json")


def scale_on_later_fixes(folder):
    try_scaling(folder, "later.json")
    try_scaling(folder, "second_round.json")


def compare_on_fixes(folder):
    fixes = [case for case in cases() if "old" in case]
    faster = explained = 0
    for case in fixes:
        lines = (shlex.join(command(case, side)) for side in ("old", "new"))
        result = json.loads(jitview("--compare", "--format", "json", *lines, status=None,
                                    timeout=900).stdout)["comparison"]
        jitview("--profile", "-o", folder / "t.mp", "--", *command(case, "old"))
        names = [method["name"] for method in result["rows"][:3]]
        near = near_the_fix(case, folder / "t.mp")
        is_explained = any(name in near or is_changed(case, name) for name in names)
        faster += result["verdict"] == "faster"
        explained += is_explained
        print(f"<!-- {case['workload']}: {result['verdict']}, {result['change']:+.0f}% in "
              f"{result['runs']} pairs: {names}{'' if is_explained else ' WRONG'} -->", flush=True)
    row("fixes that `--compare` calls faster", faster, len(fixes), "fixes")
    row("with a changed function, or one call from it, in three rows", explained, len(fixes),
        "fixes")


FIXES_GROUPS = scale_on_fixes, scale_on_later_fixes, compare_on_fixes
