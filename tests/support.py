"""What the Python tests share: where the build is, and ways to run its programs."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("JITSTAT_BUILD", ROOT / "build")).resolve()
TRACES = ROOT / "traces"
JITVIEW = BUILD / "bin" / "jitview"
CRASHES = signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV


def setting(name):
    """The paths that CMake was given for "pythons" or "ruby"."""
    lines = (BUILD / "test-settings.txt").read_text().splitlines()
    value = dict(line.split("=", 1) for line in lines)[name]
    return [path for path in value.split(";") if os.path.isfile(path)]


def missing(what):
    """Skips the test for want of a VM or a tool. In CI that is a failure."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is not available")
    pytest.skip(f"{what} is not available")


def program_in_cache(package, name):
    """The path of a program that tests/run installed from conda-forge, or None."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "jitstat"
    return shutil.which(name, path=cache / package / "bin")


def run(command, status=0, env=None, **options):
    """Runs a command with `env` added to the environment, and checks its status unless None."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("JITSTAT_")}
    added = {key: str(value) for key, value in (env or {}).items()}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "timeout": 300,
               **options}
    result = subprocess.run([str(word) for word in command], env={**inherited, **added}, **options)
    if status not in (None, result.returncode) and abs(result.returncode) % 128 in CRASHES:
        raise ChildProcessError(f"crashed with status {result.returncode}: {result.stderr}")
    assert status in (None, result.returncode), f"status {result.returncode}: {result.stderr}"
    return result


def until(condition, describe=lambda: ""):
    """Waits for a true result, and returns it."""
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)
    return result


def jitview(*arguments, **options):
    return run([JITVIEW, *arguments], **options)


def report(views, *arguments):
    """The whole JSON object for some comma-separated views."""
    return json.loads(jitview("--print", views, "--format", "json", *arguments).stdout)


def view(name, *arguments):
    """One view's JSON: its "rows" and its "total"."""
    return report(name, *arguments)[name]


def by(key, parent):
    """The rows of a view or of a row, by one column."""
    return {row[key]: row for row in parent.get("rows", [])}


def of_kind(kind, findings):
    """Some findings. A busy machine may add one of the kind `wait` to those of any run."""
    return [row for row in findings["rows"] if row["kind"] == kind]


def all_views():
    """The names of the views, as --help lists them."""
    listed = jitview("--help").stdout.split("Views:\n")[1].split("\n\n")[0]
    return [line.split()[0].replace("topN", "top10") for line in listed.splitlines()]


def pick(row, columns):
    """Some of a row's values, named in one string."""
    return tuple(row[column] for column in columns.split())


def sampling_error(edges):
    """Five standard deviations, in nanoseconds, of the sampled time of work that begins or ends so
    many times. At each edge, up to one tick of 4 ms goes to the wrong side. A last sample or two
    may be missing as well."""
    return 5 * 2e6 * edges ** 0.5 + 12e6


def was_starved(trace):
    """Whether the program waited for a core for longer than it ran."""
    views = report("waits,time", trace)
    waits = by("kind", views["waits"])
    return "core" in waits and waits["core"]["time"] > views["time"]["total"]["self"]
