"""What a trace keeps of the source of each unit."""

import os

import pytest

from host_support import complete, host

SOURCE = 17


def fnv1a(data):
    digest = 0xcbf29ce484222325
    for byte in data:
        digest = (digest ^ byte) * 0x100000001b3 % 2**64
    return digest


def sources(folder, *arguments, **options):
    assert host(folder, "host_sources", *arguments, **options).stderr == ""
    return [event[1:] for event in complete(folder / "trace.mp").events if event[0] == SOURCE]


@pytest.mark.parametrize("flush_ms", [0, 100])
def test_each_regular_file_gets_a_digest(tmp_path, flush_ms):
    files = {"app.x": b"print 1\r\n", "empty.x": b"", "long.x": bytes(range(256)) * 700}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    os.mkfifo(tmp_path / "pipe")
    found = sources(tmp_path, *files, "pipe", ".", "/dev/zero", "<string>", "", "app.x",
                    env={"JITSTAT_FLUSH_MS": flush_ms})
    assert sorted(found) == [[name, 0, fnv1a(data), str(tmp_path / name)]
                             for name, data in files.items()]


def test_a_relative_unit_is_read_where_it_was_defined(tmp_path):
    (tmp_path / "lib").mkdir()
    for name in ("a.x", "lib/a.x", "b.x", "lib/b.x"):
        (tmp_path / name).write_text(name)
    assert sorted(sources(tmp_path, "a.x", "cd=lib", "b.x", "cd=/", tmp_path / "b.x")) == [
        [str(tmp_path / "b.x"), 0, fnv1a(b"b.x")], ["a.x", 0, fnv1a(b"a.x"), str(tmp_path / "a.x")],
        ["b.x", 0, fnv1a(b"lib/b.x"), str(tmp_path / "lib/b.x")]]


def test_a_library_is_marked_once_it_has_a_method(tmp_path):
    found = sources(tmp_path, "library=early", "early", "late", "library=late", "library=unused")
    assert sorted(found) == [["early", 1], ["late", 1]]


def test_a_long_text_is_split_between_characters(tmp_path):
    text = "x" + "größe = '€'\0\n" * 20000
    parts = sources(tmp_path, "text=<eval>", "<eval>", input=text, encoding="utf-8")
    assert "".join(part[4] for part in parts) == text
    assert [part[5] for part in parts[1:]] == list(range(1, len(parts))) and len(parts) > 3
