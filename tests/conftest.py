"""Its presence puts this folder on the import path, for support.py."""

import signal

import pytest

pytest.register_assert_rewrite("support")

# A shell starts a background job with Ctrl-C ignored, and the programs under test would inherit it.
signal.signal(signal.SIGINT, signal.default_int_handler)
