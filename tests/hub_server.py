"""Enough of the Hub's HTTP interface for the real clients to upload and download, on loopback.

It refuses what the Hub refuses (see `hub_rules.py`), and keeps every byte that it is sent.
"""

import base64
import contextlib
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import huggingface_hub
import pytest
from hub_rules import FILES_IN_A_COMMIT, card_errors, is_large_or_binary
from huggingface_hub import HfApi, constants
from huggingface_hub.hf_api import api as shared_api
from huggingface_hub.utils._http import default_client_factory

USER, TOKEN, READ_TOKEN = "me", "hf_writes", "hf_reads"
_ID = r"(?P<id>[\w.-]+(?:/[\w.-]+)??)"
_API = rf"/api/(?P<kind>model|dataset|space)s/{_ID}"
_FILES = rf"/(?:(?P<kind>dataset|space)s/)?{_ID}"
_ROUTES = [
    ("GET", "/api/whoami-v2", "whoami"),
    ("POST", "/api/validate-yaml", "validate"),
    ("POST", "/api/repos/create", "create"),
    ("PUT", r"/lfs/(?P<oid>\w+)", "store"),
    ("POST", rf"{_API}/preupload/main", "preupload"),
    ("POST", rf"{_API}/commit/main", "commit"),
    ("POST", rf"{_FILES}\.git/info/lfs/objects/batch", "batch"),
    ("GET", rf"{_API}/auth-check(?P<write>/write)?", "check"),
    ("GET", rf"{_API}/tree/(?P<revision>[^/]+)/?(?P<path>.*)", "tree"),
    ("GET", rf"{_API}(?:/revision/(?P<revision>[^/]+))?", "info"),
    ("GET", rf"{_FILES}/resolve/(?P<revision>[^/]+)/(?P<path>.+)", "resolve"),
]


class RefusalError(Exception):
    """Its arguments are the status, the message and any `X-Error-Code`."""


def git_hash(content):
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def files_of(folder, prefix=""):
    """A folder as the contents of a repository."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=dict)  # each one's files, by its hash
    tags: dict = field(default_factory=dict)

    def add(self, files):
        self.tags["main"] = git_hash(repr((self.tags.get("main"), files)).encode())
        self.commits[self.tags["main"]] = files

    @property
    def files(self):
        return self.commits[self.tags["main"]]


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}  # by (kind, id)
        self.large_files = {}  # by SHA-256
        self.received, self.downloaded = [], []  # bytes, also decoded; paths
        self.commits_left = float("inf")  # before it answers 429

    def create(self, name, files=None, *, kind="model", private=True):
        repository = self.repositories[kind, name] = Repository(private)
        repository.add({".gitattributes": b"*.safetensors filter=lfs\n", **(files or {})})
        return repository

    def files(self, name, kind="model"):
        return self.repositories[kind, name].files


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.received.append(f"{unquote(self.path)}\n{self.headers}".encode() + self.body)
        self.token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        self.status, self.extra = 200, {}
        try:
            content = self.route()
        except RefusalError as refusal:
            self.status, message, *code = refusal.args
            self.extra = {"X-Error-Code": code[0]} if code else {}
            content = {"error": message}
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(self.status)
        for name, value in {"Content-Length": len(body), **self.extra}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def route(self):
        for method, pattern, action in _ROUTES:
            match = re.fullmatch(pattern, urlsplit(self.path).path)
            if match and method == self.command.replace("HEAD", "GET"):
                self.parts = {key: unquote(value or "") for key, value in match.groupdict().items()}
                if "id" in self.parts:
                    self.open_repository()
                return getattr(self, action)()
        raise RefusalError(404, "Not found")

    def open_repository(self):
        self.id = self.parts["id"]
        self.repository = self.server.repositories.get((self.parts["kind"] or "model", self.id))
        if not self.repository or (self.repository.private and not self.is_known):
            raise RefusalError(404 if self.is_known else 401, "No repository", "RepoNotFound")
        if self.command == "POST" or self.parts.get("write"):
            self.check_can_write(self.id)
        revision = self.parts.get("revision") or "main"
        self.sha = self.repository.tags.get(revision, revision)
        if self.sha not in self.repository.commits:
            raise RefusalError(404, "Invalid revision", "RevisionNotFound")
        self.files = self.repository.commits[self.sha]

    @property
    def is_known(self):
        return self.token in (TOKEN, READ_TOKEN)

    def check_can_write(self, name):
        self.whoami()
        if self.token != TOKEN or not name.startswith(f"{USER}/"):
            raise RefusalError(403, "You don't have the rights to write here")

    def whoami(self):
        if not self.is_known:
            raise RefusalError(401, "Invalid credentials in Authorization header")
        role = "write" if self.token == TOKEN else "read"
        return {"name": USER, "orgs": [], "auth": {"accessToken": {"role": role}}}

    def validate(self):
        errors = card_errors(json.loads(self.body)["content"])
        self.status = 400 if errors else 200
        return {"errors": [{"message": error} for error in errors], "warnings": []}

    def create(self):
        request = json.loads(self.body)
        kind, name = request.get("type") or "model", request["name"]
        name = f"{request['organization'] or USER}/{name}"
        self.check_can_write(name)
        if kind == "space" and not request.get("sdk"):
            raise RefusalError(400, "A Space needs an SDK")
        if (kind, name) in self.server.repositories:
            self.status = 409
        else:
            is_private = bool(request.get("private") or request.get("visibility") == "private")
            self.server.create(name, kind=kind, private=is_private)
        prefix = "" if kind == "model" else f"{kind}s/"
        return {"url": f"{self.server.url}/{prefix}{name}"}

    def preupload(self):
        entries = []
        for file in json.loads(self.body)["files"]:
            self.server.received.append(sample := base64.b64decode(file["sample"]))
            is_large = is_large_or_binary(file["path"], sample, file["size"])
            entry = {"path": file["path"], "uploadMode": "lfs" if is_large else "regular"}
            if (old := self.files.get(file["path"])) is not None:
                entry["oid"] = hashlib.sha256(old).hexdigest() if is_large else git_hash(old)
            entries.append(entry | {"shouldIgnore": False})
        return {"files": entries}

    def batch(self):
        objects = json.loads(self.body)["objects"]
        for each in objects:
            if each["oid"] not in self.server.large_files:
                each["actions"] = {"upload": {"href": f"{self.server.url}/lfs/{each['oid']}"}}
        return {"objects": objects}

    def store(self):
        self.server.large_files[hashlib.sha256(self.body).hexdigest()] = self.body
        return {}

    def commit(self):
        _, *lines = map(json.loads, self.body.splitlines())
        if self.server.commits_left <= 0:
            raise RefusalError(429, "You have exceeded the rate limit for repository commits")
        if len(lines) > FILES_IN_A_COMMIT:
            raise RefusalError(504, "Gateway Time-out")
        files = dict(self.files)
        for key, value in (line.values() for line in lines):
            if key == "file":
                files[value["path"]] = base64.b64decode(value["content"])
                self.server.received.append(files[value["path"]])
            elif key == "lfsFile":
                files[value["path"]] = self.server.large_files[value["oid"]]
            elif files.pop(value["path"], None) is None:
                raise RefusalError(404, "A file with this name doesn't exist", "EntryNotFound")
        self.server.commits_left -= 1
        self.repository.add(files)
        sha = self.repository.tags["main"]
        return {"commitUrl": f"{self.server.url}/{self.id}/commit/{sha}", "commitOid": sha}

    def check(self):
        return {}

    def info(self):
        facts = {"id": self.id, "sha": self.sha, "private": self.repository.private}
        return facts | {"siblings": [{"rfilename": path} for path in self.files]}

    def resolve(self):
        content = self.files.get(self.parts["path"])
        self.extra = {"X-Repo-Commit": self.sha}
        if content is None:
            self.status, self.extra["X-Error-Code"] = 404, "EntryNotFound"
            return {"error": "Entry not found"}
        if self.command == "GET":
            self.server.downloaded.append(self.parts["path"])
        self.extra["ETag"] = f'"{git_hash(content)}"'
        return content

    def tree(self):
        entries, prefix = {}, f"{self.parts['path']}/".lstrip("/")
        for path, content in self.files.items():
            if not path.startswith(prefix):
                continue
            first, is_nested, _ = path.removeprefix(prefix).partition("/")
            if is_nested and "recursive=true" not in self.path.lower():
                entries[first] = {"type": "directory", "path": prefix + first, "oid": "0"}
                continue
            size = len(content)
            entries[path] = {"type": "file", "path": path, "size": size, "oid": git_hash(content)}
            if (oid := hashlib.sha256(content).hexdigest()) in self.server.large_files:
                pointer = {"oid": git_hash(oid.encode())}  # git holds only a pointer
                entries[path] |= pointer | {"lfs": {"oid": oid, "size": size, "pointerSize": 130}}
        if not entries:
            raise RefusalError(404, "Entry not found", "EntryNotFound")
        return list(entries.values())


@contextlib.contextmanager
def serving(home):
    """A Hub that this process uses at once, and another process with its `env`."""
    with Hub() as server, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        server.env = {
            "HF_ENDPOINT": server.url,
            "HF_TOKEN": TOKEN,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_MODULES_CACHE": str(home / "modules"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "no_proxy": "127.0.0.1",
        }
        for name, value in server.env.items():
            patch.setenv(name, value)
        # The client read its environment when it was imported.
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        patch.setattr(constants, "ENDPOINT", server.url)
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        patch.setattr(constants, "HF_HUB_CACHE", str(home / "hub"))
        patch.setattr(constants, "HF_TOKEN_PATH", str(home / "token"))
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        patch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        patch.setattr(shared_api, "endpoint", server.url)
        patch.setattr("transformers.utils.hub._hf_api", HfApi(server.url))

        def stay_here(request):
            if not str(request.url).startswith(f"{server.url}/"):
                pytest.fail(f"A request was about to leave the stand-in: {request.url}")

        def client():
            made = default_client_factory()
            made.event_hooks["request"].append(stay_here)
            return made

        huggingface_hub.set_client_factory(client)
        try:
            yield server
        finally:
            huggingface_hub.set_client_factory(default_client_factory)
            server.shutdown()
