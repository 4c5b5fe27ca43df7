"""Getting a league ready to play: reading its file, preparing its bots, storing its schedule."""
