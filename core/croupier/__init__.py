"""Croupier hosts turn-based games for bots.

The names that `__init__.pyi` lists are the public Python API. Every other module and name is
private, except in `croupier.testing` and `croupier.bridges`.
"""

import os
import sys

import lazy_loader

from croupier.moved_modules import MovedModuleFinder

# Every bot's process imports this package, so a module loads only when one of its names is used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

sys.meta_path.append(MovedModuleFinder())

# Where `subprocess` really forks, as on macOS, gRPC's fork handlers restart its threads in the
# child, and they write errors to the child's pipes. No forked child of ours uses gRPC. gRPC reads
# this when it opens its first channel or server.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
