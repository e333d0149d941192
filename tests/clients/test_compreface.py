"""CompreFace's own SDKs, unmodified, and the requests that Double Take makes."""

import os
import subprocess
from pathlib import Path
from typing import Any

import pytest
import requests
from compreface import CompreFace

from harness import Service


def sdk(service: Service) -> Any:
    domain, _, port = service.url.rpartition(":")
    return CompreFace(domain, port)


def recognition(service: Service, key: str | None = None) -> Any:
    return sdk(service).init_face_recognition(key or service.admin_key)


def call(service: Service, method: str, path: str, key: str, file: bytes = b"", **options: str) -> requests.Response:
    url, files = f"{service.url}/api/v1/{path}", {"file": ("frame.jpg", file, "image/jpeg")} if file else None
    return requests.request(method, url, headers={"x-api-key": key}, params=options, files=files, timeout=20)


@pytest.fixture
def image_ids(service: Service, faces: Path) -> dict[str, str]:
    collection = recognition(service).get_face_collection()
    added = [collection.add(str(faces / f"{name.lower()}-1.png"), name) for name in ("Ada", "Ben")]
    return {face["subject"]: face["image_id"] for face in added}


def test_sdk_lists(service: Service, image_ids: dict[str, str]) -> None:
    listed = recognition(service).get_face_collection().list()
    assert {face["subject"]: face["image_id"] for face in listed["faces"]} == image_ids
    assert recognition(service).get_subjects().list() == {"subjects": ["Ada", "Ben"]}


@pytest.mark.usefixtures("image_ids")
def test_sdk_recognises(service: Service, faces: Path) -> None:
    options = {
        "limit": 0,
        "det_prob_threshold": 0.8,
        "prediction_count": 2,
        "face_plugins": "age,gender",
        "status": True,
    }
    [known], [unknown] = (
        recognition(service).recognize(str(faces / name), options)["result"] for name in ("ada-2.png", "stranger.png")
    )
    first, second = known["subjects"]
    assert (first["subject"], second["subject"]) == ("Ada", "Ben")
    assert first["similarity"] >= 0.9
    assert max(other["similarity"] for other in [second, *unknown["subjects"]]) < 0.5


def test_sdk_verifies(service: Service, faces: Path, image_ids: dict[str, str]) -> None:
    def against_enrolled(name: str) -> Any:
        return recognition(service).get_face_collection().verify(str(faces / name), image_ids["Ada"])["result"][0]

    def against_picture(name: str) -> Any:
        verification = sdk(service).init_face_verification(service.admin_key)
        return verification.verify(str(faces / "ada-1.png"), str(faces / name))["result"][0]["face_matches"][0]

    for verify in (against_enrolled, against_picture):
        assert verify("ada-2.png")["similarity"] >= 0.9
        assert verify("stranger.png")["similarity"] < 0.5


def test_sdk_detects(service: Service, faces: Path) -> None:
    picture = faces / "ada-1.png"
    [found] = sdk(service).init_face_detection(service.admin_key).detect(str(picture))["result"]
    [native] = service.json("POST", "/v1/detect", data=picture.read_bytes())["faces"]
    x, y, width, height = (native["box"][side] for side in ("x", "y", "width", "height"))
    corners = {"x_min": x, "y_min": y, "x_max": x + width, "y_max": y + height}
    assert found["box"] == corners | {"probability": pytest.approx(native["score"])}


@pytest.mark.usefixtures("image_ids")
def test_sdk_renames_and_merges(service: Service) -> None:
    subjects = recognition(service).get_subjects()
    assert subjects.add("Cho") == {"subject": "Cho"}
    assert subjects.add("Cho")["code"] == 43
    assert subjects.update("Ada", "Ada Ü") == {"updated": True}
    assert subjects.update("Ben", "Cho") == {"updated": True}
    assert subjects.update("Ben", "Cho")["code"] == 42
    assert service.samples_by_subject() == {"Ada Ü": 1, "Cho": 1}


def test_several_faces_are_deleted_at_once(service: Service, image_ids: dict[str, str]) -> None:
    url, headers = f"{service.url}/api/v1/recognition/faces/delete", {"x-api-key": service.admin_key}
    erased = requests.post(url, headers=headers, json=[image_ids["Ada"], "unknown"], timeout=20).json()
    assert erased == [{"image_id": image_ids["Ada"], "subject": "Ada"}]
    assert service.samples_by_subject() == {"Ada": 0, "Ben": 1}


def test_sdk_deletes(service: Service, image_ids: dict[str, str]) -> None:
    collection, subjects = recognition(service).get_face_collection(), recognition(service).get_subjects()
    assert collection.delete(image_ids["Ada"]) == {"image_id": image_ids["Ada"], "subject": "Ada"}
    assert collection.delete(image_ids["Ada"])["code"] == 11
    assert collection.delete_all("ben") == {"deleted": 1}
    assert service.samples_by_subject() == {"Ada": 0}
    assert subjects.delete("ada") == {"subject": "ada"}
    subjects.add("Cho")
    assert subjects.delete_all() == {"deleted": 1}
    assert service.samples_by_subject() == {}


@pytest.mark.usefixtures("image_ids")
def test_an_empty_name_wipes_nothing(service: Service) -> None:
    assert recognition(service).get_face_collection().delete_all("")["code"] == 26
    assert call(service, "DELETE", "recognition/subjects/", service.admin_key).json()["code"] == 33
    assert call(service, "DELETE", "recognition/faces/", service.admin_key).status_code == 405
    assert service.samples_by_subject() == {"Ada": 1, "Ben": 1}


def test_double_take(service: Service, faces: Path, blank: bytes) -> None:
    service.json("PUT", "/v1/collections/home")
    key = service.new_key("admin", collection="home")

    def recognise(frame: bytes) -> Any:
        options = {"face_plugins": "undefined", "det_prob_threshold": "0.8", "limit": ""}
        return call(service, "POST", "recognition/recognize", key, frame, **options).json()

    first, later = (faces / "ada-1.png").read_bytes(), (faces / "ada-2.png").read_bytes()
    assert recognise(blank)["code"] == 28
    assert recognise(later)["result"][0]["subjects"] == []
    assert call(service, "POST", "recognition/faces", key, first, subject="ada").status_code == 201
    assert (service.samples_by_subject(collection="home"), service.samples_by_subject()) == ({"ada": 1}, {})
    [best] = recognise(later)["result"][0]["subjects"]
    assert (best["subject"], best["similarity"] >= 0.9) == ("ada", True)
    assert call(service, "DELETE", "recognition/faces", key, subject="ada").json() == {"deleted": 1}
    assert call(service, "DELETE", "recognition/faces", key, subject="never trained").json() == {"deleted": 0}
    assert recognise(later)["result"][0]["subjects"] == []


def test_a_device_learns_only_the_decision(service: Service, faces: Path, image_ids: dict[str, str]) -> None:
    device = recognition(service, service.new_key("device"))

    def subjects(name: str) -> Any:
        return device.recognize(str(faces / name), {"prediction_count": 5})["result"][0]["subjects"]

    assert subjects("ada-1.png") == subjects("ada-2.png") == [{"subject": "Ada", "similarity": 0.99}]
    assert subjects("stranger.png") == []
    [refused] = device.get_face_collection().verify(str(faces / "stranger.png"), image_ids["Ada"])["result"]
    assert (refused["subject"], refused["similarity"]) == (None, 0)


@pytest.mark.parametrize(
    ("role", "allowed"),
    [
        ("device", {"POST recognition/recognize", "POST recognition/faces/{id}/verify"}),
        ("enroll", {"POST recognition/subjects", "POST recognition/faces", "POST detection/detect"}),
    ],
)
def test_a_key_keeps_its_role(service: Service, image_ids: dict[str, str], role: str, allowed: set[str]) -> None:
    routes = {
        "recognition/subjects": "GET POST DELETE",
        "recognition/subjects/Ada": "PUT DELETE",
        "recognition/faces": "GET POST DELETE",
        "recognition/faces/{id}": "DELETE",
        "recognition/faces/{id}/img": "GET",
        "recognition/faces/{id}/verify": "POST",
        "recognition/recognize": "POST",
        "detection/detect": "POST",
        "verification/verify": "POST",
    }
    key = service.new_key(role)
    admitted = {
        f"{method} {path}"
        for path, methods in routes.items()
        for method in methods.split()
        if call(service, method, path.format(id=image_ids["Ada"]), key).status_code != 403
    }
    assert admitted == allowed
    assert service.samples_by_subject() == {"Ada": 1, "Ben": 1}


def test_errors_have_comprefaces_codes(service: Service, faces: Path) -> None:
    key, picture = service.admin_key, (faces / "ada-1.png").read_bytes()
    replies = [
        requests.get(f"{service.url}/api/v1/recognition/subjects", timeout=20),
        call(service, "GET", "recognition/subjects", "no such key"),
        call(service, "POST", "recognition/recognize", key, b"not a picture"),
        call(service, "POST", "recognition/recognize", key, picture, limit="many"),
        call(service, "POST", "recognition/faces", key, picture),
    ]
    codes = [(reply.status_code, reply.json()["code"]) for reply in replies]
    assert codes == [(400, 20), (404, 10), (400, 21), (400, 26), (400, 33)]


def test_javascript_sdk(service: Service, faces: Path) -> None:
    domain, _, port = service.url.rpartition(":")
    script = Path(os.environ["CLIENT_SCRIPTS"], "compreface_sdk.js")
    command = ["node", str(script), domain, port, service.admin_key]
    run = subprocess.run(command, cwd=faces, capture_output=True, text=True, timeout=60, check=False)
    assert run.returncode == 0, run.stderr
    assert recognition(service).get_subjects().list() == {"subjects": ["Ben"]}
