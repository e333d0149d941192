import ssl
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest
import requests
import trustme

from harness import BINARY, eventually, http_server, run, serving


def test_a_certificate_and_key_file_give_https(tmp_path: Path, faces: Path) -> None:
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    ca, certificate, key = (tmp_path / f"{name}.pem" for name in ("ca", "certificate", "key"))
    ca.write_bytes(authority.cert_pem.bytes())
    certificate.write_bytes(issued.cert_chain_pems[0].bytes())
    key.write_bytes(issued.private_key_pem.bytes())

    with serving(tmp_path, "--tls-certificate", certificate, "--tls-key", key) as service:
        assert service.url.startswith("https://")
        service.json("POST", "/v1/enroll?subject=Ada", data=(faces / "ada-1.png").read_bytes(), verify=ca)
        env = {"EIGENGATE_URL": service.url, "EIGENGATE_CA": str(ca)}
        assert run(BINARY, "verify", "--subject=Ada", faces / "ada-2.png", cwd=tmp_path, env=env).startswith("match")
        run(BINARY, "ready", env=env)
        run(BINARY, "ready", "--url", service.url, status=1)
        with pytest.raises(requests.ConnectionError):
            requests.get(f"{service.url.replace('https', 'http')}/healthz", timeout=20)


def test_a_webhook_trusts_the_systems_authorities_or_the_one_it_is_given(tmp_path: Path) -> None:
    paths: set[str] = set()

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            paths.add(self.path)
            self.send_response(204)
            self.end_headers()

    def signed_by(authority: trustme.CA) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        return context

    system = trustme.CA()
    private = trustme.CA()
    (tmp_path / "roots.pem").write_bytes(system.cert_pem.bytes())
    with (
        serving(tmp_path, env={"SSL_CERT_FILE": "roots.pem"}) as service,
        http_server(Receiver, signed_by(system)) as usual,
        http_server(Receiver, signed_by(private)) as own,
    ):
        given = private.cert_pem.bytes().decode()
        for url, ca in [(f"{usual}/system", None), (f"{own}/given", given), (f"{own}/unknown", None)]:
            service.json("POST", "/v1/webhooks", json={"url": url, "kinds": ["change"], "ca": ca})
        error = eventually(lambda: service.json("GET", "/v1/webhooks")["webhooks"][2]["last_error"])
        eventually(lambda: paths == {"/system", "/given"})
    assert "certificate" in error
