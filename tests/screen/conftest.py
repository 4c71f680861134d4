import pytest

from producer import with_counts
from terminal import Terminal


@pytest.fixture
def terminal(tmp_path):
    opened = Terminal(tmp_path)
    yield opened
    opened.close()


@pytest.fixture
def sample(tmp_path):
    return with_counts().save(tmp_path / "sample.mp")
