"""The examples in docstrings run, and the architecture page names every folder."""

import doctest
import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
WITH_EXAMPLES = [
    ".".join(file.relative_to(ROOT / top).with_suffix("").parts).removesuffix(".__init__")
    for top in ("core", "plugins", "tournament")
    for file in sorted((ROOT / top).rglob("*.py"))
    if ">>> " in file.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_a_modules_examples_give_the_results_that_they_show(name):
    if name == "croupier.bridges":
        pytest.importorskip("pettingzoo")
        pytest.importorskip("pyspiel")
    results = doctest.testmod(importlib.import_module(name))
    assert results.attempted
    assert not results.failed


def test_the_diagram_of_the_architecture_has_every_folder():
    diagram = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").split("```")[1]
    tournament, core = diagram.split("\ncroupier ")
    for package, drawn in (("core/croupier", core), ("tournament/croupier_tournament", tournament)):
        folders = {f"{file.parent.name}/" for file in (ROOT / package).glob("*/__init__.py")}
        assert {word for word in drawn.split() if word.endswith("/")} == folders
