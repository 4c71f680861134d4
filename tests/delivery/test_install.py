"""The installed tree, the packages, and the ways in which another project links the recorder."""

import json
import re
import shutil

import pytest

from support import BUILD, JITVIEW, ROOT, TRACES, all_views, jitview, missing, run, setting, view

PROGRAM = """#include <jitstat.h>
int main(void) { jitstat_add_hits(jitstat_define_opcode("ADD"), 3, 1); }
"""


def assert_records(program, folder, **env):
    run([program], env={"JITSTAT_TRACE": folder / "t.mp", **env})
    assert view("opcodes", folder / "t.mp")["total"]["typerate"] == 75


def build_project(folder, finding, target, *options, env=None):
    (folder / "main.c").write_text(PROGRAM)
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.21)\nproject(user C)\n{finding}\n"
        f"add_executable(user main.c)\ntarget_link_libraries(user PRIVATE {target})\n")
    run(["cmake", "-S", folder, "-B", folder / "build", *options], env=env)
    run(["cmake", "--build", folder / "build", "--parallel", "2"])
    assert_records(folder / "build/user", folder)


def test_the_tree_has_what_is_promised_and_no_path_of_the_build(prefix):
    for path in ["bin/jitview", "include/jitstat.h", "lib/libjitstat.a", "lib/libjitstat.so",
                 "share/man/man1/jitview.1", "share/bash-completion/completions/jitview"]:
        assert (prefix / path).is_file()
    assert "libjitstat.so.1]" in run(["readelf", "-d", prefix / "lib/libjitstat.so"]).stdout
    assert run(["grep", "-rlF", "-e", BUILD, "-e", prefix.parent, prefix], status=None).stdout == ""


@pytest.mark.parametrize("target", ["jitstat::jitstat", "jitstat::static"])
def test_find_package(prefix, tmp_path, target):
    build_project(tmp_path, "find_package(jitstat 1.0 REQUIRED)", target,
                  f"-DCMAKE_PREFIX_PATH={prefix}")


def test_pkg_config(prefix, tmp_path):
    flags = run(["pkg-config", "--cflags", "--libs", "jitstat"],
                env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}).stdout.split()
    run(["cc", "-x", "c", "-", "-o", tmp_path / "user", *flags], input=PROGRAM)
    assert_records(tmp_path / "user", tmp_path, LD_LIBRARY_PATH=prefix / "lib")


@pytest.fixture
def msgpack_alone(tmp_path):
    """An environment in which pkg-config finds no other library."""
    (tmp_path / "pc").mkdir()
    for name in ("msgpack", "msgpack-c"):
        for path in run(["pkg-config", "--path", name], status=None).stdout.split():
            shutil.copy(path, tmp_path / "pc")
    return {"PKG_CONFIG_LIBDIR": tmp_path / "pc", "PKG_CONFIG_PATH": ""}


def test_fetch_content_builds_the_recorder_alone(tmp_path, msgpack_alone):
    origin = tmp_path / "origin"
    for folder in ("format", "recorder"):
        shutil.copytree(ROOT / folder, origin / folder)
    shutil.copy(ROOT / "CMakeLists.txt", origin)
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "jitstat"]):
        run(["git", "-c", "user.name=test", "-c", "user.email=test@invalid", *command], cwd=origin)
    build_project(tmp_path, "include(FetchContent)\n"
                  f"FetchContent_Declare(jitstat GIT_REPOSITORY file://{origin} GIT_TAG main)\n"
                  "FetchContent_MakeAvailable(jitstat)", "jitstat::jitstat", env=msgpack_alone)
    install = ["cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "prefix"]
    run(install)
    assert not (tmp_path / "prefix").exists()
    run(["cmake", "-DJITSTAT_INSTALL=ON", tmp_path / "build"], env=msgpack_alone)
    run(["cmake", "--build", tmp_path / "build"], env=msgpack_alone)
    run(install)
    assert (tmp_path / "prefix/lib/libjitstat.so.1").is_file()


def test_a_missing_vm_or_viewer_library_does_not_stop_the_recorder(tmp_path, msgpack_alone):
    said = run(["cmake", "-S", ROOT, "-B", tmp_path / "build", "-DJITSTAT_VIEWER=OFF",
                "-DPython3_EXECUTABLE=/usr/bin/false", "-DRuby_EXECUTABLE=/usr/bin/false"],
               env=msgpack_alone).stdout
    assert said.count("CPython adapter") == said.count("Ruby adapter") == 1
    assert "LuaJIT adapter: not built" in said


@pytest.mark.parametrize("generator, pattern, unpack", [
    ("DEB", "*.deb", ["dpkg-deb", "-x", "{}", "."]), ("TGZ", "*.tar.gz", ["tar", "-xf", "{}"])])
def test_an_unpacked_package_records_and_prints(tmp_path, generator, pattern, unpack):
    run([
        "cpack", "-G", generator, "-B", tmp_path / "made", "--config", BUILD / "CPackConfig.cmake"],
        cwd=tmp_path)
    (package,) = (tmp_path / "made").glob(pattern)
    run([word.format(package) for word in unpack], cwd=tmp_path)
    (program,) = tmp_path.glob("*/bin/jitview")
    if generator == "DEB":
        assert "libncursesw" in run(["dpkg-deb", "-f", package, "Depends"]).stdout
    python = (setting("pythons") or missing("CPython"))[0]
    run([program, "--record", "--", python, TRACES / "stdlib.py", "0.1"], cwd=tmp_path)
    assert "\n10. " in run([program, "--print", "top10"], cwd=tmp_path).stdout
    ruby = (setting("ruby") or missing("Ruby"))[0]
    run([program, "--record", "--", ruby, TRACES / "planted.rb", "10000"], cwd=tmp_path)
    assert "1. overflow" in run([program, "--print", "top10"], cwd=tmp_path).stdout
    luajit = shutil.which("luajit") or missing("LuaJIT")
    run([program, "--profile", "--", luajit, "-e", "for _ = 1, 999 do f = function() end end"],
        cwd=tmp_path)
    assert "NYI: bytecode FNEW" in run([program, "--print", "code"], cwd=tmp_path).stdout


def test_the_man_page_has_every_option_and_view(prefix):
    page = run(["man", "--warnings", "--no-hyphenation", "-l", prefix / "share/man/man1/jitview.1"],
               env={"LC_ALL": "C"})
    words = set(re.findall(r"[\w-]+", page.stdout))
    assert page.stderr == ""
    assert set(re.findall(r"--[a-z-]+", jitview("--help").stdout)) | set(all_views()) <= words


@pytest.mark.parametrize("line, completions", [
    ("--base", "--baseline"), ("--print top10,gc-", "top10,gc-reasons top10,gc-pauses"),
    ("--format = m", "markdown"), ("-p top", "top10"), ("--vm lua", "luajit"),
    ("--record -- make --f", "")])
def test_bash_completion(prefix, line, completions):
    script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _jitview "$1"; '
              'echo "${COMPREPLY[@]}"')
    assert run(["bash", "-c", script, "-", prefix / "share/bash-completion/completions/jitview",
                JITVIEW, *line.split()]).stdout.strip() == completions


def test_the_demo_records_and_falls_back_to_the_kept_recording(tmp_path):
    setting("pythons") or missing("CPython")
    command = [ROOT / "traces/demo", "--print", "top1", "--format", "json"]
    env = {"JITSTAT_DEMO_BUILD": tmp_path / "build", "CMAKE_BUILD_TYPE": "None"}
    assert json.loads(run(command, env=env).stdout)["top1"] == view("top1",
                                                                    tmp_path / "build/trace.mp")
    for name in ("python3.14", "micromamba"):
        (tmp_path / name).symlink_to("/bin/false")
    result = run(command,
                 env={**env, "XDG_CACHE_HOME": tmp_path, "PATH": f"{tmp_path}:/usr/bin:/bin"})
    assert "Opening the recording" in result.stderr
    assert json.loads(result.stdout)["top1"] == view("top1", TRACES / "cpython-profile.mp")
