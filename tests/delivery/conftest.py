import pytest

from support import BUILD, run


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installed tree, which has been moved since."""
    folder = tmp_path_factory.mktemp("prefix")
    run(["cmake", "--install", BUILD, "--prefix", folder / "installed"])
    return (folder / "installed").rename(folder / "moved")
