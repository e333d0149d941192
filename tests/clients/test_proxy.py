"""A real nginx under a sub-path, set up as docs/operations.md says."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, urljoin

import pytest
import requests
import yaml

from harness import BINARY, Service, eventually, free_port, is_listening, marked_block, run, running


@pytest.fixture
def proxied(service: Service, tmp_path: Path) -> Iterator[Service]:
    port, config = free_port(), tmp_path / "nginx.conf"
    location = marked_block("docs/operations.md").replace("http://127.0.0.1:8080", service.url)
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    config.write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; {scratch} server {{ listen 127.0.0.1:{port}; {location} }} }}
    """)
    with running("nginx", "-p", tmp_path, "-c", config, "-e", "stderr", output=tmp_path / "nginx.log"):
        eventually(lambda: is_listening(port))
        yield replace(service, url=f"http://127.0.0.1:{port}/faces")


@pytest.mark.parametrize("name", ["Ada", "a/b", "../50% ?#", "山田 太郎"])
def test_any_name_gets_through(proxied: Service, faces: Path, name: str) -> None:
    proxied.enroll(name, faces / "ada-1.png")
    assert proxied.verify(name, faces / "ada-2.png")["match"]
    assert proxied.json("GET", f"/v1/subjects/{quote(name, safe='')}")["subject"] == name


def test_a_large_picture_gets_through(proxied: Service) -> None:
    assert proxied.json("POST", "/v1/detect", data=b"P5 2000 1500 255\n" + bytes(3_000_000)) == {"faces": []}


def test_the_command_line_gets_through(proxied: Service, faces: Path) -> None:
    proxied.enroll("Ada", faces / "ada-1.png")
    assert run(BINARY, "identify", faces / "ada-2.png", "--url", proxied.url, cwd=proxied.folder).startswith("Ada: ")


@pytest.mark.parametrize("path", ["", "/docs", "/docs/"])
def test_a_page_finds_its_files(proxied: Service, path: str) -> None:
    page = requests.get(proxied.url + path, timeout=20)
    assert (page.status_code, page.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    links = re.findall(r'<(?:script|link)[^>]* (?:src|href)="(?!data:)([^"]+)"', page.text)
    assert links
    for url in (urljoin(page.url, link) for link in links):
        assert url.startswith(f"{proxied.url}/")
        assert requests.get(url, timeout=20).ok, url


def test_the_description_points_under_the_sub_path(proxied: Service) -> None:
    description = proxied.call("GET", "/openapi.yaml")
    [server] = yaml.safe_load(description.text)["servers"]
    assert urljoin(description.url, server["url"]) == f"{proxied.url}/"


def test_events_are_not_held_back_and_resume(proxied: Service, faces: Path) -> None:
    def events(stream: requests.Response) -> Iterator[dict[str, object]]:
        return (json.loads(line[5:]) for line in stream.iter_lines(chunk_size=None) if line.startswith(b"data:"))

    with proxied.call("GET", "/v1/events", stream=True) as stream:
        proxied.enroll("Ada", faces / "ada-1.png")
        first = next(events(stream))
    proxied.enroll("Ben", faces / "ben-1.png")
    with proxied.call("GET", "/v1/events", stream=True, headers={"Last-Event-ID": str(first["id"])}) as stream:
        assert (first["subject"], next(events(stream))["subject"]) == ("Ada", "Ben")
