-- Times are milliseconds since 1970, and ids are UUIDs.

-- One row. Every write updates it first, which puts writers in a line.
CREATE TABLE site (
    id TEXT NOT NULL,
    last_change BIGINT NOT NULL,
    last_event BIGINT NOT NULL
);
INSERT INTO site VALUES (lower(hex(randomblob(16))), 0, 0);

CREATE TABLE changes (
    seq INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    collection TEXT NOT NULL,
    target TEXT NOT NULL
);

CREATE TABLE models (
    id TEXT PRIMARY KEY,
    summary TEXT NOT NULL,
    trained_on TEXT,
    created BIGINT NOT NULL,
    file BLOB NOT NULL
);

-- Whose faces a model learned from. A row outlives its subject.
CREATE TABLE model_subjects (
    model TEXT NOT NULL REFERENCES models ON DELETE CASCADE,
    subject TEXT NOT NULL,
    PRIMARY KEY (model, subject)
);

CREATE TABLE collections (
    name TEXT PRIMARY KEY,
    model TEXT NOT NULL REFERENCES models,
    settings TEXT NOT NULL,
    created BIGINT NOT NULL
);

CREATE TABLE subjects (
    id TEXT PRIMARY KEY,
    collection TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
    name TEXT NOT NULL,
    access TEXT,
    expires BIGINT,
    created BIGINT NOT NULL,
    access_changed BIGINT NOT NULL,
    metadata TEXT NOT NULL,
    UNIQUE (collection, name)
);
CREATE INDEX subjects_by_expiry ON subjects (expires) WHERE expires IS NOT NULL;

-- A vector is the doubt, the yaw and pitch (NaN if unknown), then the coefficients, as little-endian 32-bit floats.
CREATE TABLE samples (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL REFERENCES subjects ON DELETE CASCADE,
    digest TEXT NOT NULL,
    bounds TEXT,
    created BIGINT NOT NULL,
    vector BLOB NOT NULL
);
CREATE INDEX samples_by_subject ON samples (subject);

CREATE TABLE crops (
    sample TEXT PRIMARY KEY REFERENCES samples ON DELETE CASCADE,
    place TEXT NOT NULL,
    png BLOB NOT NULL
);

CREATE TABLE keys (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    collection TEXT REFERENCES collections ON DELETE CASCADE,
    terms TEXT NOT NULL,
    created BIGINT NOT NULL,
    last_used BIGINT
);

CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    issuer TEXT NOT NULL REFERENCES keys ON DELETE CASCADE,
    collection TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
    subject TEXT NOT NULL,
    expires BIGINT NOT NULL
);

-- The id is a subject's, or is derived from a name that nobody has.
CREATE TABLE lockouts (
    id TEXT PRIMARY KEY,
    failures BIGINT NOT NULL,
    locks BIGINT NOT NULL,
    last_failure BIGINT NOT NULL,
    locked_until BIGINT NOT NULL
);

-- The ids of what was removed, so that a restore does not bring it back.
CREATE TABLE erasures (
    id TEXT PRIMARY KEY
);

-- What a restore found to be newer than its backup. It outlasts that restore, for the next one.
CREATE TABLE later_access (
    id TEXT PRIMARY KEY,
    access TEXT,
    expires BIGINT,
    access_changed BIGINT NOT NULL
);
CREATE TABLE later_keys (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL
);

CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    time BIGINT NOT NULL,
    key TEXT,
    collection TEXT,
    action TEXT NOT NULL,
    result TEXT NOT NULL,
    subject TEXT
);
CREATE INDEX events_by_time ON events (time);

CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    collection TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
    terms TEXT NOT NULL,
    created BIGINT NOT NULL,
    last_change_sent BIGINT NOT NULL,
    last_decision_sent BIGINT NOT NULL,
    last_door_sent BIGINT NOT NULL
);

CREATE TABLE trainings (
    collection TEXT PRIMARY KEY REFERENCES collections ON DELETE CASCADE,
    job TEXT NOT NULL
);
