"""--gate on real runs of one job done three ways."""

from support import ROOT, jitview, missing, setting


def test_the_gate_follows_speed_and_not_the_typerate(tmp_path):
    python = (setting("pythons") or missing("python"))[0]
    for way in ("base", "faster", "slower"):
        jitview("--record", "-o", tmp_path / way, "--", python,
                ROOT / "tests/vms/cpython/gate.py", way)
    gate = ["--gate", "--baseline", tmp_path / "base"]
    jitview(*gate, tmp_path / "faster")
    jitview(*gate, tmp_path / "base")
    said = jitview(*gate, tmp_path / "slower", status=1).stdout
    assert "FAIL  work: +" in said and "method distinct_base in" in said
