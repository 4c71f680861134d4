"""Traces of each released format give the output that they gave then. Keys may be added."""

import json
import lzma
from pathlib import Path

import pytest

from support import report

FROZEN = sorted((Path(__file__).parent / "frozen").glob("*/*.mp.xz"))


def assert_holds(now, then, path):
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{path}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), path
        for index, pair in enumerate(zip(now, then)):
            assert_holds(*pair, f"{path}[{index}]")
    else:
        assert now == then, path


def thawed(frozen, folder):
    path = folder / f"{frozen.parent.name}-{frozen.stem}.frozen"
    path.write_bytes(lzma.decompress(frozen.read_bytes()))
    return path


def test_there_are_frozen_traces():
    assert {path.parent.name for path in FROZEN} == {"1.0", "1.1", "1.2"} and len(FROZEN) >= 16


@pytest.mark.parametrize("frozen", FROZEN, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_frozen_trace_gives_its_output(frozen, tmp_path):
    then = json.loads(lzma.decompress(Path(str(frozen).replace(".mp.xz", ".json.xz")).read_bytes()))
    assert_holds(
        report(",".join(set(then) - {"trace"}),
               thawed(frozen, tmp_path)),
        then, frozen.name)
