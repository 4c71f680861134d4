"""The timeline, time windows, and traces that are still being written."""

import os

import pytest

from producer import MS, SECOND, Producer, with_hits


@pytest.fixture
def timeline(terminal, tmp_path):
    trace = Producer()
    site, gauge = trace.site(trace.method("f"), 0), trace.cell("gauge", "heap")
    for second in range(10):
        start = second * SECOND
        trace.steps([(start, trace.phase("round")), (start + MS, trace.phase("compile")),
                     (start + MS, [3, 0, "method", f"m{second}"]),
                     (start + MS + (9000 if second == 7 else 1000), None),
                     (start + 900 * MS, None)])
        trace.flush(start + 950 * MS, {site: (10**second, 0)}, {gauge: 100 * second})
        if second in (1, 3):
            trace.mark(start + 960 * MS, f"after{second}")
    terminal.open(trace.save(tmp_path / "t.mp")).press("4").sees(r"round +900ms")
    return terminal


def test_zooming_and_panning(timeline):
    timeline.sees(r"149ms/col +0\.0s")
    timeline.press("+", "+").sees(r"37\.1ms/col +0\.0s")
    timeline.press(">", ">").sees(r"/col +3\.0s")
    timeline.press("-").sees(r"74\.3ms/col")
    timeline.press("0").sees("149ms/col")


def test_a_microsecond_stays_visible_in_ten_seconds(timeline):
    assert timeline.sees(r"^  1 .*")[0].count("│") == 10


def test_stepping_to_spans_and_reading_their_details(timeline):
    timeline.answer("/", "comp").sees("method m0")
    timeline.press("n", "n").sees("method m2")
    timeline.press("N").sees("method m1")
    timeline.press("H").sees(r"compile +9\.00us +from 7\.001")
    timeline.sees(r"\dns/col")


def test_plotting_a_gauge(timeline):
    timeline.answer("p", "heap").sees(r"heap, up to 900\n +▁+.*▇$")
    timeline.answer("p", "heap").loses("up to")


@pytest.mark.parametrize("keys, count", [(["m", "W"], "1,100"), (["m", "["], "1,111,111,100"),
                                         (["m", "m", "]"], "1,111")])
def test_a_window_from_the_timeline_holds_for_every_view(timeline, keys, count):
    timeline.press(*keys, "3").sees(f"f +{count} ")
    timeline.sees("window")
    timeline.press("x").sees("f +1,111,111,111 ")


def test_a_window_by_typing_and_by_dragging(timeline):
    timeline.answer("w", "after1..3s").press("3").sees("f +100 ")
    timeline.answer("w", "never").sees("neither a time")
    timeline.press("4").sees("/col")
    timeline.mouse(0, 13 + 28, 6, release_x=13 + 40).sees(r"window 4\.16s to 6\.09s")
    timeline.press("3").sees("f +110,000 ")


def test_from_and_to_open_with_a_window(terminal, sample):
    terminal.open("--from", "warm", sample).sees(r"window 11\.0ms to 41\.0ms")


class Growing:
    def __init__(self, path):
        self.trace, self.path, self.written = Producer(), path, 0
        path.write_bytes(b"")

    def add(self, **counts):
        hits = {
            self.trace.site(self.trace.method(name), 0): (count, 0)
            for name, count in counts.items()}
        data = self.trace.flush(self.trace.latest + MS, hits).data(False)
        with open(self.path, "ab") as file:
            file.write(data[self.written:])
        self.written = len(data)


def test_following_keeps_the_selection_and_survives_replacement(terminal, tmp_path):
    growing = Growing(tmp_path / "t.mp")
    terminal.open("--follow", growing.path).sees("Waiting")
    growing.add(first=500, second=20)
    terminal.sees("Findings")
    terminal.press("3", "Down").selects("second")
    growing.add(second=7000, third=9000)
    terminal.sees(r"third +9,000.*\n.*second +7,020")
    terminal.selects("second")
    os.replace(with_hits(tmp_path / "new.mp", {"other": {0: (33, 0)}}, pid=5), growing.path)
    terminal.sees("other +33")
    growing.path.write_bytes(b"not a trace")
    terminal.sees(r"not\s+a\s+jitstat\s+trace")  # the path's length decides where it wraps
    with_hits(growing.path, {"again": {0: (44, 0)}}, pid=6)
    terminal.sees("again +44")


def test_f_starts_following(terminal, tmp_path):
    growing = Growing(tmp_path / "t.mp")
    growing.add(work=5)
    terminal.open(growing.path).press("3", "Enter").sees("incomplete")
    growing.add(work=70)
    terminal.press("F").sees("LOAD +75 ")


def test_a_piped_trace_is_shown_as_it_arrives(terminal, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    trace = Producer()
    site = trace.site(trace.method("work"), 0)
    first = trace.flush(MS, {site: (5, 0)}).data(False)
    terminal.open("-", before="cat pipe |")
    with open(tmp_path / "pipe", "wb", buffering=0) as pipe:
        pipe.write(first)
        terminal.sees("following")
        terminal.press("3").sees("work +5 ")
        pipe.write(trace.flush(2 * MS, {site: (70, 0)}).data()[len(first):])
    terminal.sees("work +75 ")
    terminal.loses("following|incomplete")
    terminal.press("q").sees("ended with 0")
