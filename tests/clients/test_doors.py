"""A door with a real RTSP server, web cameras and a real MQTT broker."""

import json
import subprocess
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

import pytest

from harness import Service, eventually, free_port, http_server, is_listening, running

MEDIAMTX = """
{{rtspAddress: "127.0.0.1:{port}", rtspTransports: [tcp], rtspAuthMethods: [{method}], paths: {{front: {{}}}},
  rtmp: false, hls: false, webrtc: false, srt: false,
  authInternalUsers: [{{user: cam, pass: s3cret, permissions: [{{action: publish}}, {{action: read}}]}}]}}
"""


@pytest.fixture
def ada(service: Service, faces: Path) -> Path:
    service.enroll("Ada", faces / "ada-1.png")
    return faces / "ada-2.png"


@pytest.fixture
def broker(tmp_path: Path) -> Iterator[int]:
    port = free_port()
    with running("mosquitto", "-p", str(port), output=tmp_path / "mosquitto.log"):
        eventually(lambda: is_listening(port))
        yield port


def front(service: Service) -> Any:
    return service.json("GET", "/v1/doors/front")


def has_let_ada_in(service: Service) -> bool:
    return any((visit["subject"], visit["result"]) == ("Ada", "match") for visit in front(service)["visits"])


@pytest.mark.parametrize(("codec", "method"), [("libx264", "digest"), ("libx265", "basic")])
def test_an_rtsp_camera_opens_and_is_read_again_after_a_reboot(
    service: Service, ada: Path, tmp_path: Path, codec: str, method: str
) -> None:
    port, settings = free_port(), tmp_path / "mediamtx.yml"
    settings.write_text(MEDIAMTX.format(port=port, method=method))
    url = f"rtsp://cam:s3cret@127.0.0.1:{port}/front"
    with running("mediamtx", settings, output=tmp_path / "mediamtx.log"):
        eventually(lambda: is_listening(port))
        service.json("PUT", "/v1/doors/front", json={"camera": url, "liveness": False})
        for size in ("320x320", "480x480"):
            encoding = f"-s {size} -c:v {codec} -tune zerolatency -g 10 -pix_fmt yuv420p -f rtsp -rtsp_transport tcp"
            source = ("-nostdin", "-re", "-loop", "1", "-framerate", "10", "-i", ada)
            with running("ffmpeg", *source, *encoding.split(), url, output=tmp_path / "ffmpeg.log"):
                eventually(lambda: front(service)["camera_up"] and has_let_ada_in(service))
                readers = [line for line in command_lines() if "image2pipe" in line]
                assert readers
                assert "s3cret" not in "".join(readers) + json.dumps(front(service))
            eventually(lambda: front(service)["camera_up"] is False)


def command_lines() -> list[str]:
    return subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True, check=True).stdout.splitlines()


@pytest.mark.parametrize("is_stream", [True, False])
def test_a_web_camera_opens(service: Service, ada: Path, is_stream: bool) -> None:
    convert = ["ffmpeg", "-i", str(ada), "-q:v", "2", "-f", "mjpeg", "-"]
    jpeg = subprocess.run(convert, capture_output=True, check=True).stdout

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=next" if is_stream else "image/jpeg")
            self.end_headers()
            for _ in range(20 if is_stream else 0):
                self.wfile.write(b"--next\r\nContent-Type: image/jpeg\r\n\r\n" + jpeg + b"\r\n")
                time.sleep(0.1)
            self.wfile.write(b"" if is_stream else jpeg)

    with http_server(Camera) as camera:
        service.json("PUT", "/v1/doors/front", json={"camera": camera, "liveness": False})
        eventually(lambda: has_let_ada_in(service))


def test_home_assistant_finds_the_door_and_an_opening_is_not_retained(
    service: Service, ada: Path, broker: int, tmp_path: Path
) -> None:
    heard = tmp_path / "heard.log"
    subscribe = ("mosquitto_sub", "-h", "127.0.0.1", "-p", str(broker), "-t", "#", "-v")
    with running(*subscribe, output=heard):
        service.json("PUT", "/v1/doors/front", json={"liveness": False, "relay": {"topic": "lock", "body": "open"}})
        service.json("PATCH", "/v1/site", json={"mqtt": {"url": f"mqtt://127.0.0.1:{broker}"}})
        eventually(lambda: "homeassistant/" in heard.read_text())
        device = service.new_key("device", door="front")
        for _ in range(5):
            service.call("POST", "/v1/identify", device, data=ada.read_bytes())
        eventually(lambda: "lock open" in heard.read_text() and 'person {"subject":"Ada"}' in heard.read_text())
    assert heard.read_text().count("lock open") == 1
    retained = subprocess.run([*subscribe, "-W", "1"], capture_output=True, text=True, check=False).stdout
    assert "eigengate/status online" in retained
    assert "lock open" not in retained
    assert "front/event {" not in retained
