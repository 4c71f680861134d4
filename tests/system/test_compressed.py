"""Traces that are compressed open as they are."""

import pytest

from support import TRACES, jitview, run

PLAIN = TRACES / "cpython.mp"


def packed_by(tool):
    return run([tool, "-1", "-c", PLAIN], text=False).stdout


@pytest.mark.parametrize("tool", ["gzip", "zstd", "xz"])
def test_from_a_file_or_a_pipe(tmp_path, tool):
    expected = jitview("--print", "top10,phases", PLAIN, text=False).stdout
    packed = packed_by(tool)
    (tmp_path / "t").write_bytes(packed)
    assert jitview("--print", "top10,phases", tmp_path / "t", text=False).stdout == expected
    assert jitview("--print", "top10,phases", "-", input=packed, text=False).stdout == expected


def test_one_that_is_cut_short_shows_what_came_before(tmp_path):
    packed = packed_by("gzip")
    (tmp_path / "t.gz").write_bytes(packed[:len(packed) * 3 // 4])
    result = jitview("--print", "opcodes", tmp_path / "t.gz")
    assert "cut short or damaged" in result.stderr and "LOAD_ATTR" in result.stdout
    (tmp_path / "t.gz").write_bytes(packed[:100])
    assert "cut short or damaged" in jitview(tmp_path / "t.gz", status=2).stderr
