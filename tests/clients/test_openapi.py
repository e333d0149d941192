"""Standard tools, given nothing but the description that the service serves."""

from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import pytest

from harness import Service, run


def test_a_generated_client_uploads_files(service: Service, faces: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (service.folder / "openapi.yaml").write_bytes(service.call("GET", "/openapi.yaml").content)
    options = ["--path=openapi.yaml", "--meta=none", "--output-path=generated"]
    run("openapi-python-client", "generate", *options, cwd=service.folder)
    monkeypatch.syspath_prepend(service.folder)
    client = import_module("generated").AuthenticatedClient(service.url, token=service.admin_key)
    models, types = import_module("generated.models"), import_module("generated.types")

    def upload(operation: str, name: str) -> Any:
        form = models.PictureForm(image=types.File(BytesIO((faces / name).read_bytes()), file_name=name))
        return import_module(f"generated.api.recognise.{operation}").sync(client=client, body=form, subject="Ada")

    assert len(upload("enroll", "ada-1.png").samples) == 1
    assert upload("verify", "ada-2.png").match is True
    assert upload("verify", "stranger.png").reason == "no_match"
    assert upload("enroll", "ben-1.png").code == "face_mismatch"


def test_schemathesis_finds_no_breach(service: Service, faces: Path) -> None:
    service.enroll("Ada", faces / "ada-1.png")
    run(
        *("schemathesis", "--config-file", Path(__file__).with_name("schemathesis.toml")),
        *("run", f"{service.url}/openapi.yaml", "--url", service.url),
        cwd=service.folder,
        env={"EIGENGATE_KEY": service.admin_key, "FACES": str(faces), "PYTHONPATH": str(Path(__file__).parent)},
    )
    assert service.json("GET", "/v1/audit?action=identify&result=match")["entries"]
    assert service.json("GET", "/v1/webhooks") == {"webhooks": []}
