"""The match loop, what it gives to players, and the arena that runs many loops at once."""
