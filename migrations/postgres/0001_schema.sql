-- Times are milliseconds since 1970, and ids are UUIDs.

-- One row. Every write updates it first, which puts writers in a line.
CREATE TABLE site (
    id TEXT NOT NULL,
    last_change BIGINT NOT NULL,
    last_event BIGINT NOT NULL
);
INSERT INTO site VALUES (gen_random_uuid()::text, 0, 0);

CREATE TABLE changes (
    seq BIGINT PRIMARY KEY,
    kind TEXT NOT NULL,
    collection TEXT COLLATE "C" NOT NULL,
    target TEXT COLLATE "C" NOT NULL
);

CREATE TABLE models (
    id TEXT COLLATE "C" PRIMARY KEY,
    summary TEXT NOT NULL,
    trained_on TEXT,
    created BIGINT NOT NULL,
    file BYTEA NOT NULL
);

-- Whose faces a model learned from. A row outlives its subject.
CREATE TABLE model_subjects (
    model TEXT COLLATE "C" NOT NULL REFERENCES models ON DELETE CASCADE,
    subject TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (model, subject)
);

CREATE TABLE collections (
    name TEXT COLLATE "C" PRIMARY KEY,
    model TEXT COLLATE "C" NOT NULL REFERENCES models,
    settings TEXT NOT NULL,
    created BIGINT NOT NULL
);

CREATE TABLE subjects (
    id TEXT COLLATE "C" PRIMARY KEY,
    collection TEXT COLLATE "C" NOT NULL REFERENCES collections ON DELETE CASCADE,
    name TEXT COLLATE "C" NOT NULL,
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
    id TEXT COLLATE "C" PRIMARY KEY,
    subject TEXT COLLATE "C" NOT NULL REFERENCES subjects ON DELETE CASCADE,
    digest TEXT NOT NULL,
    bounds TEXT,
    created BIGINT NOT NULL,
    vector BYTEA NOT NULL
);
CREATE INDEX samples_by_subject ON samples (subject);

CREATE TABLE crops (
    sample TEXT COLLATE "C" PRIMARY KEY REFERENCES samples ON DELETE CASCADE,
    place TEXT NOT NULL,
    png BYTEA NOT NULL
);

CREATE TABLE keys (
    id TEXT COLLATE "C" PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    collection TEXT COLLATE "C" REFERENCES collections ON DELETE CASCADE,
    terms TEXT NOT NULL,
    created BIGINT NOT NULL,
    last_used BIGINT
);

CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    issuer TEXT COLLATE "C" NOT NULL REFERENCES keys ON DELETE CASCADE,
    collection TEXT COLLATE "C" NOT NULL REFERENCES collections ON DELETE CASCADE,
    subject TEXT COLLATE "C" NOT NULL,
    expires BIGINT NOT NULL
);

-- The id is a subject's, or is derived from a name that nobody has.
CREATE TABLE lockouts (
    id TEXT COLLATE "C" PRIMARY KEY,
    failures BIGINT NOT NULL,
    locks BIGINT NOT NULL,
    last_failure BIGINT NOT NULL,
    locked_until BIGINT NOT NULL
);

-- The ids of what was removed, so that a restore does not bring it back.
CREATE TABLE erasures (
    id TEXT COLLATE "C" PRIMARY KEY
);

-- What a restore found to be newer than its backup. It outlasts that restore, for the next one.
CREATE TABLE later_access (
    id TEXT COLLATE "C" PRIMARY KEY,
    access TEXT,
    expires BIGINT,
    access_changed BIGINT NOT NULL
);
CREATE TABLE later_keys (
    id TEXT COLLATE "C" PRIMARY KEY,
    hash TEXT NOT NULL
);

CREATE TABLE events (
    seq BIGINT PRIMARY KEY,
    time BIGINT NOT NULL,
    key TEXT,
    collection TEXT COLLATE "C",
    action TEXT NOT NULL,
    result TEXT NOT NULL,
    subject TEXT COLLATE "C"
);
CREATE INDEX events_by_time ON events (time);

CREATE TABLE webhooks (
    id TEXT COLLATE "C" PRIMARY KEY,
    collection TEXT COLLATE "C" NOT NULL REFERENCES collections ON DELETE CASCADE,
    terms TEXT NOT NULL,
    created BIGINT NOT NULL,
    last_change_sent BIGINT NOT NULL,
    last_decision_sent BIGINT NOT NULL,
    last_door_sent BIGINT NOT NULL
);

CREATE TABLE trainings (
    collection TEXT COLLATE "C" PRIMARY KEY REFERENCES collections ON DELETE CASCADE,
    job TEXT NOT NULL
);
