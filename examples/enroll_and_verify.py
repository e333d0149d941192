#!/usr/bin/env python3
"""Enrolls one picture, then identifies and verifies another.

EIGENGATE_KEY=$(cat data/admin.key) examples/enroll_and_verify.py Ada ada-1.png ada-2.png
"""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

import requests


def post(route: str, picture: Path, **options: str) -> Any:
    reply = requests.post(
        f"{os.environ.get('EIGENGATE_URL', 'http://127.0.0.1:8080')}/v1/{route}",
        headers={"Authorization": f"Bearer {os.environ['EIGENGATE_KEY']}"},
        params=options,
        data=picture.read_bytes(),
        timeout=30,
    )
    if not reply.ok:
        sys.exit("{code}: {detail}".format_map(reply.json()))
    return reply.json()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subject")
    parser.add_argument("enrolment", type=Path)
    parser.add_argument("probe", type=Path)
    args = parser.parse_args()

    print("enrolled:", post("enroll", args.enrolment, subject=args.subject)["subject"])
    for face in post("identify", args.probe)["faces"]:
        print("identified:", face["subject"] or "nobody")
    print("verified:", post("verify", args.probe, subject=args.subject)["reason"])


if __name__ == "__main__":
    main()
