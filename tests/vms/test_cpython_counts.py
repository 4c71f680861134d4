"""The count at every site is CPython's own, and so is the split into fast and slow."""

import collections
import json

import pytest

from cpython_support import (PROGRAMS, hits, named, on_every_python, python, record, record_source,
                             site, write)
from support import by, report, view

ORACLE = PROGRAMS / "oracle.py"
WORKLOADS = PROGRAMS / "workloads.py"
WITHOUT_PROBES = {"JITSTAT_CAUSES": 0}


def recorded_counts(folder):
    counts = collections.Counter()
    for method in view("methods", "--from", "go", "--to", "done", folder / "trace.mp")["rows"]:
        for row in method["rows"]:
            counts[method["unit"], method["name"], method["line"], row["bcIndex"], row["bytecode"],
                   row["line"] or 0] += row["count"] or 0
    return counts


def oracle_counts(folder):
    counts = collections.Counter()
    for *place, count in json.loads((folder / "oracle.json").read_text()):
        counts[tuple(place)] += count
    return counts


def without(counts, *units):
    return {place: count for place, count in counts.items()
            if count and not place[0].endswith(units)}


@on_every_python
@pytest.mark.parametrize("workloads", [
    "difflib ast json fractions generators async exceptions recursion random_flow long_jumps",
    "threads"], ids=["one thread", "threads"])
def test_counts_equal_instruction_events(version, workloads, tmp_path):
    python(version, tmp_path, ORACLE, "oracle.json", WORKLOADS, *workloads.split())
    # Whether a thread has to wait for another differs from run to run.
    racing = ("/threading.py", "/_weakrefset.py") if workloads == "threads" else ()
    expected = without(oracle_counts(tmp_path), *racing)
    assert len(expected) > 50
    for options in [], ["--types"]:
        record(version, tmp_path, *options, WORKLOADS, *workloads.split())
        assert without(recorded_counts(tmp_path), *racing) == expected


@on_every_python
def test_counts_under_signals_and_beside_another_tool(version, tmp_path):
    record(version, tmp_path, ORACLE, "oracle.json", WORKLOADS, "signals")
    expected = oracle_counts(tmp_path)
    assert sum(expected.values()) > 1000
    assert without(recorded_counts(tmp_path), "/oracle.py") == expected


SHAPES = """
    def make_class():
        class Shape:
            def __init__(self):
                self.size = 1
        return Shape

    def one(shape): return shape.size
    def two(shape): return shape.size
    def eight(shape): return shape.size
    def rare(shape): return shape.size
    def add(a, b): return a + b

    shapes = [make_class()() for _ in range(8)]
    for i in range(80_000):
        one(shapes[0])
        two(shapes[i % 2])
        eight(shapes[i % 8])
        rare(shapes[i % 100 == 99])
        add(i, 1)
"""


def fast_and_slow(trace):
    methods = view("methods", trace)
    sites = {name: site("LOAD_ATTR", named(name, methods))
             for name in ["one", "two", "eight", "rare"]}
    sites["add"] = site("BINARY_OP", named("add", methods))
    return {name: (row["fast"], row["slow"]) for name, row in sites.items()}


def test_fast_and_slow_figures_of_3_14(tmp_path):
    record("3.14", tmp_path, write(tmp_path, SHAPES), env=WITHOUT_PROBES)
    assert fast_and_slow(tmp_path / "trace.mp") == {
        "one": (79_998, 2), "two": (39_618, 40_382), "eight": (9_333, 70_667),
        "rare": (78_403, 1_597), "add": (79_998, 2)}


@pytest.mark.parametrize("version", ["3.13", "3.14", "3.15"])
def test_the_experimental_jit_hides_no_miss(version, tmp_path):
    figures = []
    for jit in 0, 1:
        record(version, tmp_path, write(tmp_path, SHAPES), env={"PYTHON_JIT": jit})
        figures.append(fast_and_slow(tmp_path / "trace.mp"))
    assert figures[0] == figures[1]


@on_every_python
def test_fast_hits_follow_the_share_of_the_specialised_class(version, tmp_path):
    trace, _ = record_source(version, tmp_path, SHAPES)
    figures = fast_and_slow(trace)
    assert {sum(pair) for pair in figures.values()} == {80_000}
    for name, share in {"one": 1, "two": 1 / 2, "eight": 1 / 8, "rare": 0.99, "add": 1}.items():
        assert share - 0.02 < figures[name][0] / 80_000 <= share
    views = report("typedops,opcodes", trace)
    assert views["typedops"]["total"]["count"] == views["opcodes"]["total"]["fast"]
    assert by("name", views["typedops"])["BINARY_OP_ADD_INT"]["count"] == figures["add"][0]


@on_every_python
def test_recording_leaves_every_site_specialised_as_it_was(version, tmp_path):
    program = write(tmp_path, """
        import difflib, dis, json, textwrap
        lines = textwrap.wrap(difflib.Differ.__doc__, 30)
        list(difflib.ndiff(lines, [line.replace("e", "a", 1) for line in lines]))
        functions = [*vars(difflib.SequenceMatcher).values(), *vars(textwrap.TextWrapper).values()]
        print(json.dumps({f"{function.__qualname__} {instruction.offset}": instruction.opname
                          for function in functions if hasattr(function, "__code__")
                          for instruction in dis.get_instructions(function, adaptive=True)}))
    """)
    plain = json.loads(python(version, tmp_path, program).stdout)
    recorded = json.loads(record(version, tmp_path, program).stdout)
    methods = view("methods", tmp_path / "trace.mp")["rows"]
    sites = plain.keys() & {f"{method['name']} {row['bcIndex']}"
                            for method in methods for row in method["rows"]}
    assert len(sites) > 200
    assert {key: recorded[key] for key in sites} == {key: plain[key] for key in sites}


@on_every_python
def test_code_that_is_compiled_again_is_one_method(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        for i in range(300):
            scope = {}
            exec("def fresh(x): return x * x", scope)
            scope["fresh"](i)
    """)
    assert site("BINARY_OP", named("fresh", view("methods", trace)))["count"] == 300


@on_every_python
def test_code_that_runs_after_the_script_is_counted(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        import atexit, threading

        def square(x): return x * x

        def late():
            threading.main_thread().join()
            for i in range(500):
                square(i)

        atexit.register(square, 1)
        threading.Thread(target=late).start()
    """)
    assert hits(trace, "square", "BINARY_OP") == 501
