"""Receiver types and calls, behind --types."""

from cpython_support import named, on_every_python, record_source, site
from support import by, report, view

THREE_CLASSES = """
    class Circle:
        size = 1
    class Square:
        size = 2
    class Triangle:
        size = 3

    def measure(shape):
        return shape.size

    for shape in ([Circle()] * 6 + [Square()] * 3 + [Triangle()]) * 1000:
        measure(shape)
"""


def counts(row):
    return {seen["name"]: seen["count"] for seen in row["rows"]}


def receivers(trace, method, *options):
    return counts(site("LOAD_ATTR", named(method, view("types", trace, *options))))


def calls(trace, method):
    [signature] = named(method, view("calls", trace))["rows"]
    return {name: row["hits"] for name, row in by("name", signature).items()}


@on_every_python
def test_three_classes_in_known_shares(version, tmp_path):
    trace, _ = record_source(version, tmp_path, THREE_CLASSES, "--types")
    row = site("LOAD_ATTR", named("measure", view("types", trace)))
    assert (row["shape"], row["line"]) == ("polymorphic", 9)
    assert counts(row) == {"Circle": 6000, "Square": 3000, "Triangle": 1000}
    assert receivers(trace, "measure", "--tuple", "Square") == {"Square": 3000}


def test_types_are_off_unless_asked_for(tmp_path):
    trace, _ = record_source("3.14", tmp_path, THREE_CLASSES)
    views = report("types,calls", trace)
    assert views["types"]["rows"] == views["calls"]["rows"] == []


@on_every_python
def test_calls_by_argument_types(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        def join(left, right=0, *more, key=None):
            return lambda: left

        def count(limit):
            yield from range(limit)

        def dive(depth):
            return depth and dive(depth - 1)

        for i in range(100):
            join(i)
            if i % 4 == 0:
                join("a", 1.5, "more", key=int)
            list(count(5))
        dive(30)
    """, "--types")
    assert calls(trace, "join") == {"(int, int, NoneType)": 100,
                                    "(str, float, int (type object))": 25}
    assert calls(trace, "count") == {"(int)": 100}
    assert named("dive", view("calls", trace))["max_depth"] == 32


@on_every_python
def test_a_receiver_that_was_overwritten_is_not_guessed(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        def follow(value, again):
            result = value.real
            if again:
                value = "text"
            return result

        for i in range(100):
            follow(i, i < 30)
    """, "--types")
    seen = receivers(trace, "follow")
    assert sum(seen.values()) == 100
    assert seen.keys() <= {"int", "(unknown)"} and seen["int"] >= 70


@on_every_python
def test_types_are_exact_under_threads(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        import sys, threading

        def real(number):
            return number.real

        def work(number):
            for _ in range(20_000):
                real(number)

        sys.setswitchinterval(1e-5)
        for number in 1, 2, 1.5, 1j:
            threading.Thread(target=work, args=[number]).start()
    """, "--types")
    assert receivers(trace, "real") == {"int": 40_000, "float": 20_000, "complex": 20_000}
    assert receivers(trace, "real", "--tuple", "float") == {"float": 20_000}


@on_every_python
def test_classes_of_one_name_are_told_apart(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        def measure(node):
            return node.size

        for count, module in enumerate(["trees", "lists", "lists"], 1):
            node = type("Node", (), {"size": 1, "__module__": module})()
            for _ in range(count):
                measure(node)
    """, "--types")
    assert receivers(trace, "measure") == {"Node": 1, "lists.Node": 2, "lists.Node #2": 3}


@on_every_python
def test_a_megamorphic_site_keeps_its_total(version, tmp_path):
    trace, _ = record_source(version, tmp_path, """
        def measure(shapes):
            for shape in shapes:
                shape.size

        measure([type(f"Shape{i}", (), {"size": i})() for i in range(100)] * 10)
    """, "--types")
    row = site("LOAD_ATTR", named("measure", view("types", trace)))
    assert row["shape"] == "megamorphic"
    assert len(row["rows"]) == 17 and sum(counts(row).values()) == 1000
