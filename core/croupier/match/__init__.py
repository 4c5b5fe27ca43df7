"""The match loop, the turns that it gives to players, and the arena that runs many at once."""
