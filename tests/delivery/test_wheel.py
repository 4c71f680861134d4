"""pip installs jitstat from a git URL, and from a wheel that has its libraries inside."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, missing, run

BASE_LIBRARIES = {"ld-linux-x86-64", "ld-linux-aarch64", "libc", "libm", "libdl", "libpthread",
                  "libutil", "librt", "libz", "libgcc_s", "libstdc++"}
PROGRAM = """
import jitstat
def square(x): return x * x
with jitstat.phase("work"):
    for i in range(300): square(i)
"""


@pytest.fixture(scope="module")
def python():
    found = run(["bash", "-c", "source tests/tools.sh && library_python"], cwd=ROOT, status=None)
    return found.stdout.strip() or missing("conda-forge's Python with build tools")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    repository = tmp_path_factory.mktemp("repository")
    for folder in "format", "recorder", "viewer":
        shutil.copytree(ROOT / folder, repository / folder, ignore=shutil.ignore_patterns("target"))
    shutil.copy(ROOT / "CMakeLists.txt", repository)
    for command in "init -q", "add .", "-c user.name=test -c user.email=test commit -qm test":
        run(["git", *command.split()], cwd=repository)
    return f"git+file://{repository}#subdirectory=recorder/vms/cpython"


def install(python, wheel, folder):
    """Gives a way to run commands with nothing but the new environment."""
    run([python, "-m", "venv", "--without-pip", folder / "venv"])
    run([python, "-m", "pip", "--python", folder / "venv/bin/python", "install", "--no-index",
         wheel])
    (folder / "program.py").write_text(PROGRAM)
    return lambda *command: run(["env", "-i", f"PATH={folder}/venv/bin", *command], cwd=folder)


def squares(inside, trace):
    printed = inside("jitview", "--print", "methods,phases-flat", "--format", "json", trace)
    views = json.loads(printed.stdout)
    assert "work" in [row["name"] for row in views["phases-flat"]["rows"]]
    return sum(row["count"] for row in views["methods"]["rows"] if row["name"] == "square")


def libraries_from_the_system(inside, *own_folders):
    said = inside("LD_DEBUG=libs", "jitview", "--record", "--", "python", "program.py").stderr
    loaded = {Path(path).resolve() for path in re.findall(r"calling init: (\S+)", said)}
    return {path.name.split(".so")[0] for path in loaded
            if not any(path.is_relative_to(folder) for folder in own_folders)}


def test_both_ways_work_with_no_variable_set(python, url, tmp_path):
    """One build serves both: pip installs a URL by making the unbundled wheel."""
    run([ROOT / "recorder/vms/cpython/wheel/make-wheels", tmp_path, "3.14"], timeout=900,
        env={"JITSTAT_SOURCE": url, "SKBUILD_CMAKE_BUILD_TYPE": "None",
             "CMAKE_BUILD_PARALLEL_LEVEL": 2, "AUDITWHEEL_ZIP_COMPRESSION_LEVEL": 0})
    for way, pattern in ("source", "unbundled/*.whl"), ("wheel", "*manylinux*.whl"):
        [wheel] = tmp_path.glob(pattern)
        inside = install(python, wheel, tmp_path / way)
        borrowed = libraries_from_the_system(inside, tmp_path, Path(python).resolve().parents[1])
        assert (borrowed <= BASE_LIBRARIES) == (way == "wheel")
        assert squares(inside, "trace.mp") == 300
        inside("python", "-c", "import jitstat; jitstat.start('part.mp'); import program")
        assert squares(inside, "part.mp") == 300


def test_a_missing_library_is_named_by_its_package(python, url, tmp_path):
    result = run([python, "-m", "pip", "install", "--no-build-isolation", "--no-index", "--target",
                  tmp_path, url], env={"PKG_CONFIG_LIBDIR": tmp_path}, status=1)
    said = result.stdout + result.stderr
    assert re.search(r"apt-get install .*libglib2.0-dev libjson-c-dev", said)
