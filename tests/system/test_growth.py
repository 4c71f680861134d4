"""The growth view and its finding, on made-up runs of --scale."""

import pytest

from producer import MS
from sized import SIZES, power, scaled
from support import by, jitview, view


@pytest.fixture
def blamed(tmp_path):
    return lambda *arguments, **options: [
        row["method"] for row in view("findings", scaled(tmp_path / "t.mp", *arguments,
                                                         **options))["rows"]]


def test_the_view_and_the_finding_give_both_exponents_and_the_time_at_ten_times_the_size(tmp_path):
    path = scaled(tmp_path / "t.mp", {"same find main": power(2), "read main": power(1, 1000)},
                  {"same": power(2, 10**6), "find": power(1), "main": [1, 1, 1]})
    rows = by("name", view("growth", path))
    assert list(rows)[0] == "find" and rows["read"]["exponent"] == 1
    assert [(rows[name]["exponent"], rows[name]["calls_exponent"])
            for name in ("find", "same")] == [(2, 1), (2, 2)]
    assert [(row["size"], row["total"], row["calls"]) for row in rows["find"]["rows"]] == [
        (1000, 250 * MS, 1000), (2000, 1000 * MS, 2000), (4000, 4000 * MS, 4000)]
    [finding] = view("findings", path)["rows"]
    assert (finding["kind"], finding["method"], finding["line"]) == ("growth", "find", 2)
    assert finding["gain"] == 4000 * MS
    assert finding["evidence"] == (
        "The time in `find` grows as about N^2 while its calls grow as N. It took 250ms at 1000 "
        "and 4.00s at 4000, and would take about 400s at ten times that size. Most of that is in "
        "`same`, whose calls grow as N^2.")


@pytest.mark.parametrize("below, above", [
    ({"f": power(1.49)}, {"f": power(1.51)}),
    ({"f": power(2, 990), "g": power(1)}, {"f": power(2, 1010), "g": power(1)}),
    ({"f": power(1.6, 120)}, {"f": power(1.6, 200)}),
    ({"f": power(3, 49)}, {"f": power(3, 50)}),
    ({"f": [250, 495, 4000]}, {"f": [250, 505, 4000]}),
    ({"f": [250, 2020, 4000]}, {"f": [250, 1980, 4000]}),
], ids=["exponent", "share", "sureness", "samples", "first half", "second half"])
def test_each_threshold(blamed, below, above):
    assert (blamed(below), blamed(above)) == ([], ["f"])


@pytest.mark.parametrize("time, calls, culprit", [
    (2, 1.29, "inner"), (2, 1.31, "outer"), (1.6, 1.19, "inner"), (1.6, 1.21, "outer")])
def test_a_method_whose_calls_explain_its_growth_passes_the_blame_up(blamed, time, calls, culprit):
    assert blamed({"inner outer": power(time)},
                  {"inner": power(calls, 10**6), "outer": [1, 1, 1]}) == [culprit]


def test_without_calls_it_is_the_innermost_outside_c_and_the_standard_library(blamed):
    assert blamed({"c std lib main": power(2)}) == ["lib"]


def test_a_closure_is_a_part_of_the_line_that_has_it(blamed):
    assert blamed({"<lambda> c find main": power(2)}) == ["find"]
    assert blamed({"<lambda> lib main": power(2)}) == ["<lambda>"]


def test_a_caller_is_not_blamed_for_what_its_callee_is(blamed):
    assert blamed({"f main": power(2), "main": power(1)}) == ["f"]


@pytest.mark.parametrize("sizes, samples, note", [
    ((1000, 1500, 1990), 4000, "The sizes are too close"), (SIZES, 49, "The runs are too short"),
    ((1000, 1500, 2000), 50, "An exponent of 1"), (SIZES[:1], 4000, "two sizes or more")])
def test_it_says_when_the_runs_cannot_tell(tmp_path, sizes, samples, note):
    path = scaled(tmp_path / "t.mp", {"f": power(2, samples)}, sizes=sizes)
    assert note in jitview("--print", "growth", path).stdout
