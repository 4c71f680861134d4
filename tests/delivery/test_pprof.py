"""--export pprof, in go tool pprof."""

import gzip
import re
import shutil

import pytest

from profiles import profile_of
from support import TRACES, by, jitview, missing, run, view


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
