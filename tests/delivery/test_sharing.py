"""--report in Chromium, and --export pprof in go tool pprof."""

import gzip
import html
import json
import re
import shutil
from pathlib import Path

import pytest

from producer import with_everything
from profiles import profile_of
from support import TRACES, by, jitview, missing, run, view

INSPECTOR = Path(__file__).with_name("inspect_page.html")


def look_at(folder, *arguments, click="", dark=False):
    """Makes the report, and returns what the browser finds in it."""
    chromium = shutil.which("chromium") or missing("Chromium")
    jitview("--report", folder / "report.html", *arguments, cwd=TRACES.parent)
    shutil.copy(INSPECTOR, folder)
    page = run([chromium, "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom",
                "--allow-file-access-from-files", "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={folder / 'browser'}",
                f"--blink-settings=preferredColorScheme={0 if dark else 1}",
                f"{(folder / INSPECTOR.name).as_uri()}#{click}"]).stdout
    seen = json.loads(html.unescape(re.search(r'<pre id="seen">(.+?)</pre>', page, re.S)[1]))
    assert seen["fetched"] == [] and seen["scripts"] == 1 and seen["overflow"] == 0
    ink, back = (sum(map(int, re.findall(r"\d+", colour))) / 3 for colour in seen["colours"])
    assert (ink - back if dark else back - ink) > 180
    return seen


def test_a_profile(tmp_path):
    seen = look_at(tmp_path, TRACES / "yjit.mp", click="labels")
    sections = seen["sections"]
    assert list(sections)[:3] == ["Summary", "Findings", "Flame graph"]
    first = view("findings", TRACES / "yjit.mp")["rows"][0]
    assert first["advice"] in sections["Findings"]["text"]
    methods = by("name", view("time", TRACES / "yjit.mp"))
    head, top = sections["Time"]["rows"][:2]
    assert (top[0], top[head.index("self_share")]) == (
        "total_area", f"{methods['total_area']['self_share']:.1f}%")
    assert ["13", "    sum += shapes[i].area"] in [[row[0], row[-1]]
                                                   for row in sections["Source"]["rows"]]
    assert dict(seen["charts"])["CPU time by kind of tier"] >= 3

    bars, zoomed = dict(seen["bars"]), dict(seen["zoomed"])
    for name in "total_area", "labels", "Array#sort":
        assert bars[name] == pytest.approx(methods[name]["total_share"], abs=0.2)
    assert (zoomed["labels"], zoomed["<main>"], zoomed["total_area"]) == pytest.approx(
        (100, 100, 0), abs=0.2)
    assert zoomed["Array#sort"] == pytest.approx(100 * bars["Array#sort"] / bars["labels"], abs=1)
    assert seen["reset"] == seen["bars"]


def test_counts_with_bytecodes(tmp_path):
    seen = look_at(tmp_path, TRACES / "cpython.mp", dark=True)
    method = view("top10", TRACES / "cpython.mp")["rows"][0]
    site = max(method["rows"], key=lambda row: row["count"])
    assert method["name"] in seen["sections"]["Top methods"]["text"]
    assert [str(site["bcIndex"]), site["bytecode"], f"{site['count']:,}"] in [
        [*row[:2], next((cell for cell in row if cell == f"{site['count']:,}"), "")]
        for row in seen["sections"]["Top methods"]["rows"]]
    assert dict(seen["charts"])["Hits a second"] >= 2


def test_a_comparison(tmp_path):
    old = profile_of(tmp_path / "old.mp", {("main", "parse"): 600, ("main", "gone"): 100})
    new = profile_of(tmp_path / "new.mp", {("main", "parse"): 200, ("main", "added"): 200})
    seen = look_at(tmp_path, "--baseline", old, new)
    head, *rows = seen["sections"]["Time"]["rows"]
    rows = {row[0]: dict(zip(head, row)) for row in rows}
    assert [rows["parse"][key] for key in ("self_old", "self", "self_change")] == [
        "600ms", "200ms", "-400ms"]
    assert (rows["gone"]["status"], rows["added"]["status"]) == ("vanished", "new")
    assert dict(seen["bars"]) == pytest.approx({"all": 100, "main": 100, "parse": 50, "added": 50},
                                               abs=0.2)
    assert [title[-3:] for title, _ in seen["charts"]] == ["old", "new"]


def test_names_stay_text(tmp_path):
    markup = '"\'></title></style></script><img src=x onerror=alert(1)><script>&amp;'
    with_everything(lambda text: text + markup).save(tmp_path / "named.mp")
    seen = look_at(tmp_path, tmp_path / "named.mp")
    assert "img" not in seen["tags"] and not {"src", "onerror"} & set(seen["attributes"])
    assert all(markup in seen["sections"][title]["text"]
               for title in ("Findings", "Flame graph", "Time", "Top methods", "Exits", "Phases"))


def pprof(folder, trace, *options):
    go = shutil.which("go") or missing("Go")
    jitview("--export", "pprof", trace, "-o", folder / "profile.pb.gz")
    result = run([go, "tool", "pprof", "-nodefraction=0", *options, folder / "profile.pb.gz"])
    assert result.stderr == ""
    return result.stdout


def top(folder, trace, *options):
    """Each function's flat value, flat share and cumulative share."""
    lines = re.findall(r"^ *(\d+)\w* +([\d.e-]+)% +[\d.e-]+% +\S+ +([\d.e-]+)%  (.*)$",
                       pprof(folder, trace, "-top", "-unit=ns", *options), re.M)
    return {name: (int(flat), float(share), float(total)) for flat, share, total, name in lines}


@pytest.mark.parametrize("name", ["yjit", "luajit", "v8", "jfr"])
def test_pprof_shows_the_same_shares_as_time(name, tmp_path):
    theirs = top(tmp_path, TRACES / f"{name}.mp")
    ours = view("time", TRACES / f"{name}.mp")["rows"]
    for column, field in ("self_share", 1), ("total_share", 2):
        assert sorted(shares[field] for shares in theirs.values()) == pytest.approx(
            sorted(row[column] for row in ours), abs=0.06)
    assert gzip.decompress((tmp_path / "profile.pb.gz").read_bytes())


def test_pprof_has_lines_and_tiers(tmp_path):
    trace = TRACES / "luajit.mp"
    lines = top(tmp_path, trace, "-lines")
    for row in by("name", view("time", trace))["closures"]["rows"]:
        assert lines[f"closures traces/planted.lua:{row['line']}"][0] == row["self"]
    for tier in view("tiers", trace)["rows"]:
        if tier["kind"]:
            focused = top(tmp_path, trace, f"-tagfocus=tier=^{tier['tier']}$")
            assert sum(flat for flat, _, _ in focused.values()) == tier["time"]


def test_pprof_keeps_namesakes_apart(tmp_path):
    trace = profile_of(tmp_path / "t.mp", {("run@1",): 30, ("run@2",): 10,
                                           ("List<T>.get(int)",): 60}, {"run@2": "other.x"})
    assert {name: shares[1] for name, shares in top(tmp_path, trace).items()} == {
        "run (app.x:1)": 30, "run (other.x:1)": 10, "List<T>.get(int)": 60}


@pytest.mark.parametrize("name, index, table, column", [
    ("cpython", "slow_hits", "opcodes", "slow"), ("ruby", "exits", "exits", "count")])
def test_pprof_has_slow_hits_and_exits(name, index, table, column, tmp_path):
    counts = top(tmp_path, TRACES / f"{name}.mp", f"-sample_index={index}", "-unit=count")
    assert sum(flat for flat, _, _ in counts.values()) == view(
        table, TRACES / f"{name}.mp")["total"][column]
