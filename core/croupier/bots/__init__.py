"""Finding the bot that a user names, and describing how it is built, run and confined."""
