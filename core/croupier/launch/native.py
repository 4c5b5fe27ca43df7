"""The one place that chooses between the POSIX and the Windows way to launch a bot.

`posix.py` and `windows/launching.py` both define each of these names.
"""

import sys

if sys.platform == "win32":
    from croupier.launch.windows import launching as _system
else:
    from croupier.launch import posix as _system

SYSTEM_VARIABLES = _system.SYSTEM_VARIABLES
"""The environment variables that even a confined bot is given, because the system needs them."""
VENV_PYTHON = _system.VENV_PYTHON
"""The path of the interpreter within a virtual environment."""

find_program = _system.find_program
make_home = _system.make_home
remove_tree = _system.remove_tree
start_in_terminal = _system.start_in_terminal
start_supervisor = _system.start_supervisor
