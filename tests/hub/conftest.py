import shutil
from pathlib import Path

import pytest
from hub_server import serving


@pytest.fixture
def hub(tmp_path):
    with serving(tmp_path / "home") as server:
        yield server


@pytest.fixture
def format_1(tmp_path):
    """A copy of the folders that the first release saved."""
    return shutil.copytree(Path(__file__).parents[1] / "saved" / "format-1", tmp_path / "format-1")
