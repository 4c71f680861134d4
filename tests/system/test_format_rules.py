"""How the format may grow, and what --validate says of a trace that breaks its rules."""

import msgpack
import pytest

from producer import MS, Producer, with_counts, with_everything
from support import TRACES, all_views, jitview, pick, report, view

HEADER = ["jitstat", 1, 1, 1, 0, ["vm"]]
START = [HEADER, [1, 1, "app", 1, "main", 1], [2, 1, 1, 0, "ADD", 1, 1], [8, 1, "work", 0],
         [9, 1, 1, "main"]]


def pack(*events):
    return b"".join(map(msgpack.packb, events))


@pytest.fixture
def written(tmp_path):
    def write(*events):
        (tmp_path / "t.mp").write_bytes(pack(*events))
        return tmp_path / "t.mp"
    return write


def as_floats(value):
    if isinstance(value, list):
        return [as_floats(item) for item in value]
    return float(value) if isinstance(value, int) else value


def test_whole_numbers_written_as_floats_are_read(written, tmp_path):
    trace = with_everything()
    before = report(",".join(all_views()), trace.save(tmp_path / "integers.mp"))
    trace.events = as_floats(trace.events)
    assert report(",".join(all_views()), trace.save(tmp_path / "floats.mp")) == before
    tables = report("opcodes", written(*START, [11, 10**9, [1, 5]], [11, 6e9, [1, 7]], [14, 7e9]))
    assert tables["opcodes"]["total"]["count"] == 12 and tables["trace"]["complete"]


def test_an_unknown_unit_combine_role_or_change_is_skipped_and_counted(written):
    path = written(
        *START, [6, 3, 0, 0, 9, 0, "joules", 0, 0, 0],
        [6, 4, 0, 9, 0, 0, "mean", 0, 0, 0],
        [6, 5, 0, 0, 0, 0, "known", 0, 0, 0],
        [8, 2, "odd", 99],
        [15, 1, "gpu", 99],
        [18, 5, 99, 1],
        [11, 10, [3, 1, 1, 1, 1, 7]],
        [12, 1, 0, [],
         [2, 0, -6]],
        [14, 20])
    tables = report("counters,phases", path)
    assert [pick(row, "name count") for row in tables["counters"]["rows"]] == [("known", 7)]
    assert tables["phases"]["total"]["total"] == 5 and tables["trace"]["complete"]
    assert "4 events or parts of events skipped" in jitview("--print", "counters", path).stderr
    assert "later version: 4" in jitview("--validate", path).stdout


def test_an_event_that_must_be_understood_is_refused_by_name(written):
    jitview("--print", "opcodes", written(*START, [19, 15, "tiers"], [14, 1]))
    result = jitview("--print", "opcodes", written(*START, [19, 77, "thread clocks"]), status=2)
    assert "'thread clocks' (event kind 77)" in result.stderr and result.stdout == ""


def test_a_method_that_is_defined_again_is_the_same_method(written):
    path = written(*START, [1, 2, "app", 1, "main", 1], [2, 2, 2, 0, "ADD", 1, 3],
                   [11, 1, [1, 5, 2, 7]], [14, 2])
    method, = view("methods", path)["rows"]
    assert [site["count"] for site in method["rows"]] == [12]


def test_no_check_passes_on_no_data(written, tmp_path):
    unknown = [[40, n, [1, 2]] for n in range(50)]
    result = jitview("--check", "findings.count == 0",
                     written(HEADER, *unknown, [14, 100]), status=1)
    assert "50 events" in result.stderr and "nothing that this view needs" in result.stdout
    jitview("--check", "findings.count == 0", written(*START, *unknown, [11, 5, []], [14, 9]),
            status=1)
    path = with_counts().save(tmp_path / "full.mp")
    for check in ("exits.count <= 5", "opcodes.slow == 0", "counters.count == 0"):
        jitview("--check", check, "--from", "1ms", "--to", "2ms", path, status=1)
    jitview("--check", "gc.max_pause <= 5ms", "--from", "29ms", path)


def test_exits_that_have_all_gone_pass_a_check_against_a_baseline(tmp_path):
    trace = Producer()
    new = trace.flush(MS, {trace.site(trace.method("f"), 0): (1, 0)}).save(tmp_path / "new.mp")
    jitview("--check", "exits.count_change < 0", "--baseline",
            with_counts().save(tmp_path / "old.mp"), new)


def test_our_own_traces_keep_every_rule(tmp_path):
    paths = [*TRACES.glob("*.mp"), with_everything().save(tmp_path / "t.mp", complete=False)]
    said = jitview("--validate", *paths).stdout
    assert said.count("keeps every rule") == len(paths) and said.count("incomplete") == 1


@pytest.mark.parametrize("before, event, rule", [
    ([], [1, 3, "app", 1, "f", 1], "method 3 is defined out of order"),
    ([], [1, 2, "app", 1, "f", None], "method.line: expected an unsigned integer"),
    ([], [1, 2, "app", 1, "f", 1.5], "method.line: expected an unsigned integer"),
    ([], [1, 2, "app", 1, "f", 1, 7], "method.label: expected a string"),
    ([], [2, 2, 1, 0], "site.bytecode: expected more fields"),
    ([], [11, 5, [9, 1]], "cell 9 is not defined"),
    ([], [11, 5, [1, -1]], "may be negative"),
    ([], [6, 3, 0, 1, 0, 0, "c", 0, 0, 0], "the combining rule of the cell's kind"),
    ([], [6, 3, 0, 0, 0, 0, "c", 5, 0, 0], "does not use"),
    ([], [16, 1, "c", "", 0, "", 101], "at most 100"),
    ([], [12, 1, 0, [], [-1]], "needs an open span"),
    ([], [12, 1, 0, [], [[6, 0, 0, 1]]], "is not 0"),
    ([[12, 1, 0, [], [[6, 0, 7, 1]]]], [12, 1, 0, [], [[6, 0, 7, 1]]], "never reused"),
    ([[12, 1, 0, [], [1, 0]]], [12, 1, 5, [], []], "that its thread has open"),
    ([[11, 5, []]], [13, 5, "warm"], "earlier time than the mark")])
def test_validate_names_the_rule_and_its_byte(written, before, event, rule):
    result = jitview("--validate", written(*START, *before, event, [14, 9]), status=2)
    assert f"at byte {len(pack(*START, *before))}: " in result.stderr and rule in result.stderr


def test_validate_refuses_a_cut_event_and_a_missing_header(written):
    path = written(*START)
    path.write_bytes(path.read_bytes()[:-1])
    assert "ends inside an event" in jitview("--validate", path, status=2).stderr
    assert "at byte 0: the first" in jitview("--validate", written([14, 1]), status=2).stderr
