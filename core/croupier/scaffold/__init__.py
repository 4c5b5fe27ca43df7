"""The projects that `croupier new` writes: bots, games and house rules."""
