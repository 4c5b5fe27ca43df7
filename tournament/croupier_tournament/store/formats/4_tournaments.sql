-- Partnerships, games that are played for score, tournament formats and qualifiers.

-- The width of this ruleset's tables in `rounds`, where one bot stands for a whole partnership.
-- It is NULL if that equals `seats`.
ALTER TABLE rulesets ADD COLUMN sides INTEGER;

-- Whether the bot has filled a partnership without a separate sandbox for each of its seats.
ALTER TABLE bots ADD COLUMN unisolated INTEGER NOT NULL DEFAULT 0;

-- JSON that says how to run this version again, for a later league that it qualifies for.
ALTER TABLE bots ADD COLUMN recipe TEXT;

-- Whether `rating`, `low` and `high` are a mean score and its interval.
ALTER TABLE ratings ADD COLUMN is_score INTEGER NOT NULL DEFAULT 0;

-- The seeds, ranks and series of a format whose rounds depend on results, as JSON.
CREATE TABLE format_states (
    ruleset INTEGER PRIMARY KEY REFERENCES rulesets,
    state TEXT NOT NULL
);
