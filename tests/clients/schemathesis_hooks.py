import schemathesis

# One JSON object is a stream of one line.
schemathesis.serializer.alias("application/x-ndjson", "application/json")
