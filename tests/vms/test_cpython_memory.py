"""jitview --profile --allocations: who allocates, what stays alive, and the collector."""

import json

import pytest

from cpython_support import findings, line_of, named, on_every_python, profile, python
from support import view

# Nothing is freed, so tracemalloc's count of what is alive is also what was allocated.
KEEPERS = """
    import json, sys, tracemalloc
    class Point:
        def __init__(self): self.x = 1
    def points(): return [Point() for _ in SLOTS]
    def texts(size=300): return ["x" * size for _ in SLOTS]
    def block(): return bytes(60_000_000)
    SLOTS, kept, sizes = [None] * 100_000, [], {}
    if sys.argv[1:]: tracemalloc.start()
    for make in points, texts, block:
        before = tracemalloc.get_traced_memory()[0]
        kept.append(make())
        sizes[make.__name__] = tracemalloc.get_traced_memory()[0] - before
    print(json.dumps(sizes))
"""


def allocations(trace):
    return view("allocations", trace)


@on_every_python
def test_live_bytes_are_tracemallocs_and_have_their_types(version, tmp_path):
    trace, _ = profile(version, tmp_path, KEEPERS, "--allocations")
    sizes = json.loads(python(version, tmp_path, "program.py", "traced").stdout)
    table = allocations(trace)
    assert {name: named(name, table)["live"] for name in sizes} == pytest.approx(sizes, rel=0.15)
    types = [named(name, table)["rows"][0]["type"] for name in ("texts", "block")]
    assert types == ["str", "bytes"]
    # 3.12 keeps an instance's attributes apart from it.
    assert version == "3.12" or named("points", table)["rows"][0]["type"] == "Point"


@pytest.mark.parametrize("env", [{}, {"PYTHONTRACEMALLOC": 1}, {"PYTHONMALLOC": "debug"}])
def test_beside_tracemalloc_after_a_fork_and_without_the_gil(env, tmp_path):
    trace, printed = profile("3.14", tmp_path, """
        import ctypes, os, threading, tracemalloc
        def traced(): return bytes(10_000_000)
        def after_stop(): bytes(20_000_000)
        def in_child(): bytes(30_000_000)
        def without_gil(library=ctypes.CDLL(None)): library.PyMem_RawMalloc(40_000_000)
        tracemalloc.start()
        kept = traced()
        print(tracemalloc.get_traced_memory()[0] >= 10_000_000, flush=True)
        tracemalloc.stop()
        after_stop()
        os.wait() if os.fork() else os._exit(in_child() or 0)
        thread = threading.Thread(target=without_gil)
        thread.start(), thread.join()
    """, "--allocations", env=env)
    table = allocations(trace)
    expected = {"traced": (10, 10), "after_stop": (20, 0), "in_child": (30, 0),
                "without_gil": (40, 40)}
    assert printed == "True\n" and expected == {
        name: tuple(round(named(name, table)[column] / 1e6) for column in ("allocated", "live"))
        for name in expected}


def test_no_large_block_is_lost_to_a_probe_that_follows_it(tmp_path):
    """Nearly all the time is in making the blocks, so most ticks come straight after one. Each is
    over a thousandth of all the bytes, and so is counted and not sampled."""
    trace, _ = profile("3.14", tmp_path, """
        def make(source=bytearray(10_000_000)): bytes(source)
        for _ in range(800): make()
    """, "--allocations")
    assert round(named("make", allocations(trace))["allocated"] / 10_000_033) == 800


def test_the_buffers_of_numpy_and_pandas_count(tmp_path):
    trace, _ = profile("applications", tmp_path, """
        import numpy, pandas
        column = numpy.arange(5_000_000)
        doubled = pandas.Series(column, copy=False) * 2
        column + 1
    """, "--allocations")
    for measure, expected in ("allocated", [40, 40, 40]), ("live", [40, 40, 0]):
        table = view("lines", "--measure", measure, trace)
        lines = {row["line"]: row["total"] for row in table["rows"]}
        assert [lines.get(line, 0) / 1e6 for line in (2, 3, 4)] == pytest.approx(expected, abs=2)


def test_a_collector_that_holds_the_run_gets_pythons_own_advice(tmp_path):
    trace, _ = profile("3.12", tmp_path, """
        def load(): return [{"tags": [[], [], []]} for _ in range(300_000)]
        import os
        rows = load()
        os._exit(0)
    """)
    first = findings(trace)[0]
    assert (first["kind"], first["line"]) == ("gc", line_of("def load", tmp_path))
    assert "gc.freeze()" in first["advice"]
