"""Runs the commands of the README and the guides: each page's `sh` blocks, in order."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, TRACES, all_views, missing, run, setting

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands_of(page):
    return "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S))


@pytest.mark.parametrize("page", filter(commands_of, PAGES), ids=lambda page: page.name)
def test_the_commands_work(page, prefix, tmp_path):
    script = commands_of(page)
    folders = [prefix / "bin"]
    for program, paths in [("python3", setting("pythons")), ("ruby", setting("ruby"))]:
        if f"{program} " in script:
            folders.append(Path((paths or missing(program))[0]).parent)
    for program in ("luajit", "js102", "raku", "java", "node"):
        if f"{program} " in script and not shutil.which(program):
            missing(program)
    shutil.copytree(TRACES, tmp_path / "traces")
    run(["bash", "-euc", script], cwd=tmp_path,
        env={"PATH": ":".join([*map(str, folders), os.environ["PATH"]]), "JITSTAT_PREFIX": prefix})


def test_every_link_leads_to_a_file():
    links = [
        page.parent / link for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", re.sub(r"`[^`]*`", "", page.read_text()))]
    assert links and [link for link in links if not link.exists()] == []


def test_every_view_is_described():
    described = re.findall(r"`([\w-]+)`", (ROOT / "docs/views.md").read_text())
    assert set(all_views()) - {"top10"} <= set(described)
