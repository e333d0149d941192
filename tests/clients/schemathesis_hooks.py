import os
from pathlib import Path

import schemathesis
from hypothesis import strategies

# One JSON object is a stream of one line.
schemathesis.serializer.alias("application/x-ndjson", "application/json")

# Random bytes alone would never lead to a decision.
faces = [file.read_bytes() for file in sorted(Path(os.environ["FACES"]).iterdir())]
schemathesis.openapi.media_type("application/octet-stream", strategies.sampled_from(faces) | strategies.binary())
