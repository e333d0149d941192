#!/usr/bin/env python3
"""Takes signed door events. Drive your lock from `open_door`.

WEBHOOK_SECRET=whsec_... examples/webhook_receiver.py --port 9000
"""

import argparse
import os
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer

from standardwebhooks.webhooks import Webhook, WebhookVerificationError

WEBHOOK = Webhook(os.environ["WEBHOOK_SECRET"])
# A signature holds for five minutes, which is too long for a door.
FRESH = timedelta(seconds=15)
MAX_BODY = 65_536


def open_door(door: str, subject: str) -> None:
    print(f"open {door} for {subject}", flush=True)


class Receiver(BaseHTTPRequestHandler):
    timeout = 2
    last_opened = 0

    def do_POST(self) -> None:
        self.send_response(self.take_event())
        self.end_headers()

    def take_event(self) -> HTTPStatus:
        try:
            length = int(self.headers.get("Content-Length", 0))
            body = self.rfile.read(length if 0 <= length <= MAX_BODY else 0)
            event = WEBHOOK.verify(body, dict(self.headers))
        except (ValueError, WebhookVerificationError):
            return HTTPStatus.UNAUTHORIZED
        is_fresh = datetime.now(UTC) - datetime.fromisoformat(event["time"]) < FRESH
        # Ids only grow, so this drops retries and replays.
        if event["type"] == "door" and is_fresh and event["id"] > Receiver.last_opened:
            Receiver.last_opened = event["id"]
            open_door(event["key_name"], event["subject"])
        return HTTPStatus.NO_CONTENT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=9000)
    args = parser.parse_args()
    HTTPServer((args.host, args.port), Receiver).serve_forever()


if __name__ == "__main__":
    main()
