"""docs/web.md does what it says."""

import dataclasses
import re

from croupier.rules import picture


def test_the_example_draws_its_game_and_adds_its_table(follow_docs, read_site):
    follow_docs("docs/web.md")
    pages = read_site()
    assert re.search(r"Marks Bot Mark \w+ \d+ \w+ \d+", pages["index.html"].words)
    dice, *tracks = pages.replays[0]["everything"][-1]["parts"]
    assert (dice["kind"], len(dice["faces"])) == ("dice", 1)
    assert max(track["reached"] for track in tracks) == 10


def test_every_part_is_listed_with_all_of_its_fields(root):
    listed = dict(re.findall(r"^\| `(\w+)\((.*?)\)` \|", (root / "docs/web.md").read_text(), re.M))
    parts = [
        c for c in vars(picture).values() if isinstance(c, type) and issubclass(c, picture.Part)
    ]
    assert {name: re.findall(r"(?:^| )(\w+)", each) for name, each in listed.items()} == {
        part.__name__: [field.name for field in dataclasses.fields(part) if field.name != "seat"]
        for part in parts
    }
