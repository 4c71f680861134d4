"""The findings that the compiler is the cost, on each side of each threshold."""

import pytest

from producer import COMPILED, MS, NANOSECONDS, SECOND, Producer
from support import pick, view

COMPILER = 4
SHORT, GENERATED = "compiling costs more than it saves", "code generated again and again"


def findings(folder, compiling, compiled=0, interpreted=0, second_compiler=0, advice=None, falls=0,
             lost=0):
    """`compiling` has the milliseconds spent compiling each of some methods of a template."""
    trace = Producer(minor=2)
    main = trace.site(trace.method("main"), 0, line=5, hits=False)
    methods = [trace.method(f"part{n}", "(template)") for n in range(len(compiling))]
    cells = trace.sampled({(trace.site(method, 0, line=1, hits=False), main): time
                           for method, time in zip(methods, compiling)},
                          trace.tier("optimiser", COMPILER))
    cells |= trace.sampled({(main,): compiled}, trace.tier("JIT", COMPILED))
    cells |= trace.sampled({(): second_compiler}, trace.tier("baseline", COMPILER))
    cells |= trace.sampled({(main,): interpreted})
    cells[trace.cell("lost_time", unit=NANOSECONDS)] = lost * MS
    if advice is not None:
        trace.cause(SHORT, advice)
    for fall in range(falls):
        trace.invalidated(fall * MS, methods[0], "guard")
    trace.flush(SECOND, cells=cells)
    return {row["what"]: row for row in view("findings", trace.save(folder / "t.mp"))["rows"]
            if row["what"] in (SHORT, GENERATED)}


@pytest.mark.parametrize("compiling, others, expected", [
    ([50] * 5, {}, SHORT), ([50] * 4 + [49], {}, None),
    ([50] * 6, {"interpreted": 900}, SHORT), ([50] * 6, {"interpreted": 901}, None),
    ([50] * 6, {"compiled": 99}, SHORT), ([50] * 6, {"compiled": 100}, None),
    ([50] * 6, {"compiled": 299, "second_compiler": 1}, SHORT),
    ([50] * 6, {"compiled": 300, "second_compiler": 1}, None),
    ([50] * 6, {"compiled": 50, "interpreted": 50, "lost": 98}, SHORT),
    ([50] * 6, {"compiled": 50, "interpreted": 50, "lost": 100}, None),
    ([100] * 3, {}, GENERATED), ([99] * 3, {}, SHORT),
    ([150, 75, 75], {}, GENERATED), ([150, 75, 76], {}, SHORT),
    ([300], {"falls": 4}, GENERATED), ([300], {"falls": 5}, SHORT),
    ([50] * 6, {"advice": ""}, None)])
def test_thresholds(tmp_path, compiling, others, expected):
    assert list(findings(tmp_path, compiling, **others)) == ([expected] if expected else [])


def test_generated_code_is_blamed_on_the_line_that_runs_it(tmp_path):
    found = findings(tmp_path, [400], interpreted=100)[GENERATED]
    assert pick(found, "method line cost") == ("main", 5, 80) and not found.get("at_most")
    assert "part0, in (template)" in found["evidence"]


def test_a_short_run_gets_the_vms_own_flag_and_no_promise(tmp_path):
    found = findings(tmp_path, [50] * 8, interpreted=100, advice="Give --no-jit.")[SHORT]
    assert pick(found, "advice cost at_most") == ("Give --no-jit.", 80, True)
