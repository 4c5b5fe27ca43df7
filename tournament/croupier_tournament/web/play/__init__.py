"""Playing a match against bots in a browser."""
