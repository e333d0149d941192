import json
import sys
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest
import requests
from standardwebhooks.webhooks import Webhook

from harness import ROOT, Service, eventually, free_port, http_server, is_listening, lines, run, running, serving

EXAMPLES = ROOT / "examples"
NAME = "Zoë & a/b"


def settings(service: Service, key: str | None = None) -> dict[str, str]:
    return {"EIGENGATE_URL": service.url, "EIGENGATE_KEY": key or service.admin_key}


def test_curl(service: Service, faces: Path) -> None:
    output = run(EXAMPLES / "enroll_and_verify.sh", NAME, "ada-1.png", "ada-2.png", cwd=faces, env=settings(service))
    enrolled, identified, verified = map(json.loads, output.splitlines())
    assert (enrolled["subject"], identified["faces"][0]["subject"], verified["match"]) == (NAME, NAME, True)


@pytest.mark.parametrize(("probe", "who", "reason"), [("ada-2", NAME, "match"), ("stranger", "nobody", "no_match")])
def test_python(service: Service, faces: Path, probe: str, who: str, reason: str) -> None:
    script = EXAMPLES / "enroll_and_verify.py"
    output = run(sys.executable, script, NAME, "ada-1.png", f"{probe}.png", cwd=faces, env=settings(service))
    assert output.splitlines() == [f"enrolled: {NAME}", f"identified: {who}", f"verified: {reason}"]


def test_python_says_why_it_was_refused(service: Service) -> None:
    script = EXAMPLES / "enroll_and_verify.py"
    output = run(sys.executable, script, NAME, script, script, env=settings(service), status=1)
    assert output.startswith("not_a_picture: ")


def test_browser_code_spends_its_token_only_on_success(service: Service, faces: Path, blank: bytes) -> None:
    token = service.json("POST", "/v1/tokens", service.new_key("enroll"), json={"subject": NAME})["token"]
    (service.folder / "blank.pgm").write_bytes(blank)
    # As a data URL, the file is a module to every release of node.
    script = """
        import { readFileSync } from "node:fs";
        const [module, service, token, ...pictures] = process.argv.slice(1);
        const { enroll } = await import(`data:text/javascript;base64,${readFileSync(module, "base64")}`);
        for (const picture of pictures)
          console.log(await enroll(service, token, new Blob([readFileSync(picture)])).catch((error) => error.cause));
    """
    pictures = [service.folder / "blank.pgm", faces / "ada-1.png", faces / "ada-2.png"]
    output = run(
        "node", "--input-type=module", "-e", script, EXAMPLES / "browser/enroll.js", service.url, token, *pictures
    )
    assert output.splitlines() == ["no_face", NAME, "unauthorized"]
    assert service.samples_by_subject() == {NAME: 1}


def test_only_a_listed_page_may_call_from_a_browser(tmp_path: Path) -> None:
    page, allowed = "http://127.0.0.1:8000", "Access-Control-Allow-Origin"
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    with serving(tmp_path, "--cors-origins", page) as service:
        listed, other = (
            requests.options(f"{service.url}/v1/enroll", headers=asking | {"Origin": origin}, timeout=20)
            for origin in (page, "http://127.0.0.1:8001")
        )
        refused = service.call("POST", "/v1/enroll", "a spent token", headers={"Origin": page})
    assert (listed.status_code, listed.headers[allowed]) == (200, page)
    assert allowed not in other.headers
    assert (refused.status_code, refused.headers[allowed]) == (401, page)


def test_a_visit_to_the_camera_opens_the_door_once(service: Service, faces: Path, blank: bytes) -> None:
    service.enroll("Ada", faces / "ada-1.png")
    ada, stranger = (faces / "ada-2.png").read_bytes(), (faces / "stranger.png").read_bytes()
    frames = iter([blank, *[stranger] * 5, b"a broken frame", *[ada] * 10])
    keys_seen = set()

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            keys_seen.add(self.headers["Authorization"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(next(frames, blank))

    port, seen, opened = free_port(), service.folder / "loop.log", service.folder / "receiver.log"
    secret = service.json("POST", "/v1/webhooks", json={"url": f"http://127.0.0.1:{port}/"})["secret"]
    service.json("PUT", "/v1/doors/front", json={"liveness": False})
    device = settings(service, service.new_key("device", name="front door", door="front"))
    receiver = (sys.executable, EXAMPLES / "webhook_receiver.py", f"--port={port}")
    with running(*receiver, output=opened, env={"WEBHOOK_SECRET": secret}), http_server(Camera) as camera:
        eventually(lambda: is_listening(port))
        with running(sys.executable, EXAMPLES / "door_loop.py", camera, "--interval=0.02", output=seen, env=device):
            eventually(lambda: len(lines(seen)) >= 5 and "open" in opened.read_text())

    assert lines(seen) == ["no_face", "no_match", "no answer (400)", "Ada", "no_face"]
    assert [line for line in lines(opened) if line.startswith("open")] == ["open front door for Ada"]
    assert len(service.json("GET", "/v1/audit?action=door&result=match")["entries"]) == 1
    assert keys_seen == {None}


def test_the_receiver_opens_for_no_forged_stale_or_repeated_event(tmp_path: Path) -> None:
    port, log, secret, now = free_port(), tmp_path / "receiver.log", "whsec_c2VjcmV0", datetime.now(UTC)

    def send(subject: str, event_id: int, signed_with: str = secret, age: int = 0, kind: str = "door") -> int:
        time = (datetime.now(UTC) - timedelta(seconds=age)).isoformat()
        body = json.dumps({"id": event_id, "type": kind, "time": time, "key_name": "gate", "subject": subject})
        signature = Webhook(signed_with).sign("id", now, body)
        headers = {"webhook-id": "id", "webhook-timestamp": str(int(now.timestamp())), "webhook-signature": signature}
        return requests.post(f"http://127.0.0.1:{port}/", data=body, headers=headers, timeout=20).status_code

    receiver = (sys.executable, EXAMPLES / "webhook_receiver.py", f"--port={port}")
    with running(*receiver, output=log, env={"WEBHOOK_SECRET": secret}):
        eventually(lambda: is_listening(port))
        assert send("forged", 1, signed_with="whsec_b3RoZXIh") == 401
        assert [send("stale", 2, age=60), send("tried", 3, kind="decision"), send("Ada", 4), send("again", 4)] == [
            204
        ] * 4
    assert [line for line in lines(log) if line.startswith("open")] == ["open gate for Ada"]
