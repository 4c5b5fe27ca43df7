"""Learns values for any ruleset from matches, and keeps them in files that hold no code."""
