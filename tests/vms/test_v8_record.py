"""Recording Node leaves the program as it is, reaches all its processes, and finds its source."""

import base64
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from support import JITVIEW, by, pick, report, run, view
from v8_support import PROGRAMS, VERSIONS, find_node, typescript_check

pytestmark = pytest.mark.parametrize("version", VERSIONS)
HOT = "function hot(o) { return o.x; } for (let i = 0; i < 99; i++) hot({x: i});"


class Place:
    def __init__(self, root, version):
        self.folder, self.temporary = root / "my work", root / "my tmp"
        self.folder.mkdir()
        self.temporary.mkdir()
        self.trace = self.folder / "trace.mp"
        self.env = {"TMPDIR": self.temporary, "odd-name": "kept",
                    "PATH": f"{Path(find_node(version)).parent}:{os.environ['PATH']}"}

    def run(self, *command, **options):
        return run(command, cwd=self.folder, env=self.env, **options)

    def profile(self, *command, **options):
        """Also checks that nothing but the trace is left."""
        before = set(os.listdir(self.folder))
        result = self.run(JITVIEW, "--profile", *command, **options)
        assert set(os.listdir(self.folder)) - before <= {"trace.mp"}
        assert os.listdir(self.temporary) == []
        return result

    def methods(self):
        return by("name", view("types", self.trace))


@pytest.fixture
def place(tmp_path, version):
    return Place(tmp_path, version)


def test_the_program_keeps_its_input_output_and_status(place):
    script = """console.log(require('fs').readFileSync(0, 'utf8'), process.execArgv, process.argv0,
        process.env['odd-name'], Object.keys(require.cache)); console.error('warned');
        const f = (o) => o.x; for (let i = 0; i < 1e6; i++) f({x: i}); f({y: 1}); process.exit(3)"""
    plain = place.run("node", "-e", script, input="typed", status=3)
    result = place.profile("--", "node", "-e", script, input="typed", status=3)
    assert result.stdout == plain.stdout and result.stderr.startswith("warned\n")
    assert report("marks", place.trace)["trace"]["complete"]


def test_workers_and_children_go_into_the_one_trace(place):
    assert place.profile("--", "node", PROGRAMS / "family.js").stdout == "[] node\n"
    ways = "worker options fork spawn spawnSync execFileSync path".split()
    assert {f"by_{way}" for way in ways} <= set(place.methods())
    shown = report("timeline,threads", place.trace)
    assert {"worker 1", "worker 2"} <= set(by("name", shown["threads"]))
    assert shown["trace"]["complete"]
    assert any(lane["thread"].startswith("worker") for lane in shown["timeline"]["rows"])


def test_npm_is_known_by_name(place):
    (place.folder / "package.json").write_text(json.dumps({"scripts": {"test": "node t.js"}}))
    (place.folder / "t.js").write_text(HOT)
    place.env["npm_config_update_notifier"] = "false"
    place.env["NODE_DISABLE_COMPILE_CACHE"] = "1"
    place.profile("--", "npm", "test")
    assert place.methods()["hot"]["unit"] == str(place.folder / "t.js")


def test_a_killed_node_leaves_what_it_logged(place):
    place.profile("--", "node", "-e", HOT + "process.kill(process.pid, 9)",
                  status=128 + signal.SIGKILL)
    assert "hot" in place.methods() and not report("marks", place.trace)["trace"]["complete"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_a_server_may_give_up_root(place):
    plain = run(["node", "-e", "process.setuid(65534)"], status=None, env=place.env)
    if "setuid() disabled" in plain.stderr:
        pytest.skip("this build of Node does not allow setuid")
    script = """process.setuid(65534);
        const f = (o) => o.x; for (let i = 0; i < 3e5; i++) f({x: i, list: [i]}); f({y: 1});
        new (require('worker_threads').Worker)('console.log("worker")', {eval: true})"""
    result = run([JITVIEW, "--profile", "-o", place.trace, "--", "node", "-e", script], cwd="/",
                 timeout=60, env={"PATH": place.env["PATH"], "TMPDIR": "/tmp"})
    assert result.stdout == "worker\n" and view("gc-reasons", place.trace)["rows"]


def test_a_running_node_can_be_read_without_disturbing_its_recording(place):
    script = HOT + "console.log(); process.stdin.on('data', () => {})"
    with subprocess.Popen([JITVIEW, "--profile", "--", "node", "-e", script], cwd=place.folder,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          env={"PATH": place.env["PATH"]}) as recording:
        recording.stdout.readline()
        assert "hot" in place.methods() and not place.trace.exists()
    assert "hot" in place.methods() and report("marks", place.trace)["trace"]["complete"]


def test_a_log_of_the_users_own_is_left_to_them(place):
    result = place.run(JITVIEW, "--profile", "--", "node", "--prof", "-p", "1", status=2)
    assert result.stdout == "1\n" and "jitview --import v8" in result.stderr
    assert len(list(place.folder.glob("isolate-*.log"))) == 1


def test_source_comes_from_the_log(place):
    hot = HOT.replace("99", "2e8")
    (place.folder / "app.mjs").write_text(f"// ü𝒜\n/* 𝒜 */ {hot}\n(0, eval)('\\n{hot}'.replace"
                                          "(/hot/g, 'evaluated'));")
    place.profile("--", "node", "app.mjs")
    (place.folder / "app.mjs").unlink()
    methods = place.methods()
    assert pick(methods["hot"]["rows"][0], "line column") == (2, 37)
    assert methods["hot"]["unit"] == str(place.folder / "app.mjs")
    assert methods["evaluated"]["unit"].startswith("<eval ")
    texts = [line["text"] for unit in view("source", place.trace)["rows"] for line in unit["rows"]
             if line["text"]]
    assert f"/* 𝒜 */ {hot}" in texts and hot.replace("hot", "evaluated") in texts


@pytest.mark.parametrize("option", ["--sourceMap", "--inlineSourceMap"])
def test_typescript_users_see_their_own_lines(place, option):
    (place.folder / "app.ts").write_text(
        "interface Box {\n  width: number;\n}\n\n\nfunction area(box: Box): number {\n"
        "  return 2 * box.width;\n}\nfor (let i = 0; i < 99; i++) area({ width: i });\n")
    place.run("node", typescript_check()[0], option, "--noResolve", "--noLib", "--outDir", "out",
              "app.ts", status=None)
    place.profile("--", "node", "out/app.js")
    area = place.methods()["area"]
    assert pick(area, "unit line") == (str(place.folder / "app.ts"), 6)
    assert pick(area["rows"][0], "line column") == (7, 18)


def test_a_minified_bundle_gets_its_names_and_files_back(place):
    def section(line, name):  # "function " is nine columns, and the name is at line 3 of its file
        return {"offset": {"line": line, "column": 0},
                "map": {"version": 3, "sources": [f"{name}.js"], "names": [name],
                        "sourcesContent": [f"\n\nthe text of {name}"], "mappings": "AAEA,SAAAA"}}

    source_map = json.dumps({"version": 3, "sections": [section(0, "first"), section(1, "second")]})
    (place.folder / "bundle.js").write_text(
        "function a(o){return o.x}\nfunction b(o){return o.x}\n"
        "for(let i=0;i<99;i++)a({x:i}),b({x:i})\n//# sourceMappingURL=data:application/json;base64,"
        + base64.b64encode(source_map.encode()).decode())
    place.profile("--", "node", "bundle.js")
    for name in ("first", "second"):
        assert pick(place.methods()[name], "unit line") == (str(place.folder / f"{name}.js"), 3)
