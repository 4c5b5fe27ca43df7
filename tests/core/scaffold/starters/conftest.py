"""Starters, each built once however many tests and workers use it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from croupier import Host
from croupier.bots.bot_toml import read_bot_toml
from croupier.scaffold.bot_project import starter_files
from croupier.scaffold.languages import LANGUAGES
from croupier.scaffold.render import write_project

TOOLS = {"typescript": ["node", "npm"], "go": ["go"], "rust": ["cargo"], "java": ["java", "mvn"]}
HEAVY = [pytest.mark.starters, pytest.mark.timeout(1800)]


def pytest_generate_tests(metafunc):
    """Run a test that takes a `language` for each starter, and a `client` for `lines` as well."""
    starters = [pytest.param(name, marks=HEAVY if name in TOOLS else []) for name in LANGUAGES]
    if "language" in metafunc.fixturenames:
        metafunc.parametrize("language", starters)
    if "client" in metafunc.fixturenames:
        metafunc.parametrize("client", [*starters, "lines"])


@pytest.fixture
def auction(data):
    return data / "auction" / "auction.py"


@pytest.fixture
def host(data, auction):
    return Host([data / "odd_games.py", auction])


@pytest.fixture
def built(host, root, data, require, tmp_path_factory):
    """Return a built bot's folder, with no `build` left in its bot.toml.

    The auction's bot has the tests' strategy, and Pig's has the manual's. Others are as generated.
    """
    builds = tmp_path_factory.getbasetemp()
    builds = (builds.parent if "PYTEST_XDIST_WORKER" in os.environ else builds) / "starters"
    builds = Path(os.environ.get("CROUPIER_TEST_BUILDS", builds))

    def files_of(language, game):
        if language == "lines":
            return {
                "lines.py": (data / "auction/strategies/lines.py").read_bytes(),
                "bot.toml": b'run = "python lines.py"\nprotocol = "lines"\n',
            }
        files = starter_files(Path(language), language, game and host.ruleset(game))
        strategy = LANGUAGES[language].strategy
        if game == "auction":
            files[strategy] = (data / "auction/strategies" / Path(strategy).name).read_bytes()
        if game == "pig":
            page = (root / "docs/starters.md").read_bytes()
            [files[strategy]] = re.findall(b"```%b\n(.*?)```" % language.encode(), page, re.DOTALL)
        return files

    def build(folder):
        """Rust's libraries take minutes, so its bots share one unoptimised build of them."""
        shared = (folder / "Cargo.toml").exists()
        if shared:
            (builds / ".cargo").mkdir(exist_ok=True)
            (builds / ".cargo/config.toml").write_text('profile.release.package."*".opt-level = 0')
            (builds / "target").mkdir(exist_ok=True)
            (folder / "target").symlink_to(builds / "target")
        for command in read_bot_toml(folder / "bot.toml").build:
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            assert not re.search("(?m)^warning: ", done.stderr), done.stderr
        if shared:
            (folder / "target").unlink()
            (folder / "target/release").mkdir(parents=True)
            shutil.copy(builds / "target/release/bot", folder / "target/release")
        text = (folder / "bot.toml").read_text()
        (folder / "bot.toml").write_text(re.sub("(?m)^build = .*", "", text))

    def built(language, game):
        for tool in TOOLS.get(language, []):
            require(tool)
        folder, draft = builds / str(game) / language, builds / "drafts" / language
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(builds / f"{language}.lock"):
            if not folder.exists():
                shutil.rmtree(draft, ignore_errors=True)
                write_project(draft, files_of(language, game))
                build(draft)
                draft.rename(folder)
        return folder

    return built


@pytest.fixture
def certificate(require, tmp_path):
    """Make NAME.pem, self-signed for this machine, and its NAME.key."""

    def certificate(name):
        pem, key = tmp_path / f"{name}.pem", tmp_path / f"{name}.key"
        words = (
            "req -x509 -nodes -newkey rsa:2048 -subj /CN=localhost"
            " -addext subjectAltName=DNS:localhost,IP:127.0.0.1"
            " -addext basicConstraints=critical,CA:FALSE"
        )
        command = [require("openssl"), *words.split(), "-out", pem, "-keyout", key]
        subprocess.run(command, check=True, capture_output=True)
        return pem, key

    return certificate
