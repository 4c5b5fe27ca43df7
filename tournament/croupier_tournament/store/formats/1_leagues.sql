-- The first format of a league database. docs/database.md explains each column.

-- Keep comments outside the statements, because SQLite stores each statement's text in the file.

-- Each value is JSON.
CREATE TABLE settings (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE plugins (
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    source BLOB,
    PRIMARY KEY (name, version)
);

CREATE TABLE rulesets (
    id INTEGER PRIMARY KEY,
    game TEXT NOT NULL,
    rules TEXT NOT NULL,
    options TEXT NOT NULL,
    seats INTEGER NOT NULL,
    message BLOB NOT NULL,
    secret BLOB NOT NULL
);

-- A row for each version of a bot.
CREATE TABLE bots (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    games TEXT NOT NULL,
    absence TEXT,
    entered INTEGER NOT NULL,
    staff INTEGER NOT NULL,
    UNIQUE (name, fingerprint)
);

-- The schedule. `tables` packs the bots' ids as little-endian 16-bit integers, table by table.
CREATE TABLE rounds (
    first_match INTEGER PRIMARY KEY,
    ruleset INTEGER NOT NULL REFERENCES rulesets,
    rotation INTEGER NOT NULL,
    first_deal INTEGER NOT NULL,
    repeated INTEGER NOT NULL,
    tables BLOB NOT NULL,
    UNIQUE (first_deal, rotation)
);

-- `bots`, `places`, `scores` and `faults` are JSON arrays by seat. A void match has no `places`.
CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    ruleset INTEGER NOT NULL REFERENCES rulesets,
    bots TEXT NOT NULL,
    places TEXT,
    scores TEXT,
    faults TEXT,
    decisions INTEGER NOT NULL,
    replay BLOB NOT NULL
);

-- Failures of bots for which no match was blamed.
CREATE TABLE incidents (
    bot INTEGER NOT NULL REFERENCES bots,
    cause TEXT NOT NULL,
    detail TEXT NOT NULL
);

CREATE TABLE thinking (
    bot INTEGER PRIMARY KEY REFERENCES bots,
    decisions INTEGER NOT NULL,
    seconds REAL NOT NULL,
    longest REAL NOT NULL
);

CREATE TABLE tokens (
    bot INTEGER PRIMARY KEY REFERENCES bots,
    hash TEXT NOT NULL UNIQUE
);

-- A row for each seat of each match that counts: it is not void, and all its bots are entered.
CREATE VIEW results AS
SELECT
    matches.id AS match_id,
    matches.ruleset,
    (
        SELECT iif(matches.id < first_match + repeated, first_deal - first_match, 0) + matches.id
        FROM rounds WHERE first_match <= matches.id ORDER BY first_match DESC LIMIT 1
    ) AS deal,
    seat.key AS seat,
    bots.name AS bot,
    json_extract(matches.places, '$[' || seat.key || ']') AS place,
    json_extract(matches.scores, '$[' || seat.key || ']') AS score,
    json_extract(matches.faults, '$[' || seat.key || ']') AS fault
FROM matches, json_each(matches.bots) AS seat
JOIN bots ON bots.id = seat.value
WHERE matches.places IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM json_each(matches.bots) AS other
    JOIN bots AS rival ON rival.id = other.value
    WHERE NOT rival.entered
);
