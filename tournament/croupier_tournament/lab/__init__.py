"""Experiments outside any league: which bot is better, and what a house rule does."""
