"""The manifest, which binds a league's schedule, bots and results to one hash."""
