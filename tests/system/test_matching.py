"""Which methods of two runs are the same one, and how a change is laid to a method and a line."""

import json

import pytest

from made_up import Run
from producer import MS
from support import by, jitview


def timed(path, stacks):
    """`stacks` has milliseconds by their frames, from the innermost. A frame is the arguments of
    Run.line, and a file whose name ends in lib.x is a library."""
    trace = Run()
    for unit in {frame[2] for stack in stacks for frame in stack if len(frame) > 2}:
        trace.source(unit, library=unit.endswith("lib.x"))
    return trace.until(1, trace.cpu(sum(stacks.values()) * MS), *(
        trace.ran(time, *(trace.line(*frame) for frame in stack))
        for stack, time in stacks.items())).save(path)


@pytest.fixture
def blamed(tmp_path):
    """What the gate says of each method, from its place onwards."""
    def gate(old, new):
        said = jitview("--gate", "--baseline", timed(tmp_path / "old", old),
                       timed(tmp_path / "new", new), status=1).stdout
        return [line.split(" at ", 1)[1].replace(" CPU time under it went", "")
                for line in said.splitlines() if " under it " in line]
    return gate


@pytest.mark.parametrize("old, new, are_one", [
    ("/v1/pkg/lib.x", "/v2/pkg/lib.x", True), ("/v1/lib.x", "/v2/lib.x", True),
    ("/v1/alib.x", "/v1/blib.x", False), ("/v1/lib.x", "/v1/app.x", False),
    ("/v1/app.x", "/v1/lib.x", False), ("old.x", "new.x", True)])
def test_a_library_is_known_in_another_folder_by_its_files_whole_name(blamed, old, new, are_one):
    said = blamed({(("f", 2, old),): 100}, {(("f", 2, new),): 900})
    assert said[0].endswith("from 100ms to 900ms" if are_one else "from 0ns to 900ms")


def test_the_file_that_shares_more_of_its_path_is_the_same_one(blamed):
    said = blamed({(("f", 2, "/v1/a/lib.x"),): 100, (("f", 2, "/v1/b/lib.x"),): 200},
                  {(("f", 2, "/v2/b/lib.x"),): 1000, (("f", 2, "/v2/a/lib.x"),): 500})
    assert [line.split(": ")[1] for line in said] == ["from 200ms to 1.00s", "from 100ms to 500ms"]


@pytest.mark.parametrize("kept_in", ["old", "new"])
def test_a_file_that_the_other_run_has_too_was_not_renamed(blamed, kept_in):
    old, new = {(("f", 2, "old.x"),): 100}, {(("f", 2, "new.x"),): 900}
    (old if kept_in == "old" else new)[(("g", 9, "new.x" if kept_in == "old" else "old.x"),)] = 1
    assert blamed(old, new)[0] == "new.x:2: from 0ns to 900ms"


def at(first):
    return (("f", first + 1, "app.x", first),)


def test_of_namesakes_in_one_file_the_nearest_is_the_same_one(blamed):
    assert blamed({at(50): 100}, {at(10): 500, at(52): 900}) == [
        "app.x:53: from 100ms to 900ms", "app.x:11: from 0ns to 500ms"]
    assert blamed({at(10): 100, at(52): 200}, {at(50): 900}) == ["app.x:51: from 200ms to 900ms"]


def calling(callee, line):
    return (callee, 0, ""), ("f", line)


def test_the_callee_that_grew_most_is_chosen_before_the_line(blamed):
    said = blamed({calling("read", 2): 10},
                  {calling("read", 2): 410, calling("sort", 3): 250, calling("sort", 4): 300,
                   calling("sort", 5): 200, calling("copy", 6): 310})
    assert said == ["app.x:4: from 10.0ms to 1.47s, mostly in sort"]


@pytest.mark.parametrize("time, is_named", [(501, True), (499, False)])
def test_a_callee_is_named_for_half_of_the_change(blamed, time, is_named):
    [said] = blamed({calling("read", 2): 100},
                    {calling("read", 2): 350, calling("sort", 3): time, calling("copy", 4): 250})
    assert said.startswith("app.x:3: ") and said.endswith(", mostly in sort") == is_named


def test_a_line_that_an_edit_moved_is_not_blamed(blamed):
    said = blamed({calling("read", 2): 600, calling("sort", 3): 100},
                  {calling("read", 4): 600, calling("sort", 5): 599, calling("copy", 6): 400})
    assert said == ["app.x:5: from 700ms to 1.60s, mostly in sort"]


def test_of_a_callees_lines_the_one_that_grew_most_is_blamed(blamed):
    said = blamed({calling("sort", 3): 500, calling("read", 4): 100},
                  {calling("sort", 3): 700, calling("read", 4): 100, calling("sort", 4): 600})
    assert said == ["app.x:4: from 600ms to 1.40s, mostly in sort"]


def test_a_change_at_no_known_line_is_placed_at_its_method(blamed):
    frame = "f", 0, "app.x", 5
    assert blamed({(frame,): 100}, {(frame,): 900}) == ["app.x:5: from 100ms to 900ms"]


def test_a_closure_counts_for_the_line_that_has_it(blamed):
    stack = ("<lambda>", 7, "app.x", 7), ("sort", 0, ""), ("f", 7)
    assert blamed({stack: 100}, {stack: 900}) == ["app.x:7: from 100ms to 900ms, mostly in sort"]


def test_a_librarys_helper_that_is_large_but_steady_counts_for_its_caller(blamed):
    outer = (("render", 9, "lib.x", 8),)
    inner = ("helper", 2, "lib.x"), *outer
    assert blamed({inner: 500, outer: 1}, {inner: 600, outer: 901}) == [
        "lib.x:9: from 501ms to 1.50s"]


def test_a_method_that_only_one_run_has_does_not_make_other_moves_small(blamed):
    said = blamed({(("f", 2),): 100}, {(("f", 2),): 200, (("new", 9),): 4000})
    assert said == ["app.x:9: from 0ns to 4.00s", "app.x:2: from 100ms to 200ms"]


@pytest.mark.parametrize("met_first", [0, 1])
def test_the_users_method_comes_before_a_librarys_with_the_same_change(blamed, met_first):
    stack = ("render", 2, "lib.x"), ("f", 7)
    old = {stack[:1]: 1} if met_first == 0 else {stack[1:]: 1, stack[:1] + (("g", 9),): 1}
    said = blamed(old, {**old, stack: 900})
    assert [line.split(":")[0] for line in said] == ["app.x", "lib.x"]


@pytest.fixture
def compared(tmp_path):
    """Runs --compare on commands that hand over the traces old and new when they are profiled."""
    (tmp_path / "hand").write_text(
        '[ -z "$JITSTAT_TRACE" ] || cp $1 "$(echo "$JITSTAT_TRACE" | sed s/%p/$$/)"\n')
    return lambda *more: json.loads(jitview(
        "--compare", "--runs", "1", "--format", "json", *more, "sh hand old", "sh hand new",
        cwd=tmp_path, status=2).stdout)["comparison"]


def test_a_profile_gives_shares_of_the_plain_runs_cpu_time(tmp_path, compared):
    timed(tmp_path / "old", {(("gone",),): 1000})
    timed(tmp_path / "new", {(("large",),): 300, (("small",),): 100})
    result = compared()
    old, new = result["cpu_time"]["old"], result["cpu_time"]["new"]
    assert {row["name"]: row["change"] for row in result["rows"]} == pytest.approx(
        {"gone": -old, "large": 0.75 * new, "small": 0.25 * new}, abs=2)


def test_a_wait_counts_once_however_many_profiles_were_taken(tmp_path, compared):
    for name, time in ("old", 1000), ("new", 9000):
        trace = Run()
        waits = trace.waited("io", {(trace.line("f"),): time})
        trace.until(time, trace.cpu(MS), trace.ran(1), waits).save(tmp_path / name)
    assert by("name", compared())["f"]["change"] == pytest.approx(8000 * MS, abs=2)


def test_the_page_gives_a_file_one_name_wherever_each_command_keeps_it(tmp_path, compared):
    for name in "old", "new":
        timed(tmp_path / name, {(("f", 2, f"/{name}-folder/src/app.x"),): 1000})
    compared("--report", "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "src/app.x" in page and "-folder" not in page
