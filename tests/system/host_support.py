"""Runs the programs of tests/hosts."""

import re

import pytest

from naive import Trace
from support import BUILD, jitview, run

OWN_TIME = 34  # a kind of cell
C_FLAGS = re.search(r"^CMAKE_C_FLAGS:STRING=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]
without_sanitizers = pytest.mark.skipif("-fsanitize" in C_FLAGS,
                                        reason="a sanitizer's runtime takes over what this tests")


def host(folder, name, *arguments, trace="trace.mp", env=None, **options):
    """Runs a host in `folder`, recording to `trace` there."""
    env = {"JITSTAT_TRACE": trace, **(env or {})}
    return run([BUILD / "bin" / name, *arguments], cwd=folder, env=env,
               **{"timeout": 60, **options})


def work_in(trace):
    """How often each name was worked on, which its counter, opcode and phase must agree about."""
    counts = {name: count for name, count in trace.named().items() if count}
    for name, count in counts.items():
        if name not in ("background", "awaited"):
            assert trace.hits()[None, None, name] == (count, 0)
            assert sum(n for path, n in trace.begun.items() if path.split("/")[-1] == name) == count
    return counts


def complete(path):
    trace = Trace(path)
    assert trace.complete
    jitview("--validate", path)
    return trace


def assert_warned_once(result, cause):
    assert re.fullmatch(f"jitstat: .*{re.escape(cause)}; recording stops\n", result.stderr)
