"""The example league, the benchmark and the code in the docs all run."""

import re
import runpy
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

import croupier as api
from croupier_tournament import read_standings
from croupier_tournament.league.file import BotSection, GameSection, LeagueKeys


def test_the_readme_plays_duels_balances_and_reports(follow_docs):
    output = follow_docs("README.md")
    assert re.search(r"The winner is (ada|baseline)\.", output)
    assert re.search(r"`ada` wins \d+\.\d% \(95% interval", output)
    assert "package main" in Path("bob/strategy.go").read_text()
    assert re.search(r"500 matches of pig \(.*\) and of pig \+ lucky-seven", output)
    [game] = read_standings("autumn.db")["games"]
    rows = {row["bot"]: row["matches"] for row in game["standings"]}
    assert rows == {"staff-baseline": 200, "staff-random": 200}
    assert all(bot in output and bot in Path("site/index.html").read_text("utf-8") for bot in rows)


def test_the_page_on_plugins_explores_a_branch_and_leaves_the_original(follow_docs):
    output = follow_docs("docs/plugins.md")
    assert output.startswith("('roll', 'hold') banks: 0\nbanks: 0\nturn_total: 3\n")
    assert re.findall(r"action=(.*?)\)", output) == ["None", "'hold'"]


def test_the_page_on_the_protocol_generates_the_stubs(follow_docs):
    follow_docs("docs/protocol.md")
    assert "class CroupierServiceStub" in Path("croupier/v1/service_pb2_grpc.py").read_text()
    assert Path("croupier/v1/game_pb2.py").exists()


@pytest.mark.slow
def test_the_manual_goes_from_a_bot_to_a_league_and_its_replays(follow_docs):
    assert "`ada2` passed." in follow_docs("docs/bots.md")
    assert "Autumn league: 1,200 matches" in follow_docs("docs/leagues.md")
    assert follow_docs("docs/replays.md").count("1,200 matches checked, 0 failed") == 3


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
def test_the_benchmark_of_looking_ahead_finds_a_world_at_every_decision(root):
    table = subprocess.check_output([sys.executable, root / "benchmarks/look_ahead.py"], text=True)
    assert len(re.findall(r"[\d.]+ ms", table)) == 16


@pytest.mark.slow
def test_the_benchmark_of_throughput_gives_ratios(root):
    flags = ["--only=Pig, gRPC", "--rounds=2", "--scale=0.01"]
    command = [sys.executable, root / "benchmarks/throughput.py", *flags]
    yardstick, *rows = subprocess.check_output(command, text=True).splitlines()[2:]
    assert "ping-pong" in yardstick
    assert len(rows) == 2
    assert all(re.search(r"\| [\d.]+ \([\d.]+ to [\d.]+\) of bare gRPC", row) for row in rows)


@pytest.mark.slow
def test_the_benchmark_of_fields_counts_launches_as_the_plan_does(root, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(root / "benchmarks")
    fields = runpy.run_path(str(root / "benchmarks/fields.py"))
    figures = fields["measure"](tmp_path, fields["Field"](3, 2, 4, range(100, 102)))
    assert (len(figures), figures[2]) == (len(fields["HEADINGS"]) - 1, "2.0 (plan: 2.0)")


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
