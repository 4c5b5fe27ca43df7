"""The example league, the benchmark and the code in the docs all run."""

import re
import runpy
import subprocess
import sys
from importlib import metadata

import pytest

import croupier as api
from croupier_tournament.league.file import BotSection, GameSection, LeagueKeys


@pytest.mark.parametrize(
    "pages",
    [
        ["README.md"],
        ["docs/plugins.md"],
        ["docs/protocol.md"],
        pytest.param(
            ["docs/bots.md", "docs/leagues.md", "docs/replays.md"], marks=pytest.mark.slow
        ),
    ],
)
def test_the_docs_commands_run_without_a_fault(follow_docs, pages):
    assert all(follow_docs(page) for page in pages)


def test_every_public_name_and_league_key_is_documented(root):
    manual = "".join(page.read_text() for page in (root / "docs").glob("*.md"))
    keys = [key for model in (LeagueKeys, GameSection, BotSection) for key in model.model_fields]
    assert all(getattr(api, name) for name in api.__all__)
    assert [name for name in [*api.__all__, *keys] if not re.search(rf"`\W*{name}\b", manual)] == []


@pytest.mark.slow
def test_the_example_league_covers_both_games_with_a_bot_over_grpc(croupier, root):
    done = croupier("league", "run", root / "examples/league.toml", "--verbose")
    result = croupier.json("league", "standings", "league.db")
    assert re.search(r"bot connected.*bot=gambler", done.stderr)
    assert [game["game"] for game in result["games"]] == ["pig", "liars-dice"]
    for game in result["games"]:
        assert game["standings"][-1]["bot"] == "random"
        assert not any(row["faults"] for row in game["standings"])


@pytest.mark.slow
def test_the_benchmark_of_scale_reports_every_figure(root):
    command = [sys.executable, root / "benchmarks/scale.py", "--matches=15600"]
    rows = subprocess.check_output(command, text=True).splitlines()[2:]
    assert len(rows) == 12
    assert all(re.fullmatch(r"\| .+ \| \d.* \|", row) for row in rows)


@pytest.mark.slow
def test_the_benchmark_of_throughput_gives_ratios(root):
    flags = ["--only=Pig, gRPC", "--rounds=2", "--scale=0.01"]
    command = [sys.executable, root / "benchmarks/throughput.py", *flags]
    yardstick, *rows = subprocess.check_output(command, text=True).splitlines()[2:]
    assert "ping-pong" in yardstick
    assert len(rows) == 2
    assert all(re.search(r"\| [\d.]+ \([\d.]+ to [\d.]+\) of bare gRPC", row) for row in rows)


def test_every_link_in_the_manual_leads_somewhere(root):
    for page in [root / "README.md", *(root / "docs").rglob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                slugs = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in slugs, (page.name, path, anchor)


def test_the_package_carries_its_protos(root):
    installed = {str(file) for file in metadata.files("croupier") if file.suffix == ".proto"}
    written = {path.relative_to(root).as_posix() for path in (root / "proto").rglob("*.proto")}
    assert installed == {f"croupier/{name}" for name in written}


def test_the_gambler_challenges_when_no_bid_is_left(host, play, root):
    ruleset = host.ruleset("liars-dice", ["spot-on"], {"dice": 1})
    gambler = runpy.run_path(root / "examples/bots/gambler.py")["choose"]
    played = play(ruleset, [lambda turn: "bid 2 6", gambler], matches=30)
    assert {(replay.steps[-1].action, len(replay.faults)) for replay in played} == {
        ("challenge", 0)
    }
