"""Each starter, as generated, is built and played inside the sandbox."""

from pathlib import Path

import pytest

from croupier.scaffold.languages import LANGUAGES

TOOLS = {"typescript": ["node", "npm"], "go": ["go"], "rust": ["cargo"], "java": ["java", "mvn"]}


@pytest.mark.starters
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    "language",
    # A sandbox has no cache of crates, so Rust's build takes over five minutes.
    [pytest.param(each, marks=[pytest.mark.rehearsal] * (each == "rust")) for each in LANGUAGES],
)
def test_a_starter_builds_and_plays_in_the_sandbox(croupier, league, require, language):
    for tool in ["bwrap", *TOOLS.get(language, [])]:
        require(tool)
    croupier("new", "bot", "ada", "--lang", language, "--game", "pig")
    handed_in = sorted(Path("ada").rglob("*"))
    keys = {"sandbox": "required", "build_network": True, "build_seconds": 1500, "meetings": 20}
    result = croupier.json("league", "run", league({"ada": "ada", "b": "random"}, **keys))
    assert [(row["matches"], row["faults"]) for row in result["games"][0]["standings"]] == [
        (20, 0)
    ] * 2
    assert result["thinking"]["ada"]["decisions"] > 20
    assert result["incidents"] == []
    assert sorted(Path("ada").rglob("*")) == handed_in
