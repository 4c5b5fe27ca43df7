-- What a league must remember in order to carry on fairly after a stop or a change.

ALTER TABLE thinking ADD COLUMN lost_seconds REAL NOT NULL DEFAULT 0;

-- `rivals` is a JSON array of bots' ids, and `faults` one of the matches that led to it.
CREATE TABLE suspensions (
    ruleset INTEGER NOT NULL REFERENCES rulesets,
    bot INTEGER NOT NULL REFERENCES bots,
    rivals TEXT NOT NULL,
    reason TEXT NOT NULL,
    faults TEXT NOT NULL
);

-- Steps that a remote bot may have seen, of matches that have no result. `forfeits` is a JSON
-- array of the seats that were forfeited, on which the dice depend.
CREATE TABLE unfinished (
    id INTEGER NOT NULL,
    forfeits TEXT NOT NULL,
    replay BLOB NOT NULL,
    PRIMARY KEY (id, forfeits)
);

-- Format 1 had other rules for suspension, and the matches that were played under them stand.
INSERT INTO settings SELECT 'last_match_of_format_1', id FROM matches ORDER BY id DESC LIMIT 1;
