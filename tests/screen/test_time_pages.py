"""The pages of a profile: the overview, the flame graph, and a method's time and history."""

import pytest

from producer import COMPILED, MS, NATIVE, Producer, with_hits

NAMES = ["main", "parse", "render", "tiny"]


def profile(path, parse_samples=60):
    trace = Producer()
    interpreter, jit = trace.tier(), trace.tier("jit", COMPILED)
    main, parse, render, tiny = (trace.site(trace.method(name, line=line), 0, line=line + 1)
                                 for line, name in enumerate(NAMES, 1))
    match = trace.site(trace.method("match", "", 0), None, "", hits=False)
    trace.compiled(10 * MS, 2, jit).invalidated(70 * MS, 2, "wrong shape", parse)
    return trace.flush(200 * MS, {parse: (100, 900), render: (1000, 0)}, {
        **trace.cpu(200 * MS), **trace.sampled({(parse, main): parse_samples}, interpreter),
        **trace.sampled({(render, main): 39, (tiny, render, main): 1}, jit),
        **trace.sampled({(match, parse, main): 100}, trace.tier("C", NATIVE))}).save(path)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "app.x").write_text("main\nparse\n  tokens = lex()\nrender\n")
    return profile(tmp_path / "t.mp")


def test_the_overview_leads_with_findings_and_the_users_lines(terminal, path):
    terminal.open(path).sees(r"200ms of CPU time in 200ms, 200 samples\nFindings")
    terminal.sees(r"^Your lines, by CPU time.*\n +80\.0% +160ms +app\.x:3 +tokens = lex\(\) +match")
    terminal.sees(r"Where the time goes.*\nmatch +100ms +50\.0% ■+\nparse +60\.0ms +30\.0%")
    terminal.sees(r"^C +50\.0% +▄+\ninterpreter +30\.0% +▃+")


def test_the_flame_graph_zooms_searches_inverts_and_opens(terminal, path):
    terminal.open(path).answer(":", "flame").sees(r"^▏parse {58}▏render")
    terminal.press("Down", "Down", "Right").sees(r">render")
    terminal.sees(r"total 40\.0ms, 20\.0%  self 39\.0ms, 19\.5%  0\.0% of hits slow")
    terminal.press("+").sees(r"^>render")
    terminal.loses("parse")
    terminal.press("0").answer("/", "tiny").sees(r"'tiny' matches 1 frame \(\*\): 1\.00ms, 0\.5%")
    terminal.sees(r"^tiny +app\.x:4")
    terminal.press("Escape", "I").sees(r"^▏match {34}▏parse {18}▏render")
    terminal.press("Down", "Down").sees(r"^>parse")
    terminal.press("Enter").sees(r"^callers +main 160ms\ncallees +match 100ms")
    terminal.sees(r"^ +160ms +60\.0ms +1,000 +10\.0% +3> +tokens = lex")
    terminal.press("Escape").sees("Inverted")


def test_the_flame_graph_reads_without_colour_and_in_ascii(terminal, path):
    terminal.open(path, before="LC_ALL=C NO_COLOR=1").answer(":", "flame")
    terminal.sees(r"^\|parse \.+\|render #+\n\|match =+$")
    terminal.sees(r"\.\. interpreted +## compiled +== native")
    terminal.press("c").sees(r"^\|parse x+\|render \.+$")
    assert terminal.screen().isascii()


def test_the_flame_graph_is_a_diff_with_a_baseline(terminal, path, tmp_path):
    terminal.open("--baseline", profile(tmp_path / "old.mp", 20), path, before="NO_COLOR=1")
    terminal.answer(":", "flame").sees(r"^▏parse \++▏render \.+$")
    terminal.press("Down", "Down").sees(r"total 160ms, 80\.0%.* was 120ms, 75\.0%")


def test_the_flame_graph_keeps_its_selection_in_a_new_window(terminal, path):
    terminal.open(path).answer(":", "flame").press("Down", "Down", "Right").sees(">render")
    terminal.answer("w", "100ms..").sees(r"window 100ms[\s\S]*>render")
    terminal.answer("w", "..5ms").sees("There are no samples here")


def test_a_methods_history_is_drawn_and_leads_to_the_timeline(terminal, path):
    terminal.open(path).answer(":", "code").press("Enter")
    terminal.sees(r"^tier +▁{2}▇{17}▁{38} interpreter\nevents {6}\^ {16}x ")
    terminal.press("Down").selects("invalidated jit: wrong shape, at line 3")
    terminal.press("Enter").sees(
        r"\[timeline\][\s\S]*At 70\.0ms, parse was invalidated: wrong shape")


def test_a_changed_source_file_is_flagged(terminal, tmp_path):
    (tmp_path / "app.x").write_text("edited\n")
    trace = Producer().source("app.x", content=b"as it ran\n")
    trace.flush(MS, {trace.site(trace.method("f"), 0, line=1): (5, 0)}).save(tmp_path / "t.mp")
    terminal.open("t.mp").press("Enter").sees("app.x has changed since it was recorded")


def test_large_numbers_keep_clear_of_their_labels(terminal, tmp_path):
    terminal.open(with_hits(tmp_path / "t.mp", {"f": {0: (0, 1234 * 10**15)}}))
    terminal.sees(r"^slow hits +1\.23e\+18 ")
    terminal.sees(r"^f +1\.23e\+18 ")
