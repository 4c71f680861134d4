"""Marks, phases, imports and collections."""

import collections
import json

from cpython_support import hits, on_every_python, record_source, write
from support import by, report, view

NO_REPAIRS = {"no_begin": 0, "no_end": 0, "clock": 0, "too_deep": 0}


def tree(parent):
    return {row["name"]: (row["count"], tree(row)) for row in parent.get("rows", [])
            if row["name"] != "gc slice"}


def phases_of(trace):
    views = report("phases", trace)
    assert views["trace"]["repairs"] == NO_REPAIRS
    return tree(views["phases"])


@on_every_python
def test_marks_split_the_counts_exactly(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        import jitstat

        def work():
            for i in range(1000):
                square = i * i
                if i == 299:
                    jitstat.mark("warm ☀")
        work()
    """)
    assert list(by("name", view("marks", trace))) == ["warm ☀"]
    assert hits(trace, "work", "BINARY_OP", "--to", "warm ☀") == 300
    assert hits(trace, "work", "BINARY_OP", "--from", "warm ☀") == 700


@on_every_python
def test_phases_nest_and_end_on_an_exception(version, tmp_path):
    trace, output = record_source(version, tmp_path, """
        import time
        from jitstat import phase

        start = time.monotonic_ns()
        with phase("outer"):
            for _ in range(3):
                try:
                    with phase("inner"):
                        time.sleep(0.01)
                        raise KeyError
                except KeyError:
                    print("raised")
        print(time.monotonic_ns() - start)
    """)
    *raised, elapsed = output.split()
    assert raised == ["raised"] * 3
    assert phases_of(trace) == {"outer": (1, {"inner": (3, {})})}
    assert 29e6 < by("name", view("phases", trace))["outer"]["total"] < int(elapsed) * 1.01


@on_every_python
def test_phases_of_tasks_overlap_and_threads_have_their_names(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        import asyncio, threading
        from jitstat import phase

        async def request(name):
            with phase(name):
                await asyncio.sleep(0)

        async def serve():
            await asyncio.gather(request("first"), request("second"))

        def work():
            with phase("work"):
                pass

        asyncio.run(serve())
        threading.Thread(target=work, name="worker").start()
    """)
    phases = phases_of(trace)
    assert [phases[name] for name in ["first", "second", "work"]] == [(1, {})] * 3
    lanes = by("thread", view("timeline", trace))
    assert list(by("name", lanes["worker"])) == ["work"] and "MainThread" in lanes


@on_every_python
def test_imports_are_phases(version, tmp_path):
    write(tmp_path, "import inner, inner", "outer.py")
    write(tmp_path, "", "inner.py")
    write(tmp_path, "raise KeyError", "broken.py")
    trace, _ = record_source(version, tmp_path, """
        import outer, inner
        for _ in range(2):
            try:
                import broken
            except KeyError:
                pass
    """)
    assert phases_of(trace) == {"import outer": (1, {"import inner": (1, {})}),
                                "import broken": (2, {})}


@on_every_python
def test_cycles_equal_gc_get_stats(version, tmp_path):
    trace, output = record_source(version, tmp_path, """
        import gc, json, jitstat

        def figures(name):
            gc.disable()
            jitstat.mark(name)
            print(json.dumps(gc.get_stats()))
            gc.enable()

        figures("go")
        kept = []
        for i in range(100_000):
            cycle = [i]
            cycle.append(cycle)
            kept.append([])
        for generation in 0, 1, 2, 2:
            gc.collect(generation)
        figures("done")
    """)
    before, after = map(json.loads, output.splitlines())
    groups = by("name", view("counters", trace))
    earlier = by("name", groups.get("collections before recording", {}))
    everything = collections.Counter({name: row["count"] for name, row in earlier.items()})
    everything.update(cycle["kind"] for cycle in view("gc", "--to", "done", trace)["rows"])
    assert everything == {f"generation {i}": after[i]["collections"] for i in range(3)}

    cycles = view("gc", "--from", "go", "--to", "done", trace)["rows"]
    assert sum(cycle["collected"] for cycle in cycles) == sum(
        new["collected"] - old["collected"] for old, new in zip(before, after)) > 99_000
    assert [cycle["reason"] for cycle in cycles[-5:]] == ["automatic"] + ["gc.collect"] * 4
    assert {cycle["slices"] for cycle in cycles} == {1}
