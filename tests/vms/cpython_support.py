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

on_every_python = pytest.mark.parametrize("version", VERSIONS)


@functools.cache
def version_of(executable):
    code = "import sys; print('%d.%d' % sys.version_info[:2])"
    return run([executable, "-c", code]).stdout.strip()


def executable(version):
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
def library_python():
    """A CPython 3.14 that has real libraries and the tools that build extensions."""
    found = run(["bash", "-c", "source tests/tools.sh && library_python"], cwd=ROOT, status=None,
                timeout=900)
    return found.stdout.strip() or missing("conda-forge's Python with libraries")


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
