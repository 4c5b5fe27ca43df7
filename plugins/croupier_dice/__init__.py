"""The dice games that ship with Croupier. Each folder is a plugin like anyone else's."""
