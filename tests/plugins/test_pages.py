import runpy

import pytest


@pytest.fixture
def script(root):
    return runpy.run_path(str(root / "scripts/game_pages.py"))


def test_the_tables_are_what_the_code_says(script):
    pages = script["generate"]()
    assert len(pages) == 10
    for path, text in pages.items():
        assert path.read_text() == text, "Run `python scripts/game_pages.py`."


def test_a_page_cannot_leave_a_table_out(script, write):
    page = write("pig.md", "<!-- view -->\nstale\n<!-- end -->\n")
    assert script["filled"](page, {"view": "new"}) == "<!-- view -->\nnew\n<!-- end -->\n"
    with pytest.raises(SystemExit, match="one marker for each of: view, options"):
        script["filled"](page, {"view": "new", "options": "new"})


@pytest.mark.slow
def test_the_pages_commands_work(root, follow_docs):
    for page in sorted((root / "docs/games").glob("*.md")):
        assert "place 1: " in follow_docs(page)
