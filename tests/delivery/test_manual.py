"""Runs the commands of the README and the guides: each page's `sh` blocks, in order."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import JITVIEW, ROOT, TRACES, all_views, missing, run, setting, view

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
DUCKDB = (Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") /
          "jitstat/duckdb-cli-1/bin/duckdb")


def commands_of(page):
    return "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S))


@pytest.mark.parametrize("page", filter(commands_of, PAGES), ids=lambda page: page.name)
def test_the_commands_work(page, prefix, tmp_path):
    script = commands_of(page)
    folders = [prefix / "bin"]
    for program, paths in [("python3", setting("pythons")), ("ruby", setting("ruby"))]:
        if f"{program} " in script:
            folders.append(Path((paths or missing(program))[0]).parent)
    folders.append(DUCKDB.parent)
    if "duckdb " in script and not DUCKDB.exists():
        missing("DuckDB")
    for program in ("go", "luajit", "js102", "raku", "java", "node"):
        if re.search(rf"\b{program} ", script) and not shutil.which(program):
            missing(program)
    shutil.copytree(TRACES, tmp_path / "traces")
    run(["bash", "-euc", script], cwd=tmp_path,
        env={"PATH": ":".join([*map(str, folders), os.environ["PATH"]]), "JITSTAT_PREFIX": prefix})


def test_duckdb_finds_the_shares_that_jitview_does(tmp_path):
    [script] = re.findall(r"^```sh\n(mkdir runs.*?)^```", (ROOT / "docs/ci.md").read_text(),
                          re.M | re.S)
    DUCKDB.exists() or missing("DuckDB")
    (tmp_path / "traces").symlink_to(TRACES)
    said = run(["bash", "-euc", script], cwd=tmp_path,
               env={"PATH": f"{JITVIEW.parent}:{DUCKDB.parent}:{os.environ['PATH']}"}).stdout
    assert said.splitlines()[1:] == [
        f"{name},{row['name']},{row['self_share']:.1f}" for name in ("luajit", "yjit")
        for row in view("time", TRACES / f"{name}.mp")["rows"] if row["self_share"] >= 10]


def test_every_link_leads_to_a_file():
    links = [
        page.parent / link for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", re.sub(r"`[^`]*`", "", page.read_text()))]
    assert links and [link for link in links if not link.exists()] == []


def test_every_view_is_described():
    described = re.findall(r"`([\w-]+)`", (ROOT / "docs/views.md").read_text())
    assert set(all_views()) - {"top10"} <= set(described)
