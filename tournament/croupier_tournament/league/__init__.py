"""From a league file to admitted bots and a stored schedule, ready for play."""
