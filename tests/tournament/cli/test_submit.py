import io
import json
import subprocess
import sys
import threading
import zipfile
from contextlib import closing
from http.client import HTTPSConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from season_site import FORM, Answer

from croupier import InputError
from croupier_tournament.season import submission
from croupier_tournament.season.client import NoAnswerError, SeasonClient
from croupier_tournament.season.submission import Verdict, submit_bot

HOLDER = "def choose(turn): return turn.legal[-1]\n"


@pytest.fixture
def other_site():
    """A server that gives every request its `answer`, and keeps the paths in `asked`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.wfile.write(server.answer)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_bot_gets_its_verdict_from_a_season_over_tls(
    course, croupier, write, require, monkeypatch
):
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([require("openssl"), *make.split(), *names.split()], check=True)
    server = course.serve("--tls-cert", "cert", "--tls-key", "key")
    assert server.url.startswith("https://")
    monkeypatch.setenv("CROUPIER_TOKEN", server.tokens["ants"])
    words = ("submit", write("ada.py", HOLDER), "--url", server.url)
    assert "SSL_CERT_FILE" in croupier.refusal(*words)

    monkeypatch.setenv("SSL_CERT_FILE", "cert")
    assert croupier.json(*words) == {"accepted": True, "version": 1, "reason": None}
    with closing(HTTPSConnection(server.url.removeprefix("https://"))) as browser:
        browser.request("POST", "/sign-in.html", f"token={server.tokens['ants']}", FORM)
        assert Answer.read(browser).headers["set-cookie"].endswith("; secure")
    assert server.tokens["ants"] not in server.log()


def test_a_rejection_is_printed_with_its_report(season_site, croupier, write, threads, wait_until):
    site = season_site()

    def reject():
        [upload] = wait_until(site.waiting)
        with site.writing() as store:
            store.reject(upload, "it crashed", "The log:\n\x1b[2J")

    threads.submit(reject)
    token = site.tokens["ants"]
    done = croupier("submit", write("ada.py", HOLDER), "--url", site.url, "--token", token, code=1)
    assert done.stdout == "The log:\n\\x1b[2J\n\nNot accepted: it crashed\n"
    assert token not in done.stderr


def test_a_refusal_is_a_verdict_and_a_mistake_is_bad_input(
    season_site, croupier, write, dead_proxy
):
    site, bot = season_site(uploads_a_day=1, upload_mb=1), write("ada.py", HOLDER)

    def words(path=bot, url=f"{site.url}/team.html", token=site.tokens["ants"]):
        return "submit", path, "--url", url, "--token", token

    Path("empty").mkdir()
    assert "nothing.py" in croupier.refusal(*words("nothing.py"))
    assert "has no files" in croupier.refusal(*words("empty"))
    assert "has that token" in croupier.refusal(*words(token="wrong"))
    assert "not a token" in croupier.refusal(*words(token="two\nlines"))
    assert "CROUPIER_TOKEN" in croupier.refusal(*words(token=""))
    assert "cannot reach" in croupier.refusal(*words(url=dead_proxy))
    assert "does not answer as a season" in croupier.refusal(*words(url=f"{site.url}/elsewhere"))
    for url in ("127.0.0.1:1", "file:///etc", "http://", "http://[", "http://127.0.0.1:x"):
        assert "--url must be" in croupier.refusal(*words(url=url))

    large = croupier.json(*words(write("large.py", "#" * 1_000_001)), code=1)
    assert "over the limit of 1 MB" in large["reason"]
    assert site.waiting() == []
    site.script("ants").upload()
    refused = croupier.json(*words(), code=1)
    assert refused.pop("reason").startswith("the limit is 1 upload in 24 hours")
    assert refused == {"accepted": False, "version": None}


def test_a_folder_is_sent_once_though_the_answer_is_lost_and_the_server_restarts(
    season_site, write, threads, wait_until
):
    site, failures = season_site(), []

    class Unlucky(SeasonClient):
        def upload(self, package):
            super().upload(package)
            raise NoAnswerError

        def get(self, route):
            if route.startswith("uploads/") and not failures:
                site.stop()
            try:
                return super().get(route)
            except NoAnswerError:
                failures.append(route)
                raise

    folder = write("ada/bot.py", HOLDER).parent
    verdict = threads.submit(submit_bot, Unlucky(site.url, site.tokens["ants"]), folder)
    wait_until(lambda: len(failures) > 1)
    [upload] = site.waiting()
    site.accept_all("It passed.")
    site.start()
    assert verdict.result() == Verdict(1, None, "It passed.")
    with site.season.reading() as store:
        assert zipfile.ZipFile(io.BytesIO(store.content(upload.id))).namelist() == ["bot.py"]


def test_the_wait_ends_if_the_server_stays_away(season_site, write, monkeypatch):
    site = season_site()

    class Last(SeasonClient):
        def upload(self, package):
            upload = super().upload(package)
            site.stop()
            return upload

    monkeypatch.setattr(submission, "OUTAGE_SECONDS", 0)
    with pytest.raises(InputError, match="the verdict will be on your team's page"):
        submit_bot(Last(site.url, site.tokens["ants"]), write("ada.py", HOLDER))


def test_another_sites_answers_are_reported_and_never_followed(other_site, croupier, write):
    words = ("submit", write("ada.py", HOLDER), "--url", other_site.url, "--token", "secret")
    answers = {
        f"307 Moved\r\nLocation: {other_site.url}/new/api/team\r\n\r\n": "/new; if you trust",
        "200 OK\r\n\r\n<html>": "does not answer as a season",
        f"200 OK\r\n\r\n{json.dumps({'refusal': None})}": "its JSON has another form",
        "403 Forbidden\r\n\r\nUnknown \x1b[2J host": "Unknown \\x1b[2J host",
        "502 Bad Gateway\r\n\r\n": "cannot answer now",
        "200 OK\r\nContent-Length: 9\r\n\r\n{": "cut short",
    }
    for answer, message in answers.items():
        other_site.answer = f"HTTP/1.0 {answer}".encode()
        assert message in croupier.refusal(*words)
    assert other_site.asked == ["/api/team"] * len(answers)


@pytest.mark.parametrize(
    ("url", "warns"),
    [("http://bots.example", True), ("https://bots.example", False), ("http://[::1]:1", False)],
)
def test_plain_http_to_another_machine_gets_a_warning(croupier, url, warns):
    # The path is refused before anything is sent.
    done = croupier("submit", "nothing.py", "--url", url, "--token", "secret", code=2)
    assert ("without https" in done.stderr) == warns


def test_it_imports_nothing_heavy():
    source = "import sys, croupier_tournament.season.submission; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", source], text=True).split()
    assert not {"grpc", "numpy", "pydantic", "sqlite3", "starlette"} & set(modules)
