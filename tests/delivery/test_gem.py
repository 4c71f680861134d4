"""The gem installs from a git URL and from a file, and profiles a real program."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support import ROOT, TRACES, missing, run


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for name in "docs", "format", "recorder", "viewer":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("target"))
    for name in ".gemspec", "CMakeLists.txt", "README.md":
        shutil.copy(ROOT / name, folder)
    for command in "init -q", "add .", "-c user.name=test -c user.email=test commit -qm test":
        run(["git", *command.split()], cwd=folder)
    return folder


def shell_with(version, folder):
    """Gives a way to run commands with that Ruby, whose gems go to `folder`."""
    found = run(["bash", "-c", f"source tests/tools.sh && conda_program ruby {version} ruby"],
                cwd=ROOT, status=None)
    ruby = Path(found.stdout.strip() or missing(f"Ruby {version}"))
    env = {"PATH": f"{folder}/gems/bin:{ruby.parent}:{os.environ['PATH']}", "HOME": folder,
           "GEM_HOME": folder / "gems", "CMAKE_BUILD_TYPE": "None"}
    return lambda *command, cwd=folder: run(command, cwd=cwd, env=env, timeout=900)


def methods(inside, *jitview):
    printed = inside(*jitview, "--print", "time", "--format", "json", "trace.mp").stdout
    return [row["name"] for row in json.loads(printed)["time"]["rows"]]


def test_from_a_gemfile_under_bundle_exec(repository, tmp_path):
    inside = shell_with("3.4", tmp_path)
    (tmp_path / "Gemfile").write_text(f'gem "jitstat", git: "file://{repository}"\n')
    inside("bundle", "install")
    jitview = "bundle", "exec", "jitview"
    inside(*jitview, "--profile", "--", "bundle", "exec", "ruby", "--yjit",
           TRACES / "megamorphic.rb", 3000)
    assert "total_area" in methods(inside, *jitview)
    said = inside("bundle", "exec", "ruby", "-e", """require "jitstat"
        def busy = 10_000_000.times {}
        Jitstat.profile { busy }""").stderr
    assert "busy" in said


def test_from_a_file(repository, tmp_path):
    inside = shell_with("3.3", tmp_path)
    inside("gem", "build", ".gemspec", "--output", tmp_path / "jitstat.gem", cwd=repository)
    # conda-forge's `gem` ignores GEM_HOME, and the programs that it installs look for Ruby beside
    # themselves.
    inside("gem", "install", "--local", "--no-document", "--install-dir", "gems", "jitstat.gem")
    inside("sh", "-c", 'ln -s "$(command -v ruby)" gems/bin')
    inside("jitview", "--profile", "--", "rdoc", "--quiet", "--op", "pages", ROOT / "docs/ruby.md")
    assert {"document", "generate"} <= set(methods(inside, "jitview"))
