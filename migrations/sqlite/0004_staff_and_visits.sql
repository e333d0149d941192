ALTER TABLE subjects ADD COLUMN display_name TEXT;
ALTER TABLE subjects ADD COLUMN external_id TEXT;
CREATE UNIQUE INDEX subjects_by_external_id ON subjects (collection, external_id) WHERE external_id IS NOT NULL;

ALTER TABLE collections ADD COLUMN min_face BIGINT;
ALTER TABLE collections ADD COLUMN learn BIGINT NOT NULL DEFAULT 0;

-- Of a sample that was learned from a visit: the enrolled sample that it matched.
ALTER TABLE samples ADD COLUMN learned_from TEXT;
DROP VIEW current_samples;
CREATE VIEW current_samples AS
SELECT id, subject, digest, bounds, created, learned_from, coalesce((
    SELECT staged.vector FROM staged_vectors AS staged
    JOIN collections ON collections.name = staged.collection AND collections.model = staged.model
    WHERE staged.sample = samples.id
), vector) AS vector
FROM samples;

-- The faces of visits, at doors that keep them. `nearest` is the subject whose erasure takes the crop with it.
CREATE TABLE visit_crops (
    id TEXT PRIMARY KEY,
    door TEXT NOT NULL REFERENCES doors ON DELETE CASCADE,
    collection TEXT NOT NULL,
    nearest TEXT REFERENCES subjects ON DELETE CASCADE,
    resembles BIGINT NOT NULL,
    result TEXT NOT NULL,
    created BIGINT NOT NULL,
    place TEXT NOT NULL,
    png BLOB NOT NULL
);
CREATE INDEX visit_crops_by_door ON visit_crops (door, id);
CREATE INDEX visit_crops_by_nearest ON visit_crops (nearest);

-- They open nothing, and give the audit trail their names.
CREATE TABLE revoked_keys (
    id TEXT PRIMARY KEY,
    collection TEXT,
    terms TEXT NOT NULL,
    revoked BIGINT NOT NULL
);

-- Of a visit that matched nobody: the subject that it nearly matched.
ALTER TABLE events ADD COLUMN resembles TEXT;
