"""Profiling a block, a function, a notebook's cell and a run of pytest."""

import json

from cpython_support import CLOCKS, launch, named, python, seconds, write
from support import by, view


def test_a_block_and_a_decorator_print_their_answers_and_leave_no_file(tmp_path):
    write(tmp_path, CLOCKS, "clocks.py")
    (tmp_path / "temporary").mkdir()
    result = python("3.14", tmp_path, write(tmp_path, """
        import asyncio, contextlib, sys, jitstat
        from clocks import spin
        def say(name): print("PART", name, file=sys.stderr)
        say("block")
        with contextlib.suppress(KeyError), jitstat.profile("kept.mp"):
            spin(0.1)
            raise KeyError
        @jitstat.profile()
        def recursive(depth): return recursive(depth - 1) if depth else spin(0.1) or "result"
        @jitstat.profile
        async def awaited(): spin(0.1)
        say(recursive(3))
        asyncio.run(awaited())
        with jitstat.start("exact.mp"):
            say("start")
        with jitstat.start(profile=True): pass
    """), env={"TMPDIR": tmp_path / "temporary"})
    _, first, second, _ = result.stderr.split("PART")
    assert first.count("== your lines ==") == 2 and "clocks.py" in first and "kept.mp" in first
    assert "clocks.py" in second and result.stdout == ""
    assert seconds("spin", view("time", tmp_path / "kept.mp")) > 0.06
    assert (tmp_path / "exact.mp").exists() and not list((tmp_path / "temporary").iterdir())


def test_a_block_inside_a_recording_leaves_that_alone(tmp_path):
    launch("3.14", tmp_path, "--record", write(tmp_path, """
        import jitstat
        with jitstat.profile(): pass
        with jitstat.phase("after"): pass
    """))
    assert named("after", view("phases", tmp_path / "trace.mp"))["count"] == 1


def test_importing_it_imports_nothing_else(tmp_path):
    code = "import os, sys; old = {*sys.modules}; import jitstat; print(*{*sys.modules} - old)"
    imported = python("3.14", tmp_path, "-c", code).stdout.split()
    assert set(imported) == {"jitstat", "jitstat._native"}


def test_pytest_makes_each_test_a_phase_and_ends_with_the_answer(tmp_path):
    write(tmp_path, CLOCKS, "clocks.py")
    write(tmp_path, """
        from clocks import spin
        def test_slow(): spin(0.3)
        def test_wrong(): assert False
    """, "test_it.py")
    result = python("applications", tmp_path, "-m", "pytest", "-p", "jitstat.pytest_plugin",
                    "-p", "no:cacheprovider", "--jitstat-trace", "tests.mp", status=1)
    assert "(total + number)" in result.stdout.split("= jitstat =")[1]
    trace = tmp_path / "tests.mp"
    phases = by("name", view("phases", trace))
    assert "test_it.py::test_slow" in phases and "test_it.py::test_wrong" in phases
    assert seconds("spin", view("time", "--phase", "*test_slow", trace)) > 0.15


def test_a_cell_in_a_real_kernel_shows_its_findings_and_flame_graph(tmp_path):
    result = python("applications", tmp_path, write(tmp_path, r'''
        import json
        from jupyter_client import KernelManager
        manager = KernelManager(transport="ipc", ip="kernel")
        manager.start_kernel()
        client, messages = manager.client(), []
        client.start_channels()
        try:
            client.wait_for_ready(120)
            replies = [client.execute_interactive(cell, output_hook=messages.append, timeout=120)
                       for cell in ["%load_ext jitstat",
                                    "def distinct(count):\n seen = []\n for n in range(count):\n"
                                    "  if n not in seen: seen.append(n)\n return len(seen)",
                                    "%%jitstat\ndistinct(9000)", "%%jitstat\n1 / 0"]]
        finally:
            manager.shutdown_kernel(now=True)
        print(json.dumps([[reply["content"]["status"] for reply in replies],
                          [message["content"]["data"] for message in messages
                           if "data" in message["content"]]]))
    '''), env={"IPYTHONDIR": tmp_path, "JUPYTER_RUNTIME_DIR": tmp_path})
    statuses, (value, answer, _) = json.loads(result.stdout)
    assert statuses == ["ok", "ok", "ok", "error"] and value["text/plain"] == "9000"
    for form in "text/plain", "text/html":
        assert "if n not in seen" in answer[form] and "set" in answer[form]
    assert "flame" in answer["text/html"]
