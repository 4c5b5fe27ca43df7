"""The command line: its entry point, shared options, and the commands that need no league."""
