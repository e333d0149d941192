from pathlib import Path

import pytest
import requests
import trustme

from harness import BINARY, run, serving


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
