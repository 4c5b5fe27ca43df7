"""The pages: a report to publish, the same pages live, and a table to play at."""
