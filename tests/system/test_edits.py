"""How a diff pairs the sites of a method that was edited between the runs."""

import random

import pytest

from producer import MS, Producer
from support import view


@pytest.fixture
def diff(tmp_path):
    """A site is (bcIndex, line, bytecode, fast hits, slow hits). `files` are the source's bytes in
    each run, if the traces have its digest. Gives each new site's old count, by its bcIndex."""
    def save(name, sites, content):
        trace = Producer().source("app.x", content=content)
        method = trace.method("f")
        return trace.flush(MS, {trace.site(method, index, bytecode, line): (fast, slow)
                                for index, line, bytecode, fast, slow in sites}
                           ).save(tmp_path / name)

    def compare(old, new, files=(b"before", b"after")):
        [method] = view("methods", "--baseline", save("old.mp", old, files[0]),
                        save("new.mp", new, files[1]))["rows"]
        return {row["bcIndex"]: row["count_old"] for row in method["rows"] if row["count"]}
    return compare


def numbered(steps):
    """Sites in a row, from (bytecode, hits)."""
    return [(index, 2 + index, bytecode, hits, 0) for index, (bytecode, hits) in enumerate(steps)]


@pytest.mark.parametrize("seed", range(8))
def test_what_an_edit_kept_is_paired_with_itself(diff, seed):
    dice = random.Random(seed)
    old = [(f"OP{number}", 100 + number) for number in range(12)]
    new = [(*step, step[1]) for step in old if dice.random() < 0.7]
    for number in range(4):
        new.insert(dice.randint(0, len(new)), (f"NEW{number}", 1, 0))
    assert diff(numbered(old), numbered([step[:2] for step in new])) == {
        index: step[2] for index, step in enumerate(new)}


@pytest.mark.parametrize("twin, other", [
    ((100, 0), (99, 0)), ((50, 0), (49, 0)), ((60, 40), (40, 60))],
    ids=["equal hits", "half the hits", "typerate"])
@pytest.mark.parametrize("of_twin, of_other", [(1, 7), (7, 1)])
def test_of_two_sites_that_do_the_same_the_more_alike_is_taken(diff, twin, other, of_twin,
                                                               of_other):
    new = [(of_twin, 9, "LOAD", *twin), (of_other, 9, "LOAD", *other)]
    assert diff([(4, 6, "LOAD", 100, 0)], new) == {of_twin: 100, of_other: 0}


@pytest.mark.parametrize("line, taken", [(6, 4), (5, 7)])
def test_a_site_that_kept_its_index_and_line_is_preferred(diff, line, taken):
    new = [(4, line, "LOAD", 100, 0), (7, 6, "LOAD", 100, 0)]
    assert diff([(4, 6, "LOAD", 100, 0)], new) == {4: 0, 7: 0, taken: 100}


@pytest.mark.parametrize("files, line, is_paired", [
    ((b"same", b"same"), 9, False), ((b"before", b"after"), 3, True), ((None, None), 3, False),
    ((None, None), 9, True), ((b"before", None), 3, False), ((None, b"after"), 3, False)])
def test_only_a_changed_file_or_a_moved_line_shows_an_edit(diff, files, line, is_paired):
    """Otherwise the runs only took different branches."""
    old, new = [(2, 3, "LOAD", 100, 0)], [(8, line, "LOAD", 100, 0)]
    assert diff(old, new, files) == {8: 100 if is_paired else 0}


@pytest.mark.parametrize("middle, is_paired", [(1999, True), (2000, False)])
def test_of_a_huge_method_only_the_ends_are_paired(diff, middle, is_paired):
    """What lies between the ends is aligned if it has 2,000 sites at most."""
    start, end = [("START", 7)] * 50, [("END", 9)] * 50
    body = [("BODY", 5)] * middle
    counts = diff(numbered([*start, ("GONE", 1), *body, *end]),
                  numbered([*start, *body, ("NEW", 1), *end]))
    assert [counts[index] for index in (0, 1000, 100 + middle)] == [7, 5 * is_paired, 9]
