"""`croupier check game`: property tests of a game's rules on random matches."""
