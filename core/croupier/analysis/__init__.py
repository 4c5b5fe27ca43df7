"""Analysis of matches with a game's values, and the `search` bot."""
