import json
from pathlib import Path

import pytest


@pytest.fixture
def publish(croupier):
    """Write league.jsonl and manifest.json from league.db, and return the export's lines."""

    def publish():
        text = croupier("replay", "export", "league.db", "--manifest", "manifest.json").stdout
        Path("league.jsonl").write_text(text)
        return list(map(json.loads, text.splitlines()))

    return publish


@pytest.fixture
def save():
    def save(lines):
        Path("edited.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        return "edited.jsonl"

    return save


@pytest.fixture
def eventful(croupier, league, write, pig_rule):
    """Play a league with faults, void and stopped matches, and a bot that has left.

    Return the options that load its house rule.
    """
    write("ada.py", "choose = lambda turn: turn.legal[0] if turn.seed % 9 else 'private-answer'")
    rule = pig_rule(
        "brittle",
        "def points(self, faces): return {}['private-error'] if faces == (6, 6) else sum(faces)",
    )
    bots = {"ada": {"use": "ada.py", "trusted": True}, "bo": "baseline", "cy": "random"}
    games = [{"id": "pig", "options": {"goal": 30}, "rules": ["brittle"]}, {"id": "liars-dice"}]
    keys = {"meetings": 12, "repeat_deals": True, "step_limit": 25, "plugins": [rule]}
    croupier("league", "run", league(bots | {"gone": "random"}, games, **keys))
    pig, _ = croupier.json("league", "run", league(bots, games, **keys))["games"]
    assert min(pig["void"], pig["stopped"], sum(row["faults"] for row in pig["standings"])) > 0
    return "--plugin", rule
