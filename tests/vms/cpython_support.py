"""Runs programs on each real CPython, with and without the adapter."""

import functools
import textwrap
from pathlib import Path

import pytest

from support import BUILD, ROOT, jitview, missing, run, setting, view

ADAPTER = BUILD / "lib" / "jitstat" / "python"
PROGRAMS = Path(__file__).parent / "cpython"
VERSIONS = ["3.12", "3.13", "3.14", "3.15"]
QUIET = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONPATH": ADAPTER}

# These run for a set CPU time by the program's own clock, however loaded the machine is. They read
# that clock seldom: a thread that reads it all the time gives up a shared core between the kernel's
# ticks, and so can miss many in a row.
CLOCKS = """
    import time
    def turns_for(seconds):
        end, turn = time.thread_time() + seconds, 0
        while (left := end - time.thread_time()) > 0:
            due = time.monotonic() + left
            while time.monotonic() < due:
                yield (turn := turn + 1)
    def spin(seconds):
        total = 0
        for _ in turns_for(seconds):
            for number in range(1000):
                total = (total + number) % 1000
    def run_for(seconds, work):
        for _ in turns_for(seconds):
            work()
"""

on_every_python = pytest.mark.parametrize("version", VERSIONS)


@functools.cache
def version_of(executable):
    code = "import sys; print('%d.%d' % sys.version_info[:2] + sys.abiflags)"
    return run([executable, "-c", code]).stdout.strip()


def executable(version):
    """Also takes "3.14t", and "libraries" or "applications" for a Python that has those."""
    if version in ("libraries", "applications"):
        return installed({"libraries": "library_python"}.get(version, "application_python"))
    found = [path for path in setting("pythons") if version_of(path) == version]
    return found[0] if found else missing(f"CPython {version}")


def python(version, folder, *arguments, env=None, **options):
    """Runs in `folder`, where the program can import jitstat."""
    return run([executable(version), *arguments], cwd=folder, env={**QUIET, **(env or {})},
               **options)


def record(version, folder, *arguments, env=None, **options):
    """Runs `-m jitstat`, which writes trace.mp in `folder`."""
    return python(version, folder, "-m", "jitstat", *arguments,
                  env={"JITSTAT_TRACE": folder / "trace.mp", **(env or {})}, **options)


def launch(version, folder, way, *arguments, env=None, **options):
    """Runs Python under jitview's --record or --profile, which write trace.mp in `folder`."""
    env = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", **(env or {})}
    return jitview(way, "--", executable(version), *arguments, cwd=folder, env=env, **options)


@functools.cache
def installed(name):
    """The Python that this function of tests/tools.sh installs."""
    found = run(["bash", "-c", f"source tests/tools.sh && {name}"], cwd=ROOT, status=None,
                timeout=900)
    return found.stdout.strip() or missing(f"conda-forge's {name}")


def library_python():
    """A CPython 3.14 that has real libraries and the tools that build extensions."""
    return executable("libraries")


def profile(version, folder, source, *options, **more):
    """The trace and the output of a program that can import from `clocks`."""
    env = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", **more.pop("env", {})}
    write(folder, CLOCKS, "clocks.py")
    result = jitview("--profile", *options, "--", executable(version), write(folder, source),
                     cwd=folder, env=env, **more)
    return folder / "trace.mp", result.stdout


def findings(trace, *kinds):
    """Those of these kinds, or of any. A busy machine is no finding about the program."""
    return [row for row in view("findings", trace)["rows"]
            if row["where"] != "the machine" and (not kinds or row["kind"] in kinds)]


def seconds(name, table, column="total"):
    return sum(row[column] for row in table["rows"] if row["name"] == name) / 1e9


def line_of(text, folder, name="program.py"):
    [number] = [number for number, line in enumerate((folder / name).read_text().split("\n"), 1)
                if text in line]
    return number


def write(folder, source, name="program.py"):
    (folder / name).write_text(textwrap.dedent(source).lstrip("\n"))
    return name


def record_source(version, folder, source, *options):
    """The trace and the output of a program that must succeed and leave stderr empty."""
    result = record(version, folder, *options, write(folder, source))
    assert result.stderr == ""
    return folder / "trace.mp", result.stdout


def named(name, table):
    [row] = [row for row in table["rows"] if row["name"] == name]
    return row


def site(bytecode, method):
    [row] = [row for row in method["rows"] if row["bytecode"] == bytecode]
    return row


def hits(trace, method, bytecode, *options):
    """How often a method ran its one site of this bytecode."""
    rows = [row for row in view("methods", trace, *options)["rows"] if row["name"] == method]
    return sum(site(bytecode, row)["count"] for row in rows if row["count"])
