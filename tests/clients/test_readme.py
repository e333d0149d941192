import os
import re

from harness import BINARY, Service, marked_block, run


def test_the_first_screen_works_as_pasted(service: Service) -> None:
    tools, address = service.folder / "tools", service.url.removeprefix("http://")
    tools.mkdir()
    (tools / "eigengate").symlink_to(BINARY)
    # Without this, curl exits with 0 when the service refuses.
    (tools / ".curlrc").write_text("fail\n")
    script = re.sub(r"(127\.0\.0\.1|localhost):8080", address, marked_block("README.md"))
    script = script.replace("cargo run --release --", "eigengate")
    env = {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "CURL_HOME": str(tools), "EIGENGATE_LISTEN": address}

    run("bash", "-euo", "pipefail", "-c", script, cwd=service.folder, env=env)

    assert service.samples_by_subject()
    assert service.json("GET", "/v1/audit?result=match")["entries"]
