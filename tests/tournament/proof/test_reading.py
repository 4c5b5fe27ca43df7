from pathlib import Path

DAMAGE = [
    (b'{"croupier_manifest": 1,\n', b"{\n", "not a manifest"),
    (b"\n", b"\r\n", "has been reformatted"),
    (b'"croupier_manifest": 1', b'"croupier_manifest": 2', "upgrade Croupier"),
    (b'"league": ', b'"league" ', "not JSON"),
    (b'"league": "', b'"league": "\xff', "not JSON"),
    (b'"void": [],\n', b"", "`void` is missing"),
    (b'"seats": 2', b'"seats": 0', "`seats` should be"),
    (b'"goal": 30', b'"goal": 1' + b"0" * 400, "`options` has a whole number"),
    (b'"ruleset": 0', b'"ruleset": 1', "does not list"),
    (b'"seats": 2', b'"seats": 3', "match 1 cannot be read"),
    (b"\n[2,[", b"\n[3,[", "match 2 cannot be read"),
    (b",[0,1],", b",[0,2],", "a bot that is not listed"),
    (b'"rotation": 1', b'"rotation": 0', "a deal that it was not due"),
    (b'"matches": [\n', b"", "ends before its matches"),
    (b"]}\n", b"", "does not end"),
    (b"]}\n", b"]}\n[]", "does not end"),
]


def test_a_damaged_manifest_is_refused_in_one_line(croupier, league, publish):
    croupier("league", "run", league({"ada": "random", "bo": "random"}, repeat_deals=True))
    publish()
    sound, verify = Path("manifest.json").read_bytes(), ("replay", "verify", "league.jsonl")
    for old, new, complaint in DAMAGE:
        Path("bad.json").write_bytes(sound.replace(old, new))
        refusal = croupier.refusal(*verify, "--manifest", "bad.json")
        assert refusal.startswith("error: bad.json: ")
        assert complaint in refusal
    for name in ("league.db", "league.jsonl", "absent.json", "."):
        assert croupier.refusal(*verify, "--manifest", name).startswith(f"error: {name}: ")
