"""The files that an organiser hands out: the standings as CSV, and a folder for each bot."""
