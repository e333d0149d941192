"""Deliveries, as the Standard Webhooks library reads them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from queue import Queue

import pytest
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from harness import Service, http_server, serving


@dataclass
class Inbox:
    url: str = ""
    status: int = 204
    deliveries: Queue[tuple[bytes, dict[str, str]]] = field(default_factory=Queue)
    paths: set[str] = field(default_factory=set)

    def take(self) -> tuple[bytes, dict[str, str]]:
        return self.deliveries.get(timeout=20)


@pytest.fixture
def inbox() -> Iterator[Inbox]:
    inbox = Inbox()

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(inbox.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            inbox.paths.add(self.path)
            inbox.deliveries.put((body, {name.lower(): value for name, value in self.headers.items()}))

    with http_server(Receiver) as inbox.url:
        yield inbox


def subscribe(service: Service, inbox: Inbox, **terms: list[str]) -> Webhook:
    return Webhook(service.json("POST", "/v1/webhooks", json={"url": inbox.url, **terms})["secret"])


def test_a_door_event_is_signed_and_comes_only_from_a_device(service: Service, faces: Path, inbox: Inbox) -> None:
    webhook = subscribe(service, inbox)
    service.enroll("山田", faces / "ada-1.png")
    assert service.verify("山田", faces / "ada-2.png")["match"]
    assert service.verify("山田", faces / "ada-2.png", service.new_key("device", name="gate"))["match"]

    body, headers = inbox.take()
    event = webhook.verify(body, headers)
    assert (event["type"], event["key_name"], event["subject"]) == ("door", "gate", "山田")
    with pytest.raises(WebhookVerificationError):
        webhook.verify(body.replace(b"gate", b"safe"), headers)


def test_a_redirect_is_not_followed_but_retried_under_the_same_id(service: Service, inbox: Inbox) -> None:
    inbox.status = 307
    webhook = subscribe(service, inbox, kinds=["change"])
    first, second = inbox.take(), inbox.take()
    assert webhook.verify(*first) == webhook.verify(*second)
    assert first[1]["webhook-id"] == second[1]["webhook-id"]
    assert inbox.paths == {"/"}


def test_an_undelivered_change_outlasts_a_restart(tmp_path: Path, faces: Path, inbox: Inbox) -> None:
    inbox.status = 503
    with serving(tmp_path) as service:
        webhook = subscribe(service, inbox, kinds=["change"])
        service.enroll("Ada", faces / "ada-1.png")
        inbox.take()
    inbox.status, inbox.deliveries = 204, Queue()
    with serving(tmp_path):
        assert [webhook.verify(*inbox.take())["action"] for _ in range(2)] == ["webhook.create", "enroll"]
