import subprocess
import sys

import pytest


@pytest.mark.rehearsal
@pytest.mark.timeout(1800)
def test_forty_strangers_bots_finish_unattended_and_are_blamed_correctly(root, require):
    for program in ("bwrap", "java", "mvn"):
        require(program)
    command = [sys.executable, root / "scripts/rehearsal.py", "class", "--meetings", "4"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Rehearsal: 2,964 matches\n" in done.stdout


@pytest.mark.parametrize(
    "teams",
    [pytest.param(6, marks=pytest.mark.slow), pytest.param(40, marks=pytest.mark.rehearsal)],
)
@pytest.mark.timeout(1800)
def test_a_season_survives_its_mishaps_and_ends_with_marks(root, require, teams):
    require("bwrap")
    command = [sys.executable, root / "scripts/season_rehearsal.py", "course", "--meetings", "2"]
    command += ["--teams", str(teams)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith("The season ended with marks and a manifest that verify.\n")
