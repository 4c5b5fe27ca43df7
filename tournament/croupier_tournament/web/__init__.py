"""The web pages: a league's static report, the same pages served live, and play in a browser."""
