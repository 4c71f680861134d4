"""The source view, and diffs across an edit of the source."""

import pytest

from producer import MS, NATIVE, Producer
from support import by, jitview, pick, view

TEXT = b"def f():\r\n\tslow()\r\n" + b"pass\r\n" * 20


def recorded(path, unit, **source):
    trace = Producer()
    method = trace.method("f", str(unit))
    load, call = trace.site(method, 0, line=2), trace.site(method, 2, "CALL", 2)
    builtin = trace.site(trace.method("len", "", 0), None, "", hits=False)
    return trace.source(str(unit), **source).flush(MS, {load: (10, 90), call: (100, 0)}, {
        trace.miss(load, trace.cause("a hook", "cure")): 90, trace.cell("exit", "guard", call): 3,
        **trace.sampled({(load,): 4, (call,): 1}),
        **trace.sampled({(builtin, call): 7}, trace.tier("C", NATIVE))}).save(path)


def test_each_line_has_its_text_and_its_figures(tmp_path):
    (tmp_path / "a.x").write_bytes(TEXT)
    path = recorded(tmp_path / "t.mp", tmp_path / "a.x", content=TEXT)
    unit, = view("source", path)["rows"]
    assert len(unit["rows"]) == 22 and unit["problem"] is None
    assert pick(unit["rows"][1], "line text self native count slow exits cause") == (
        2, "\tslow()", 5 * MS, 7 * MS, 200, 90, 3, "a hook")
    text = jitview("--print", "source", path).stdout
    assert "a hook      slow()" in text and text.count("pass") == 2 and "18 rows far from" in text


@pytest.mark.parametrize("content, problem", [
    (b"# new\n" + TEXT, "has changed"), (b"x" * (2**24 + 1), "too large"), (None, "not found")],
    ids=["changed", "large", "missing"])
def test_a_file_that_cannot_be_shown_is_flagged(tmp_path, content, problem):
    if content:
        (tmp_path / "a.x").write_bytes(content)
    path = recorded(tmp_path / "t.mp", tmp_path / "a.x", content=TEXT)
    unit, = view("source", path)["rows"]
    assert problem in unit["problem"] and problem in jitview("--print", "source", path).stdout
    assert [pick(row, "line text count") for row in unit["rows"]] == [(2, None, 200)]
    assert view("findings", path)["rows"][0]["source"] is None


def test_the_file_that_was_recorded_is_preferred_to_a_changed_one(tmp_path):
    for folder, content in [("edited", b"x\ny\n"), ("kept", TEXT)]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.x").write_bytes(content)
    path = recorded(tmp_path / "t.mp", "/gone/a.x", content=TEXT)
    table = view(
        "source", "--source-root", tmp_path / "edited", "--source-root", tmp_path / "kept", path)
    assert table["rows"][0]["rows"][1]["text"] == "\tslow()"


def test_code_with_no_file_comes_from_the_trace(tmp_path):
    path = recorded(tmp_path / "t.mp", "<eval>", text="one\ntwo")
    assert [row["text"] for row in view("source", path)["rows"][0]["rows"]] == ["one", "two"]


def version(path, first_line, code, content=None):
    """`code` has (line within the method, bytecode, operand, hits) for each site."""
    trace = Producer().source("app.x", content=content)
    method = trace.method("f", line=first_line)
    sites = {trace.site(method, 2 * index, bytecode, first_line + line, operand=operand): hits
             for index, (line, bytecode, operand, hits) in enumerate(code) if hits}
    return trace.flush(MS, {site: (hits, 0) for site, hits in sites.items()},
                       trace.sampled({(site,): hits for site, hits in sites.items()})).save(path)


@pytest.mark.parametrize("has_operands", [True, False])
def test_sites_still_match_after_lines_are_added_above_and_within(tmp_path, has_operands):
    a, b, c = "abc" if has_operands else ("", "", "")
    old = version(tmp_path / "old.mp", 10,
                  [(1, "LOAD", a, 10), (2, "LOAD", b, 200), (3, "CALL", "", 3000)])
    new = version(
        tmp_path / "new.mp", 15,
        [(1, "LOAD", a, 10),
         (2, "LOAD", c, 7),
         (2, "ADD", "", 7),
         (3, "LOAD", b, 200),
         (4, "CALL", "", 3000)])
    sites = by("bcIndex", view("methods", "--baseline", old, new)["rows"][0])
    assert {index: pick(row, "count_old status") for index, row in sites.items()} == {
        0: (10, None), 2: (0, "new"), 4: (0, "new"), 6: (200, None), 8: (3000, None)}
    lines = by("line", view("time", "--baseline", old, new)["rows"][0])
    assert {line: row["samples_old"] for line, row in lines.items()} == {
        16: 10, 17: 0, 18: 200, 19: 3000}


def test_other_branches_of_unchanged_code_do_not_match(tmp_path):
    old, new = (
        version(
            tmp_path / f"{taken}.mp", 1,
            [(1, "TEST", "", 5),
             (2, "LOAD", "", 5 * taken),
             (4, "LOAD", "", 5 - 5 * taken)],
            b"same") for taken in (1, 0))
    sites = by("bcIndex", view("methods", "--baseline", old, new)["rows"][0])
    assert {index: row["status"] for index, row in sites.items()} == {
        0: None, 2: "vanished", 4: "new"}
