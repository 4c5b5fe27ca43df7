from pathlib import Path


def test_the_manuals_client_needs_only_generated_stubs(follow_docs, write, play, tmp_path):
    follow_docs("docs/protocol.md")
    source = Path("client.py").read_text()
    assert len(source.splitlines()) <= 30
    write("croupier/__init__.py", "print('stubs from', __file__, flush=True)")
    write("bot.toml", 'run = "python client.py"')

    played = play("pig", [str(tmp_path), "baseline"], matches=5)
    assert played == play("pig", ["hold-at", "baseline"], matches=5)
    # Its `croupier` is the folder of stubs, so no module of ours is within its reach.
    assert f"stubs from {tmp_path}/croupier/__init__.py".encode() in played.output
    assert not any(each.faults for each in play("pennies", [str(tmp_path), "random"], matches=5))
