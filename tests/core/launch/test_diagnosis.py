import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The causes depend on the system")

LINES = "run = './bot'\nprotocol = 'lines'"


@pytest.mark.parametrize("sandbox", ["off", "required"])
def test_a_program_that_cannot_be_run_is_told_why(croupier, league, write, require, sandbox):
    native = Path("/bin/true").read_bytes()
    cases = {
        "path": (b"#!/no/python\n", LINES, "for `/no/python`, which is not installed"),
        "env": (b"#!/usr/bin/env nix9\n", "run = './bot'", "for `nix9`, which is not installed"),
        "build": (b"#!/no/sh\n", f"{LINES}\nbuild = './bot'", "did not build: `./bot` asks in"),
        "mac": (b"\xcf\xfa\xed\xfe\0\0\n", "run = './bot'", "was compiled for macOS"),
        "windows": (b"MZ\x90\0\3\0\n", LINES, "was compiled for Windows"),
        "cpu": (native[:18] + b"\xfe\0" + native[20:], LINES, "another kind of processor"),
        "loader": (native.replace(b"/ld-", b"/no-"), LINES, "needs a dynamic loader"),
        "text": (b"print(1)\n", LINES, "has no `#!` line"),
        "dot": (b"#!/bin/sh\n", "run = 'bot'", "write `./bot`"),
        "inner": (b"#!/bin/sh\nenv nix9\n", "run = './bot'", "exited with code 127 at start: env"),
    }
    if sandbox == "required":
        require("bwrap")
        (shell := write("tools/sh", "").absolute()).chmod(0o755)
        cases["hidden"] = (f"#!{shell}\n".encode(), LINES, "which the sandbox does not show")
    for name, (program, keys, _) in cases.items():
        write(f"{name}/bot.toml", keys).with_name("bot").write_bytes(program)
    bots = {"a": "random", "b": "random"} | {name: f"./{name}" for name in cases}
    absent = croupier.json("league", "run", league(bots, sandbox=sandbox))["absent"]
    assert len(absent) == len(cases)
    for each in absent:
        assert cases[each["bot"]][2] in each["reason"]
