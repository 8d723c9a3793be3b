"""Pinned downloads, against a server on this machine."""

import functools
import hashlib
import http.server
import threading

import pytest

from hf_xfer import UserError
from hf_xfer.io import sources

NAME, PATH = "conll2017:catalan-dev", "conll2017/all/task1/catalan-dev"
CONTENT = b"cantar\tcanto\tV;1;SG\n"


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    served = tmp_path / "served" / "all" / "task1" / "catalan-dev"
    served.parent.mkdir(parents=True)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        origin = sources.ORIGINS["conll2017"]._replace(url=f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setitem(sources.ORIGINS, "conll2017", origin)
        monkeypatch.setitem(sources._checksums(), PATH, hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setenv("HF_XFER_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_XFER_DATA_DIR", raising=False)
        yield served
        server.shutdown()


def test_a_download_is_verified_cached_and_repaired(upstream, tmp_path):
    with pytest.raises(UserError, match=f"Save it as {tmp_path / 'cache' / PATH}"):
        sources.fetch(NAME)
    upstream.write_bytes(CONTENT[:-4])
    with pytest.raises(UserError, match="checksum"):
        sources.fetch(NAME)
    upstream.write_bytes(CONTENT)
    (cached,) = sources.fetch(NAME)
    cached.write_bytes(b"altered")
    assert sources.fetch(NAME)[0].read_bytes() == CONTENT
    upstream.unlink()
    assert sources.fetch(NAME) == [cached]


def test_the_data_directory_is_verified_too(upstream, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_XFER_DATA_DIR", str(tmp_path))
    (tmp_path / PATH).parent.mkdir(parents=True)
    (tmp_path / PATH).write_bytes(b"altered")
    with pytest.raises(UserError, match="checksum"):
        sources.fetch(NAME)
