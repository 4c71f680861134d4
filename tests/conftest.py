"""Its presence puts this folder on the import path, for support.py.

Some tests set a few dozen samples, or a CPU time, against a clock. On a busy machine such a draw is
now and then far off, so those tests may draw twice more. A crash gets no second chance.
"""

import pytest

pytest.register_assert_rewrite("support")

SAMPLED = """system/test_host_sampling delivery/test_manual vms/test_gate vms/test_cpython_causes
    vms/test_cpython_parts vms/test_cpython_profile vms/test_hotspot_record vms/test_jfr
    vms/test_luajit vms/test_luajit_program vms/test_ruby_findings vms/test_ruby_time vms/test_v8
    vms/test_v8_record""".split()


def pytest_configure(config):
    config.option.only_rerun = ["^(?!ChildProcessError)"]


def pytest_collection_modifyitems(items):
    for item in items:
        if f"{item.path.parent.name}/{item.path.stem}" in SAMPLED:
            item.add_marker(pytest.mark.flaky(reruns=2))
