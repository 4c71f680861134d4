"""The growth view and its finding, on made-up runs of --scale."""

import pytest

from made_up import Run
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
    assert blamed({"<lambda> c c find main": power(2)}) == ["find"]
    assert blamed({"<lambda> lib main": power(2)}) == ["<lambda>"]


def test_a_caller_is_not_blamed_for_what_its_callee_is(blamed):
    assert blamed({"f main": power(2), "main": power(1)}) == ["f"]


@pytest.mark.parametrize("sizes, samples, note", [
    ((1000, 1500, 1990), 4000, "The sizes are too close"), (SIZES, 49, "The runs are too short"),
    ((1000, 1500, 2000), 50, "An exponent of 1"), (SIZES[:1], 4000, "two sizes or more")])
def test_it_says_when_the_runs_cannot_tell(tmp_path, sizes, samples, note):
    path = scaled(tmp_path / "t.mp", {"f": power(2, samples)}, sizes=sizes)
    assert note in jitview("--print", "growth", path).stdout


@pytest.mark.parametrize("samples, has_exponent", [(9, False), (10, True)])
def test_an_exponent_takes_ten_samples(tmp_path, samples, has_exponent):
    path = scaled(tmp_path / "t.mp", {"rare": power(1, samples), "main": power(1, 100)})
    assert (by("name", view("growth", path))["rare"]["exponent"] is not None) == has_exponent


@pytest.mark.parametrize("exponent, advice", [(0.49, "A loop here"), (0.51, "Each call costs")])
def test_the_advice_says_whether_a_loop_or_each_call_grows(tmp_path, exponent, advice):
    path = scaled(tmp_path / "t.mp", {"f": power(2)}, {"f": power(exponent, 10**6)})
    assert view("findings", path)["rows"][0]["advice"].startswith(advice)


@pytest.mark.parametrize("method, kind, is_taken", [
    ("f", "growth", True), ("main", "growth", False), ("f", "repeat", False)])
def test_the_vms_own_account_of_that_growth_gives_the_cure(tmp_path, method, kind, is_taken):
    path = scaled(tmp_path / "t.mp", {"f main": power(2)}, cause=(method, kind, "Use a set."))
    finding = by("what", view("findings", path))["work that grows"]
    assert (finding["advice"] == "Use a set.") == is_taken


@pytest.fixture
def scale(tmp_path):
    """Runs --scale on a command that hands over made-up traces. The arguments give the milliseconds
    of each method at each size: in the first round, and in any later one. Returns how many rounds
    were run, and the methods that are blamed."""
    def run(first, later=None):
        for name, methods in ("first", first), ("later", later or first):
            for index, size in enumerate(SIZES):
                trace, times = Run(), {key: round(at[index]) for key, at in methods.items()}
                trace.until(1, *(trace.ran(time, trace.line(method), trace.line("main"))
                                 for method, time in times.items())
                            ).save(tmp_path / f"{name}{size}")
        # The run that took least CPU time is kept, so the first ones are made to take more.
        (tmp_path / "command").write_text(
            'trace=$(echo "$JITSTAT_TRACE" | sed s/%p/$$/)\n'
            '[ -e first$1 ] || exec cp later$1 "$trace"\n'
            'head -c 100M /dev/zero | cksum >/dev/null; mv first$1 "$trace"\n')
        said = jitview("--scale", ",".join(map(str, SIZES)), "--", "sh", "command", "{}",
                       cwd=tmp_path).stderr
        return (1 + said.count(f"size {SIZES[-1]} again, to be sure"),
                [row["method"] for row in view("findings", tmp_path / "trace.mp")["rows"]])
    return run


@pytest.mark.parametrize("methods, rounds, blamed", [
    ({"f": power(1.19)}, 1, []), ({"f": power(1.21)}, 3, []),
    ({"f": power(1.79)}, 3, ["f"]), ({"f": power(1.81)}, 1, ["f"]),
    ({"f": power(1.4, 990), "g": power(1)}, 1, []), ({"f": power(1.4, 1010), "g": power(1)}, 3, []),
    ({"f": power(2), "g": power(1, 990)}, 1, ["f"]),
    ({"f": power(2), "g": power(1, 1010)}, 3, ["f"])])
def test_sizes_are_run_again_only_where_one_slow_run_could_decide(scale, methods, rounds, blamed):
    assert scale(methods) == (rounds, blamed)


def test_one_slow_run_is_not_taken_for_growth(scale):
    assert scale({"f": power(1.6)}, later={"f": power(1, 1700)}) == (2, [])


@pytest.mark.parametrize("in_callee, is_named", [(1990, False), (2010, True)])
def test_a_callee_is_named_for_over_half_of_the_time(tmp_path, in_callee, is_named):
    path = scaled(tmp_path / "t.mp", {"c f": power(2, in_callee), "f": power(2, 4000 - in_callee)})
    assert ("Most of that is in `c`" in view("findings", path)["rows"][0]["evidence"]) == is_named
