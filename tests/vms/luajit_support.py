"""Runs programs on Debian's LuaJIT, from 2022, and on conda-forge's, which is recent."""

import os
import textwrap
from pathlib import Path

import pytest

from support import BUILD, jitview, missing

ADAPTER = BUILD / "lib" / "jitstat" / "luajit"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "jitstat"
BUILDS = {"debian": Path("/usr/bin/luajit"), "conda": CACHE / "luajit-2.1/bin/luajit"}

on_each_build = pytest.mark.parametrize("build", BUILDS)

# spend(seconds, work) calls work again and again for that much CPU time. Like the helpers for
# CPython, it seldom reads the CPU clock: only when half of the time left should have passed.
SPEND = """local function spend(seconds, work) local start, done, spent = os.clock(), 0, 0 \
repeat local more = done == 0 and 1 or math.min(8 * done, done * (seconds / spent - 1) / 2 + 1) \
for _ = 1, more do work() end done, spent = done + math.floor(more), os.clock() - start \
until spent > seconds end """


def executable(build="debian"):
    return BUILDS[build] if BUILDS[build].exists() and ADAPTER.is_dir() else missing("LuaJIT")


def write(folder, source, name="program.lua"):
    """`spend` shares the first line, so that line numbers are those of `source`."""
    (folder / name).write_text(SPEND + textwrap.dedent(source).lstrip("\n"))
    return name


def profile(folder, build, *arguments, env=None, **options):
    """Runs in `folder`, and writes trace.mp there."""
    return jitview("--profile", "--", executable(build), *arguments, cwd=folder,
                   env={"TMPDIR": folder, **(env or {})}, **options)
