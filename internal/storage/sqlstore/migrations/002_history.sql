-- One row for each call. Its data is encrypted, and the names that it is found by are keyed hashes.
CREATE TABLE history (
  position {serial}, time BIGINT NOT NULL, tenant TEXT NOT NULL, session BYTEA NOT NULL, decision TEXT NOT NULL,
  name BYTEA NOT NULL, root_name BYTEA NOT NULL, principal BYTEA NOT NULL, agent BYTEA NOT NULL, project BYTEA NOT NULL,
  data BYTEA NOT NULL
);
CREATE INDEX history_by_time ON history (time);
