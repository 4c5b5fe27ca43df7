"""Run `croupier` with a season's clock put forward by the seconds in the file `clock.txt`.

    python scripts/shifted_clock.py season serve league.toml

The season's rehearsal uses this to let weeks pass. Worker processes import this file again, so
their clocks are put forward too.
"""

import time
from pathlib import Path

from croupier.cli.main import main
from croupier_tournament.season import clock

clock.now = lambda: time.time() + float(Path("clock.txt").read_text())

if __name__ == "__main__":
    main()
