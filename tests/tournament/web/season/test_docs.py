"""docs/teams.md does what it says."""

import re
from pathlib import Path


def test_a_team_checks_its_bot_without_the_roster_or_the_staff(follow_docs, season_file, write):
    with season_file({"staff": "hidden.py"}).open("a") as file:
        file.write('[[marks]]\nagainst = "staff"\nwin_share = 0.6\npoints = 5\n')
    Path("roster.csv").unlink()
    write("ada.py", "def choose(turn): return turn.legal[-1]")
    assert "passed" in follow_docs("docs/teams.md")


def test_every_key_of_the_routes_for_scripts_is_listed(season_site, root):
    guide = (root / "docs/teams.md").read_text().partition("## Routes for scripts")[2]
    ants = season_site().script("ants")
    upload = ants.get(f"api/uploads/{ants.upload().json['id']}").json
    keys = {*upload, *ants.get("api/team").json, *ants.get("standings.json").json}
    assert keys == set(re.findall(r"`(\w+)`", guide)) - {"bot"}
