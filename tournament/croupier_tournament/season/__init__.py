"""Seasons: leagues in which the teams of a roster hand in new versions of their bots for weeks."""
