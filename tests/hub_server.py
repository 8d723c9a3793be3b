"""Enough of the Hub's HTTP interface for the real clients to upload and download, on loopback."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.private = {}, {}  # by (kind, id)
        self.refuses_commits = False


def _hash(content):
    return hashlib.sha1(content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, content, status=200, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def missing(self, code):
        self.reply({"error": code}, 404, {"X-Error-Code": code})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/api/validate-yaml":
            return self.reply({})
        if self.path == "/api/repos/create":
            request = json.loads(body)
            kind, name = (
                request.get("type") or "model",
                f"{request['organization']}/{request['name']}",
            )
            self.server.repositories.setdefault((kind, name), {})
            is_private = request.get("private") or request.get("visibility") == "private"
            self.server.private.setdefault((kind, name), is_private)
            return self.reply(
                {"url": f"{self.server.url}/{'datasets/' * (kind == 'dataset')}{name}"}
            )
        kind, name, action = re.match(r"/api/(\w+)s/([^/]+/[^/]+)/([\w-]+)", self.path).groups()
        if action == "preupload":
            modes = {"uploadMode": "regular", "shouldIgnore": False}
            return self.reply({"files": [each | modes for each in json.loads(body)["files"]]})
        if action != "commit" or self.server.refuses_commits:
            return self.reply({"error": "refused"}, 403)
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                content = base64.b64decode(line["value"]["content"])
                self.server.repositories[kind, name][line["value"]["path"]] = content
        return self.reply(
            {"commitUrl": f"{self.server.url}/{name}/commit/1", "commitOid": "1" * 40}
        )

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        pattern = r"/(?:api/)?(?:(model|dataset)s/)?([^/]+/[^/]+)(?:/(\w+)/[^/]+/?(.*))?"
        kind, name, action, rest = (
            match.groups() if (match := re.match(pattern, path)) else [None] * 4
        )
        files = self.server.repositories.get((kind or "model", name))
        if files is None:
            return self.missing("RepoNotFound")
        commit = _hash(b"".join(files.values()))
        if action == "resolve":
            if rest not in files:
                return self.missing("EntryNotFound")
            return self.reply(
                files[rest], 200, {"ETag": f'"{_hash(files[rest])}"', "X-Repo-Commit": commit}
            )
        if action == "tree":
            return self.tree(files, rest)
        return self.reply(
            {"id": name, "sha": commit, "siblings": [{"rfilename": path} for path in files]}
        )

    do_HEAD = do_GET

    def tree(self, files, folder):
        entries = {}
        for path, content in files.items():
            if path.startswith(prefix := f"{folder}/" if folder else ""):
                first, is_nested, _ = path.removeprefix(prefix).partition("/")
                if is_nested and "recursive=true" not in self.path.lower():
                    entries[first] = {"type": "directory", "path": prefix + first, "oid": "0"}
                else:
                    entries[path] = {
                        "type": "file",
                        "path": path,
                        "size": len(content),
                        "oid": _hash(content),
                    }
        return self.reply(list(entries.values())) if entries else self.missing("EntryNotFound")
