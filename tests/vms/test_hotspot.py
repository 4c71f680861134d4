"""HotSpot's compilation log, against a second count of it made with Python's XML parser."""

import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from import_support import LOGS, Imported, log_text, run_vm
from support import by, jitview, report, view

SAMPLE = log_text("comp.xml")
STEP = "W.step(LW$S;I)I"
PROGRAMS = LOGS.parent / "hotspot"


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """The log's tree and the views. -Xbatch has each method compiled before it runs on."""
    folder = tmp_path_factory.mktemp("java")
    run_vm(folder, "java", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-Xbatch",
           "-XX:LogFile=comp.xml", "W.java")
    imported = Imported(folder, "hotspot", (folder / "comp.xml").read_bytes())
    shown = report("inlining,inlining-reasons,exits,types,phases,counters,timeline", imported.trace)
    assert imported.skipped == 0 and shown["trace"]["complete"]
    return ElementTree.parse(folder / "comp.xml").getroot(), shown


def test_successes_and_failures_equal_the_logs(fresh):
    log, shown = fresh
    expected = Counter((decision.get("reason"), tag == "inline_success")
                       for tag in ("inline_success", "inline_fail") for decision in log.iter(tag))
    assert expected == {(row["reason"], row["inlined"]): row["decisions"]
                        for row in shown["inlining-reasons"]["rows"]}
    total = shown["inlining"]["total"]
    assert total["decisions"] == expected.total() > 1000
    assert total["refused"] == len(log.findall(".//inline_fail")) > 100


def stable(holder):
    return re.sub(r"((?<=\$\$Lambda)\$\d+)?/0x\w+", "", holder)


def children_through_phases(element):
    for child in element:
        yield from children_through_phases(child) if child.tag == "phase" else [child]


def refusals_in(parse, names):
    """Yields the caller, bci, callee and reason of each that is not in an inner <parse>."""
    bci = callee = None
    for child in children_through_phases(parse):
        if child.tag == "bc":
            bci = int(child.get("bci"))
        elif child.tag == "call":
            callee = child.get("method")
        elif child.tag == "inline_fail":
            yield names[parse.get("method")], bci, names[callee], child.get("reason")


def test_a_refusal_is_at_its_callers_site(fresh):
    log, shown = fresh
    expected, found = Counter(), Counter()
    for task in log.iter("task"):
        classes = {klass.get("id"): stable(klass.get("name")) for klass in task.iter("klass")}
        names = {method.get("id"): f"{classes[method.get('holder')].split('.')[-1]}."
                                   f"{method.get('name')}" for method in task.iter("method")}
        for parse in task.iter("parse"):
            expected.update(refusals_in(parse, names))
    for caller in shown["inlining"]["rows"]:
        for row in caller["rows"]:
            if not row["inlined"]:
                found[caller["name"].split("(")[0], row["bcIndex"], row["callee"].split("(")[0],
                      row["reason"]] += row["decisions"]
    assert expected <= found  # C2 takes a few decisions after it has parsed
    assert expected.total() > 0.95 * found.total()


def name_of(frame):
    holder, name, descriptor = frame.get("method").split(" ")
    return f"{stable(holder).split('.')[-1]}.{name}{descriptor}"


def test_traps_that_were_taken_are_exits_at_their_sites(fresh):
    log, shown = fresh
    taken = log.findall(".//uncommon_trap[@thread]")
    expected = Counter((trap.get("reason"), name_of(trap[0]), int(trap[0].get("bci")))
                       for trap in taken)
    assert expected == {(reason["reason"], site["method"], site["bcIndex"]): site["count"]
                        for reason in shown["exits"]["rows"] for site in reason["rows"]}
    assert shown["exits"]["total"]["count"] == len(taken) < len(log.findall(".//uncommon_trap"))
    assert STEP in {method for _, method, _ in expected}


def test_receiver_types_are_the_fullest_profile_and_not_a_sum(fresh):
    log, shown = fresh
    calls = [call for task in log.iter("task") if task.get("method").startswith("W ")
             for call in task.findall(".//call[@receiver2]")]
    fullest = max(calls, key=lambda call: int(call.get("count")))
    [site] = by("name", shown["types"])[STEP]["rows"]
    seen = by("name", site)
    assert len(calls) > 1 and site["bytecode"] == "invokeinterface"
    assert site["count"] == int(fullest.get("count"))
    assert seen["W$A"]["count"] == int(fullest.get("receiver_count"))
    assert seen["W$B"]["count"] == int(fullest.get("receiver2_count"))


def test_compilations_are_on_their_threads_lanes(fresh):
    log, shown = fresh
    tasks = log.findall(".//task")
    seconds = sum(float(task.find("task_done").get("stamp")) - float(task.get("stamp"))
                  for task in tasks)
    [phase] = shown["phases"]["rows"]
    assert (phase["count"], phase["total"]) == (len(tasks), round(seconds * 1000) * 10**6)
    assert {lane["thread"] for lane in shown["timeline"]["rows"]} == {
        thread.find("start_compile_thread").get("name")
        for thread in log.findall("compilation_log[task]")}
    assert by("name", shown["counters"])["nmethods"]["count"] == len(log.findall(".//nmethod"))


def with_events(*lines):
    return "\n".join(["<hotspot_log version='160 1' process='7'>", *lines,
                      "<hotspot_log_done stamp='2.0'/>", "</hotspot_log>"])


def test_an_exit_has_the_stack_of_its_inlined_callers(tmp_path):
    log = with_events("<uncommon_trap thread='1' reason='null_check' stamp='1.0'>",
                      *[f"<jvms bci='{bci}' method='p.K {name} ()V'/>"
                        for bci, name in enumerate(["leaf", "middle", "&lt;init&gt;"], 1)],
                      "</uncommon_trap>")
    [site] = view("exits", Imported(tmp_path, "hotspot", log).trace)["rows"][0]["rows"]
    [stack] = site["rows"]
    assert (site["method"], site["unit"], site["bcIndex"]) == ("K.leaf()V", "p.K", 1)
    assert stack["stack"] == "K.middle()V@2 < K.<init>()V@3"


def test_ids_last_for_one_compilation(tmp_path):
    def task(callee):
        return f"""<task method='K f ()V' stamp='1.0'>
            <type id='1' name='void'/><klass id='2' name='K'/>
            <method id='3' holder='2' name='f' return='1' bytes='9'/>
            <method id='4' holder='2' name='{callee}' return='1' bytes='500'/>
            <parse method='3'><bc code='184' bci='6'/><call method='4' count='70'/>
            <inline_fail reason='too big'/></parse></task>"""
    trace = Imported(tmp_path, "hotspot", with_events(task("g"), task("h"))).trace
    [caller] = view("inlining", trace)["rows"]
    assert [(row["callee"], row["bcIndex"], row["size"], row["frequency"])
            for row in caller["rows"]] == [("K.g()V", 6, 500, 70), ("K.h()V", 6, 500, 70)]


def test_unknown_elements_and_attributes_change_nothing(tmp_path):
    log = SAMPLE.replace("<inline_", "<novelty>\n<part id='1'/>\n</novelty>\n<inline_")
    log = log.replace("<call ", "<call mood='good' ")
    assert Imported(tmp_path, "hotspot", log).bytes == Imported(tmp_path, "hotspot", SAMPLE).bytes


def test_a_name_that_xml_forbids_loses_no_decision(tmp_path):
    log = SAMPLE.encode().replace(b"name='step'", b"name='st\xc0\x80p\x01'")
    shown = view("inlining", Imported(tmp_path, "hotspot", log).trace)
    assert shown["total"]["decisions"] == SAMPLE.count("<inline_")
    assert "W.st??p?(LW$S;I)I" in by("name", shown)


def test_no_fast_or_slow_count_is_invented(tmp_path):
    rows = view("top10", Imported(tmp_path, "hotspot", SAMPLE).trace)["rows"]
    assert (rows[0]["name"], rows[0]["exits"]) == (STEP, 4)
    assert {row[column] for row in rows for column in ("fast", "slow", "typerate")} == {None}


def test_a_method_that_is_later_freed_was_made_not_entrant_once(tmp_path):
    counters = view("counters", Imported(tmp_path, "hotspot", log_text("zombie.xml")).trace)
    assert by("name", counters)["made not entrant"]["count"] == 1


@pytest.mark.parametrize("spelt, unit", [
    ("p.K$$Lambda$12/0x00007f1be8000a08", "p.K$$Lambda"),
    ("p/K$$Lambda$3/791452441", "p.K$$Lambda"),
    ("p.K$$Lambda/0x0000000089040210", "p.K$$Lambda"), ("q.$Proxy17", "q.$Proxy"),
    ("java.lang.invoke.LambdaForm$MH/0x00007f1be8004400", "java.lang.invoke.LambdaForm$MH"),
    ("p.K$1", "p.K$1"), ("p.Sha256", "p.Sha256"), (r"p.\u00c4\ud835\udc9c", "p.Ä𝒜")])
def test_a_class_has_one_name_in_every_run(tmp_path, spelt, unit):
    log = with_events("<uncommon_trap thread='1' reason='null_check' stamp='1.0'>",
                      f"<jvms bci='1' method='{spelt} f ()V'/>", "</uncommon_trap>")
    [site] = view("exits", Imported(tmp_path, "hotspot", log).trace)["rows"][0]["rows"]
    assert (site["unit"], site["method"]) == (unit, unit.split(".")[-1] + ".f()V")


def record_class(folder, name, *traces):
    run_vm(folder, "javac", "-encoding", "UTF-8", "-d", ".", PROGRAMS / f"{name}.java")
    for trace in traces:
        jitview("--record", "-o", trace, "--", "java", "-Xbatch", name, cwd=folder)


def test_a_lambda_matches_itself_in_another_run(tmp_path):
    record_class(tmp_path, "Lambda", "a.mp", "b.mp")
    rows = view("methods", "--baseline", tmp_path / "a.mp", tmp_path / "b.mp")["rows"]
    [row] = [row for row in rows if row["name"].startswith("Lambda$$Lambda.applyAsInt")]
    assert row["status"] not in ("new", "vanished")


def test_escapes_in_names_are_decoded(tmp_path):
    record_class(tmp_path, "Names", "a.mp")
    assert "Names.größe(Ljava/lang/Object;)I" in by("name", view("methods", tmp_path / "a.mp"))


def test_a_method_has_a_history_in_which_replacement_is_no_invalidation(tmp_path):
    def made(number, level, stamp):
        return (f"<nmethod compile_id='{number}' compiler='c{level // 2}' level='{level}' "
                f"size='80' method='p.K parse (Ljava/lang/String;[[I)V' stamp='{stamp}'/>")

    trace = Imported(tmp_path, "hotspot", with_events(
        made(1, 3, 0.1), "<make_not_entrant compile_id='1' stamp='0.2'/>", made(2, 4, 0.2),
        "<uncommon_trap thread='1' reason='null_check' action='make_not_entrant' compile_id='2'>",
        "<jvms bci='4' method='p.K parse (Ljava/lang/String;[[I)V'/>", "</uncommon_trap>",
        "<make_not_entrant compile_id='2' stamp='0.3'/>",
        "<task method='p.K parse (Ljava/lang/String;[[I)V' stamp='0.4'>",
        "<failure reason='out of nodes'/>", "<task_done success='0' stamp='0.5'/>",
        "</task>")).trace
    [method] = view("code", trace)["rows"]
    assert method["name"] == "K.parse(Ljava/lang/String;[[I)V"
    assert [(row["time"] // 10**8, row["event"], row["tier"], row["reason"])
            for row in method["rows"]] == [
        (1, "compiled", "C1 with profiling", None), (2, "compiled", "C2", None),
        (3, "invalidated", "C2", "null_check"), (5, "aborted", "C2", "out of nodes")]
    assert "K.parse(String, int[][])" in jitview("--print", "code", trace).stdout


def test_a_long_history_is_bounded_and_its_totals_exact(tmp_path):
    log = with_events(*(f"<nmethod compile_id='{n}' compiler='c2' method='K f ()V' size='8' "
                        f"stamp='{n / 1000}'/>" for n in range(1, 1001)))
    [method] = view("code", Imported(tmp_path, "hotspot", log).trace)["rows"]
    assert method["compiles"] == 1000 and len(method["rows"]) <= 65
    assert method["rows"][-1]["time"] == 10**9
