"""--report and --export pprof on large, odd and bad input. Other programs read them in delivery."""

import gzip
import re
import shutil
from pathlib import Path

import pytest

from producer import MS, Producer, with_everything
from profiles import profile_of
from support import TRACES, jitview


def test_a_large_profile_gives_a_small_page_that_says_what_is_left_out(tmp_path):
    weights = {("main", f"caller{n % 200}", f"{'<long>' * 30}{n}"): 1 + n % 50
               for n in range(20_000)}
    jitview("--report", tmp_path / "report.html", profile_of(tmp_path / "large.mp", weights))
    page = (tmp_path / "report.html").read_text()
    assert len(page) < 2_000_000 and "of the narrowest bars are left out" in page
    assert all(f">caller{n}<" in page for n in range(200))


@pytest.mark.parametrize("trace", sorted(TRACES.glob("*.mp")), ids=lambda path: path.name)
def test_every_recording_has_a_report_and_a_comparison(trace, tmp_path):
    for options in [], ["--baseline", TRACES / "luajit.mp"]:
        jitview("--report", tmp_path / "report.html", *options, trace)
        page = (tmp_path / "report.html").read_text()
        assert 5000 < len(page) < 2_000_000 and page.endswith("</html>\n")


def test_a_report_replaces_no_trace_and_leaves_no_half(tmp_path):
    trace = shutil.copy(TRACES / "yjit.mp", tmp_path)
    jitview("--report", trace, trace, status=2)
    assert Path(trace).read_bytes() == (TRACES / "yjit.mp").read_bytes()
    jitview("--report", tmp_path / "report.html", tmp_path / "absent.mp", status=2)
    assert list(tmp_path.iterdir()) == [Path(trace)]


def test_a_trace_that_is_cut_anywhere(tmp_path):
    whole = with_everything().data()
    trace, page, profile = tmp_path / "cut.mp", tmp_path / "report.html", tmp_path / "profile"
    for size in range(len(Producer().data(complete=False)), len(whole), 151):
        trace.write_bytes(whole[:size])
        jitview("--report", page, "--baseline", trace, trace)
        assert "class=warning" in page.read_text()
        if jitview("--export", "pprof", trace, "-o", profile, status=None).returncode != 2:
            assert gzip.decompress(profile.read_bytes())


def test_a_very_deep_stack_keeps_its_outer_frames(tmp_path):
    stack = tuple(f"{'&' * 120}{n}" for n in range(800))
    jitview("--report", tmp_path / "report.html", profile_of(
        tmp_path / "deep.mp", {stack: 5}, dict.fromkeys(stack, "&" * 120)))
    page = (tmp_path / "report.html").read_text()
    assert len(page) < 2_000_000 and '--y:500"' in page


def test_a_trace_with_nothing_for_pprof(tmp_path):
    result = jitview("--export", "pprof", TRACES / "spidermonkey.mp", "-o", tmp_path / "p",
                     status=2)
    assert "no samples, hits or exits" in result.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize("wall, cpu, verdict", [
    (949, 1000, "faster: 5% less wall time, and about the same CPU time."),
    (951, 1049, "about as fast: about the same wall time, and about the same CPU time."),
    (1051, 500, "slower: 5% more wall time, and 50% less CPU time."),
    (1000, 3000, "slower on the CPU: about the same wall time, and 3.0 times the CPU time.")])
def test_the_verdict_on_two_traces(tmp_path, wall, cpu, verdict):
    for name, end, used in ("old.mp", 1000, 1000), ("new.mp", wall, cpu):
        trace = Producer()
        trace.flush(end * MS, cells=trace.cpu(used * MS)).save(tmp_path / name)
    jitview("--report", "report.html", "--baseline", "old.mp", "new.mp", cwd=tmp_path)
    assert f">The new run is {verdict}<" in (tmp_path / "report.html").read_text()


def test_a_window_that_has_no_cpu_time_is_not_given_any(tmp_path):
    jitview("--report", tmp_path / "report.html", "--from", "1s", "--to", "2s", TRACES / "v8.mp")
    page = (tmp_path / "report.html").read_text()
    assert "<b>42.0ms</b> sampled time" in page
    assert "</b> CPU time" not in page and "on a CPU for" not in page


def test_a_filter_keeps_the_callers_and_callees_of_its_bars(tmp_path):
    trace = profile_of(tmp_path / "t.mp", {("main", "parse", "read"): 5, ("main", "draw"): 5})
    jitview("--report", tmp_path / "report.html", "--filter", "parse", trace)
    assert re.findall(r"--x:.*>(.*)</button>", (tmp_path / "report.html").read_text()) == [
        "all", "main", "parse", "read"]
