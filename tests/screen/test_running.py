"""A recording that is still running, seen from another terminal."""

import os
import subprocess

import pytest

from support import BUILD, JITVIEW, jitview, report, until, view


@pytest.fixture
def recording(tmp_path):
    """Runs one more process of 100,000 hits for each line that it is sent."""
    script = 'echo; while read line; do "$0" >/dev/null; echo; done'
    with subprocess.Popen([JITVIEW, "--record", "-o", "t.mp", "--", "sh", "-c", script,
                           BUILD / "bin/example_interpreter"], cwd=tmp_path, bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


def run_one_more(recording):
    recording.stdin.write(b"\n")
    recording.stdout.readline()


def test_it_can_be_printed_with_all_its_processes(recording, tmp_path):
    assert "being recorded" in jitview("--print", "top1", tmp_path / "t.mp", status=2).stderr
    run_one_more(recording), run_one_more(recording)
    assert view("opcodes", tmp_path / "t.mp")["total"]["count"] == 200_000
    assert os.listdir(tmp_path) == []
    recording.terminate()
    recording.wait()
    assert len(report("marks", tmp_path / "t.mp")["trace"]["processes"]) == 2


def test_it_is_followed_to_its_end_although_an_old_trace_is_there(recording, terminal, sample,
                                                                  tmp_path):
    sample.rename(tmp_path / "t.mp")
    old = (tmp_path / "t.mp").read_bytes()
    terminal.open("--follow", "t.mp", size=(160, 40)).sees("Waiting")
    run_one_more(recording)
    terminal.sees("100,000")
    run_one_more(recording)
    terminal.sees("200,000")
    recording.stdin.write(b"\n")
    recording.stdin.close()
    until(lambda: (tmp_path / "t.mp").read_bytes() != old)
    terminal.sees("300,000")
