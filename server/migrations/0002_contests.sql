-- Extensions, second chances, credit, the host's acts, and what lets a page read only the runs that it shows.

DROP VIEW solved_runs;
DROP VIEW standings;
DROP INDEX solving_entries;

ALTER TABLE server ADD COLUMN frozen_at BIGINT; -- teams see the board as it stood then

-- `changed` is the epoch of a row's last change, so a replica reloads only what is new.
ALTER TABLE teams ADD COLUMN changed BIGINT NOT NULL DEFAULT 1;
ALTER TABLE teams ADD COLUMN hidden BIGINT NOT NULL DEFAULT 0;
ALTER TABLE targets ADD COLUMN changed BIGINT NOT NULL DEFAULT 1;
CREATE INDEX teams_by_change ON teams (changed);
CREATE INDEX targets_by_change ON targets (changed);
CREATE INDEX targets_by_any_name ON targets (name, id);
CREATE INDEX targets_by_family ON targets (family);
CREATE INDEX targets_by_language ON targets (language);

-- A higher budget or a later closing time. A change also sets the target's `changed`.
CREATE TABLE extensions (
    target BIGINT NOT NULL REFERENCES targets (id),
    team BIGINT NOT NULL, -- 0 for everyone
    budget BIGINT,
    closes BIGINT,
    PRIMARY KEY (target, team)
);

CREATE TABLE acts (
    epoch BIGINT PRIMARY KEY,
    time_ms BIGINT NOT NULL,
    what TEXT NOT NULL,
    reason TEXT NOT NULL
);

-- Servers write here to learn whether the database takes commits.
CREATE TABLE heartbeat (time_ms BIGINT NOT NULL, padding BYTEA);
INSERT INTO heartbeat (time_ms) VALUES (0);

ALTER TABLE runs ADD COLUMN learner TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN start_bytes BIGINT NOT NULL DEFAULT 0; -- the room that the run and its instance take
CREATE INDEX runs_by_owner ON runs (owner, started_ms);
CREATE INDEX runs_by_start ON runs (target, started_ms);
CREATE INDEX runs_by_target_and_owner ON runs (target, owner, started_ms);

ALTER TABLE entries ADD COLUMN bytes BIGINT NOT NULL DEFAULT 0; -- the room that the run's entries take so far
ALTER TABLE entries ADD COLUMN reopens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN credit BIGINT; -- in thousandths

-- Set on a page of a sample: its arboracle.v1.SampleKind, and the position after its last tree.
-- Earlier pages did not record their kind. They get 0, which stands for any.
ALTER TABLE entries ADD COLUMN sample_kind BIGINT;
ALTER TABLE entries ADD COLUMN sample_end BIGINT;
UPDATE entries SET sample_kind = 0, sample_end = samples WHERE kind = 3;
CREATE INDEX sample_pages ON entries (run, sample_kind, sample_end) WHERE sample_kind IS NOT NULL;

-- Set on an outcome: an entry that closes, judges, voids or reopens its run. The board reads these alone.
ALTER TABLE entries ADD COLUMN target BIGINT;
ALTER TABLE entries ADD COLUMN owner BIGINT;
UPDATE entries
SET target = (SELECT runs.target FROM runs WHERE runs.id = entries.run),
    owner = (SELECT runs.owner FROM runs WHERE runs.id = entries.run)
WHERE status <> 1;
CREATE INDEX outcomes ON entries (target, owner, status, cost) WHERE target IS NOT NULL;

-- Each run with its last entry, whose columns are NULL if there is none yet.
CREATE VIEW standings AS
SELECT runs.id, runs.owner, runs.target, runs.started_ms, runs.learner, runs.start_bytes,
       last.number, last.time_ms, last.status, last.mq, last.mq_nodes, last.eq, last.samples, last.requests, last.cost,
       last.bytes, last.reopens, last.credit
FROM runs
LEFT JOIN entries AS last
    ON last.request = (SELECT request FROM entries WHERE run = runs.id ORDER BY number DESC LIMIT 1);
