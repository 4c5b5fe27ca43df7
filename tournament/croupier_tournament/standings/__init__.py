"""Ratings, ranks and their confidence intervals, computed from the stored matches."""
