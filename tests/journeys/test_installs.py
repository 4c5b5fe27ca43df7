import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

pytestmark = [pytest.mark.installs, pytest.mark.timeout(900)]

ROOT = Path(__file__).parents[2]
SHIPPED = {
    "core/croupier": "croupier",
    "plugins/croupier_dice": "croupier_dice",
    "plugins/croupier_openspiel": "croupier_openspiel",
    "tournament/croupier_tournament": "croupier_tournament",
    "proto": "croupier/proto",
}


def run(*command, compiler=True, **options):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    clean |= {} if compiler else {"CC": "no-such-compiler"}
    done = subprocess.run(command, capture_output=True, text=True, env=clean, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    paths = [path for path in folder.rglob("*") if "__pycache__" not in path.parts]
    return {path.relative_to(folder): path.read_bytes() for path in paths if path.is_file()}


@pytest.fixture(scope="module", params=["wheel", "sdist", "git"])
def venv(request, tmp_path_factory):
    """A clean environment, whose source is gone by the time that it is used.

    The sdist is installed as on a machine with no compiler.
    """
    folder = tmp_path_factory.mktemp(request.param)
    source, venv = folder / "source", folder / "venv"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".git", ".tox", ".*venv", ".peers"))
    if request.param == "git":
        git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org")
        for words in (["init"], ["add", "--all"], ["commit", "--no-gpg-sign", "--message=All"]):
            run(*git, *words)
        wanted = f"git+{source.as_uri()}"
    else:
        run(sys.executable, "-m", "build", f"--{request.param}", "--outdir", "built", cwd=source)
        [wanted] = (source / "built").iterdir()
    run(sys.executable, "-m", "venv", venv)
    compiler = request.param != "sdist"
    run(venv / "bin/pip", "install", "--no-compile", wanted, cwd=folder, compiler=compiler)
    shutil.rmtree(source)
    return venv


@pytest.fixture
def installed(venv):
    return lambda *arguments: run(venv / "bin/croupier", *arguments)


@pytest.fixture
def has_compiler(venv):
    return not venv.parent.name.startswith("sdist")


def test_every_file_is_installed(venv, has_compiler):
    [packages] = venv.glob("lib/python*/site-packages")
    wanted = {
        Path(package, name): content
        for folder, package in SHIPPED.items()
        for name, content in files_in(ROOT / folder).items()
    }
    assert {".gitignore.jinja", "py.typed", "1_leagues.sql"} <= {path.name for path in wanted}
    found = {
        Path(package.name, name): content
        for package in packages.glob("croupier*")
        if package.suffix != ".dist-info"
        for name, content in files_in(package).items()
    }
    suffix = sysconfig.get_config_var("EXT_SUFFIX")
    compiled = {path.with_name(path.stem + suffix) for path in wanted if path.suffix == ".pxd"}
    assert found.keys() == wanted.keys() | (compiled if has_compiler else set())
    assert {path: found[path] for path in wanted} == wanted


def test_plugins_says_whether_the_loop_is_compiled(installed, has_compiler):
    form = "compiled" if has_compiler else "plain Python"
    assert f"The match loop is {form}." in installed("plugins")


def test_a_new_league_runs_and_is_reported(installed):
    installed("new", "league", "autumn.toml")
    assert json.loads(installed("league", "run", "autumn.toml", "--json"))["played"] == 200
    assert "200 matches checked, 0 failed" in installed("replay", "verify", "autumn.db")
    installed("report", "autumn.db", "--out", "site")
    assert "staff-baseline" in Path("site/index.html").read_text()


def test_a_new_bot_plays(installed):
    installed("new", "bot", "ada", "--game", "pig")
    assert Path("ada/.gitignore").is_file()
    match = json.loads(installed("play", "pig", "./ada", "baseline", "--seed", "1", "--json"))
    assert sorted(match["bots"]) == ["ada", "baseline"]
    assert match["places"]
    assert not match.get("faults")
