-- A collection's settings become columns, so that a restore can compare them.
ALTER TABLE collections ADD COLUMN false_match_rate DOUBLE PRECISION NOT NULL DEFAULT 0.001;
ALTER TABLE collections ADD COLUMN threshold DOUBLE PRECISION;
ALTER TABLE collections ADD COLUMN keep_crops BIGINT NOT NULL DEFAULT 1;
ALTER TABLE collections ADD COLUMN door_frames BIGINT NOT NULL DEFAULT 3;
UPDATE collections SET
    false_match_rate = settings ->> 'false_match_rate',
    threshold = settings ->> 'threshold',
    keep_crops = settings ->> 'keep_crops',
    door_frames = settings ->> 'door_frames';
ALTER TABLE collections DROP COLUMN settings;
-- Counts the changes to its settings and model.
ALTER TABLE collections ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;
-- 1 while its subjects are being erased, a few at a time.
ALTER TABLE collections ADD COLUMN is_deleted BIGINT NOT NULL DEFAULT 0;

-- What a restore found the settings to be. It outlasts that restore, for the next one.
CREATE TABLE later_settings (
    name TEXT NOT NULL,
    created BIGINT NOT NULL,
    model TEXT NOT NULL,
    false_match_rate DOUBLE PRECISION NOT NULL,
    threshold DOUBLE PRECISION,
    door_frames BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (name, created)
);

-- The enroll key that made the subject, until an admin changes it in any way.
ALTER TABLE subjects ADD COLUMN made_by TEXT;

-- Pictures that wait for an admin's approval. They match nobody.
CREATE TABLE pending_samples (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL REFERENCES subjects ON DELETE CASCADE,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    bounds TEXT,
    created BIGINT NOT NULL,
    place TEXT NOT NULL,
    png BLOB NOT NULL
);
CREATE INDEX pending_samples_by_subject ON pending_samples (subject);

-- Vectors under a collection's next model. They count from the moment that it takes over, and are
-- then moved to their samples a few at a time.
CREATE TABLE staged_vectors (
    sample TEXT NOT NULL REFERENCES samples ON DELETE CASCADE,
    model TEXT NOT NULL REFERENCES models ON DELETE CASCADE,
    collection TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (sample, model)
);

-- Any vector may now end in 8 signed bytes, which say how the face was lit.
CREATE VIEW current_samples AS
SELECT id, subject, digest, bounds, created, coalesce((
    SELECT staged.vector FROM staged_vectors AS staged
    JOIN collections ON collections.name = staged.collection AND collections.model = staged.model
    WHERE staged.sample = samples.id
), vector) AS vector
FROM samples;

ALTER TABLE webhooks ADD COLUMN last_error TEXT;
ALTER TABLE webhooks ADD COLUMN last_error_time BIGINT;

CREATE INDEX door_events_by_time ON events (time) WHERE action = 'door';
