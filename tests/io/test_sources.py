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


class Flaky(http.server.SimpleHTTPRequestHandler):
    failures = 0

    def do_GET(self):
        Flaky.failures -= 1
        return self.send_error(503) if Flaky.failures >= 0 else super().do_GET()


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    served = tmp_path / "served" / "all" / "task1" / "catalan-dev"
    served.parent.mkdir(parents=True)
    handler = functools.partial(Flaky, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        origin = sources.ORIGINS["conll2017"]._replace(url=f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setitem(sources.ORIGINS, "conll2017", origin)
        monkeypatch.setitem(sources._checksums(), PATH, hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setenv("HF_XFER_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_XFER_DATA_DIR", raising=False)
        monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
        yield served
        server.shutdown()


def test_a_download_is_verified_cached_and_repaired(upstream, tmp_path):
    with pytest.raises(UserError, match=f"404.*Save it as {tmp_path / 'cache' / PATH}"):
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


def test_a_download_is_tried_again_and_follows_the_umask(upstream):
    upstream.write_bytes(CONTENT)
    Flaky.failures = 3
    with pytest.raises(UserError, match="503"):
        sources.fetch(NAME)
    Flaky.failures = 2
    (cached,) = sources.fetch(NAME)
    assert cached.read_bytes() == CONTENT
    assert cached.stat().st_mode == upstream.stat().st_mode


@pytest.mark.parametrize("proxy", ["http://", "http://127.0.0.1:port", "odd://127.0.0.1"])
def test_a_malformed_proxy_is_not_blamed_on_the_checksum(upstream, monkeypatch, proxy):
    upstream.write_bytes(CONTENT)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy)
    with pytest.raises(UserError, match=r"(?i)proxy.*Save|:port.*Save") as raised:
        sources.fetch(NAME)
    assert "does not match" not in str(raised.value)


@pytest.mark.parametrize(
    ("location", "parts", "public"),
    [
        (r"hf:C:\me\data", (r"C:\me\data", "", ""), "hf:data"),
        ("hf:d:/me/data:es:test", ("d:/me/data", "es", "test"), "hf:data:es:test"),
        ("hf:/me/data::test", ("/me/data", "", "test"), "hf:data::test"),
        ("hf:me/data:es", ("me/data", "es", ""), "hf:me/data:es"),
        ("hf:c:es:train[:5]", ("c", "es", "train[:5]"), "hf:c:es:train[:5]"),
    ],
)
def test_a_drive_letter_belongs_to_the_path(location, parts, public):
    assert sources.hub_split(location) == parts
    assert sources.public_name(location) == public


def test_a_missing_folder_is_not_sought_on_the_hub():
    with pytest.raises(UserError, match=r"the folder Q:\\missing does not exist"):
        sources.load_hub_split(r"hf:Q:\missing")
