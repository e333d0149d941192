from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import BINARY, Service, run, serving  # noqa: E402


@pytest.fixture(scope="session")
def faces(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Drawn faces: ada-1.png, ada-2.png, ben-1.png, cho-1.png and stranger.png."""
    folder = tmp_path_factory.mktemp("faces")
    run(BINARY, "demo", "--save", folder)
    return folder


@pytest.fixture
def blank() -> bytes:
    return b"P5 200 200 255\n" + bytes([128]) * 200 * 200


@pytest.fixture
def service(tmp_path: Path) -> Iterator[Service]:
    with serving(tmp_path) as started:
        yield started
