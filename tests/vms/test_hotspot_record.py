"""Launching JDKs old and new, and the tools that run on them."""

import shutil
from xml.etree import ElementTree

import pytest

from hotspot_support import PROGRAMS, Jdk
from import_support import Imported
from support import by, jitview, missing, report, view


@pytest.mark.parametrize("version", ["8", "system", "25"])
def test_javacs_own_log_is_kept_and_no_line_of_it_is_skipped(tmp_path, version):
    jdk = Jdk(version, tmp_path)
    result = jitview("--record", "--", jdk.bin / "javac", "-J-XX:LogFile=my %p.xml", "-d", ".",
                     PROGRAMS / "Lambda.java", cwd=tmp_path)
    assert result.stderr.startswith("jitview: recorded 1 process;")
    [path] = tmp_path.glob("my pid*.xml")
    imported = Imported(tmp_path, "hotspot", path.read_bytes())
    assert imported.skipped == 0
    for name in "code", "inlining", "types":
        assert view(name, imported.trace)["total"] == view(name, tmp_path / "trace.mp")["total"]
    log = ElementTree.parse(path).getroot()
    code = view("code", imported.trace)
    assert code["total"]["compiles"] == len([made for made in log.iter("nmethod")
                                             if made.get("compiler")]) > 100
    assert code["total"]["aborts"] == len(log.findall(".//task_done[@success='0']"))
    assert "String.hashCode()I" in by("name", code)
    assert by("name", code)["String.hashCode()I"]["unit"] == "java.lang.String"


def test_an_old_log_of_the_same_name_is_not_taken(tmp_path):
    (tmp_path / "old.xml").write_text("<hotspot_log version='160 1' process='7'>")
    result = jitview("--record", "--vm", "hotspot", "--", "sh", "-c", ": -XX:LogFile=old.xml",
                     cwd=tmp_path, status=2)
    assert "nothing was recorded" in result.stderr


def test_an_old_jdk_is_recorded_and_not_profiled(tmp_path):
    jdk = Jdk("8", tmp_path)
    jdk.compile(PROGRAMS / "Lambda.java")
    result = jitview("--profile", "--", jdk.bin / "java", "Lambda", cwd=tmp_path)
    assert result.stdout == "569595424\n" and "JDK 17 or later" in result.stderr.splitlines()[0]
    assert view("inlining", tmp_path / "trace.mp")["rows"]


@pytest.mark.parametrize("tool", ["mvn", "gradle"])
def test_a_build_tool_is_known_by_name(tmp_path, tool):
    if not shutil.which(tool):
        missing(tool)
    jitview("--record", "--", tool, "--version", cwd=tmp_path,
            env={**Jdk("system", tmp_path).env, "GRADLE_USER_HOME": tmp_path})
    assert report("code", tmp_path / "trace.mp")["code"]["total"]["compiles"] > 10


def test_a_killed_jvm_keeps_what_flight_recorder_had_written(tmp_path):
    jdk = Jdk("system", tmp_path)
    jdk.compile(PROGRAMS / "Serve.java")
    script = """mkfifo in; java Serve <>in &
                until grep -qs "(J)Ljava/lang/String;" "${JITSTAT_TRACE%/*}"/*/*.jfr
                do sleep 0.2; done
                kill -9 $!"""
    jitview("--profile", "--vm", "hotspot", "--", "sh", "-c", script, cwd=tmp_path)
    shown = report("code", tmp_path / "trace.mp")
    assert shown["code"]["rows"] and not shown["trace"]["complete"]
