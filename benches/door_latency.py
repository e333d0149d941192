"""Times a door, from sending a matching frame until its event arrives, while the service is kept busy.

    python3 benches/door_latency.py target/release/eigengate [SAMPLES] [LOAD...]

It starts the service on loopback. The service's variables, such as EIGENGATE_MODEL, are passed on. Linux only.
"""

import base64
import http.client
import json
import random
import resource
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

KEY = "an-admin-key-for-benchmarks"
# A visit lasts 5 s at each key, so the frames go round this many keys.
DOORS = 200
FRAME_SECONDS = 0.05
LOAD_SECONDS = 6


class Site:
    def __init__(self, binary: str, folder: Path) -> None:
        self.binary = binary
        self.folder = folder
        subprocess.run([binary, "demo", "--save", folder], check=True, capture_output=True)
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        flags = ["--listen", f"127.0.0.1:{self.port}", "--admin-key", KEY, "--data", str(folder / "data")]
        self.process = subprocess.Popen(["prlimit", "--nofile=1024:", binary, *flags], stderr=subprocess.DEVNULL)
        while subprocess.run([binary, "ready", "--url", f"http://127.0.0.1:{self.port}"], check=False).returncode:
            time.sleep(0.1)

    def open(self, line: str, body: Any = b"", key: str = KEY) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        method, path = line.split()
        sent = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, f"/v1/{path}", sent, {"Authorization": f"Bearer {key}"})
        return connection.getresponse()

    def call(self, line: str, body: Any = b"", key: str = KEY) -> Any:
        reply = self.open(line, body, key)
        text = reply.read()
        assert reply.status < 300, text
        return json.loads(text or "null")


def loads(site: Site, samples: int) -> dict[str, Callable[[], object]]:
    model = site.call("POST project", (site.folder / "ada-1.png").read_bytes())
    count = len(model["faces"][0]["coefficients"])
    vectors = [json.dumps([random.randint(-99, 99) for _ in range(count)]) for _ in range(1000)]
    line = '{"subject":"%d","model":"%s","coefficients":%s}\n'
    lines = "".join(line % (n, model["model"], vectors[n % 1000]) for n in range(samples)).encode()
    site.call("PUT collections/large")
    site.call("PUT collections/crops")
    for name in ["ada-1", "ben-1", "cho-1", "stranger"] * 16:
        picture = (site.folder / f"{name}.png").read_bytes()
        copies = [base64.b64encode(picture + random.randbytes(4)).decode() for _ in range(8)]
        site.call(f"POST enroll?collection=crops&force=true&subject={random.random()}", {"images": copies})

    def hold(connections: list[socket.socket]) -> None:
        time.sleep(LOAD_SECONDS)
        for connection in connections:
            connection.close()

    def slow_uploads() -> None:
        token = site.call("POST tokens", {"subject": "slow"})["token"]
        head = (
            f"POST /v1/enroll HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: 1000000\r\n\r\n"
        )
        connections = [socket.create_connection(("127.0.0.1", site.port)) for _ in range(64)]
        for connection in connections:
            connection.sendall(head.encode() + bytes(999_000))
        hold(connections)

    def large_pictures() -> None:
        def chunk(body: bytes) -> bytes:
            return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

        def blank(width: int, height: int) -> bytes:
            header = chunk(b"IHDR" + struct.pack(">II5B", width, height, 8, 0, 0, 0, 0))
            pixels = chunk(b"IDAT" + zlib.compress(bytes((width + 1) * height), 1))
            return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND")

        with ThreadPoolExecutor(24) as pool:
            for picture in [blank(3_000_000, 32), blank(10_000, 10_000)] * 12:
                pool.submit(site.open, "POST detect", picture)

    def hung_webhooks() -> None:
        hung = socket.create_server(("127.0.0.1", 0))
        for name in "abcd":
            site.call(f"PUT collections/{name}")
            terms = {"url": f"http://127.0.0.1:{hung.getsockname()[1]}/", "collection": name, "kinds": ["change"]}
            for _ in range(256):
                site.call("POST webhooks", terms)
        time.sleep(LOAD_SECONDS)
        for name in "abcd":
            site.call(f"DELETE collections/{name}")

    def training_and_model_change() -> None:
        site.call("POST collections/crops/train", {"recipe": "door", "adopt": "always"})
        while site.call("GET collections/crops/train")["state"] == "running":
            time.sleep(0.2)

    def full_disk() -> None:
        resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
        time.sleep(LOAD_SECONDS)
        resource.prlimit(site.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))

    backup = [site.binary, "backup", str(site.folder / "backup"), "--data", str(site.folder / "data")]
    return {
        "nothing": lambda: time.sleep(LOAD_SECONDS),
        "bulk": lambda: site.call("POST enroll/bulk?collection=large", lines),
        "backup": lambda: subprocess.run(backup, check=True, capture_output=True),
        "erasure": lambda: site.call("DELETE collections/large"),
        "training": training_and_model_change,
        "uploads": slow_uploads,
        "pictures": large_pictures,
        "webhooks": hung_webhooks,
        "idle": lambda: hold([socket.create_connection(("127.0.0.1", site.port)) for _ in range(1100)]),
        "disk": full_disk,
    }


def measure(site: Site, samples: int, chosen: list[str]) -> None:
    site.call("POST enroll?subject=ada", (site.folder / "ada-1.png").read_bytes())
    frame = (site.folder / "ada-2.png").read_bytes()
    keys = [site.call("POST keys", {"name": "door", "role": "device"})["key"] for _ in range(DOORS)]
    events = (line for line in site.open("GET events?kind=door") if line.startswith(b"data:"))
    for name, load in loads(site, samples).items():
        if chosen and name not in chosen:
            continue
        working = threading.Thread(target=load)
        working.start()
        times = []
        while working.is_alive():
            keys.append(keys.pop(0))
            began = time.perf_counter()
            assert site.call("POST verify?subject=ada", frame, keys[0])["match"]
            next(events)
            times.append(1000 * (time.perf_counter() - began))
            time.sleep(FRAME_SECONDS)
        times.sort()
        median = times[len(times) // 2]
        print(f"{name:10} {len(times):5} doors, median {median:5.1f} ms, 99% {times[len(times) * 99 // 100]:5.1f} ms")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with tempfile.TemporaryDirectory() as home:
        started = Site(sys.argv[1], Path(home))
        try:
            measure(started, int(sys.argv[2]) if sys.argv[2:] else 200_000, sys.argv[3:])
        finally:
            started.process.kill()
