"""--compare, on commands of no VM. tests/viewer/pairs.c has its statistics."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from support import JITVIEW, jitview, missing, run

QUICK, SLOW = "sleep 0.01", "sleep 0.25"


def compare(*arguments, **options):
    said = jitview("--compare", "--format", "json", *arguments, **options).stdout
    return json.loads(said)["comparison"]


def test_a_slower_command_fails_and_its_times_agree_with_hyperfine(tmp_path):
    hyperfine = shutil.which("hyperfine") or missing("hyperfine")
    result = compare(QUICK, SLOW, status=1)
    assert result["verdict"] == "slower" and result["same_output"] and result["rows"] == []
    assert 5 < result["low"] <= result["change"] <= result["high"]
    assert result["new"] / result["old"] == pytest.approx(1 + result["change"] / 100, rel=1e-3)
    assert result["cpu_time"]["new"] < 50e6 < 250e6 <= result["new"]
    run([hyperfine, "-N", "--runs=5", "--export-json", tmp_path / "h.json", SLOW])
    [theirs] = json.loads((tmp_path / "h.json").read_text())["results"]
    assert result["new"] / 1e9 == pytest.approx(theirs["median"], rel=0.25)


def test_a_faster_command_passes_and_so_does_a_slower_one_within_the_tolerance():
    assert compare(SLOW, QUICK)["verdict"] == "faster"
    assert compare("--tolerance", "2000", "sleep 0.05", "sleep 0.1")["verdict"] == "same"


def test_too_few_runs_are_unsure_and_have_no_upper_bound():
    result = compare("--runs", "1", "true", "true", status=2)
    assert (result["verdict"], result["runs"], result["high"]) == ("unsure", 1, None)


def test_peak_memory_is_each_commands_own():
    result = compare("--runs", "1", "true", "dd if=/dev/zero of=/dev/null bs=64M count=1", status=2)
    assert 64 * 2**20 < result["peak_memory"]["new"] < 64 * 2**20 + 2 * result["peak_memory"]["old"]


def test_after_a_warm_up_each_goes_first_equally_often_in_no_fixed_order(tmp_path):
    orders = set()
    for attempt in range(12):
        log = tmp_path / str(attempt)
        compare("--runs", "4", *(f"sh -c 'printf {side} >> {log}'" for side in "ON"), status=None)
        order = log.read_text()[:10]
        assert {order[2:6], order[6:]} <= {"ONNO", "NOON"}
        orders.add(order)
    assert len(orders) > 1  # by chance, they are all alike once in four million


@pytest.mark.parametrize("old, new, is_same, sentence", [
    ("echo 'a  b'", "env X=1 printf '%s\\n' \"a  b\"", True, "the same output"),
    ("echo a", "echo b", False, "check that NEW still does the same job"),
    ("date +%N", "date +%N", False, "also differs between runs of one command"),
    ("cat", "echo given", True, "the same output"),
    ("X=given printenv X", "sh -c 'echo given; echo warning >&2'", True, "the same output")])
def test_it_says_whether_the_output_is_the_same(tmp_path, old, new, is_same, sentence):
    (tmp_path / "input").write_text("given\n")
    with open(tmp_path / "input") as given:
        assert compare("--runs", "2", old, new, status=None, stdin=given)["same_output"] is is_same
    with open(tmp_path / "input") as given:
        assert sentence in jitview("--compare", "--runs", "2", old, new, status=None,
                                   stdin=given).stdout


@pytest.mark.parametrize("arguments, message", [
    (["true", "sh -c 'echo broken >&2; exit 3'"], "broken\njitview: --compare: NEW failed with "
                                                  "status 3"),
    (["no-such-program", "true"], "OLD: cannot run no-such-program"),
    (["true", "echo 'open"], "cannot split NEW into words"),
    (["", "true"], "cannot split OLD into words"),
    (["true"], "usage: jitview --compare"),
    (["--runs", "0", "true", "true"], "--runs 0: not a whole number from 1"),
    (["--report", "/no/such/folder.html", "false", "true"], "cannot write /no/such/folder.html")])
def test_what_cannot_be_compared_says_why(arguments, message):
    result = jitview("--compare", *arguments, status=2)
    assert message in result.stderr and result.stdout == ""


def test_ctrl_c_gives_the_verdict_so_far(tmp_path):
    os.mkfifo(tmp_path / "waiting")
    (tmp_path / "new").write_text(
        "echo >> runs; [ $(wc -l < runs) -lt 5 ] || { echo > waiting; exec sleep 100; }")
    process = subprocess.Popen([JITVIEW, "--compare", "true", "sh new"], cwd=tmp_path, text=True,
                               stdout=subprocess.PIPE, start_new_session=True,
                               preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    (tmp_path / "waiting").read_text()
    os.killpg(process.pid, signal.SIGINT)
    said = process.communicate(timeout=60)[0]
    assert "from 3 pairs of plain runs, up to the interruption" in said and "Wall time" in said


def test_markdown_and_the_page_keep_a_command_as_text(tmp_path):
    said = jitview("--compare", "--runs", "1", "--format", "markdown", "--report",
                   tmp_path / "r.html", "true", "true '<b>@me'", status=2).stdout
    page = (tmp_path / "r.html").read_text()
    assert said.startswith("### The verdict is unsure") and "&lt;b&gt;@&#8203;me" in said
    assert "The verdict is unsure" in page and "&lt;b&gt;@me" in page
