"""Probes name the cause of each slow site, disturb little, and lead to the right findings."""

import runpy

import pytest

from cpython_support import (PROGRAMS, launch, named, on_every_python, python, record,
                             record_source, site, write)
from support import by, jitview, view

AILMENTS = PROGRAMS / "ailments.py"
PLANTED = PROGRAMS / "planted.py"
CAUSE_OF = {name: cause for name, (_, cause, _) in runpy.run_path(AILMENTS)["JOBS"].items()}
FAST_ON_3_15 = {"Enum member", "module with __getattr__"}
HELPERS = ["tally", "count_on_class", "Particle", "run", "clip", "logged", "scaled"]
DETAILS = {"several classes": "5 classes come through one site (Click, Drag, Drop, ...)",
           "class attribute written": "`Entity`", "too many attributes": "40 attributes",
           "__getattr__": "`Proxy.level`", "search of a list": "list of 42 items"}

PLANTED_LINES = {
    "several classes": {25}, "class attribute written": {48}, "instance dict made": {71},
    "__getattr__": {100}, "__setattr__": {123}, "globals added and deleted": {142, 143},
    "search of a list": {160}, "float compared with int": {177}, "Enum.value": {200},
    "*args and **kwargs passed on": {217, 227}}


def curable(trace, least):
    """The sites of each curable cause that has this many misses, outside libraries."""
    rows = {row["cause"]: [place for place in row["rows"] if "/lib/python3" not in place["unit"]]
            for row in view("causes", trace)["rows"] if row["fixable"]}
    return {cause: places for cause, places in rows.items()
            if sum(place["slow"] for place in places) >= least}


@on_every_python
def test_each_cause_is_named_and_goes_with_its_cure(version, tmp_path):
    record(version, tmp_path, AILMENTS, "--scale", 0.02)
    found = curable(tmp_path / "trace.mp", 3000)
    expected = set(CAUSE_OF.values()) - {None} - (FAST_ON_3_15 if version == "3.15" else set())
    assert set(found) == expected
    for job, cause in CAUSE_OF.items():
        methods = {place["method"].split(".")[0] for place in found.get(cause, [])}
        assert methods <= {job, *HELPERS}
    for cause, words in DETAILS.items():
        assert any(words in place["detail"] for place in found[cause])

    record(version, tmp_path, AILMENTS, "--scale", 0.02, "all")
    assert set(curable(tmp_path / "trace.mp", 3000)) == set()


@pytest.mark.parametrize("version, way", [("3.12", "--record"), ("3.14", "--profile"),
                                          ("3.15", "--record")])
def test_findings_are_the_planted_cures_and_no_decoy(version, way, tmp_path):
    launch(version, tmp_path, way, PLANTED, env={"JITSTAT_TYPES": 0})
    jitview("--validate", tmp_path / "trace.mp")
    findings = view("findings", tmp_path / "trace.mp")["rows"][:12]
    right = {row["cause"] for row in findings if row["line"] in PLANTED_LINES.get(row["cause"], ())}
    assert len(right) >= 9
    assert not {row["method"] for row in findings} & {"last_item", "default_dict", "compress"}


@on_every_python
def test_operands_are_read_wherever_the_site_is(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        import asyncio, contextlib
        class Hooked:
            def __getattr__(self, name): return 1
        def make(): return Hooked()
        def nested(): return [1, 2, max(3, make().nested)]
        def handler():
            try:
                raise OSError
            except OSError:
                with contextlib.nullcontext():
                    return make().handler
        def after_raise():
            try:
                raise OSError
            except OSError:
                pass
            return make().after_raise
        def generator():
            for i in range(2):
                yield (yield i), make().generator
        async def awaiting():
            for _ in range(2000): await asyncio.sleep(0), make().awaiting
        exec("def wide(): return [" + "".join(f"0 and make.a{i}, id or make.b{i}, "
                                              for i in range(300)) + "make().wide]")
        for _ in range(2000): nested(), handler(), after_raise(), list(generator()), wide()
        asyncio.run(awaiting())
    """)
    places = by("cause", view("causes", trace))["__getattr__"]["rows"]
    assert {place["method"]: place["detail"] for place in places} == {
        name: f"`Hooked.{name}` is found by `__getattr__`"
        for name in ["nested", "handler", "after_raise", "generator", "awaiting", "wide"]}


@on_every_python
def test_what_has_no_cure_is_told_apart_with_its_types(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        def last(items): return items[-1] if len(items) else items[:1]
        def floor(a, b): return a // b
        def product(a, b): return a * b
        def large(a): return a < a
        class Plain:
            def __init__(self): self.x = 1
        class Other(Plain): pass
        def rare(thing): return thing.x
        plain, other = Plain(), Other()
        for i in range(9000):
            last((1, 2)), floor(i, 3), product([1, 1.5][i % 2], [2, 2.5][i % 2]), large(2 ** 70)
            rare(other if i % 900 > 800 else plain)
    """)
    rows = view("causes", trace)["rows"]
    found = {place["method"]: (row["cause"], place["detail"])
             for row in rows for place in row["rows"] if not row["fixable"]}
    assert found["last"] == ("no fast form", "A negative index into tuple")
    assert found["floor"] == ("no fast form", "int // int")
    assert found["product"] == ("operand types vary", "float * float, int * int")
    assert found["large"] == ("big integers", "int compared with int")
    assert view("findings", trace)["rows"] == []


@on_every_python
def test_a_probe_runs_no_code_of_the_programs_and_makes_no_dict(version, tmp_path):
    program = write(tmp_path, """
        import collections, gc
        calls = collections.Counter()
        def noted(name, result):
            def hook(*_):
                calls[name] += 1
                return result
            return hook
        class Meta(type):
            __getattr__, __eq__, __hash__ = noted("meta", 1), noted("==", False), noted("#", 1)
        class Nosy(metaclass=Meta):
            __getattr__, __eq__, __hash__ = noted("get", 1), noted("eq", False), noted("hash", 1)
            __len__, __repr__ = noted("len", 1), noted("repr", "")
            __class__ = __dict__ = property(noted("class", int))
        kinds = [type("Kind", (), {})() for _ in range(4)]
        for kind in kinds: kind.size = 1
        def work(nosy, others):
            for kind in kinds * 1000:
                kind.size, nosy.absent, Nosy.absent, nosy in others, not nosy
        work(Nosy(), [Nosy() for _ in range(9)])
        print(sorted(calls.items()), [list(map(type, gc.get_referents(kind))) for kind in kinds])
    """)
    assert record(version, tmp_path, program).stdout == python(version, tmp_path, program).stdout
    assert {"several classes", "__getattr__", "search of a list"} <= set(
        curable(tmp_path / "trace.mp", 1000))


@on_every_python
def test_probes_disturb_a_few_hits_alike_in_every_run_and_can_be_turned_off(version, tmp_path):
    program = write(tmp_path, """
        class A:
            def __init__(self): self.size = 1
        class B(A): pass
        def measure(thing): return thing.size + 1
        for thing in [A(), B()] * 50_000: measure(thing)
    """)

    def figures(**env):
        record(version, tmp_path, program, env=env)
        method = named("measure", view("methods", tmp_path / "trace.mp"))
        return [(site(bytecode, method)["count"], site(bytecode, method)["slow"])
                for bytecode in ("LOAD_ATTR", "BINARY_OP")]

    probed = figures()
    assert figures() == probed
    assert curable(tmp_path / "trace.mp", 0)["several classes"][0]["slow"] == probed[0][1]
    plain = figures(JITSTAT_CAUSES=0)
    assert view("causes", tmp_path / "trace.mp")["rows"] == []
    assert [count for count, _ in probed + plain] == [100_000] * 4
    assert abs(probed[0][1] - plain[0][1]) <= 2 * 35 and 0 < probed[1][1] - plain[1][1] <= 2 * 3


def test_a_growing_list_is_priced_by_its_length_and_probed_only_as_it_doubles(tmp_path):
    trace, _ = record_source("3.14", tmp_path, """
        def distinct(count):
            seen = []
            for number in range(count):
                if number not in seen:
                    seen.append(number + 0)
        distinct(4000)
    """)
    [finding] = view("findings", trace)["rows"]
    comparisons = 4000 * 4000 / 2
    assert 2 < finding["gain"] / comparisons < 6
    assert site("BINARY_OP", named("distinct", view("methods", trace)))["slow"] < 25


@on_every_python
def test_one_change_is_one_finding_and_old_writes_are_not_blamed(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        class Shape: pass
        class Disc(Shape):
            def area(self): return 3
        class Tile(Shape):
            def area(self): return 1
        class Log:
            flushes = 0
            def __init__(self): self.size = 1
        def total(shapes):
            return sum([shape.area() for shape in shapes])
        def write(log):
            for i in range(400_000):
                if log.size and i % 100 == 0:
                    Log.flushes += 1
        def set_up():
            for _ in range(1100): Shape.first = 0
        set_up(), total([Disc(), Tile()] * 200_000), write(Log())
    """)
    findings = {row["cause"]: row for row in view("findings", trace)["rows"][::-1]}
    assert set(findings) == {"several classes", "class attribute written"}
    assert {row["bytecode"] for row in findings["several classes"]["rows"]} == {"LOAD_ATTR", "CALL"}
    assert findings["class attribute written"]["line"] == 14
