import pytest
from hub_server import serving


@pytest.fixture
def hub(tmp_path):
    with serving(tmp_path / "home") as server:
        yield server
