"""MoarVM's logs, against a second count of the same log and against programs of known counts."""

import re
from collections import Counter

import pytest

from import_support import Imported, log_text, run_vm
from support import by, jitview, report, view

SETTINGS = {"MVM_SPESH_LOG": "spesh.log", "MVM_SPESH_BLOCKING": 1, "MVM_SPESH_INLINE_LOG": 1}
UPDATES_KEPT = 6  # a frame that this many updates in a row do not list starts again from zero


def record(folder, *arguments):
    decisions = run_vm(folder, "raku", *arguments, env=SETTINGS).stderr
    (folder / "inline.log").write_text(decisions)
    jitview("--import", "moarvm", "spesh.log", "inline.log", "-o", "t.mp", cwd=folder)
    log = (folder / "spesh.log").read_text(errors="replace")
    (folder / "spesh.log").unlink()
    return log, decisions, folder / "t.mp"


def lives_of_frames(log):
    """Yields (name, file, line) and the last block before each time that the VM forgot it."""
    latest = {}
    heading = r"Latest statistics for '(.*)' \(cuid: (\d+), file: (.*):(-?\d+)\)\n"
    for update, text in enumerate(log.split(" frames had their statistics updated")):
        for name, cuid, file, line, block in re.findall(heading + r"((?:.*\n)*?)=====", text):
            frame = (name or "<anon>", file, int(line) if int(line) > 0 else None, cuid)
            if frame in latest and update - latest[frame][0] > UPDATES_KEPT:
                yield frame[:3], latest[frame][1]
            latest[frame] = update, block
    for frame, (_, block) in latest.items():
        yield frame[:3], block


def frame_of(row):
    return row["name"], row["unit"], row["line"]


def test_a_fresh_run_equals_a_second_count_of_its_logs(tmp_path):
    log, decisions, trace = record(tmp_path, "small.raku")
    shown = report("calls,types,inlining,inlining-reasons,phases", trace)
    assert shown["trace"]["complete"]
    lives = list(lives_of_frames(log))
    check_calls(lives, shown["calls"])
    check_sites(lives, shown["types"])
    check_decisions(decisions, shown["inlining"], shown["inlining-reasons"])
    times = [1000 * int(time) for time in re.findall(r"(?m)^Specialization took (\d+)us", log)]
    specialize = by("name", shown["phases"])["specialize"]
    assert (specialize["count"], specialize["total"]) == (len(times), sum(times))


def check_calls(lives, calls):
    for column, label in ("hits", "Total hits"), ("osr_hits", "OSR hits"):
        expected, shown = Counter(), Counter()
        for frame, block in lives:
            expected[frame] += sum(map(int, re.findall(rf"(?m)^{label}: (\d+)", block)))
        for row in calls["rows"]:
            shown[frame_of(row)] += row[column]
        assert +shown == +expected and expected.total() > 1000
    twice = by("name", calls)["twice"]
    assert twice["sampled"] and twice["hits"] < 200_000
    assert by("name", twice["rows"][0]).keys() == {"(Num)", "(RW IntLexRef)"}


def check_sites(lives, types):
    forms = {"type": r"type (?!tuple:)(.*)", "callee": r"static frame '(.*)' \(.*",
             "dispatch": r"dispatch result index (.*)", "arguments": r"type tuple:()"}
    expected, shown = Counter(), Counter()
    for frame, block in lives:
        for offset, seen in re.findall(r"(?m)^ {12}(\d+):\n((?: {16}.*\n)*)", block):
            for kind, form in forms.items():
                for count, name in re.findall(r"(\d+) x " + form, seen):
                    name = name.replace(" (Conc)", "").replace("(TypeObj)", "(type object)")
                    name = name or ("<anon>" if kind == "callee" else "")
                    expected[frame, int(offset), kind, name] += int(count)
    for method in types["rows"]:
        for site in method["rows"]:
            for row in site["rows"]:
                name = "" if row["kind"] == "arguments" else row["name"]
                shown[frame_of(method), site["bcIndex"], row["kind"], name] += row["count"]
    assert without_names(shown) == without_names(expected)
    # Now and then Rakudo's compiler renames a type, whose earlier counts keep the earlier name.
    differing = list((shown - expected) + (expected - shown))
    assert len(differing) < len(expected) / 200 and len(expected) > 10_000
    assert not [frame for frame, *_ in differing if frame[1] == "small.raku"]


def without_names(counts):
    totals = Counter()
    for key, count in counts.items():
        totals[key[:-1]] += count
    return totals


def check_decisions(log, inlining, reasons):
    expected, shown = Counter(), Counter()
    form = r"(?m)^Can (NOT )?inline (?:unspecialized )?(.*) \(\d+\) with .* into (.*?) \(\d+\)"
    for refused, callee, caller in re.findall(form, log):
        expected[caller or "<anon>", callee or "<anon>", not refused] += 1
    for caller in inlining["rows"]:
        for row in caller["rows"]:
            shown[caller["name"], row["callee"], row["inlined"]] += row["decisions"]
    assert shown == expected and expected.total() == len(log.splitlines()) > 100
    assert Counter(re.findall(r"into .*? \(\d+\): (.*)", log)) == {
        row["reason"]: row["decisions"] for row in reasons["rows"] if not row["inlined"]}


def test_calls_before_and_after_the_vm_forgets_a_frame_add_up(tmp_path):
    log, _, trace = record(tmp_path, "-e", """
        use MONKEY-SEE-NO-EVAL;
        sub rare($x) { $x }
        for 20, 30, 10 -> $calls {
            rare($_) for ^$calls;
            EVAL "sub f(\\$x) \\{ \\$x + $_ }; f(1)" for ^5;
        }""")
    assert re.findall(r"for 'rare' .*\n\nTotal hits: (\d+)", log)[-1] == "10"
    assert by("name", view("calls", trace))["rare"]["hits"] == 60


def block(name, hits, file="a.raku", types="        Type 0: Int (Conc)\n", seen=None):
    return f"""Latest statistics for '{name}' (cuid: 1, file: {file}:3)
Total hits: {hits}
Callsite 0x10 (1 args, 1 pos)
Positional flags: obj
    Callsite hits: {hits}
    Maximum stack depth: 5
    Type tuple 0
{types}        Hits: {hits}
        Maximum stack depth: 5
        Logged at offset:
            8:
                {hits} x {seen or "type Str (Conc)"}
==========
"""


def log_of(*updates):
    """Each update lists the main frame, as the VM's do, and then the given blocks."""
    return "".join("Was waiting 5us for logs on the log queue.\n"
                   f"2 frames had their statistics updated in 9us.\n{block('main', 1)}{blocks}"
                   "0 specialization(s) will be produced (planned in 1us).\nskip:0\n"
                   for blocks in updates)


@pytest.mark.parametrize("figures, total", [
    ([10, 25, 25, 40], 40),
    ([10, 25, 4, 6], 31),
    ([10] + [None] * 5 + [15], 15),
    ([10] + [None] * 6 + [15], 25),
], ids=["growth", "a fall", "a short absence", "a long absence"])
def test_blocks_are_cumulative_until_they_age(tmp_path, figures, total):
    log = log_of(*[block("f", hits) if hits else "" for hits in figures])
    shown = report("calls,types", Imported(tmp_path, "moarvm", log).trace)
    assert by("name", shown["calls"])["f"]["hits"] == total
    assert by("name", shown["types"])["f"]["count"] == total


def seen_in_f(folder, log):
    [site] = by("name", view("types", Imported(folder, "moarvm", log).trace))["f"]["rows"]
    return {row["name"]: row["count"] for row in site["rows"]}


def test_a_type_that_is_renamed_is_not_counted_again(tmp_path):
    renamed = {"types": "        Type 0: New (Conc)\n", "seen": "type New (Conc)"}
    log = log_of(block("f", 10), block("f", 15, **renamed), block("f", 17, **renamed))
    assert seen_in_f(tmp_path, log) == {"Str": 10, "New": 7}
    assert by("name", view("calls", tmp_path / "imported.mp"))["f"]["hits"] == 17


def test_renaming_an_argument_leaves_a_sites_shares_alone(tmp_path):
    def two_types(hits, others, **options):
        seen = f"type A (Conc)\n{16 * ' '}{others} x type B (Conc)"
        return block("f", hits, seen=seen, **options)
    log = log_of(two_types(20, 10), two_types(25, 12, types="        Type 0: New (Conc)\n"))
    assert seen_in_f(tmp_path, log) == {"A": 25, "B": 12}


@pytest.mark.parametrize("later, seen", [("Str", {"Str": 15}), ("Num", {"Str": 10, "Num": 15})])
def test_with_threads_a_long_absence_is_ageing_only_if_a_figure_falls(tmp_path, later, seen):
    other_thread = log_of("").replace("'main'", "'worker'")
    log = log_of(block("f", 10)) + 7 * other_thread + log_of(
        block("f", 15, seen=f"type {later} (Conc)"))
    assert seen_in_f(tmp_path, log) == seen


def test_a_block_that_is_cut_adds_nothing(tmp_path):
    log = log_of(block("f", 10), block("f", 2500))
    imported = Imported(tmp_path, "moarvm", log[:log.index("00 x type")])
    assert by("name", view("calls", imported.trace))["f"]["hits"] == 10


def test_a_log_that_ends_between_planned_specializations_is_incomplete(tmp_path):
    planned = log_of("").replace("0 specialization", "2 specialization")
    one = "Specialization of 'main' (cuid: 1)\nSpecialization took 7us (total 9us)\nskip:0\n"
    assert "incomplete" in Imported(tmp_path, "moarvm", planned + one).summary
    assert "incomplete" not in Imported(tmp_path, "moarvm", planned + 2 * one).summary


def test_frames_that_share_a_name_and_cuid_stay_apart_and_none_is_guessed(tmp_path):
    log = log_of(block("f", 10) + block("f", 7, file="b.raku"))
    decision = "Can inline main (1) with bytecode size 4 into f (1)\n"
    shown = report("calls,inlining", Imported(tmp_path, "moarvm", log, decision).trace)
    assert {row["unit"]: row["hits"] for row in shown["calls"]["rows"] if row["name"] == "f"} == {
        "a.raku": 10, "b.raku": 7}
    assert [(row["name"], row["unit"]) for row in shown["inlining"]["rows"]] == [("f", "")]


@pytest.mark.parametrize("printed, name", [
    ("RW Scalar (Conc) of Int (TypeObj)", "RW Scalar of Int (type object)"),
    ("Sub+{is-pure} mixin (Conc)", "Sub+{is-pure} mixin"),
])
def test_containers_and_mixins_keep_their_names(tmp_path, printed, name):
    log = log_of(block("f", 3, types=f"        Type 0: {printed}\n"))
    method = by("name", view("calls", Imported(tmp_path, "moarvm", log).trace))["f"]
    assert [row["name"] for row in method["rows"][0]["rows"]] == [f"({name})"]


def test_unknown_lines_in_a_block_are_skipped(tmp_path):
    log = log_of(block("f", 10))
    odd = log.replace("Total hits: 10\n", "Total hits: 10\nDeopts: 4\n").replace(
        "10 x type Str (Conc)\n", "10 x type Str (Conc)\n                2 x shape 7\n")
    imported = Imported(tmp_path, "moarvm", odd)
    assert (imported.bytes, imported.skipped) == (Imported(tmp_path, "moarvm", log).bytes, 2)


def test_sites_get_their_opcodes_and_no_fast_or_slow_count(tmp_path):
    logs = log_text("spesh.log"), log_text("inline.log")
    twice = by("name", view("methods", Imported(tmp_path, "moarvm", *logs).trace))["twice"]
    sites = by("bcIndex", twice)
    assert [sites[offset]["bytecode"] for offset in (12, 30)] == ["dispatch_o", "decont"]
    assert {(row["fast"], row["slow"]) for row in [twice, *sites.values()]} == {(None, None)}


def test_the_two_logs_come_in_either_order(tmp_path):
    logs = log_text("spesh.log"), log_text("inline.log")
    shown = [view("inlining", Imported(tmp_path, "moarvm", *order).trace)
             for order in (logs, logs[::-1])]
    assert shown[0] == shown[1]
    assert by("name", shown[0])["twice"].items() >= dict(unit="small.raku", decisions=2).items()
