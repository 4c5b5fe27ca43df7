"""For a bot's author: trying a bot before a league does, and asking it a recorded decision."""
