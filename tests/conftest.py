"""Its presence puts this folder on the import path, for support.py."""

import pytest

pytest.register_assert_rewrite("support")
