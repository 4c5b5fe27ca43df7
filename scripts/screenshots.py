"""Regenerate the screenshots in docs/images. It needs Playwright and Chromium.

The pages use the Inter and Charis SIL fonts if they are installed.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

IMAGES = Path(__file__).resolve().parent.parent / "docs/images"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
LEAGUE = """
name = "Autumn league"
seed = "screenshots"
meetings = 400
game = [{ id = "pig" }]
bot = [
    { name = "perfect", use = "perfect" },
    { name = "steady", use = "hold-at:limit=20" },
    { name = "daring", use = "hold-at:limit=32" },
    { name = "careful", use = "hold-at:limit=11" },
    { name = "reckless", use = "hold-at:limit=48" },
    { name = "random", use = "random" },
]
"""


def main() -> None:
    """Play a league, write its report, and take screenshots of two pages."""
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        Path(folder, "autumn.toml").write_text(LEAGUE)
        for command in ("league run autumn.toml", "report autumn.db --out site"):
            line = [sys.executable, "-m", "croupier", *command.split()]
            subprocess.run(line, cwd=folder, check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(viewport={"width": 1000, "height": 960})
        page.goto(Path(folder, "site/index.html").as_uri())
        page.screenshot(path=IMAGES / "standings.png")
        for link in ("careful", "Best win"):
            page.get_by_role("link", name=link).first.click()
        page.set_viewport_size({"width": 1000, "height": 840})
        page.locator("#log a", has_text="chose to roll again").nth(12).click()
        page.screenshot(path=IMAGES / "viewer.png")


if __name__ == "__main__":
    main()
