CREATE TABLE doors (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    collection TEXT NOT NULL,
    terms TEXT NOT NULL,
    created BIGINT NOT NULL
);

-- The time zone, the holidays and the MQTT broker; and the secret that hashes cards and signs checks.
CREATE TABLE site_settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- Sign-in checks. Like tokens, they name their subject, since it need not exist yet.
CREATE TABLE checks (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    issuer TEXT NOT NULL,
    collection TEXT NOT NULL,
    subject TEXT NOT NULL,
    purpose TEXT NOT NULL,
    nonce TEXT,
    expires BIGINT NOT NULL,
    begun BIGINT,
    ended BIGINT,
    result TEXT
);

ALTER TABLE events ADD COLUMN door TEXT;
ALTER TABLE events ADD COLUMN method TEXT;
ALTER TABLE events ADD COLUMN liveness TEXT;
ALTER TABLE events ADD COLUMN detail TEXT;
CREATE INDEX events_by_door ON events (door, seq) WHERE door IS NOT NULL;

ALTER TABLE webhooks ADD COLUMN last_notice_sent BIGINT NOT NULL DEFAULT 0;
-- A key can now be given another door, and that must outlast a restore.
ALTER TABLE later_keys ADD COLUMN terms TEXT;
