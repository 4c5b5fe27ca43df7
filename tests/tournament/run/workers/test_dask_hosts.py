"""Dask across hosts, each of which is a network namespace with a link to a private switch."""

import secrets
import subprocess
import sys
from contextlib import ExitStack

import pytest

pytestmark = pytest.mark.cluster

ADDRESSES = {"organiser": "10.0.0.1", "scheduler": "10.0.0.2", "a": "10.0.0.3", "b": "10.0.0.4"}
SCHEDULER = f"tcp://{ADDRESSES['scheduler']}:8786"

GATED = """
    import time
    from pathlib import Path

    def choose(turn, gate):
        while turn.match > 100 and not Path(gate, "open").exists():
            Path(gate, "reached").touch()
            time.sleep(0.05)
        return turn.rng.choice(turn.legal)
"""


class Network:
    """Hosts that can reach only each other. This machine's own network is left as it is."""

    def __init__(self, program, stack):
        self._program, self._stack = program, stack
        self._prefix = f"croupier-{secrets.token_hex(4)}-"

    def add_switch(self):
        self._add_namespace("switch")
        self._ip("switch", "link add name bridge0 up type bridge")

    def add_host(self, host, address):
        self._add_namespace(host)
        self._ip("switch", f"link add to-{host} type veth peer eth0 netns {self._prefix}{host}")
        self._ip("switch", f"link set to-{host} master bridge0 up")
        self._ip(host, f"address add {address}/24 dev eth0")
        self._ip(host, "link set eth0 up")
        self._ip(host, "link set lo up")

    def cut(self, host):
        """Drop a host's packets at the switch, so that neither end of a connection is told."""
        self._ip("switch", f"link set to-{host} nomaster")

    def start(self, host, *line, **options):
        line = [self._program, "netns", "exec", self._prefix + host, *line]
        process = self._stack.enter_context(subprocess.Popen(line, text=True, **options))
        self._stack.callback(process.kill)
        return process

    def _add_namespace(self, name):
        self._run("netns", "add", self._prefix + name)
        self._stack.callback(self._run, "netns", "delete", self._prefix + name)

    def _ip(self, host, command):
        self._run("-netns", self._prefix + host, *command.split())

    def _run(self, *arguments):
        subprocess.run([self._program, *arguments], check=True, capture_output=True, text=True)


@pytest.fixture
def network(require, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP", "12s")  # The default is 30 s.
    with ExitStack() as stack:
        network = Network(require("ip"), stack)
        try:
            network.add_switch()
            for host, address in ADDRESSES.items():
                network.add_host(host, address)
        except subprocess.CalledProcessError as error:
            pytest.skip(f"network namespaces cannot be made here: {error.stderr.strip()}")
        yield network


@pytest.fixture
def cluster(network, require, tmp_path, tmp_path_factory):
    """Start Dask on hosts that cannot see the test's folder.

    Each host has a folder of its own at one path, where the test holds up that host's bot. Return
    those folders, with the organiser's first.
    """
    gates = [tmp_path_factory.mktemp("gate") for _ in range(3)]
    blind = (require("bwrap"), "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", tmp_path)

    def dask(host, *arguments, within=blind):
        line = (*within, sys.executable, "-m", "dask", *arguments, "--host", ADDRESSES[host])
        network.start(host, *line, "--no-dashboard", cwd=gates[0])

    dask("scheduler", "scheduler")
    for host, gate in zip("ab", gates[1:], strict=True):
        within = (*blind, "--bind", gate, gates[0])
        dask(host, "worker", SCHEDULER, "--no-nanny", "--nthreads", "1", within=within)
    ready = f"from distributed import Client; Client({SCHEDULER!r}, timeout=60).wait_for_workers(2)"
    assert network.start("organiser", sys.executable, "-c", ready).wait() == 0
    return gates


@pytest.fixture
def runner(network, cluster, league, write, stored, wait_until):
    """Run a league of two launched bots, until each worker is held up in the middle of a block."""
    write("gated.py", GATED)
    write("folder/words.py", "LAST = -1")
    write("folder/bot.py", "import words\ndef choose(turn):\n    return turn.legal[words.LAST]")
    bots = {"gated": f"gated.py:gate={cluster[0]}", "folder": "folder"}
    file = league(bots, [{"id": "liars-dice"}], meetings=600, move_seconds=600)
    line = (sys.executable, "-m", "croupier", "league", "run", file, "--dask", SCHEDULER)
    runner = network.start("organiser", *line, stderr=subprocess.PIPE)
    wait_until(lambda: stored() and all((gate / "reached").exists() for gate in cluster[1:]))
    assert len(stored()) <= 100
    return runner


def test_a_worker_whose_link_is_cut_changes_nothing(croupier, network, cluster, runner, stored):
    network.cut("b")
    for gate in cluster:
        (gate / "open").touch()
    log = runner.communicate()[1]
    assert runner.returncode == 0, log
    assert "Traceback" not in log

    croupier("league", "run", "league.toml", "--db", "alone.db", "--workers", 1)
    assert stored() == stored("alone.db")
    assert len(stored()) == 600
    assert not any("faults" in match for match in croupier.exported())


def test_a_scheduler_whose_link_is_cut_is_an_error(network, runner):
    network.cut("scheduler")
    log = runner.communicate()[1]
    assert runner.returncode == 2, log
    assert "Traceback" not in log
    assert log.endswith("run again to carry on\n")
