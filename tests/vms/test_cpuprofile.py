"""CPU profiles: small ones whose figures can be worked out by eye, and those that Node writes."""

import copy
import gzip
import json

import pytest

from support import by, jitview, pick, report, run, view
from v8_support import VERSIONS, find_node


def node(number, name, url="", line=-1, column=-1, **more):
    return {"id": number, **more, "callFrame": {
        "functionName": name, "scriptId": "7" if url else "0", "url": url, "lineNumber": line,
        "columnNumber": column}}


def small(url="https://example.org/app.js", line=0):
    """`hot` runs for 4 ms, three quarters of it on its first line."""
    ticks = [{"line": line + 1, "ticks": 3}, {"line": line + 2, "ticks": 1}]
    return {"nodes": [node(1, "(root)", children=[2, 4, 5]), node(2, "", url, 0, 0, children=[3]),
                      node(3, "hot", url, line, 12, positionTicks=ticks, children=[6]),
                      node(4, "(idle)"), node(5, "(garbage collector)"), node(6, "RegExp: a+b")],
            "startTime": 5000, "endTime": 25000, "samples": [3, 3, 3, 3, 4, 5, 6],
            "timeDeltas": [0, 2000, -1000, 2000, 1000, 10000, 2500]}


def imported(folder, *contents, status=0):
    paths = [folder / f"{number}.cpuprofile" for number in range(len(contents))]
    for path, content in zip(paths, contents):
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    said = jitview("--import", "cpuprofile", *paths, "-o", folder / "t.mp", status=status).stderr
    if status == 0:
        jitview("--validate", folder / "t.mp")
    return said if status else folder / "t.mp"


def test_each_sample_lasts_until_the_next_and_idle_time_is_waiting(tmp_path):
    shown = report("time,waits,tiers", imported(tmp_path, small()))
    methods = by("name", shown["time"])
    assert pick(methods["hot"], "self total line") == (4e6, 7.5e6, 1)
    assert {row["line"]: row["self"] for row in methods["hot"]["rows"]} == {1: 3e6, 2: 1e6}
    assert methods["/a+b/"]["self"] == 3.5e6 and methods["(top level)"]["total"] == 7.5e6
    assert by("tier", shown["tiers"])["GC"]["time"] == 2.5e6
    assert shown["waits"]["total"]["time"] == 10e6


def test_a_trace_of_devtools_reads_as_the_same_profile(tmp_path):
    whole = small()
    expected = view("time", imported(tmp_path, whole))
    nodes = copy.deepcopy(whole["nodes"])
    for parent in nodes:
        for child in parent.pop("children", []):
            nodes[child - 1]["parent"] = parent["id"]

    def event(name, **data):
        return {"name": name, "pid": 9, "tid": 1, "id": "0x1", "args": {"data": data}}

    events = [{"name": "thread_name", "pid": 9, "tid": 1, "args": {"name": "CrRendererMain"}},
              event("Profile", startTime=5000), event("Paint"),
              event("ProfileChunk",
                    cpuProfile={"nodes": nodes[:3], "samples": whole["samples"][:4]},
                    timeDeltas=whole["timeDeltas"][:4]),
              event("ProfileChunk",
                    cpuProfile={"nodes": nodes[3:], "samples": whole["samples"][4:]},
                    timeDeltas=whole["timeDeltas"][4:]), event("ProfileChunk", endTime=25000)]
    for saved in events, {"metadata": {}, "traceEvents": events}:
        assert view("time", imported(tmp_path, saved)) == expected
    assert set(by("name", view("threads", tmp_path / "t.mp"))) == {"CrRendererMain"}


@pytest.mark.parametrize("save", [
    lambda text: gzip.compress(text.encode()), lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("utf-16"), lambda text: (text + "\n\n").replace("\n", "\r\n").encode(),
    lambda text: f'{{"id": 1, "result": {{"profile": {text}}}}}'.encode()],
    ids=["gzip", "byte order mark", "UTF-16", "CRLF", "the inspector's answer"])
def test_a_file_that_was_saved_again_reads_the_same(tmp_path, save):
    expected = imported(tmp_path, small()).read_bytes()
    again = save(json.dumps(small(), indent=2, sort_keys=True))
    assert imported(tmp_path, again).read_bytes() == expected


@pytest.mark.parametrize("content, cause", [
    (json.dumps(small()).encode()[:300], "cut short"), (b"", "not a CPU profile"),
    (gzip.compress(json.dumps(small()).encode())[:-30], "0.cpuprofile: "),
    (b"v8-version,14,6", "not a CPU profile"), ({"name": "app"}, "not a CPU profile"),
    (b'{"nodes": [}', "damaged at byte 11"), (2 * json.dumps(small()).encode(), "more follows"),
    ({"traceEvents": []}, "no samples of JavaScript"),
    ({**small(), "samples": [3]}, "differ in number"),
    ({**small(), "samples": [9] * 7}, "node that is not there"),
    ({**small(), "nodes": [node(3, "a", children=[4]), node(4, "b", children=[3])]}, "circle")],
    ids=range(11))
def test_a_cut_or_foreign_file_is_refused_with_its_cause(tmp_path, content, cause):
    assert cause in imported(tmp_path, content, status=2) and not (tmp_path / "t.mp").exists()


URL = "//# sourceMappingURL=app.js.map"


@pytest.mark.parametrize("head, comment, fields, unit, line", [
    ("", URL, {}, "{}/orig.ts", 10), ("", URL + "?v=3f2a#x", {}, "{}/orig.ts", 10),
    ("", URL.replace("#", "@"), {}, "{}/orig.ts", 10),
    ("", "/*" + URL[2:] + " */", {}, "{}/orig.ts", 10),
    ("", URL, {"sources": ["my%20orig.ts"]}, "{}/my orig.ts", 10),
    ("", URL, {"sourceRoot": "src"}, "{}/src/orig.ts", 10),
    ("", URL, {"sourceRoot": "webpack://", "sources": ["app/o.ts"]}, "webpack://app/o.ts", 10),
    ("", URL, {"sources": [None]}, "{}/app.js", 1),
    ('const x="a\u2028b";\n', URL, {"mappings": ";;AASA;AACA"}, "{}/orig.ts", 10)],
    ids="plain query at block percent folder root null u2028".split())
def test_source_maps_are_followed_as_the_standard_says(tmp_path, head, comment, fields, unit, line):
    script = tmp_path / "app.js"
    script.write_text(f"{head}function hot(){{ let s = 0;\nreturn s }}\nhot();\n{comment}\n")
    (tmp_path / "app.js.map").write_text(json.dumps(
        {"version": 3, "sources": ["orig.ts"], "names": [], "mappings": "AASA;AACA", **fields}))
    trace = imported(tmp_path, small(script.as_uri(), 2 if head else 0))
    hot = by("name", view("time", trace))["hot"]
    assert pick(hot, "unit line") == (unit.format(tmp_path), line)
    assert set(by("line", hot)) == {line, line + 1}


@pytest.mark.parametrize("version", VERSIONS)
def test_nodes_files_merge_and_keep_every_sample(tmp_path, version):
    (tmp_path / "app.js").write_text("""const {Worker, isMainThread} = require('worker_threads');
        function spin() { let x = 0; for (let i = 0; i < 3e7; i++) x = (x * 31 + i) | 0; }
        if (isMainThread) new Worker(__filename); spin();""")
    run([find_node(version), "--cpu-prof", "app.js"], cwd=tmp_path)
    files = list(tmp_path.glob("*.cpuprofile"))
    jitview("--import", "cpuprofile", *files, "-o", tmp_path / "t.mp")
    expected = 0
    for profile in (json.loads(path.read_text()) for path in files):
        ids = {row["id"] for row in profile["nodes"] if row["callFrame"]["functionName"] == "spin"}
        expected += sum(sample in ids for sample in profile["samples"])
    shown = report("time,threads", tmp_path / "t.mp")
    assert pick(by("name", shown["time"])["spin"], "samples line") == (expected, 2)
    assert set(by("name", shown["threads"])) == {"main", "worker 1"}
