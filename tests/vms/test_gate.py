"""--gate on real runs."""

import pytest

from support import ROOT, jitview, missing, setting

# The same bytecode, and then as much CPU time again in C, or a second of sleep.
EXTRA = """import hashlib, sys, time
def extra(way):
    spent = time.process_time()
    while way == "c" and time.process_time() < 2 * spent + 0.3:
        hashlib.pbkdf2_hmac("sha256", b"p", b"s", 50_000)
    time.sleep(way == "sleep")
total = 0
for number in range(1_000_000):
    total += number & 1
extra(sys.argv[1])
"""


@pytest.fixture
def recorded(tmp_path):
    python = (setting("pythons") or missing("python"))[0]

    def record(mode, *words):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.mp"
        jitview(mode, "-o", path, "--", python, *words)
        return path
    return record


def test_the_gate_follows_speed_and_not_the_typerate(recorded):
    base, again, faster, slower = (recorded("--record", ROOT / "tests/vms/cpython/gate.py", way)
                                   for way in ("base", "base", "faster", "slower"))
    gate = ["--gate", "--baseline", base]
    jitview(*gate, faster)
    # The clock is the machine's, so only a change that the counts show may pass or fail here.
    assert "ok    work: +0.0%" in jitview(*gate, "--ignore", "cpu_time", "--ignore", "native_time",
                                          "--ignore", "waiting_time", again).stdout
    said = jitview(*gate, slower, status=1).stdout
    assert "FAIL  work: +" in said and "your method distinct_base at" in said


@pytest.mark.parametrize("mode", ["--record", "--profile"])
def test_it_sees_time_in_c_and_in_sleep(recorded, tmp_path, mode):
    (tmp_path / "app.py").write_text(EXTRA)
    base = recorded(mode, tmp_path / "app.py", "none")
    for way, noun, line in ("c", "time in C", 5), ("sleep", "waiting", 6):
        said = jitview("--gate", "--baseline", base, recorded(mode, tmp_path / "app.py", way),
                       status=1).stdout
        assert f"FAIL  {noun}: " in said
        assert (f"your method extra at {tmp_path}/app.py:{line}:" in said) == (mode == "--profile")
