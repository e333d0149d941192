"""The real binary, and the processes and servers that stand around it. All listen on loopback."""

import json
import os
import socket
import ssl
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import requests

ROOT = Path(__file__).parents[2]
BINARY = Path(os.environ["EIGENGATE_BIN"]).resolve()
# A developer's own settings must not point a test at a real service.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("EIGENGATE_")} | {
    "no_proxy": "127.0.0.1",
    "EIGENGATE_DOWNLOAD": "false",
    "EIGENGATE_MODELS": os.environ.get("EIGENGATE_TEST_MODELS", "models"),
}


@dataclass
class Service:
    url: str
    folder: Path
    admin_key: str

    def call(self, method: str, path: str, key: str | None = None, **options: Any) -> requests.Response:
        headers = {"Authorization": f"Bearer {key or self.admin_key}"} | options.pop("headers", {})
        return requests.request(method, self.url + path, headers=headers, timeout=20, **options)

    def json(self, method: str, path: str, key: str | None = None, **options: Any) -> Any:
        reply = self.call(method, path, key, **options)
        assert reply.ok, reply.text
        return reply.json()

    def enroll(self, subject: str, picture: Path) -> Any:
        return self.json("POST", "/v1/enroll", params={"subject": subject}, data=picture.read_bytes())

    def verify(self, subject: str, picture: Path, key: str | None = None) -> Any:
        return self.json("POST", "/v1/verify", key, params={"subject": subject}, data=picture.read_bytes())

    def new_key(self, role: str, **terms: str) -> str:
        return str(self.json("POST", "/v1/keys", json={"name": role, "role": role} | terms)["key"])

    def samples_by_subject(self, **options: str) -> dict[str, int]:
        subjects = self.json("GET", "/v1/subjects", params=options)["subjects"]
        return {subject["subject"]: subject["samples"] for subject in subjects}


@contextmanager
def serving(folder: Path, *flags: str | Path, env: Mapping[str, str] = {}) -> Iterator[Service]:
    """Starts the service in `folder`, so that its data is in `folder/data`."""
    log = folder / "service.log"
    with running(BINARY, "serve", "--listen", "127.0.0.1:0", *flags, output=log, cwd=folder, env=env) as process:

        def url() -> str | None:
            assert process.poll() is None, log.read_text()
            return next((json.loads(line)["url"] for line in lines(log) if '"listening"' in line), None)

        yield Service(eventually(url).rstrip("/"), folder, (folder / "data/admin.key").read_text().strip())


@contextmanager
def running(
    *command: str | Path, output: Path, cwd: Path | None = None, env: Mapping[str, str] = {}
) -> Iterator[subprocess.Popen[bytes]]:
    with (
        output.open("wb") as file,
        subprocess.Popen(command, stdout=file, stderr=file, cwd=cwd, env={**ENVIRONMENT, **env}) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


def run(*command: str | Path, cwd: Path | None = None, env: Mapping[str, str] = {}, status: int = 0) -> str:
    """Returns standard output, and then standard error."""
    done = subprocess.run(command, cwd=cwd, env={**ENVIRONMENT, **env}, capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@contextmanager
def http_server(handler: type[BaseHTTPRequestHandler], tls: ssl.SSLContext | None = None) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def eventually(look: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + 30
    while not (found := look()):
        assert time.monotonic() < deadline, "it did not happen within 30 s"
        time.sleep(0.02)
    return found


def lines(file: Path) -> list[str]:
    """Leaves out a line that is still being written."""
    return file.read_text().split("\n")[:-1]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def marked_block(page: str) -> str:
    """The fenced block that follows `<!-- tested -->` in a Markdown page."""
    _, marker, rest = (ROOT / page).read_text().partition("<!-- tested -->")
    assert marker, f"{page} marks no block as tested"
    return rest.split("```")[1].partition("\n")[2]
