"""The overview, the method page, the tables and help."""

import re

import pytest

import picture
from producer import MS, Producer, with_everything, with_hits
from support import ROOT, TRACES, all_views, report


def test_the_overview_leads_to_the_line_and_the_cause(terminal, sample, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path /
     "src/walk.x").write_bytes(b"one\r\n\r\ndef visit(node):\r\n\tnode.area\r\n\tleaf()\r\n")
    terminal.open("--source-root", "src", sample)
    for expected in [
            "TestVM 1.0", "testvm app.x", "Fast is fast", r"typerate +74\.2%", r"^leaf +20,000",
            r"^guard +2,000", r"GC +14\.6% .* worst was 5\.00ms", "walk.x:4 in visit",
            "saw Circle 60%, Square 40%"]:
        terminal.sees(expected)
    terminal.press("Enter").selects("LOAD_ATTR")
    terminal.sees(r"10,000 +10\.0% +4> +node\.area")
    terminal.sees(r"6,000 +60\.0% .* Circle")
    terminal.sees(r"exit +2,000 .* guard")
    terminal.press("Down").sees("inlining +not leaf: too big")
    terminal.press("Escape").sees("Findings")


def test_a_sites_history_follows_its_typerate_and_is_blank_where_it_did_not_run(terminal, tmp_path):
    trace = Producer()
    turning, pausing = (trace.site(trace.method("f"), index) for index in (0, 2))
    for flush in range(120):
        trace.flush((flush + 1) * 100 * MS, {turning: (1000, 0) if flush < 60 else (0, 1000),
                                             pausing: (0, 0) if 40 <= flush < 80 else (1000, 0)})
    terminal.open(trace.save(tmp_path / "t.mp"), size=(200, 50)).press("3").selects("200,000")
    terminal.press("Enter").sees(r"^ +0  LOAD .*× ▇{12}▁{12} ")
    # The pause is a third of 24 columns, less one that it may share at either end.
    terminal.sees(r"^ +2  LOAD .*■ +▇{8,9} {6,8}▇{8,9}")


def test_the_worst_pause_is_a_few_keys_away(terminal, sample):
    terminal.open(sample).press("End", "Enter").sees(r"gc slice +5\.00ms +from 0\.03")
    terminal.sees("reason alloc")


@pytest.mark.parametrize("name, size", [
    ("cpython", (80, 24)), ("ruby", (200, 50)), ("spidermonkey", (80, 24)), ("moarvm", (200, 50)),
    ("hotspot", (80, 24)), ("v8", (200, 50)), ("cpython-profile", (80, 24))])
def test_every_tab_of_a_real_recording_shows_its_view(terminal, name, size):
    path = TRACES / f"{name}.mp"
    tables = report(",".join(all_views()[2:]), "--depth", "1", path)
    filled = [
        view for view in all_views()[2:]
        if not any("no data" in note for note in tables[view]["notes"])]
    terminal.open(path, size=size).sees("Findings")
    visited = []
    while not visited or visited[-1] != "overview":
        terminal.press("Tab")
        left = (visited or ["overview"])[-1]
        visited.append(terminal.sees(rf"\A.*\n(?:.*\n)??.*\[(?!{left}\])([a-z-]+)\]")[1])
        if visited[-1] in tables and visited[-1] != "timeline":
            first = next(iter(tables[visited[-1]]["rows"][0].values()))
            terminal.selects(str(first).split("/")[-1 if visited[-1] == "lines" else 0][:7])
    drawn = {"timeline", "flame", "memory"}
    assert set(visited) - drawn == {"overview", "findings", *filled} - drawn
    if "methods" in filled:
        terminal.answer(":", "methods").press("Enter").sees("^bcIndex")
    terminal.press("q").sees("ended with 0")


@pytest.fixture
def table(terminal, tmp_path):
    methods = {f"m{n:02}": {0: (1000 - n, n), 2: (1, 0)} for n in range(60)}
    methods["m30"][2] = (5000, 0)
    terminal.open(with_hits(tmp_path / "t.mp", methods)).press("3").selects("m30")
    return terminal


def test_moving_and_searching(table):
    for keys, row in [("j", "m00"), ("G", "m59"), ("k", "m58"), ("H", "m30"), ("Space", "m14"),
                      ("Home", "m30")]:
        table.press(keys).selects(row)
    table.answer("/", "m4").selects("m40")
    table.press("n").selects("m41")
    table.press("N", "N").selects("m49")
    table.answer("/", "nothing").sees("No row matches")


def test_sorting_by_key_and_by_mouse(table):
    table.click("slow").selects("m59")
    table.press("I").selects("m00")
    table.press("<").sees("Sorted by fast")
    table.selects("m30")


def test_filtering_and_folding(table):
    table.answer("f", "m5?").sees("1 of 10")
    table.press("+").sees("1 of 12")
    table.press("Down", "-", "-").sees("1 of 10")
    table.press("*").sees("1 of 30")
    table.press("Escape").sees("of 180")


def test_search_unfolds_to_a_match(terminal, sample):
    terminal.open(sample).answer(":", "types").answer("/", "square").selects("Square")


def test_the_mouse_selects_scrolls_and_opens(table):
    table.click("m03").selects("m03")
    table.mouse(65, 5, 5).selects("m06")
    table.click("m06").sees("^bcIndex")
    table.click("opcodes").sees(r"\[opcodes\]")


def test_a_table_scrolls_sideways(terminal, sample):
    terminal.open(sample, size=(50, 20)).answer(":", "gc").sees("reason")
    assert "mmu50" not in terminal.screen()
    terminal.press(*["Right"] * 8).sees("mmu50")
    terminal.press(*["Left"] * 8).sees("reason")


def test_a_baseline_turns_tables_into_diffs(terminal, tmp_path):
    old = with_hits(tmp_path / "old.mp", {"f": {0: (100, 0)}, "gone": {0: (5, 0)}})
    new = with_hits(tmp_path / "new.mp", {"f": {0: (130, 0)}})
    terminal.open("--baseline", old, new).press("3").sees(r"f +100 +130 +\+30")
    terminal.sees("gone +vanished")
    terminal.press("Enter").sees(r"LOAD +100 +130 +\+30")


def test_help_has_the_keys_of_the_status_line(terminal, sample):
    terminal.open(sample, size=(200, 50)).press("4").sees("longest")
    keys = re.findall(r"(?:^|  )(\S+) [a-z]", terminal.screen().splitlines()[-1])
    terminal.press("?").sees("Keys on the timeline")
    assert len(keys) > 8 and set(keys) <= set(terminal.screen().split())
    terminal.press("q").sees(r"\[timeline\]")


def test_awkward_names_stay_text(terminal, tmp_path):
    trace = with_everything(lambda name: "\x1b[2J\n漢e\u0301" + name).save(tmp_path / "t.mp")
    terminal.open(trace, size=(140, 30)).answer(":", "methods")
    terminal.sees(r"\\x1b\[2J\\n漢e\u0301leaf +20,000")


def test_the_readme_shows_a_real_picture(terminal):
    words = [re.findall(r">([^<]+)</text>", drawing)
             for drawing in (picture.drawn(terminal), (ROOT / "docs/dashboard.svg").read_text())]
    assert "".join(words[0]).split() == "".join(words[1]).split() != []


def test_the_overview_has_room_for_the_types_of_a_site_that_turned_slow(terminal, tmp_path):
    trace = Producer()
    site = trace.site(trace.method("total", "shapes.py"), 18, "LOAD_ATTR", 8)
    circle, square = (trace.cell("type", "", site, 0, trace.type(name))
                      for name in ("Circle", "Square"))
    trace.flush(400 * MS, {site: (1_500_000, 2)}, {circle: 1_500_002})
    trace.flush(500 * MS, {site: (250_000, 250_000)}, {circle: 250_000, square: 250_000})
    terminal.open(trace.save(tmp_path / "t.mp")).sees(r"shapes\.py:8 in total")
    terminal.sees(r"Circle\s+88%,\s+Square\s+12%")
