"""Exports of real recordings, read by speedscope and by flamegraph.pl."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support import BUILD, TRACES, by, jitview, missing, run, view

FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")


def test_speedscope_finds_the_totals_that_jitview_does(tmp_path):
    shutil.which("npm") or missing("npm")
    run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline",
         "--prefix", BUILD / "speedscope", "speedscope@1.20.0"])
    phases = by("name", view("phases-flat", TRACES / "cpython.mp"))
    for form, name, nanoseconds in [("chrome", "trace.json", 1000), ("folded", "phases.txt", 1)]:
        jitview("--export", form, TRACES / "cpython.mp", "-o", tmp_path / name)
        weights = json.loads(
            run([
                "node",
                Path(__file__).with_name("speedscope.js"),
                BUILD / "speedscope/node_modules/speedscope", tmp_path / name]).stdout)
        for phase in ("difflib", "ast", "json", "gc slice"):
            weight = sum(part for frame, part in weights.items() if frame.split(" {")[0] == phase)
            assert weight * nanoseconds == pytest.approx(phases[phase]["total"], rel=1e-6)


@pytest.mark.parametrize("name", ["ruby", "hotspot"])
def test_a_flame_graph_holds_every_exit(name):
    FLAMEGRAPH.exists() or missing("flamegraph.pl")
    graph = run(["perl", FLAMEGRAPH], input=jitview("--export", "folded",
                                                    TRACES / f"{name}.mp").stdout)
    samples = re.search(r"<title>all \(([\d,]+) samples", graph.stdout)[1]
    assert int(samples.replace(",", "")) == view("exits", TRACES / f"{name}.mp")["total"]["count"]
    assert graph.stderr == ""
