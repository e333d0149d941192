#!/usr/bin/env python3
"""Sends a camera's snapshots to identify, and prints the answer whenever it changes.

export EIGENGATE_KEY=$(eigengate keys create --name "front door" --role device)
examples/door_loop.py http://camera.example/snapshot.jpg

Open the lock from the door event that these frames cause, as webhook_receiver.py does: it waits for
a turn of the head, and comes once a visit. A door can also read the camera by itself: see docs/doors.md.
"""

import argparse
import os
import sys
import time

import requests


def look(camera: requests.Session, service: requests.Session, snapshot_url: str) -> str:
    snapshot = camera.get(snapshot_url, timeout=5)
    snapshot.raise_for_status()
    url = os.environ.get("EIGENGATE_URL", "http://127.0.0.1:8080")
    reply = service.post(f"{url}/v1/identify", data=snapshot.content, timeout=5)
    if reply.status_code in (401, 403):
        sys.exit(reply.json()["detail"])
    reply.raise_for_status()
    return ", ".join(face["subject"] or face["reason"] for face in reply.json()["faces"]) or "no_face"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snapshot_url")
    parser.add_argument("--interval", type=float, default=0.1, help="seconds between frames")
    args = parser.parse_args()

    # Two sessions, so that the camera never sees the key.
    camera, service = requests.Session(), requests.Session()
    service.headers["Authorization"] = f"Bearer {os.environ['EIGENGATE_KEY']}"
    previous = None
    while True:
        try:
            answer = look(camera, service, args.snapshot_url)
        except requests.RequestException as error:
            # Its message would hold the camera's address, and any password in that.
            answer = f"no answer ({type(error).__name__ if error.response is None else error.response.status_code})"
        if answer != previous:
            print(answer, flush=True)
        previous = answer
        time.sleep(args.interval)


if __name__ == "__main__":
    main()
