import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

pytestmark = pytest.mark.cluster


@pytest.fixture
def croupier(croupier_process):
    """Dask's client changes the logging and the environment of its whole process."""
    return croupier_process


@pytest.fixture
def cluster(tmp_path, tmp_path_factory, require, wait_until):
    """A real scheduler on loopback, without Croupier. Its workers cannot see the test's folder."""
    from distributed import Client

    home = tmp_path_factory.mktemp("cluster")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": home}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*line, within=(), env=None):
            line = [*within, sys.executable, "-m", "dask", *line, *local]
            process = stack.enter_context(
                subprocess.Popen(line, env=os.environ | (env or {}), **quiet)
            )
            stack.callback(process.kill)

        (lacking := home / "without-croupier").mkdir()
        for package in ("croupier", "croupier_tournament"):
            (lacking / f"{package}.py").write_text("raise ModuleNotFoundError(__name__)")
        options = ("--port", "0", "--scheduler-file", "scheduler.json")
        start("scheduler", *options, env={"PYTHONPATH": str(lacking)})
        card = home / "scheduler.json"
        address = json.loads(wait_until(lambda: card.exists() and card.read_text()))["address"]

        def cluster(*names, blind=True, env=None):
            hide = [
                require("bwrap"),
                "--die-with-parent",
                "--dev-bind",
                "/",
                "/",
                "--tmpfs",
                tmp_path,
            ]
            for name in names:
                options = ("--no-nanny", "--nthreads", "1", "--name", name)
                start("worker", address, *options, within=hide if blind else (), env=env)
            with Client(address, set_as_default=False) as client:
                client.wait_for_workers(len(names), timeout=120)
            return address

        yield cluster


def test_workers_without_our_disk_play_the_same_matches(croupier, cluster, mixed_league, stored):
    croupier("league", "run", mixed_league, "--dask", cluster("one", "two"))
    croupier("league", "run", mixed_league, "--db", "alone.db", "--workers", 1)
    assert stored() == stored("alone.db")
    assert len(stored()) == 720


def test_their_bots_are_sandboxed_too(croupier, cluster, league, write):
    write("bot.py", "import os\ndef choose(turn):\n    return os.getpid() < 10 and 'hold'")
    file = league({"a": "bot.py", "b": "random"}, sandbox="required")
    [game] = croupier.json("league", "run", file, "--dask", cluster("one", blind=False))["games"]
    assert [(row["matches"], row["faults"]) for row in game["standings"]] == [(4, 0), (4, 0)]


def test_a_worker_killed_in_mid_run_changes_nothing(
    croupier, cluster, slow_league, stored, wait_until
):
    runner = croupier.start("league", "run", slow_league, "--dask", cluster("a", "b", blind=False))
    wait_until(lambda: stored() and len(list(Path("pids").iterdir())) == 2)
    os.kill(int(next(Path("pids").iterdir()).name), signal.SIGKILL)
    assert len(stored()) < 1000
    assert runner.wait() == 0
    croupier("league", "run", slow_league, "--workers", 2, "--db", "unbroken.db")
    assert stored() == stored("unbroken.db")


def test_a_worker_with_another_version_of_a_plugin_is_refused_by_name(
    croupier, cluster, league, write, stored
):
    write("1/extra.py", "import croupier\nregister_bots = croupier.hookimpl(lambda: [])")
    write("1/extra-1.dist-info/entry_points.txt", "[croupier]\nextra = extra")
    shutil.copytree("1", "2")
    for version in "12":
        write(f"{version}/extra-1.dist-info/METADATA", f"Name: extra\nVersion: {version}")
    ours, theirs = ({"PYTHONPATH": str(Path(version).absolute())} for version in "12")
    address, file = (
        cluster("odd-one", blind=False, env=theirs),
        league({"a": "random", "b": "random"}),
    )
    refusal = croupier(
        "league", "run", file, "--dask", address, env=os.environ | ours, code=2
    ).stderr
    assert "`odd-one`" in refusal
    assert "version 2 of plugin `extra`; install 1 there" in refusal
    assert stored() == []


def test_an_address_with_no_scheduler_is_an_error(croupier, league, dead_proxy):
    file = league({"a": "random", "b": "random"})
    for address in ("pigeon://", "nowhere", dead_proxy.replace("http", "tcp")):
        refusal = croupier("league", "run", file, "--dask", address, code=2).stderr
        assert "check the scheduler's address" in refusal


def test_results_are_stored_while_a_block_waits_for_a_bot(
    croupier, cluster, league, write, stored, wait_until
):
    write("slow.py", "import time\ndef choose(turn): time.sleep(600)")
    file = league({"a": "random", "b": "random", "slow": "slow.py"}, move_seconds=600)
    croupier.start("league", "run", file, "--dask", cluster("one", blind=False))
    assert {row[2] for row in wait_until(stored)} <= {"[1,2]", "[2,1]"}


def test_a_knockout_has_the_same_rounds_as_on_one_machine(croupier, cluster, league, stored):
    file = league(dict.fromkeys("abcde", "random"), format="knockout")
    ranked = croupier.json("league", "run", file, "--dask", cluster("one"))["games"]
    alone = croupier.json("league", "run", file, "--db", "alone.db", "--workers", 1)["games"]
    assert stored() == stored("alone.db")
    assert len({frozenset(json.loads(row[2])) for row in stored()}) == 5  # With third place.
    assert [row["bot"] for row in ranked[0]["standings"]] == [
        row["bot"] for row in alone[0]["standings"]
    ]
