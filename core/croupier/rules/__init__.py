"""The interface that a game implements, and its combination with house rules into a ruleset."""
