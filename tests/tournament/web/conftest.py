import base64
import json
import os
import re
import zlib
from contextlib import ExitStack, closing
from html import unescape
from http.client import HTTPConnection
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import pytest

from croupier_tournament import run_league


class Page(str):
    """A page's source."""

    @property
    def words(self):
        return " ".join(unescape(re.sub("<[^>]*>", " ", self)).split())

    @property
    def links(self):
        return [unescape(link) for link in re.findall(r'(?:href|src|action)="([^"]*)"', self)]

    @property
    def replay(self):
        """What a replay's page gives the viewer. None for any other page."""
        packed = re.search('data-replay="([^"]*)"', self)
        return packed and json.loads(zlib.decompress(base64.b64decode(packed[1])))


class Report(dict):
    """Pages by name, and what the command printed as `summary`."""

    @property
    def replays(self):
        return [replay for page in self.values() if (replay := page.replay)]

    @property
    def everything(self):
        return "\n".join([*self, *self.values(), json.dumps(self.replays, ensure_ascii=False)])


class Answer(NamedTuple):
    status: int
    headers: dict
    page: Page


class Server:
    """A `croupier web` process, on a free port of the loopback address."""

    def __init__(self, process):
        self.process = process
        self.url = process.printed.split()[1]
        self.address = urlsplit(self.url).netloc

    def request(self, path, form=None, **headers):
        body = None if form is None else urlencode(form, doseq=True)
        with closing(HTTPConnection(self.address)) as connection:
            connection.request("GET" if form is None else "POST", f"/{path}", body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, Page(response.read().decode()))

    def page(self, path, form=None, status=200):
        answer = self.request(path, form)
        assert answer.status == status, answer.page.words
        return answer.page

    def sit_down(self, **form):
        """Open a table, and return its key."""
        answer = self.request("play.html", form)
        assert answer.status == 303, answer.page.words
        return re.fullmatch(r"table-(\w+)\.html", answer.headers["location"])[1]


@pytest.fixture
def web(start_server):
    return lambda *arguments: Server(start_server("web", *arguments, "--port", 0, ready="\n"))


@pytest.fixture
def run(league):
    """Play a league into league.db, and return its standings."""
    return lambda *arguments, **keys: run_league(league(*arguments, **keys))


@pytest.fixture
def read_site():
    def read_site(folder="site"):
        return Report({file.name: Page(file.read_text("utf-8")) for file in Path(folder).iterdir()})

    return read_site


@pytest.fixture
def report(croupier, read_site):
    """Write the report of league.db into site/, and read it back."""

    def report(*options):
        summary = croupier.json("report", "league.db", "--out", "site", *options)
        pages = read_site()
        pages.summary = summary
        return pages

    return report


@pytest.fixture
def cheat(write):
    """A bot that crashes at its second decision in a match. It runs in the host's process."""
    source = """
        class Bot:
            asked = False

            def choose(self, turn):
                assert not self.asked
                self.asked = True
                return turn.legal[0]
    """
    return {"use": str(write("cheat.py", source)), "trusted": True}


@pytest.fixture
def markup():
    """Text that would leave an element called `x-x` in any page that took it for HTML."""
    return "</script></title>\"'><x-x>{{7*7}}"


@pytest.fixture
def hostile_plugin(write, markup):
    """A game, a house rule, a picture and a table, with markup wherever they can put text."""
    source = f"""
        from croupier import *

        TEXT = {markup!r}

        class Loud(Game):
            __doc__ = f"{{TEXT}} `{{TEXT}}`"
            id, title, roll_off = "loud", TEXT, 0
            size = option(1, TEXT)
            motto = option(TEXT, TEXT)

            def actions(self): return [Action("win"), Action("lose")]
            def start(self): return Choice(0, self.actions(), self.chose)
            def view(self, seat): return {{}}
            def extras(self, seat): return {{TEXT: TEXT}}
            def choice_prompt(self, seat): return TEXT
            def action_sentence(self, seat, action): return TEXT

            def chose(self, action):
                self.say(0, "said {{}}", TEXT)
                return Result([1, 2] if action == "win" else [2, 1])

        class Louder(HouseRule, Loud):
            __doc__ = title = TEXT
            name = "louder"

        def picture(scene):
            yield from [Part(TEXT), Dice(TEXT, [TEXT]), Track(TEXT, [TEXT], 1), Tally(TEXT, 1)]
            yield from [Text(TEXT), Cards(TEXT, [TEXT], playable=True), Grid(TEXT, [[TEXT, 0]])]
            yield from (Button(TEXT, action, under=[TEXT]) for action in scene.legal)

        @hookimpl
        def register_games(): return [Loud]
        @hookimpl
        def register_house_rules(): return [Louder]
        @hookimpl
        def register_pictures(): return {{"loud": picture}}
        @hookimpl
        def register_reports(): return {{TEXT: lambda standings: [[TEXT], [TEXT]]}}
    """
    return str(write("loud.py", source))


OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture
def playwright():
    return (import_module if os.environ.get("CI") else pytest.importorskip)("playwright.sync_api")


@pytest.fixture
def expect(playwright):
    playwright.expect.set_options(timeout=60_000)
    return playwright.expect


@pytest.fixture
def browse(playwright, require):
    """Open an address. The test fails if a script does, or if a request leaves that site.

    Playwright keeps an event loop running, so a test plays its league before it calls this.
    """
    chromium, errors, strays = require("chromium"), [], []
    with ExitStack() as stack:

        def browse(url, **options):
            site = url[: url.rindex("/") + 1]
            driver = stack.enter_context(playwright.sync_playwright())
            browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
            page = stack.enter_context(browser).new_page(base_url=site, **options)
            page.set_default_timeout(60_000)
            page.on("pageerror", lambda error: errors.append(error))
            page.on("console", lambda line: line.type == "error" and errors.append(line.text))
            page.on("request", lambda sent: sent.url.startswith(site) or strays.append(sent.url))
            page.goto(url)
            page.errors = errors
            return page

        yield browse
    assert (errors, strays) == ([], [])


@pytest.fixture
def faces():
    """List the dice in part of a page."""
    return lambda place: [
        die.get_attribute("aria-label").split(",")[0] for die in place.locator(".die").all()
    ]


@pytest.fixture
def examples(root):
    """The options that load Connect Four and Hearts."""
    folder = root / "examples/boards_and_cards"
    return ["--plugin", folder / "connect_four.py", "--plugin", folder / "hearts.py"]


@pytest.fixture
def news(wait_until):
    """Wait until the person has to choose, or the match is over."""

    def news(server, key):
        def ready():
            news = json.loads(server.page(f"table-{key}.json"))
            return (news["buttons"] or news["ending"]) and news

        return wait_until(ready)

    return news


@pytest.fixture
def seeded(write):
    """The options that give every open match the same dice, which a real server never allows."""
    source = """
        from croupier import hookimpl
        from croupier_tournament.web.play import open_matches

        class Seeded(open_matches.Secret):
            @classmethod
            def new(cls, _): return super().new("seeded")

        open_matches.Secret = Seeded

        @hookimpl
        def register_games(): return []
    """
    return ["--plugin", write("seeded.py", source)]


@pytest.fixture
def patient(write):
    """The options that make the form wait for every bot's answer, however busy the machine is."""
    source = """
        from croupier import hookimpl
        from croupier_tournament.web.play import bot_trials

        bot_trials.PATIENCE_SECONDS = None

        @hookimpl
        def register_games(): return []
    """
    return ["--plugin", write("patient.py", source)]


@pytest.fixture
def wait_for_turn():
    """Skip the other seats' steps on a page, and return False if the match has ended."""

    def wait_for_turn(page):
        page.wait_for_function("""() => {
            document.getElementById("skip")?.click();
            return document.querySelector("#prompt, #ending");
        }""")
        return not page.locator("#ending").count()

    return wait_for_turn
