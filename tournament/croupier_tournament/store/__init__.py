"""A league's SQLite database: opening it, checking it, and every query on it."""
