import hashlib
from contextlib import ExitStack
from datetime import datetime

import pytest
from season_site import MULTIPART, Answer, multipart

from croupier_tournament.season import clock
from croupier_tournament.web.season import forms, uploads

DEADLINE = "2100-01-01T12:00:00+00:00"
CHUNKED = {"Transfer-Encoding": "chunked"}


def chunk(content):
    return b"%x\r\n%s\r\n" % (len(content), content)


def answer_without_a_body(visitor, length=100):
    with visitor.begin_upload({"Content-Length": length}) as connection:
        return Answer.read(connection)


def hold(stack, visitor, body):
    """Begin an upload, and wait until the server has admitted it and asks for its body."""
    headers = {"Content-Length": len(body), "Expect": "100-continue"}
    connection = stack.enter_context(visitor.begin_upload(headers))
    assert connection.sock.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    return connection


def test_a_team_sees_its_own_uploads_and_no_other_team_does(season_site, markup):
    site = season_site(uploads_a_day=2, deadline=DEADLINE)
    script, browser = site.script("ants"), site.browser("ants")
    content = bytes(range(256)) * 5000
    sent = script.upload(content, "../Ada Lovelace.tar.gz")
    assert (sent.status, sent.json["waiting"]) == (202, True)
    assert sent.json["sha256"] == hashlib.sha256(content).hexdigest()
    assert "waiting for its check" in browser.get("team.html").words
    assert "1 upload left, of 2" in browser.get("team.html").words
    assert browser.upload().headers["location"] == "team.html"

    first, second = site.waiting()
    assert (first.file_name, second.file_name) == ("bot.tar.gz", "bot.py")
    with site.writing() as store:
        assert store.content(first.id) == content
        store.accept(first, {}, "It passed.")
        store.reject(second, f"crash {markup}", f"The log: {markup}\x1b[2J")
    assert script.get(f"api/uploads/{first.id}").json == sent.json | {
        "waiting": False,
        "accepted": True,
        "version": 1,
        "report": "It passed.",
    }
    for name in ("team.html", f"upload-{second.id}.html"):
        page = browser.get(name)
        assert f"Rejected: crash {markup}" in page.words
        assert f"The log: {markup}\\x1b[2J" in page.words
        assert "<x-x>" not in page.text
    assert "You cannot upload now: the limit is 2 uploads" in browser.get("team.html").words
    team = script.get("api/team").json
    assert datetime.fromisoformat(team["deadline"]) == datetime.fromisoformat(DEADLINE)
    assert (team["uploads_left"], [each["version"] for each in team["uploads"]]) == (0, [1, None])
    assert answer_without_a_body(script).status == 429
    assert "The upload was refused: the limit is" in answer_without_a_body(browser).words

    rival = site.script("bees")
    assert rival.get(f"api/uploads/{second.id}", 404).json == rival.get("api/uploads/99", 404).json
    assert rival.get("api/team").json["uploads"] == []
    site.browser("bees").get(f"upload-{second.id}.html", 404)
    assert "crash" not in site.browser("bees").get("team.html").words


def test_a_bad_upload_is_refused_without_waiting_for_the_rest_of_it(season_site):
    site = season_site(upload_mb=1)
    ants = site.script("ants")
    assert answer_without_a_body(site.public).status == 401
    declared = answer_without_a_body(ants, 10**12)
    assert (declared.status, declared.json) == (
        413,
        {"error": "the file is over the limit of 1 MB"},
    )
    with ants.begin_upload(CHUNKED) as connection:
        connection.send(chunk(multipart(bytes(1_100_000))[:-12]))
        assert Answer.read(connection).json == declared.json
    assert ants.upload(bytes(10**6 + 1)).json == declared.json

    whole = multipart(b"a whole file")
    for body in (b"", b"nonsense", whole[:-15], whole.replace(b'"bot"', b'"other"')):
        assert ants.request("api/uploads", body, MULTIPART).status == 400
    assert ants.request("api/uploads", b"not a form").status == 400
    assert ants.upload(b"", name="").status == 400
    assert site.waiting() == []
    assert ants.upload(bytes(10**6)).status == 202


def test_slow_uploads_hold_only_their_own_teams_places(season_site, wait_until, caplog):
    site = season_site()
    ants, body = site.script("ants"), multipart(b"slow")
    with ExitStack() as stack:
        for _ in range(3):
            hold(stack, ants, body)
        refused = ants.upload()
        assert refused.status == 429
        assert "still arriving" in refused.json["error"]
        assert site.script("bees").upload().status == 202
    wait_until(lambda: ants.upload().status == 202)
    assert len(site.waiting()) == 2
    assert "Traceback" not in caplog.text


@pytest.mark.parametrize("limit", [(forms, "SILENCE_SECONDS"), (uploads, "UPLOAD_SECONDS")])
def test_an_upload_that_never_arrives_is_given_up(season_site, monkeypatch, limit):
    monkeypatch.setattr(*limit, 0.01)
    assert answer_without_a_body(season_site().script("ants")).status == 408


def test_an_upload_is_dated_when_its_last_byte_arrives(season_site, monkeypatch):
    site, body = season_site(deadline=DEADLINE), multipart(b"code")
    deadline = datetime.fromisoformat(DEADLINE).timestamp()
    with ExitStack() as stack:
        in_time, late = (hold(stack, site.script("ants"), body) for _ in range(2))
        monkeypatch.setattr(clock, "now", lambda: deadline)
        in_time.send(body)
        assert Answer.read(in_time).status == 202
        monkeypatch.setattr(clock, "now", lambda: deadline + 1)
        late.send(body)
        assert "the deadline passed" in Answer.read(late).json["error"]
    assert [upload.at for upload in site.waiting()] == [deadline]
