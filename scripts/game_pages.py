"""Write the tables in docs/games from the code, or with --check, fail if they differ.

A page marks each table's place with `<!-- NAME -->` and `<!-- end -->`. The rest is left alone.
"""

import argparse
import inspect
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from croupier import Action, Game, Host, HouseRule
from croupier.rules.action import list_actions
from croupier.rules.compose import describe_seats, docstring_summary, options_of, overridable_of
from croupier.text import counted

ROOT = Path(__file__).resolve().parent.parent
PAGES = ROOT / "docs/games"
BLOCK = re.compile(r"<!-- ([a-z ]+) -->\n.*?<!-- end -->", re.DOTALL)
FIELD = re.compile(r"((?:  //.*\n)+)  (repeated |optional )?(\w+) (\w+) =")


def is_ours(cls: type) -> bool:
    """Return whether a game or a house rule ships with Croupier."""
    return cls.__module__.startswith("croupier_dice.")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Write a Markdown table, or nothing if it has no rows."""
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if len(lines) > 2 else ""


def code(names: Iterable[str]) -> str:
    """Format names as Markdown code, separated by commas."""
    return ", ".join(f"`{name}`" for name in names)


class Page:
    """The generated parts of one game's page."""

    def __init__(self, host: Host, game: type[Game]) -> None:
        self.host, self.game = host, game
        found = [host.find("house rule", n, game.id) for n in host.names("house rule", game.id)]
        self.rules: list[type[HouseRule]] = [rule for rule in found if is_ours(rule)]

    def blocks(self) -> dict[str, str]:
        """Return the text of each non-empty generated part, by the name of its marker."""
        blocks = {
            "facts": table(["id", "seats", "roll-off", "`baseline`"], [self.facts()]),
            "options": table(["option", "default", "range", "meaning"], self.options()),
            "house rules": table(["house rule", "change", "limits"], self.house_rules()),
            "actions": table(["actions", "count", "added by"], self.actions()),
            "view": "\n\n".join(filter(None, self.view())),
            "overridable": table(["a house rule may override", "meaning"], self.overridable()),
        }
        return {name: text for name, text in blocks.items() if text}

    def facts(self) -> list[str]:
        game, baseline = self.game, self.host.bots("baseline")[self.game.id].strategy
        dice = counted(game.roll_off, "die", "dice")
        return [f"`{game.id}`", describe_seats(game.seat_counts), dice, docstring_summary(baseline)]

    def options(self) -> Iterator[list[str]]:
        own = options_of(self.game)
        for part in [self.game, *self.rules]:
            for name, option in options_of(part).items():
                if part is not self.game and option == own.get(name):
                    continue
                is_long = isinstance(option.default, list)
                limits = [f"{n:,}" for n in (option.minimum, option.maximum) if n is not None]
                yield [
                    f"`{name}`" + ("" if part is self.game else f" with `{part.name}`"),
                    f"a list of {len(option.default)}" if is_long else json.dumps(option.default),
                    " to ".join(limits) + (" or more" if len(limits) == 1 else ""),
                    option.help,
                ]

    def house_rules(self) -> Iterator[list[str]]:
        for rule in self.rules:
            change = " ".join(rule.__doc__.split()).replace("Ruling:", "**Ruling:**")
            seats = vars(rule).get("seat_counts")
            limits = [
                rule.needs and f"Includes {code(rule.needs)}.",
                rule.conflicts and f"Not with {code(rule.conflicts)}.",
                seats and f"Seats {describe_seats(seats)}.",
            ]
            yield [f"`{rule.name}`", change, " ".join(filter(None, limits))]

    def actions(self) -> Iterator[list[str]]:
        own = self.host.ruleset(self.game.id).actions
        for names in [[], *([rule.name] for rule in self.rules)]:
            kinds: dict[str, list[Action]] = {}
            for action in self.host.ruleset(self.game.id, names).actions:
                if not names or action not in own:
                    kinds.setdefault(action.kind, []).append(action)
            for actions in kinds.values():
                listed = re.sub(r"(, | \.\.\. )", r"`\1`", list_actions(actions))
                yield [f"`{listed}`", str(len(actions)), code(names)]

    def view(self) -> Iterator[str]:
        path = Path("proto", *self.game.__module__.split(".")[:2], "v1/view.proto")
        yield f"From [`{path.name}`](../../{path.as_posix()}):"
        for name, body in re.findall(r"message (\w+) \{(.*?)\}", (ROOT / path).read_text(), re.S):
            rows = [
                [
                    f"`{field}`",
                    f"list of {kind}" if label == "repeated " else kind,
                    " ".join(comment.replace("//", "").split()),
                ]
                for comment, label, kind, field in FIELD.findall(body)
            ]
            yield table([f"`{name}` field", "type", "meaning"], rows)
        adding = [rule for rule in self.rules if "extras" in vars(rule)]
        yield table(
            ["house rule", "`extras`"],
            ([f"`{r.name}`", docstring_summary(r.extras)] for r in adding),
        )

    def overridable(self) -> Iterator[list[str]]:
        source = inspect.getsource(self.game)
        for name, (heading, meaning) in zip(
            self.game.overridable, overridable_of(self.game).items(), strict=True
        ):
            # An attribute has no docstring, so its meaning is the comment beside it.
            meaning = meaning or re.findall(rf"\n    {name}\b.*  # (.*)", source)[0]
            yield [f"`{heading}`", meaning]


def filled(path: Path, blocks: dict[str, str]) -> str:
    """Return a page with its generated parts up to date."""
    text = path.read_text()
    if sorted(BLOCK.findall(text)) != sorted(blocks):
        sys.exit(f"{path.name} must have one marker for each of: {', '.join(blocks)}.")
    return BLOCK.sub(lambda place: f"<!-- {place[1]} -->\n{blocks[place[1]]}\n<!-- end -->", text)


def generate() -> dict[Path, str]:
    """Return what each page should hold."""
    host = Host()
    pages = [Page(host, game) for game in map(host.game, host.names("game")) if is_ours(game)]
    index = [
        [
            f"[{page.game.title}]({page.game.id}.md)",
            *page.facts()[:2],
            docstring_summary(page.game),
            code(rule.name for rule in page.rules),
        ]
        for page in pages
    ]
    blocks = {page.game.id: page.blocks() for page in pages}
    blocks["README"] = {"games": table(["game", "id", "seats", "in short", "house rules"], index)}
    return {PAGES / f"{name}.md": filled(PAGES / f"{name}.md", blocks[name]) for name in blocks}


def main() -> None:
    """Bring the pages up to date, or only compare them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    stale = {path: text for path, text in generate().items() if path.read_text() != text}
    if check and stale:
        names = ", ".join(path.name for path in stale)
        sys.exit(f"Out of date: {names}. Run `python scripts/game_pages.py`.")
    for path, text in stale.items():
        path.write_text(text)


if __name__ == "__main__":
    main()
