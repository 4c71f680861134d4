"""The plot of time against size."""

import re

from sized import power, scaled


def test_a_square_rises_twice_as_far_as_a_line_and_enter_opens_the_method(terminal, tmp_path):
    path = scaled(tmp_path / "t.mp", {"find": power(2), "read": power(1, 1000)})
    terminal.open(path, size=(80, 31)).answer(":", "plot").sees(r"1  N\^2\.0 +find  at fault")
    terminal.sees(r"size 1000 +2000 +4000")
    terminal.press("j").selects("read")
    lines = [line[9:] for line in terminal.screen().splitlines() if re.match(".{8}[│|]", line)]
    heights = {mark: [height for height, line in enumerate(lines[::-1]) if mark in line]
               for mark in "12"}
    assert heights["1"][-1] == len(lines) - 1 and heights["2"][0] == 0
    assert abs(2 * heights["2"][-1] - heights["1"][-1]) <= 1
    terminal.press("Enter").sees(r"read.*app\.x")
    terminal.loses("Time against size")
