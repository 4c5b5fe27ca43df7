from season_site import Visitor

from croupier_tournament.season.teams import issue_tokens

PRIVATE = ["team.html", "log.txt", "upload-1.html"]


def is_signed_out(visitor):
    return {visitor.get(page, 303).headers["location"] for page in PRIVATE} == {"sign-in.html"}


def test_only_a_present_token_signs_a_team_in(season_site):
    site = season_site()
    assert is_signed_out(site.public)
    for wrong in ("", "wrong-token", "\N{SNOWMAN}"):
        answer = site.sign_in(wrong)
        assert (answer.status, answer.headers["set-cookie"]) == (403, None)
        assert "No team has that token" in answer.words
        assert "wrong-token" not in answer.text
    assert site.sign_in("x" * 10_000).status == 413
    assert site.sign_in(f" {site.tokens['ants']}\n").headers["location"] == "team.html"

    ants, bees, script = site.browser("ants"), site.browser("bees"), site.script("ants")
    assert "<h1>ants</h1>" in ants.get("team.html").text
    assert is_signed_out(Visitor(site.port, {"Cookie": ants.headers["Cookie"].replace("=e", "=f")}))
    assert is_signed_out(script)
    assert ants.get("api/team", 401).headers["www-authenticate"] == "Bearer"

    with site.writing() as store:
        issue_tokens(store, "ants")
    assert is_signed_out(ants)
    assert ants.upload().status == 303
    assert script.upload().status == 401
    assert site.waiting() == []
    assert "<h1>bees</h1>" in bees.get("team.html").text
    assert "=null;" in bees.request("sign-out", "").headers["set-cookie"]


def test_forms_work_behind_a_proxy_and_not_from_another_site(season_site):
    site = season_site()
    token, host = site.tokens["ants"], {"Host": "bots.example"}
    plain = site.sign_in(token).headers["set-cookie"]
    assert "httponly; samesite=lax" in plain
    assert "secure" not in plain
    assert token not in plain
    for sign in ({"X-Forwarded-Proto": "https"}, {"Origin": "https://bots.example"}):
        answer = site.sign_in(token, host | sign)
        assert answer.headers["set-cookie"].endswith("; secure")
        assert answer.headers["location"] == "team.html"

    foreign, ants = {"Origin": "https://other.example"}, site.browser("ants")
    assert site.sign_in(token, foreign).status == 403
    assert site.sign_in(token, {"Host": "other.example"}).status == 403
    assert ants.upload(headers=foreign).status == 403
    assert ants.request("sign-out", "", foreign).status == 403
    assert site.waiting() == []
