-- Times are microseconds since 1970. Keys are keyed hashes. Words in braces differ by database.

CREATE TABLE sessions (
  key BYTEA PRIMARY KEY, tenant TEXT NOT NULL, updated BIGINT NOT NULL, data BYTEA NOT NULL
);
CREATE INDEX sessions_by_time ON sessions (updated, key);

CREATE TABLE facts (
  session BYTEA NOT NULL, key BYTEA NOT NULL, data BYTEA NOT NULL, PRIMARY KEY (session, key)
) {clustered};

CREATE TABLE words (key BYTEA PRIMARY KEY, bits BIGINT NOT NULL) {clustered};

CREATE TABLE records (
  key BYTEA PRIMARY KEY, kind TEXT NOT NULL, tenant TEXT NOT NULL, session BYTEA NOT NULL,
  state TEXT NOT NULL, created BIGINT NOT NULL, expires BIGINT NOT NULL, data BYTEA
);
CREATE INDEX records_by_kind ON records (kind, state, expires);

CREATE TABLE events (
  position {serial}, time BIGINT NOT NULL, tenant TEXT NOT NULL, session BYTEA NOT NULL,
  seq BIGINT NOT NULL, type TEXT NOT NULL, action TEXT NOT NULL, decision TEXT NOT NULL,
  rule TEXT NOT NULL, observed BOOLEAN NOT NULL, detail TEXT NOT NULL, mac BYTEA
);

-- Events up to counted.through: listed by session, and summed by hour, by day and by span of positions.
CREATE TABLE session_events (
  session BYTEA NOT NULL, position BIGINT NOT NULL, PRIMARY KEY (session, position)
) {clustered};
CREATE TABLE counts (
  step BIGINT NOT NULL, slot BIGINT NOT NULL, tenant TEXT NOT NULL, type TEXT NOT NULL,
  action TEXT NOT NULL, decision TEXT NOT NULL, rule TEXT NOT NULL, observed BOOLEAN NOT NULL,
  events BIGINT NOT NULL, earliest BIGINT NOT NULL, latest BIGINT NOT NULL,
  PRIMARY KEY (step, slot, tenant, type, action, decision, rule, observed)
) {clustered};
CREATE TABLE counted (through BIGINT NOT NULL);
INSERT INTO counted VALUES (0);
