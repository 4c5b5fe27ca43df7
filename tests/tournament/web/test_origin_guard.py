"""Only the headers are foreign here. Every request goes to the test's own server."""


def test_a_foreign_host_is_refused(web):
    server = web("--allow-host", "Class.Test")
    expected = {
        server.address: 200,
        "localhost:1234": 200,
        "class.test": 200,
        "rebound.test": 403,
        "localhost.rebound.test": 403,
        "127.0.0.1.rebound.test": 403,
        "[": 403,
        "": 403,
    }
    for path in ("play.html", "style.css"):
        assert {host: server.request(path, Host=host).status for host in expected} == expected
    assert "--allow-host" in server.request("play.html", Host="rebound.test").page


def test_a_foreign_origin_is_refused(web):
    server, form = web(), {"game": "pig", "bot": "random"}
    assert server.request("play.html", form, Origin=f"http://{server.address}").status == 303
    for origin in ("http://other.test", "null", "http://127.0.0.1", f"{server.url[:-1]}.test"):
        assert server.request("play.html", form, Origin=origin).status == 403
        assert server.request("play.html", Origin=origin).status == 403


def test_a_page_may_load_nothing_foreign_and_may_not_be_framed(web):
    policy = web().request("play.html").headers["content-security-policy"]
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(policy.split("; "))
