-- One text for SQLite and PostgreSQL. A released migration never changes: add another.

-- A single row. Every change to teams or targets raises `epoch`, which tells replicas that their copies are stale.
CREATE TABLE server (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    epoch BIGINT NOT NULL,
    secret BYTEA NOT NULL
);

CREATE TABLE teams (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    token_hash BYTEA UNIQUE -- NULL while revoked
);

-- Only `opens`, `closes` and `retired` ever change.
CREATE TABLE targets (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    family TEXT,
    ranked BIGINT NOT NULL,
    from_file BIGINT NOT NULL, -- offered at start-up, so that a changed file may replace it
    retired BIGINT NOT NULL,
    opens BIGINT,
    closes BIGINT,
    seed BIGINT NOT NULL,
    language BYTEA, -- a hash that equal languages share; NULL in a family
    listing BYTEA NOT NULL, -- arboracle.v1.Target
    definition BYTEA NOT NULL -- arboracle.v1.Hypothesis or, in a family, arboracle.v1.Family
);
CREATE UNIQUE INDEX targets_by_name ON targets (name) WHERE retired = 0;

CREATE TABLE runs (
    id BIGINT PRIMARY KEY,
    owner BIGINT NOT NULL, -- a team, 0 for anonymous callers or -1 for the host
    target BIGINT NOT NULL REFERENCES targets (id),
    started_ms BIGINT NOT NULL
);
CREATE INDEX runs_by_target ON runs (target, id);

-- A family's instance is kept, so that no later generator can change it under its run.
CREATE TABLE instances (
    run BIGINT PRIMARY KEY REFERENCES runs (id),
    automaton BYTEA NOT NULL -- arboracle.v1.Hypothesis
);

-- Append-only. An entry holds its run's status and totals, so one insert is a whole charge. The primary key lets
-- only one replica extend a run from a given entry, and the other key charges a request at most once.
CREATE TABLE entries (
    run BIGINT NOT NULL,
    number BIGINT NOT NULL,
    request BYTEA NOT NULL UNIQUE, -- a hash of the run and the request's content
    kind BIGINT NOT NULL, -- arboracle.v1.EntryKind
    time_ms BIGINT NOT NULL,
    status BIGINT NOT NULL, -- arboracle.v1.RunStatus
    mq BIGINT NOT NULL,
    mq_nodes BIGINT NOT NULL,
    eq BIGINT NOT NULL,
    samples BIGINT NOT NULL,
    requests BIGINT NOT NULL,
    cost BIGINT NOT NULL,
    answer BYTEA NOT NULL,
    PRIMARY KEY (run, number)
);

-- The board reads these alone. A run has at most one entry in each.
CREATE INDEX solving_entries ON entries (run, cost, mq, eq) WHERE status = 2;
CREATE INDEX voiding_entries ON entries (run) WHERE status = 4;

CREATE VIEW solved_runs AS
SELECT owner, target, cost, mq, eq
FROM entries JOIN runs ON runs.id = entries.run
WHERE status = 2 AND run NOT IN (SELECT run FROM entries WHERE status = 4);

-- Each run with its last entry, whose columns are NULL if there is none yet.
CREATE VIEW standings AS
SELECT runs.id, runs.owner, runs.target, runs.started_ms,
       last.number, last.time_ms, last.status, last.mq, last.mq_nodes, last.eq, last.samples, last.requests, last.cost
FROM runs
LEFT JOIN entries AS last
    ON last.request = (SELECT request FROM entries WHERE run = runs.id ORDER BY number DESC LIMIT 1);
