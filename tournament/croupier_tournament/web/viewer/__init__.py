"""The replay viewer, which shows a match step by step."""
