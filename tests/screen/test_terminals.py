"""Any terminal, at any size, and always restored."""

import os
import random
import re
import signal
import time
from pathlib import Path

import pytest

from support import JITVIEW, TRACES, all_views, until


@pytest.mark.parametrize("ending, status", [("q", 0), ("C-c", 130), (signal.SIGTERM, 143)])
def test_the_terminal_is_restored(terminal, sample, ending, status):
    terminal.open(sample).sees("Findings")
    if isinstance(ending, str):
        terminal.press(ending)
    else:
        os.kill(terminal.pid(), ending)
    terminal.sees(f"ended with {status}")
    assert terminal.is_restored()


@pytest.mark.parametrize("arguments, before, cause",
                         [(["before"], "", "before: not a jitstat trace"),
                          (["--from", "never", "sample.mp"], "", "neither"),
                          (["sample.mp"], "TERM=dumb", "cannot draw"),
                          (["sample.mp"], "TERM=nonesuch", "cannot draw")])
def test_an_error_is_left_on_a_restored_terminal(terminal, sample, arguments, before, cause):
    terminal.open(*arguments, before=before).sees(f"{cause}(.|\n)*ended with 2")
    assert terminal.is_restored()


def test_ctrl_z_gives_the_terminal_back_and_fg_takes_it_again(terminal, sample):
    terminal.shell("PS1='ready ' exec bash --norc").sees("ready")
    terminal.press(f"{JITVIEW} sample.mp", "Enter").sees("Findings")
    terminal.press("C-z").sees("Stopped")
    assert terminal.tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}") == "00\n"
    terminal.press("fg", "Enter").sees("Findings")
    terminal.press("3").sees(r"\[methods\]")
    terminal.press("q").sees("^ready$")


def process_status(pid):
    try:
        return Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return "State:\tZ"


def test_it_exits_when_the_terminal_goes_away_even_with_no_hangup(terminal, sample):
    terminal.open(sample, before="trap '' HUP; LSAN_OPTIONS=detect_leaks=0").sees("Findings")
    pid = terminal.pid()
    terminal.tmux("kill-server")
    until(lambda: "State:\tZ" in process_status(pid))


def test_an_idle_dashboard_never_wakes(terminal, sample):
    def is_asleep():
        before = process_status(terminal.pid())
        time.sleep(1)
        return "State:\tS" in before and len({
            re.search(r"\nvoluntary_ctxt.*", status)[0]
            for status in (before, process_status(terminal.pid()))}) == 1

    terminal.open(sample).sees("Findings")
    until(is_asleep)


def test_q_works_while_loading(terminal):
    terminal.open("--baseline", "-", TRACES / "ruby.mp",
                  before="mkfifo pipe; 0<>pipe").sees("Loading")
    terminal.press("q").sees("ended with 0")


@pytest.mark.parametrize("size", [(1, 1), (2, 40), (90, 2), (9, 5), (30, 11)])
def test_every_page_at_a_tiny_size(terminal, sample, size):
    terminal.open(sample, size=size)
    terminal.press("Enter", "?", "q", *["Tab", "*", "Down"] * len(all_views()), "1")
    terminal.tmux("resize-window", "-x", 80, "-y", 24)
    terminal.sees("Hottest methods")


@pytest.mark.parametrize("name", ["cpython", "ruby", "hotspot"])
def test_random_keys_never_end_it(terminal, name):
    keys = ("Tab Tab BTab Enter Enter Up Down Down Left Right PPage NPage Home End + + - * < > "
            "I H n N o c m M [ ] v W x 0 F 3 4 4 4 BSpace").split()
    terminal.open("--baseline", TRACES / "ruby.mp", TRACES / f"{name}.mp").sees("Findings")
    generator = random.Random(name)
    for _ in range(15):
        terminal.tmux("send-keys", "--", *generator.choices(keys, k=20))
        terminal.answer(":", "none").sees("no tab 'none'")
        terminal.press("C-l").loses("no tab")
    terminal.press("q").sees("ended with 0")


@pytest.mark.parametrize("before", ["LC_ALL=C", "LC_ALL=xx_YY.UTF-8", "LC_ALL=C TERM=vt100"])
def test_ascii_where_the_locale_is_not_utf8(terminal, sample, before):
    terminal.open(sample, before=before)
    for key, marker in [("1", "Findings"), ("Enter", "#x+"), ("4", "/col")]:
        terminal.press(key).sees(marker)
        assert terminal.screen().isascii()


@pytest.mark.parametrize("before, has_colour", [("", True), ("NO_COLOR=1", False)])
def test_colours_leave_the_background_alone_and_obey_no_color(terminal, sample, before, has_colour):
    terminal.open(sample, before=before).sees("Findings")
    screen = terminal.screen("-e")
    assert bool(re.search(r"\x1b\[3[0-8]", screen)) == has_colour
    assert not re.search(r"\x1b\[4[0-8][;m]", screen)
