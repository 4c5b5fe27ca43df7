"""The Python bot SDK. It runs in the bot's process, so it imports little."""
