"""Exports of real recordings, read by speedscope and by flamegraph.pl."""

import json
import re
import shutil
from pathlib import Path

import pytest

from producer import MS, Producer
from support import BUILD, TRACES, by, jitview, missing, run, view

FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")


def weights_in_speedscope(path):
    shutil.which("npm") or missing("npm")
    run(["flock", BUILD / "speedscope.lock", "npm", "install", "--ignore-scripts", "--no-audit",
         "--no-fund", "--prefer-offline", "--prefix", BUILD / "speedscope", "speedscope@1.20.0"])
    return json.loads(run(["node", Path(__file__).with_name("speedscope.js"),
                           BUILD / "speedscope/node_modules/speedscope", path]).stdout)


def test_a_span_of_no_length_swallows_nothing_in_speedscope(tmp_path):
    trace = Producer().span("instant", 0, 0).span("work", 0, MS).span("work", 701 * MS, 702 * MS)
    jitview("--export", "chrome", trace.save(tmp_path / "t.mp"), "-o", tmp_path / "t.json")
    assert weights_in_speedscope(tmp_path / "t.json") == {"work": 2000}


def test_speedscope_finds_the_totals_that_jitview_does(tmp_path):
    phases = by("name", view("phases-flat", TRACES / "cpython.mp"))
    for options, name, nanoseconds in [(["chrome"], "trace.json", 1000),
                                       (["folded", "--stacks", "phases"], "phases.txt", 1)]:
        jitview("--export", *options, TRACES / "cpython.mp", "-o", tmp_path / name)
        weights = weights_in_speedscope(tmp_path / name)
        for phase in ("difflib", "ast", "json", "gc slice"):
            weight = sum(part for frame, part in weights.items() if frame.split(" {")[0] == phase)
            assert weight * nanoseconds == pytest.approx(phases[phase]["total"], rel=1e-6)


@pytest.mark.parametrize("name", ["ruby", "hotspot"])
def test_a_flame_graph_holds_every_exit(name):
    FLAMEGRAPH.exists() or missing("flamegraph.pl")
    graph = run(["perl", FLAMEGRAPH], input=jitview("--export", "folded", "--stacks", "exits",
                                                    TRACES / f"{name}.mp").stdout)
    samples = re.search(r"<title>all \(([\d,]+) samples", graph.stdout)[1]
    assert int(samples.replace(",", "")) == view("exits", TRACES / f"{name}.mp")["total"]["count"]
    assert graph.stderr == ""
