"""The jitview of format 1.0, built from its commit, opens new traces and shows what it knows."""

import io
import json
import tarfile

import pytest

from support import BUILD, ROOT, TRACES, jitview, report, run
from test_frozen import FROZEN, assert_holds, thawed

RELEASE = "59cf324"
VIEWS = "opcodes,typedops,exits,counters,gauges,histograms,phases,marks,gc,gc-pauses"


@pytest.fixture(scope="module")
def released():
    folder = BUILD / "release-1.0"
    if not (folder / "bin/jitview").exists():
        archive = run(["git", "-C", ROOT, "archive", RELEASE], status=None, text=False)
        if archive.returncode != 0:
            pytest.skip("this copy of the source has no history")
        tarfile.open(fileobj=io.BytesIO(archive.stdout)).extractall(folder / "source")
        run(["cmake", "-S", folder / "source", "-B", folder, "-DBUILD_TESTING=OFF",
             "-DJITSTAT_ADAPTERS=OFF", "-DCMAKE_BUILD_TYPE=None"])
        run(["cmake", "--build", folder, "--parallel", "2", "--target", "jitview"])
    return folder / "bin/jitview"


def test_it_gives_the_figures_that_it_knows(released, tmp_path):
    run([BUILD / "bin/bench_workload", 10**6, 3000], env={"JITSTAT_TRACE": tmp_path / "totals.mp"})
    jitview("--compact", "--every", "1s", TRACES / "ruby.mp", "-o", tmp_path / "compact.mp")
    frozen = [thawed(path, tmp_path) for path in FROZEN if path.parent.name != "1.0"]
    for path in [*TRACES.glob("*.mp"), *tmp_path.glob("*.mp"), *frozen]:
        result = run([released, "--print", VIEWS, "--format", "json", path])
        then = json.loads(result.stdout)
        for name in VIEWS.split(","):
            del then[name]["notes"]
        if path.name.startswith("1.1-compacted"):  # It takes a sum of spans for one span.
            then["phases"] = {"rows": [{"total": row["total"]} for row in then["phases"]["rows"]]}
        assert result.stderr == ""
        assert_holds(report(VIEWS, path), then, path.name)
