"""Work that a costly call puts off, such as the first use of a lazy object, is part of its gain."""

import pytest

from made_up import Run
from producer import METHOD, MS
from support import view


@pytest.mark.parametrize("where, used, reach, gain", [
    ("price", 200, METHOD, 400), ("page", 200, METHOD, 400), ("other", 200, METHOD, 200),
    ("price", 700, METHOD, 800), ("price", 200, 0, 200)],
    ids=["in its method", "in the caller", "elsewhere", "up to three times", "not for any cause"])
def test_the_gain(tmp_path, where, used, reach, gain):
    run = Run()
    run.cause("made again", "Keep it.", saving=100, reach=reach, kind="call", callee="make")
    run.cause("first use", reach=METHOD, kind="call", callee="use")
    making = run.ran(200, run.library("make"), run.line("price"), run.line("page"))
    run.until(1000, making, run.ran(used, run.library("use"), run.line(where, 3)))
    [finding] = view("findings", run.save(tmp_path / "t.mp"))["rows"]
    assert (finding["what"], finding["gain"]) == ("made again", gain * MS)
