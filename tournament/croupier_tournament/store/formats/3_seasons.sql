-- A season's teams, uploads and history. Times are Unix times. No member's name or id is stored.

-- A JSON array of the identities of the rulesets that this version of a bot is kept out of.
ALTER TABLE bots ADD COLUMN sits_out TEXT NOT NULL DEFAULT '[]';

-- The teams of the roster, and the remote bots of the league file.
CREATE TABLE teams (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    in_roster INTEGER NOT NULL DEFAULT 0,
    is_remote INTEGER NOT NULL DEFAULT 0,
    is_withdrawn INTEGER NOT NULL DEFAULT 0,
    extension REAL,
    token_hash TEXT UNIQUE
);

-- An upload waits for its check until it has a `version` or a `reason` for its rejection.
-- `rulesets` is a JSON object that says, by identity, whether it passed in each ruleset.
CREATE TABLE uploads (
    id INTEGER PRIMARY KEY,
    team INTEGER NOT NULL REFERENCES teams,
    at REAL NOT NULL,
    is_imported INTEGER NOT NULL,
    counts_as_on_time INTEGER NOT NULL,
    file_name TEXT NOT NULL,
    size INTEGER NOT NULL,
    digest TEXT NOT NULL,
    version INTEGER,
    reason TEXT,
    rulesets TEXT NOT NULL DEFAULT '{}',
    report TEXT NOT NULL DEFAULT '',
    UNIQUE (team, version)
);

CREATE INDEX waiting_uploads ON uploads (id) WHERE version IS NULL AND reason IS NULL;

-- The content of each upload that is waiting or accepted.
CREATE TABLE upload_files (
    upload INTEGER PRIMARY KEY REFERENCES uploads,
    content BLOB NOT NULL
);

-- Public notes of teams that left the season or came back.
CREATE TABLE notices (
    at REAL NOT NULL,
    team INTEGER NOT NULL REFERENCES teams,
    event TEXT NOT NULL,
    why TEXT NOT NULL
);

CREATE TABLE match_times (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL
);

-- The last rating of each hour in which it changed. A remote bot has the `version` 0.
CREATE TABLE ratings (
    team INTEGER NOT NULL REFERENCES teams,
    ruleset INTEGER NOT NULL REFERENCES rulesets,
    version INTEGER NOT NULL,
    hour INTEGER NOT NULL,
    at REAL NOT NULL,
    rating REAL NOT NULL,
    low REAL NOT NULL,
    high REAL NOT NULL,
    PRIMARY KEY (team, ruleset, version, hour)
);

-- The last public standings of each day on which they changed, as JSON compressed with zlib.
CREATE TABLE days (
    day TEXT PRIMARY KEY,
    standings BLOB NOT NULL
);

-- Every final that was begun. It has a `manifest_hash` once it has finished.
CREATE TABLE finals (
    secret_hash TEXT PRIMARY KEY,
    at REAL NOT NULL,
    manifest_hash TEXT
);
