"""A bot for `handshake`. Its `kind` says whether it provokes, and when it faults."""

import os
from pathlib import Path


def choose(turn, kind="plain"):
    burn_fuse()
    fails = {
        "dead": True,
        "fragile": turn.view["provoked"],
        "lonely": turn.view["late"] and not turn.view["provoked"],
        "seat-shy": turn.seat == 0,
    }.get(kind)
    if fails:
        raise ValueError(kind)
    return turn.legal[-1 if kind == "provoker" else 0]


def burn_fuse():
    """Interrupt an in-process league after as many decisions as the file `fuse` has bytes."""
    if (fuse := Path("fuse")).exists():
        if not (left := fuse.stat().st_size):
            fuse.unlink()
            raise KeyboardInterrupt
        os.truncate(fuse, left - 1)
